"""The views that are one chart or table each."""

import streamlit as st

from evalkit.reports import captions, heatmap, intervals, tables, trends
from evalkit.reports.style import CONFIG
from evalkit.ui.compare.selection import choose, pick_baseline
from evalkit.workspace.comparison import Comparison


def differences_view(comparison: Comparison) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        baseline = pick_baseline(comparison)
        st.caption(captions.DIFFERENCES)
    figure = intervals.differences_figure(comparison, baseline)
    st.plotly_chart(figure, config=CONFIG, key="differences", alt="Differences from the baseline")
    with st.expander("The tests behind this", key="tests", on_change="rerun") as tests:
        if tests.open:
            st.dataframe(tables.differences_table(comparison, baseline), hide_index=True)
            st.caption(
                "A seeded, paired randomisation test that keeps rows from one chunk together. The "
                "ranges and p-values are corrected for every pair of runs."
            )


def slices_view(comparison: Comparison) -> None:
    if not comparison.groupings:
        st.caption("These rows have no category, document or dimension to slice them by.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slices, total = comparison.slices(choose("Slice by", "by", comparison.groupings))
        part = f" These are the {len(slices)} largest of {total:,}." if total > len(slices) else ""
        st.caption(captions.SLICES + part)
    figure = heatmap.slices_figure(comparison, slices, intervals.NAME_WIDTH)
    st.plotly_chart(figure, config=CONFIG, key="slices", alt="Each run's score on each slice")


def cut_offs_view(comparison: Comparison) -> None:
    st.caption(captions.CUT_OFFS)
    figure = trends.cut_offs_figure(comparison)
    st.plotly_chart(figure, config=CONFIG, key="cut_offs", alt="Scores at each cut-off")


def speed_view(comparison: Comparison) -> None:
    if (figure := trends.latency_figure(comparison)) is None:
        st.caption("None of these runs was timed: a file of results holds no latencies.")
        return
    st.caption(captions.SPEED)
    st.plotly_chart(figure, config=CONFIG, key="latency", alt="Scores against median latency")


def history_view(comparison: Comparison) -> None:
    st.caption("The chosen runs in the order they were made, all scored on today's labels.")
    figure = trends.history_figure(comparison)
    st.plotly_chart(figure, config=CONFIG, key="history", alt="Scores over time")


def figures_view(comparison: Comparison) -> None:
    table, meanings = tables.scores_table(comparison)
    st.caption("Each score with its 95% interval. Point at a heading for what it means.")
    columns = {title: st.column_config.TextColumn(help=text) for title, text in meanings.items()}
    st.dataframe(table, hide_index=True, column_config=columns)
    st.dataframe(tables.runs_table(comparison), hide_index=True)
