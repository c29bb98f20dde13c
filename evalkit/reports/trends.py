"""Figures of the scores against something else: the cut-off, latency and time."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from math import log10
from typing import Any

import plotly.graph_objects as go

from evalkit.evaluation.statistics import Estimate
from evalkit.reports.intervals import NAME_WIDTH
from evalkit.reports.style import MUTED, label, run_style, styled
from evalkit.store.runs import Run
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.phrases import family_title, interval, latency, metric_title, score

_HEIGHT = 380
_MOST_WITH_WHISKERS = 4
_ROOM = 4


def cut_offs_figure(comparison: Comparison) -> go.Figure:
    across = comparison.across_cut_offs()
    traces = []
    for place in comparison.standings.order:
        run = comparison.runs[place]
        means = [standings.means[place] for standings in across.values()]
        trace = _points(run, [f"{metric.k:,}" for metric in across], means, "")
        trace["error_y"]["visible"] = len(comparison.runs) <= _MOST_WITH_WHISKERS
        traces.append(trace | {"mode": "lines+markers"})
    unit = "Characters" if comparison.metric.family == "budget_recall" else "Top results"
    layout = {
        "xaxis": {"type": "category", "title": {"text": f"{unit} read"}},
        "yaxis": {"title": {"text": family_title(type(comparison.metric)), "standoff": 14}},
    }
    return styled(go.Figure(traces, layout), height=_HEIGHT, legend=True)


def latency_figure(comparison: Comparison) -> go.Figure | None:
    """None when no run was timed, as with results files."""
    traces, timed = [], []
    for place in comparison.standings.order:
        run, mean = comparison.runs[place], comparison.standings.means[place]
        if run.latency_p50 and run.latency_p95:
            speed = f"Median {latency(run.latency_p50)}, 95% within {latency(run.latency_p95)}"
            traces.append(_points(run, [run.latency_p50 * 1000], [mean], speed))
            timed.append((run.latency_p50 * 1000, mean.value))
    if not timed:
        return None
    times, values = zip(*sorted(timed), strict=True)
    layout = {
        "xaxis": {
            "type": "log",
            # With room to spare, so that a trifling difference does not fill the chart.
            "range": [log10(times[0] / _ROOM), log10(times[-1] * _ROOM)],
            "dtick": "D2",
            "minorloglabels": "complete",
            "tickfont": {"size": 15},
            "title": {"text": "Median time for a query, in milliseconds"},
            "showgrid": True,
        },
        "yaxis": {"title": {"text": metric_title(comparison.metric), "standoff": 14}},
    }
    frontier = _best_so_far(times, values, "Best at this speed")
    return styled(go.Figure([*traces, frontier], layout), height=_HEIGHT, legend=True)


def history_figure(comparison: Comparison) -> go.Figure:
    """Evenly spaced in the order they were made, since a sweep makes its runs in one moment."""
    made = sorted(
        zip(comparison.runs, comparison.standings.means, strict=True), key=lambda p: p[0].id
    )
    traces = [
        _points(run, [step], [mean], label(run.note, 120)) for step, (run, mean) in enumerate(made)
    ]
    steps = list(range(len(made)))
    times = [f"{datetime.fromtimestamp(run.created):%d %b %Y<br>%H:%M}" for run, _ in made]
    changes = [step for step in steps if not step or times[step] != times[step - 1]]
    layout = {
        "xaxis": {
            "tickvals": changes,
            "ticktext": [times[step] for step in changes],
            "zeroline": False,
        },
        "yaxis": {"title": {"text": metric_title(comparison.metric), "standoff": 14}},
    }
    record = _best_so_far(steps, [mean.value for _, mean in made], "Best so far")
    return styled(go.Figure([*traces, record], layout), height=_HEIGHT, legend=True)


def _points(
    run: Run, positions: Sequence[object], means: Sequence[Estimate], remark: str
) -> dict[str, Any]:
    style = run_style(run.id)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": label(run.name, NAME_WIDTH),
        "x": list(positions),
        "y": [mean.value for mean in means],
        "marker": {
            "color": style.colour,
            "symbol": style.symbol,
            "size": 9 if len(means) > 1 else 13,
        },
        "line": {"color": style.colour, "dash": style.dash},
        "error_y": {
            "array": [mean.high - mean.value for mean in means],
            "arrayminus": [mean.value - mean.low for mean in means],
            "color": style.colour,
            "thickness": 1,
            "width": 3,
        },
        "hovertext": [
            f"<b>{label(run.name)}</b><br>{score(mean.value)} (likely {interval(mean)})<br>{remark}"
            for mean in means
        ],
        "hoverinfo": "text",
    }


def _best_so_far(positions: Sequence[float], values: Sequence[float], name: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": list(positions),
        "y": list(accumulate(values, max)),
        "line": {"color": MUTED, "dash": "dot", "width": 1, "shape": "hv"},
        "hoverinfo": "skip",
    }
