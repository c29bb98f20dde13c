"""Editing the open row, with a model's rewrite on request, and writing a new one."""

from functools import partial
from typing import Any, cast

import streamlit as st

from evalkit.curation.editing import Fields, written_row
from evalkit.curation.excerpts import Excerpt, label_on
from evalkit.curation.rewriting import rewrite
from evalkit.datasets.rows import CATEGORIES, QueryExample
from evalkit.store.datasets import Dataset
from evalkit.store.filters import Facets
from evalkit.ui import shell
from evalkit.ui.curate import cards
from evalkit.ui.curate.desk import Desk
from evalkit.ui.curate.evidence import find_passages, passage_heading, place_key
from evalkit.ui.curate.notices import show_notice, tell
from evalkit.ui.curate.selection import selectable
from evalkit.ui.models import model_badge, working
from evalkit.ui.text import literal
from evalkit.workspace import models, table
from evalkit.workspace.review import Shown

_ANSWERABLE = {True: "Yes", False: "No", None: "Unknown"}


def edit_form(desk: Desk, shown: Shown) -> None:
    row = shown.row
    # The fields keep their keys through a refusal, so that nothing typed is lost.
    prefix = f"field_{shown.dataset.id}_{row.query_id}_"
    opened: QueryExample = st.session_state.setdefault(f"{prefix}opened", row)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Cancel", "cancel", on_click=desk.act(partial(_close, desk, prefix)), shortcut="Esc"
        )
        show_notice(f"Editing {row.query_id}")
    left, right = st.columns([2, 3])
    with right:
        _rewrite(desk, shown, prefix)
        if row != opened:
            st.html(cards.row_card(row, shown.dataset.name, shown.flags))
        elif notes := cards.notes(row, shown.flags):
            st.html(notes)
        st.html(cards.evidence_cards(row, shown.excerpts))
    with left, st.form(f"{prefix}form"):
        facets = table.facets(desk.sitting.ws, desk.sitting.dataset)
        _fields(opened, facets, prefix)
        with st.container(horizontal=True):
            for label, accept in (("Save", False), ("Save and accept", True)):
                st.form_submit_button(
                    label,
                    on_click=desk.act(partial(_save, desk, opened, facets, prefix, accept)),
                    type="secondary" if accept else "primary",
                )


def _fields(row: QueryExample, facets: Facets, prefix: str) -> None:
    st.session_state.setdefault(f"{prefix}query", row.query_text)
    st.text_area("Query", key=f"{prefix}query", height=80)
    *answers, spare = _answer_slots(row)
    for number, answer in enumerate(answers):
        st.text_area("Answer", answer, key=f"{prefix}answer{number}", height=80)
    _choice("Category", row.category, [*CATEGORIES, *facets.categories], f"{prefix}category")
    st.multiselect(
        "Tags",
        sorted({*facets.tags, *row.tags}),
        row.tags,
        key=f"{prefix}tags",
        accept_new_options=True,
    )
    with st.expander("More fields"):
        st.radio(
            "Do the documents answer it?",
            list(_ANSWERABLE.values()),
            list(_ANSWERABLE).index(row.answerable),
            key=f"{prefix}answerable",
            horizontal=True,
            help="No removes the row's answers and evidence, and makes it out_of_context.",
        )
        st.text_input("Another right answer", spare, key=f"{prefix}answer{len(answers)}")
        for name in _dimension_names(row, facets):
            values = [value for each, value in facets.dimensions if each == name]
            _choice(literal(name), row.dimensions.get(name, ""), values, f"{prefix}in_{name}")
        with st.container(horizontal=True):
            st.text_input("Another dimension", key=f"{prefix}new_name")
            st.text_input("Its value", key=f"{prefix}new_value")


def _answer_slots(row: QueryExample) -> list[str]:
    return [*(row.expected_answers or [""]), ""]


def _dimension_names(row: QueryExample, facets: Facets) -> list[str]:
    return list({**row.dimensions, **dict(facets.dimensions)})


def _choice(label: str, current: str, known: list[str], key: str) -> None:
    options = list(dict.fromkeys(["", *known, current]))
    st.selectbox(
        label,
        options,
        options.index(current),
        format_func=lambda option: option or "(none)",
        key=key,
        accept_new_options=True,
    )


def _save(desk: Desk, opened: QueryExample, facets: Facets, prefix: str, accept: bool) -> None:
    def typed(name: str) -> Any:
        return st.session_state[prefix + name]

    answers = (typed(f"answer{number}") for number in range(len(_answer_slots(opened))))
    dimensions = {name: typed(f"in_{name}") for name in _dimension_names(opened, facets)}
    dimensions[typed("new_name").strip()] = typed("new_value").strip()
    fields = {
        "query_text": typed("query"),
        "expected_answers": [answer for answer in answers if answer],
        "category": typed("category") or "",
        "tags": tuple(typed("tags")),
        "answerable": next(k for k, text in _ANSWERABLE.items() if text == typed("answerable")),
        "dimensions": {name: value for name, value in dimensions.items() if name and value},
    }
    # Only what was changed is saved, so saving again after a conflict keeps the other's work too.
    changed = {name: value for name, value in fields.items() if value != getattr(opened, name)}
    if "query_text" in changed and (model := st.session_state.get(f"{prefix}rewritten_by")):
        latest = desk.sitting.shown.row if desk.sitting.shown else opened
        changed["metadata"] = latest.metadata | {"rewritten_by": model}
    desk.sitting.editor.edit({opened.query_id: cast(Fields, changed)})
    _close(desk, prefix)
    desk.saved(f"Saved {opened.query_id}.")
    if accept:
        desk.sitting.rule("accepted")
        tell(f"Saved and accepted {opened.query_id}.")


def _close(desk: Desk, prefix: str) -> None:
    desk.enter("review")
    del st.session_state[f"{prefix}opened"]
    st.session_state.pop(f"{prefix}rewritten_by", None)


def _rewrite(desk: Desk, shown: Shown, prefix: str) -> None:
    ws = desk.sitting.ws
    with st.container(horizontal=True, vertical_alignment="center"):
        button, wish = st.container(width="content"), ""
        if not models.chosen_model(ws).is_local:
            wish = st.text_input(
                "How to rewrite it",
                placeholder="How? Such as: shorter",
                label_visibility="collapsed",
            )
        ready = model_badge(ws, key="rewrite")
    if button.button("Rewrite the query", icon=":material/auto_awesome:", disabled=not ready):
        st.session_state.rewrites = attempt = st.session_state.get("rewrites", -1) + 1
        passage = shown.excerpts[0].passage.text if shown.excerpts else ""
        with shell.errors_shown(), working("Rewriting") as progress:
            model = models.open_now(ws, progress=progress)
            query = rewrite(model, shown.row.query_text, passage, wish, attempt)
            st.session_state[f"{prefix}query"] = query
            st.session_state[f"{prefix}rewritten_by"] = model.name
            st.caption("The rewrite is in the Query field. Save it to keep it.")


def write_form(desk: Desk, dataset: Dataset) -> None:
    shown = desk.sitting.shown
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Done", "done", on_click=partial(desk.enter, "review"), shortcut="Esc")
        show_notice("Find a passage, select the words that hold the answer, and write a query.")
    chosen: tuple[Excerpt, tuple[int, int]] | None = st.session_state.get(f"source_{dataset.id}")
    left, right = st.columns([2, 3])
    with right:
        own = shown.excerpts if shown else ()
        for excerpt in find_passages(desk.sitting.ws, dataset, own, "", "new_row"):
            text, place = excerpt.passage.text, place_key(excerpt)
            with st.container(border=True):
                whole = partial(_write_from, dataset, excerpt, (0, len(text)))
                passage_heading(excerpt).button(
                    "Use the whole passage", f"whole_{place}", on_click=whole, size="small"
                )
                highlights = [chosen[1]] if chosen and chosen[0] == excerpt else []
                selectable(
                    text, highlights, f"passage_{place}", partial(_write_from, dataset, excerpt)
                )
    prefix = f"new_{st.session_state.get('rows_written', 0)}_"
    with left, st.form(f"{prefix}form"):
        st.text_area("Query", key=f"{prefix}query", height=80)
        st.text_area("Answer", key=f"{prefix}answer", height=80)
        _choice("Category", "", list(CATEGORIES), f"{prefix}category")
        quote = label_on(chosen[0].passage, chosen[1]).quote if chosen else ""
        st.html(cards.quiet(f"Evidence: “{quote[:300]}”" if quote else "No evidence is selected."))
        add = desk.act(partial(_add, desk, dataset, prefix))
        st.form_submit_button("Add the row", on_click=add, type="primary")


def _write_from(dataset: Dataset, excerpt: Excerpt, span: tuple[int, int]) -> None:
    st.session_state[f"source_{dataset.id}"] = (excerpt, span)


def _add(desk: Desk, dataset: Dataset, prefix: str) -> None:
    state = st.session_state
    excerpt, span = state.get(f"source_{dataset.id}", (None, None))
    query, answer, category = (
        state[prefix + name] or "" for name in ("query", "answer", "category")
    )
    row = written_row(query, answer, category, excerpt and excerpt.passage, span)
    query_id = desk.sitting.editor.add(row)
    state.rows_written = state.get("rows_written", 0) + 1
    state.pop(f"source_{dataset.id}", None)
    desk.sitting.catch_up()
    tell(f"Added {query_id}: {row.query_text}")
