"""The report: one HTML file that holds all it needs, for people who were not there."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, Unpack

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from evalkit.errors import InputError
from evalkit.metrics import Metric
from evalkit.reports import captions, heatmap, intervals, style, tables, trends
from evalkit.workspace import caveats, examples
from evalkit.workspace.comparison import (
    METRIC,
    Comparison,
    Labelling,
    after_completion,
    at_one_revision,
)
from evalkit.workspace.findings import Findings, findings_of
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.phrases import metric_title, score
from evalkit.workspace.saving import save_file

_MOST_GROUPINGS = 4
_GLIMPSE = 330
# The width of the text on A4 and on Letter. A chart is not drawn again for the printer.
_CHART_WIDTH = 680
_NAME_WIDTH = 22


def write_report(
    ws: OpenWorkspace,
    runs: Sequence[str],
    output: str | os.PathLike[str],
    metric: Metric | str = METRIC,
    *,
    baseline: str | None = None,
    **labelling: Unpack[Labelling],
) -> Findings:
    """Differences are from `baseline`, by default the first run."""
    runs = list(dict.fromkeys(runs))
    if baseline is not None and baseline not in runs:
        raise InputError(f"The baseline '{baseline}' is not among the runs of the report.")
    comparison = after_completion(ws, runs, [metric], **labelling)
    page = report_html(comparison, 0 if baseline is None else runs.index(baseline))
    save_file(Path(output).expanduser(), page.encode())
    return findings_of(comparison)


def report_html(comparison: Comparison, baseline: int) -> str:
    content = at_one_revision(comparison, lambda now: _content(now, baseline))
    templates = Environment(
        loader=PackageLoader("evalkit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(score=score, drawn=_drawn)
    return templates.get_template("report.html").render(
        content, plotly=get_plotlyjs(), config=style.CONFIG | {"responsive": False}
    )


def _content(comparison: Comparison, baseline: int) -> dict[str, Any]:
    found, several = findings_of(comparison), len(comparison.runs) > 1
    scores, meanings = tables.scores_table(comparison)
    slices = [(name, *comparison.slices(name)) for name in comparison.groupings[:_MOST_GROUPINGS]]
    return {
        "comparison": comparison,
        "today": f"{date.today():%d %B %Y}".lstrip("0"),
        "verdict": found.verdict,
        "caveats": found.caveats,
        "metric": metric_title(comparison.metric),
        "leaderboard": intervals.leaderboard_figure(comparison),
        "against": _against(comparison, baseline) if several else None,
        "examples": _examples(comparison, baseline) if several else [],
        "slices": [
            (name, heatmap.slices_figure(comparison, largest, _NAME_WIDTH), len(largest), total)
            for name, largest, total in slices
            if total > 1 and not largest[0].thin
        ],
        "captions": captions,
        "cut_offs": trends.cut_offs_figure(comparison),
        "latency": trends.latency_figure(comparison) if several else None,
        "scores": scores,
        "meanings": meanings,
        "runs": tables.runs_table(comparison),
        "making": caveats.making(comparison),
        "limits": caveats.limits(comparison),
    }


def _against(comparison: Comparison, baseline: int) -> dict[str, Any]:
    return {
        "name": comparison.runs[baseline].name,
        "differences": intervals.differences_figure(comparison, baseline),
        "outcomes": intervals.outcomes_figure(comparison, baseline),
    }


def _examples(comparison: Comparison, baseline: int) -> list[dict[str, Any]]:
    """Where the leader gains most on the baseline, or on the runner-up, and where it loses most."""
    leader, second = comparison.standings.order[:2]
    telling = examples.telling(comparison, leader, second if baseline == leader else baseline)
    return [
        {
            "outcome": outcome,
            "row": example.row,
            "sides": [_side(comparison, example, side) for side in example.sides],
        }
        for outcome, found in telling.items()
        for example in found
    ]


def _side(comparison: Comparison, example: examples.Example, side: examples.Side) -> dict[str, Any]:
    run, top = comparison.runs[side.run], next(iter(side.hits), None)
    spans = examples.evidence_in(top, example.row) if top else []
    return {
        "name": run.name,
        "colour": style.run_style(run.id).colour,
        "score": side.score,
        "outcome": side.outcome(example.depth),
        "source": top and (top.source or top.result_id),
        "text": top and examples.glimpse(top.text, spans, _GLIMPSE),
    }


def _drawn(figure: go.Figure) -> dict[str, Any]:
    """With a template of its own, so that the page and the command line write the same report."""
    font = {"family": "system-ui, sans-serif", "color": "#1b2530", "size": 12}
    template = {"layout": {"font": font}}
    drawn: dict[str, Any] = figure.update_layout(width=_CHART_WIDTH).to_plotly_json()
    drawn["layout"]["template"] = template
    return drawn
