"""Wins, ties and losses, and the way from them to one query."""

import streamlit as st

from evalkit.evaluation.comparison import Outcome
from evalkit.evaluation.statistics import Codes
from evalkit.reports.intervals import outcomes_figure
from evalkit.reports.style import CONFIG
from evalkit.ui.compare.rankings import rankings_panel
from evalkit.ui.compare.selection import choose, pick_baseline
from evalkit.wording import count
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.examples import matching

_LISTED = 200
_OUTCOMES: dict[str, Outcome] = {"Wins": "wins", "Ties": "ties", "Losses": "losses"}


def queries_view(comparison: Comparison) -> None:
    names = [run.name for run in comparison.runs]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.container(width="content")
        baseline = pick_baseline(comparison)
        with first:
            others = [names[run] for run in comparison.standings.order if run != baseline]
            run = names.index(choose("Run", "run", others))
        every = comparison.standings.head_to_head(run, baseline)
        filled = next((name for name, each in _OUTCOMES.items() if len(every[each])), "Wins")
        outcome = st.segmented_control(
            "Its queries",
            list(_OUTCOMES),
            default=filled,
            required=True,
            key="outcome",
            bind="query-params",
            on_change=_unpin,
        )
        words = st.text_input(
            "Search",
            placeholder="Words, category or document",
            key="words",
            bind="query-params",
            on_change=_unpin,
        )
    columns = matching(comparison, run, baseline, words)[_OUTCOMES[outcome or filled]]

    chart, table = st.columns([2, 3], gap="medium")
    figure = outcomes_figure(comparison, baseline)
    chart.plotly_chart(figure, config=CONFIG, key="outcomes", alt="Wins, ties and losses")
    with table:
        _list(comparison, columns, run, baseline)

    column = comparison.column_of(st.query_params.get("query", ""))
    if column is None and len(columns):
        column = int(columns[0])
    if column is not None:
        rankings_panel(comparison, column, (run, baseline))


def _list(comparison: Comparison, columns: Codes, run: int, baseline: int) -> None:
    if not len(columns):
        st.caption("There is no such query.")
        return
    listed = columns[:_LISTED]
    rows, values = comparison.scores.rows.iloc[listed], comparison.standings.values
    ids = rows["query_id"].tolist()
    # A selection is by position, so the key changes whenever the rows do.
    key = f"queries_{hash(tuple(ids))}"

    def pin() -> None:
        for place, _ in st.session_state[key].selection.cells:
            st.query_params["query"] = ids[place]

    score = st.column_config.NumberColumn(format="%.2f", width=72)
    st.dataframe(
        {
            "Query": rows["query_text"].tolist(),
            "Run": values[run, listed],
            "Baseline": values[baseline, listed],
        },
        height=213,
        hide_index=True,
        column_config={
            "Query": st.column_config.TextColumn(width=340),
            "Run": score,
            "Baseline": score,
        },
        key=key,
        on_select=pin,
        selection_mode="single-cell",
    )
    part = f"The first {_LISTED} of " if len(columns) > _LISTED else ""
    st.caption(f"{part}{count(len(columns), 'query')}. Click one to see both rankings.")


def _unpin() -> None:
    st.query_params.pop("query", None)
