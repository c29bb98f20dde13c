"""Step 4: write the queries, read and edit them, and save them as a dataset."""

import streamlit as st

from evalkit import wording
from evalkit.store.tuples import SavedTuple, Shown
from evalkit.ui import shell
from evalkit.ui.dimensions.desk import Desk, attempt, needs, page_offset
from evalkit.ui.dimensions.goals import steering
from evalkit.ui.pickers import select
from evalkit.ui.text import literal, passage
from evalkit.workspace import synthesis
from evalkit.workspace.dimensions import queries
from evalkit.workspace.generation import EMBEDDED_CAVEAT, in_words
from evalkit.workspace.models import chosen_model

_PAGE = 10
_PREVIEWED = 5
_QUOTE_CHARACTERS = 400
_FILTERS: dict[Shown, str] = {
    "written": "Written",
    "outdated": "Outdated",
    "gap": "Gaps in the documents",
    "failed": "Failed",
    "unwritten": "Not written",
}
_BADGES: dict[Shown, str] = {
    "outdated": ":orange-badge[outdated]",
    "gap": ":red-badge[gap in the documents]",
    "failed": ":red-badge[failed]",
    "misfit": ":gray-badge[no longer fits]",
}


def queries_step(desk: Desk) -> None:
    if not desk.tally.tuples:
        needs("tuples", "Each tuple gets one query, and there are no tuples yet.")
        return
    above = st.container()
    ready = _actions(desk)
    with above:
        steering(desk, ready)
    standing = desk.tally.standing
    if standing["written"] or standing["outdated"]:
        _save(desk)
    _list(desk, ready)


def latest_queries(desk: Desk) -> None:
    """The last few that a running job has written."""
    written = queries.tally(desk.ws, desk.saved).standing["written"]
    for each, _ in queries.listed(desk.ws, desk.saved, ["written"], max(written - 3, 0), 3):
        st.caption(literal(each.row.query_text if each.row else ""))


def _actions(desk: Desk) -> bool:
    count = desk.tally.to_write
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        ready = desk.model_ready()
    if count:
        if buttons.button(
            f"Write {wording.count(count, 'query')}", type="primary", disabled=not ready
        ):
            desk.start("queries")
        if count > _PREVIEWED and buttons.button(f"Preview {_PREVIEWED}", disabled=not ready):
            desk.start("queries", tuple_ids=queries.first_to_write(desk.ws, desk.saved, _PREVIEWED))
    if desk.tally.standing["gap"] and buttons.button(
        "Try the gaps again", help="For when you have added documents.", disabled=not ready
    ):
        gaps = queries.listed(desk.ws, desk.saved, ["gap"])
        desk.start("queries", tuple_ids=[each.id for each, _ in gaps])
    if ready and count:
        takes = in_words(synthesis.estimate(desk.ws, desk.saved, count))
        caveat = EMBEDDED_CAVEAT if chosen_model(desk.ws).is_local else ""
        st.caption(literal(f"Estimate: {takes}. {caveat}"))
    return ready


def _save(desk: Desk) -> None:
    ws, saved, key = desk.ws, desk.saved, desk.key("dataset")
    last = queries.last_dataset(ws, saved)

    def save() -> None:
        st.toast(literal(queries.save_dataset(ws, saved.id, st.session_state[key])))
        select("dataset", " ".join(st.session_state[key].split()))

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(
                "Dataset", last or saved.name, key=key, width=300, disabled=ws.read_only
            )
            unsaved = queries.unsaved(ws, saved, name)
            st.button(
                f"Save {wording.count(unsaved, 'query')}" if unsaved else "Saved",
                type="secondary" if desk.tally.to_write else "primary",
                icon=":material/save:" if unsaved else ":material/check:",
                help="Rows that you have since changed or reviewed in Curate stay as they are.",
                disabled=ws.read_only or not unsaved,
                key=desk.key("save"),
                on_click=attempt,
                args=(save,),
            )
            if not unsaved:
                dataset = {"dataset": " ".join(name.split())}
                shell.link("curate", "Review the rows", dataset)
                shell.link("evaluate", "Evaluate retrievers", dataset)
        if saved.corpus_id is None:
            st.caption(
                "With no corpus, the rows are unlabelled. Choose one in step 1 to get evidence."
            )


def _list(desk: Desk, ready: bool) -> None:
    standing = desk.tally.standing
    present = [shown for shown in _FILTERS if standing[shown]]
    only = None
    if len(present) > 1:
        only = st.pills(
            "Show only",
            present,
            format_func=lambda shown: f"{_FILTERS[shown]} · {standing[shown]:,}",
            key=desk.key(f"only_{sorted(standing.items())}"),
            label_visibility="collapsed",
        )
    total = standing[only] if only else desk.tally.tuples
    offset, pager = page_offset(desk.key(f"queries_page_{only}"), total, _PAGE)
    for each, shown in queries.listed(desk.ws, desk.saved, [only] if only else None, offset, _PAGE):
        with st.container(border=True, gap="xsmall"):
            _card(desk, each, shown, ready)
    pager()


def _card(desk: Desk, each: SavedTuple, shown: Shown, ready: bool) -> None:
    row, order = each.row, desk.saved.definition.options
    parts = [
        f"{literal(name)}: **{literal(each.values[name])}**"
        for name in order
        if name in each.values
    ]
    if row and row.provenance.goal:
        parts.append(f"goal: {literal(row.provenance.goal)}")
    badges = [_BADGES.get(shown, ""), ":blue-badge[edited]" if each.edited else ""]
    st.caption(" ".join([" · ".join(parts), *badges]))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Query",
            placeholder="The documents do not answer this"
            if each.state == "gap"
            else "Not written yet",
            label_visibility="collapsed",
            **desk.bound(
                f"query_{each.id}",
                row.query_text if row else "",
                lambda text: queries.edit_query(
                    desk.ws, desk.saved.id, each.id, text, each.version
                ),
            ),
        )
        if row and shown == "outdated":
            st.button(
                "Keep",
                type="tertiary",
                icon=":material/check:",
                help="It is still right, so do not write it again.",
                key=desk.key(f"keep_query_{each.id}"),
                **desk.action(queries.edit_query, each.id, row.query_text, each.version),
            )
        if st.button(
            "Write" if each.state == "unwritten" else "Regenerate",
            type="tertiary",
            icon=":material/refresh:",
            key=desk.key(f"regenerate_query_{each.id}"),
            disabled=not ready or bool(each.problem),
        ):
            desk.start("queries", tuple_ids=[each.id])
    for label in row.labels if row else ():
        quote = " ".join(label.quote.split())[:_QUOTE_CHARACTERS]
        passage(quote, [(0, len(quote))])
        st.caption(literal(queries.source_of(desk.ws, label)))
    if note := each.problem or each.note:
        st.caption(literal(note))
