"""The figures as tables of text, a row for each run, alike on the page and in the report."""

from evalkit.evaluation.statistics import Estimate
from evalkit.metrics import SEPARATION, Judged, parse_metrics
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.findings import findings_of
from evalkit.workspace.phrases import (
    direction,
    gap,
    interval,
    latency,
    metric_title,
    more_queries,
    score,
    short_title,
)

Table = dict[str, list[str]]

SPOTS_NO_ANSWER = "Spots no answer"


def scores_table(comparison: Comparison) -> tuple[Table, dict[str, str]]:
    """The usual metrics at the comparison's cut-off, and what each column means."""
    order, metric = comparison.standings.order, comparison.metric
    k = 10 if metric.family == "budget_recall" else metric.k
    more = [*(type(each)(k) for each in parse_metrics()), Judged(k)]
    table, meanings = {"Run": [comparison.runs[run].name for run in order]}, {}
    for each, standings in findings_of(comparison, more).figures.items():
        title = short_title(each)
        table[title] = [_with_range(standings.means[run]) for run in order]
        meanings[title] = each.explanation
    separation = [comparison.scores.separation[run] for run in order]
    if any(value is not None for value in separation):
        table[SPOTS_NO_ANSWER] = ["–" if value is None else f"{value:.2f}" for value in separation]
        meanings[SPOTS_NO_ANSWER] = SEPARATION
    return table, meanings


def differences_table(comparison: Comparison, baseline: int) -> Table:
    standings = comparison.standings
    others = [run for run in standings.order if run != baseline]
    tests = [standings.tests[run, baseline] for run in others]
    return {
        "Run": [comparison.runs[run].name for run in others],
        "Verdict": [direction(test, provisional=comparison.provisional) for test in tests],
        metric_title(comparison.metric): [gap(test.value) for test in tests],
        "Likely range": [interval(test) for test in tests],
        "p": ["< 0.001" if test.p_value < 0.001 else f"{test.p_value:.3f}" for test in tests],
        "To tell, it would take": [more_queries(test) for test in tests],
    }


def runs_table(comparison: Comparison) -> Table:
    runs = [comparison.runs[run] for run in comparison.standings.order]
    table = {
        "Run": [run.name for run in runs],
        "Retriever": [run.retriever for run in runs],
        "Chunk size": [f"{run.chunking.size:,}" if run.chunking else "" for run in runs],
        "Median time": [latency(run.latency_p50) if run.latency_p50 else "" for run in runs],
        "95% within": [latency(run.latency_p95) if run.latency_p95 else "" for run in runs],
        "Note": [run.note for run in runs],
    }
    return {title: cells for title, cells in table.items() if any(cells)}


def _with_range(mean: Estimate) -> str:
    return f"{score(mean.value)} ({mean.low:.2f}–{mean.high:.2f})"
