"""Saved runs side by side."""

from collections.abc import Sequence

import streamlit as st

from evalkit.evaluation.coverage import UnmatchedError
from evalkit.metrics import METRICS, SEPARATION, Metric, parse_metrics
from evalkit.reports.side_by_side import metrics_figure
from evalkit.reports.style import CONFIG
from evalkit.reports.tables import SPOTS_NO_ANSWER
from evalkit.store.datasets import Dataset
from evalkit.store.runs import Run
from evalkit.ui import shell
from evalkit.ui.evaluate.saved import update_notice
from evalkit.ui.text import literal
from evalkit.workspace import completion
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.phrases import metric_title, short_title
from evalkit.workspace.run_scores import RunSummary, summaries, unscorable
from evalkit.workspace.setups import setup_of

_NEWEST = 9
_USUAL = ("ndcg@10", "hit_rate@10", "recall@10", "mrr@10")
_OFFERED = [
    name
    for kind in METRICS.values()
    for name in (
        [kind().name] if kind().k > 100 else [f"{kind.family}@{k}" for k in (1, 5, 10, 100)]
    )
]


def results_panel(ws: OpenWorkspace, dataset: Dataset, runs: Sequence[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Results", anchor=False, width="stretch")
        with st.popover("Runs and metrics", icon=":material/tune:"):
            shown, metrics = _selection(runs)
        onward = st.empty()
    if not shown:
        st.caption("No run has finished yet.")
        return
    try:
        scored = summaries(ws, shown, metrics)
    except UnmatchedError:
        causes = unscorable(ws, shown, metrics)
        for cause in causes.values():
            st.error(literal(cause), icon=":material/error:")
        shown = [run for run in shown if run not in causes]
        scored = summaries(ws, shown, metrics) if shown else []
    update_notice(ws, dataset, shown)
    if not scored:
        return
    with onward:
        names = [run.name for run in shown]
        shell.link(
            "compare",
            "See which is better, and how surely",
            {"dataset": dataset.name, "runs": names},
        )
    _caveats(completion.status(ws, dataset.name, shown), shown, metrics)
    if scored[0].means:
        titles = {metric.name: metric_title(metric) for metric in metrics}
        bars = [
            (each.run.id, each.run.name, {titles[name]: mean for name, mean in each.means.items()})
            for each in scored
        ]
        st.plotly_chart(metrics_figure(bars), config=CONFIG, key="runs_side_by_side")
    _table(scored, metrics)
    kinds = {metric.family: metric for metric in metrics}.values()
    explained = [f"**{kind.title}:** {literal(kind.explanation)}" for kind in kinds]
    st.caption("  \n".join([f"{scored[0].counts}.", *explained]))


def _caveats(labels: completion.Status, shown: Sequence[Run], metrics: Sequence[Metric]) -> None:
    if labels.provisional:
        st.caption(
            ":orange-badge[Provisional] Some results have not been judged yet, and count as "
            "irrelevant until they are. Compare completes the labels."
        )
    if not labels.judge_knows_language and any(setup_of(run).embedded for run in shown):
        st.caption("This text is not in English, the only language that the embedded models know.")
    if any(run.accepted_only for run in shown):
        st.caption("A run here has accepted rows only, so all are scored on those.")
    depth = min(run.depth for run in shown)
    if deeper := [metric.name for metric in metrics if metric.k == metric.depth > depth]:
        st.caption(f"{literal(', '.join(deeper))}: a run here keeps only its top {depth:,}.")


def _selection(runs: Sequence[Run]) -> tuple[list[Run], list[Metric]]:
    names = st.multiselect(
        "Runs",
        [run.name for run in runs],
        placeholder=f"The newest {_NEWEST}",
        key="runs",
        bind="query-params",
        width=420,
    )
    metrics = st.multiselect(
        "Metrics",
        _OFFERED,
        _USUAL,
        accept_new_options=True,
        key="metrics",
        bind="query-params",
        help="You can type any other cut-off, such as `recall@20`.",
        width=420,
    )
    shown = [run for run in runs if run.name in names] or [r for r in runs if r.finished][:_NEWEST]
    return shown[::-1], parse_metrics(metrics or _USUAL)


def _table(scored: Sequence[RunSummary], metrics: Sequence[Metric]) -> None:
    def milliseconds(seconds: float | None) -> float | None:
        return None if seconds is None else seconds * 1000

    runs = [each.run for each in scored]
    titled = {short_title(metric): metric for metric in metrics}
    columns: dict[str, list[object]] = {
        "Run": [run.name for run in runs],
        **{
            title: [each.means.get(metric.name) for each in scored]
            for title, metric in titled.items()
        },
        SPOTS_NO_ANSWER: [each.separation for each in scored],
        "Median time": [milliseconds(run.latency_p50) for run in runs],
        "95% within": [milliseconds(run.latency_p95) for run in runs],
        "Failed": [run.failed or None for run in runs],
        "Retriever": [run.retriever for run in runs],
        "Chunk size": [run.chunking and run.chunking.size for run in runs],
        "Note": [run.note or None for run in runs],
    }
    number = st.column_config.NumberColumn
    st.dataframe(
        {name: values for name, values in columns.items() if values != [None] * len(values)},
        hide_index=True,
        placeholder="",
        column_config={
            **{title: number(format="%.3f", help=m.explanation) for title, m in titled.items()},
            "Failed": number(help="A query that failed scores zero."),
            SPOTS_NO_ANSWER: number(format="%.2f", help=SEPARATION),
            "Median time": number(
                format="%.3g ms", help="Half of the queries took less than this."
            ),
            "95% within": number(
                format="%.3g ms",
                help="All but one query in twenty took less than this. Queries sent in a batch, "
                "as to the built-in retrievers, each count as their batch's average.",
            ),
        },
    )
