"""Step 3: the tuples, and how well they cover the pairs of values."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from evalkit import limits, wording
from evalkit.dimensions.config import DEFAULT_CONFIG
from evalkit.dimensions.tuples import Coverage, TupleStrategy
from evalkit.store.tuples import SavedTuple
from evalkit.ui.dimensions.desk import Desk, attempt, needs, page_offset, step_button
from evalkit.ui.dimensions.rules import rules_panel
from evalkit.workspace.dimensions import bases, queries, tuples

_STRATEGIES = {
    TupleStrategy.CROSS_PRODUCT: "Cover all pairs",
    TupleStrategy.AI: "Realistic ones, by the model",
}
_PAGE = 100
_MOST_CHARTED = 45
_MOST_IN_A_BLOCK = 2500


def tuples_step(desk: Desk) -> None:
    if not desk.saved.definition.complete:
        needs("options", "A tuple takes one option from each field, and some field has none yet.")
        return
    st.caption("A tuple takes one option from each field. Each becomes one query in the next step.")
    _controls(desk)
    rules_panel(desk)
    if not desk.tally.tuples:
        return
    if misfits := desk.tally.standing["misfit"]:
        st.warning(
            f"{wording.count(misfits, 'tuple')} will get no query: the note beside each says why. "
            "Updating replaces those that you have not edited.",
            icon=":material/history:",
        )
    if len(desk.saved.definition.fields) == 1:
        _table(desk)
        return
    table, chart = st.columns(2, gap="medium")
    with table:
        _table(desk)
    with chart:
        _coverage(desk, tuples.coverage(desk.ws, desk.saved))


def _controls(desk: Desk) -> None:
    by_model = desk.saved.definition.strategy is TupleStrategy.AI
    exist = desk.tally.tuples > 0
    due = not exist or bases.tuples_outdated(desk.saved) or desk.tally.standing["misfit"] > 0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Strategy",
            list(_STRATEGIES),
            format_func=_STRATEGIES.__getitem__,
            width=240,
            **desk.setting("strategy"),
        )
        usual = str(DEFAULT_CONFIG.tuples_count) if by_model else "Just enough"
        st.number_input(
            "Tuples", 1, limits.TUPLES, None, placeholder=usual, width=170, **desk.setting("count")
        )
        st.number_input(
            "Seed",
            step=1,
            help="Another seed picks other tuples.",
            width=120,
            **desk.setting("seed"),
        )
        buttons = st.container(horizontal=True, width="content")
        ready = desk.model_ready() if by_model else not (desk.ws.read_only or desk.busy)
    with buttons:
        update = due and st.button(
            "Update tuples" if exist else "Make tuples",
            type="primary",
            help="Tuples that you edited stay, and so do those that have a query and still fit."
            if exist
            else None,
            disabled=not ready,
        )
        afresh = False
        if exist:
            step_button("queries", primary=not due)
            with st.popover("Start over", disabled=not ready, key=_table_key(desk, "afresh")):
                st.markdown("Replace every tuple that you have not edited, with its query?")
                afresh = st.button("Replace them")
    if by_model and (update or afresh):
        desk.start("tuples", afresh=afresh)
    elif update or afresh:
        with st.spinner("Choosing tuples"):
            attempt(tuples.cover, desk.ws, desk.saved.id, afresh=afresh)
        st.rerun()


def _table(desk: Desk) -> None:
    options = desk.saved.definition.options
    offset, pager = page_offset(desk.key("tuples_page"), desk.tally.tuples, _PAGE)
    shown = [each for each, _ in queries.listed(desk.ws, desk.saved, None, offset, _PAGE)]
    # Columns go by number, since a field may have any name, such as that of the note's column.
    names = {f"field {place}": name for place, name in enumerate(options)}
    cells = {column: [each.values.get(name) for each in shown] for column, name in names.items()}
    columns: dict[str, Any] = {
        column: st.column_config.SelectboxColumn(
            name,
            options=list(dict.fromkeys([*options[name], *filter(None, cells[column])])),
            required=True,
        )
        for column, name in names.items()
    }
    notes = [each.problem or ("Edited" if each.origin == "own" else "") for each in shown]
    key = _table_key(desk, f"table_{hash(str((cells, notes, [each.id for each in shown])))}")
    st.data_editor(
        _frame(cells | ({"Note": list(notes)} if any(notes) else {})),
        column_config=columns,
        disabled=desk.ws.read_only or ["Note"],
        num_rows="fixed" if desk.ws.read_only else "delete",
        hide_index=True,
        height=min(38 + 35 * len(shown), 460),
        placeholder="",
        key=key,
        on_change=attempt,
        args=(_save_table, desk, key, shown, names),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Add a tuple", icon=":material/add:", **desk.action(tuples.add_tuples))
        st.caption("Double-click a cell to change it. Tick rows to delete them.")
        pager()


def _frame(cells: Mapping[str, Sequence[str | None]]) -> Any:
    import pandas as pd

    return pd.DataFrame(cells, dtype="str")


def _table_key(desk: Desk, name: str) -> str:
    """Other tuples are another widget, so an edit, which comes by position, cannot land on them."""
    return desk.key(f"{name}_{desk.saved.tuples_revision}")


def _save_table(
    desk: Desk, key: str, shown: Sequence[SavedTuple], names: Mapping[str, str]
) -> None:
    edits = st.session_state[key]
    for place, cells in edits["edited_rows"].items():
        values = {names[column]: value for column, value in cells.items() if value}
        tuples.change_tuple(desk.ws, desk.saved.id, shown[int(place)].id, values)
    if gone := [shown[place].id for place in edits["deleted_rows"]]:
        tuples.remove_tuples(desk.ws, desk.saved.id, gone)


def _coverage(desk: Desk, coverage: Coverage) -> None:
    from evalkit.reports.coverage import coverage_figure
    from evalkit.reports.style import CONFIG

    options = desk.saved.definition.options
    charted = list(options)
    with st.container(horizontal=True, vertical_alignment="center"):
        share = f"{int(coverage.share * 100)}%"
        st.markdown(
            f"**{share} of pairs covered** :gray[({coverage.covered:,} of {coverage.pairs:,})]"
        )
        if coverage.covered < coverage.pairs:
            st.button("Cover the rest", **desk.action(tuples.cover_rest))
    if len(coverage.values) > _MOST_CHARTED:
        first, second = st.columns(2)
        across = first.selectbox("Across", charted, key=desk.key("across"))
        charted.remove(across)
        charted = [across, second.selectbox("Down", charted, key=desk.key("down"))]
        if len(options[charted[0]]) * len(options[charted[1]]) > _MOST_IN_A_BLOCK:
            st.caption("These two fields have too many options to chart.")
            return
    st.plotly_chart(coverage_figure(coverage, charted), config=CONFIG, key=desk.key("coverage"))
