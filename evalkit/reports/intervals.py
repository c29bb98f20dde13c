"""Figures with a line for each run: the leaderboard, the differences, and wins and losses."""

from collections.abc import Sequence

import plotly.graph_objects as go

from evalkit.evaluation.comparison import Outcome
from evalkit.evaluation.statistics import Estimate
from evalkit.reports.style import GRID, MUTED, inked, label, run_style, styled
from evalkit.store.runs import Run
from evalkit.wording import count
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.phrases import direction, gap, interval, metric_title, score
from evalkit.workspace.verdict import standing

NAME_WIDTH = 34


def leaderboard_figure(comparison: Comparison) -> go.Figure:
    standings = comparison.standings
    notes = []
    for run in standings.order:
        word = standing(comparison, run)
        word = f"<b>{word}</b>" if word.endswith("best") else word
        notes.append(f"<b>{score(standings.means[run].value)}</b>  {word}")
    return _forest(
        [comparison.runs[run] for run in standings.order],
        [standings.means[run] for run in standings.order],
        notes,
        f"{metric_title(comparison.metric)} on {count(standings.rows, 'query')}. Higher is better.",
    )


def differences_figure(comparison: Comparison, baseline: int) -> go.Figure:
    standings = comparison.standings
    others = [run for run in standings.order if run != baseline]
    tests = [standings.tests[run, baseline] for run in others]
    notes = [
        f"<b>{gap(test.value)}</b>  {direction(test, provisional=comparison.provisional)}"
        for test in tests
    ]
    name = label(comparison.runs[baseline].name, NAME_WIDTH)
    figure = _forest(
        [comparison.runs[run] for run in others], tests, notes, f"← worse than {name} · better →"
    )
    reach = 1.08 * max(max(-test.low, test.high, 0.001) for test in tests)
    zero = {"zeroline": True, "zerolinecolor": MUTED, "zerolinewidth": 2}
    return figure.update_layout(xaxis={"range": [-reach, reach], **zero})


def outcomes_figure(comparison: Comparison, baseline: int) -> go.Figure:
    standings = comparison.standings
    others = [run for run in standings.order if run != baseline]
    tallies = [standings.tally(run, baseline) for run in others]
    # Each query is painted in the colour of the run that won it.
    fills: dict[Outcome, str | list[str]] = {
        "wins": [run_style(comparison.runs[run].id).colour for run in others],
        "ties": GRID,
        "losses": run_style(comparison.runs[baseline].id).colour,
    }
    bars = [
        go.Bar(
            orientation="h",
            x=[tally[outcome] for tally in tallies],
            y=list(range(len(others))),
            marker={"color": fill, "opacity": 1 if outcome == "ties" else 0.6},
            hovertemplate=f"%{{x:,}} {outcome}<extra></extra>",
        )
        for outcome, fill in fills.items()
    ]
    counts = [" · ".join(f"{number:,}" for number in tally.values()) for tally in tallies]
    layout = {
        "barmode": "stack",
        "bargap": 0.35,
        "xaxis": {
            "range": [0, standings.rows],
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
            "side": "top",
            "title": {"text": "Wins · ties · losses", "font": {"size": 13}, "standoff": 4},
        },
        "yaxis": _lines([label(comparison.runs[run].name, NAME_WIDTH) for run in others]),
        "yaxis2": _lines(counts) | {"overlaying": "y", "side": "right"},
    }
    # An axis is only drawn when a trace is on it.
    anchor = go.Scatter(x=[], y=[], yaxis="y2")
    return styled(go.Figure([*bars, anchor], layout), height=44 + _height(len(others)))


def _forest(
    runs: Sequence[Run], estimates: Sequence[Estimate], notes: Sequence[str], title: str
) -> go.Figure:
    """Two traces whatever the number of runs, since each trace is slow to build and to draw."""
    lines = list(range(len(runs)))
    styles = [run_style(run.id) for run in runs]
    colours = [style.colour for style in styles]
    hover = [
        f"<b>{label(run.name)}</b><br>{label(run.retriever, 80)}<br>Likely range: {interval(each)}"
        for run, each in zip(runs, estimates, strict=True)
    ]
    ranges = go.Bar(
        orientation="h",
        base=[each.low for each in estimates],
        x=[each.high - each.low for each in estimates],
        y=lines,
        width=0.3,
        marker={"color": colours, "opacity": 0.5, "cornerradius": 6},
        hoverinfo="skip",
    )
    means = go.Scatter(
        mode="markers",
        x=[each.value for each in estimates],
        y=lines,
        yaxis="y2",
        marker={"color": colours, "symbol": [style.symbol for style in styles], "size": 13},
        hovertext=hover,
        hoverinfo="text",
        cliponaxis=False,
    )
    low, high = min(each.low for each in estimates), max(each.high for each in estimates)
    margin = max((high - low) / 20, 0.002)
    layout = {
        "hovermode": "y",
        # The usual floor is more than one line needs, and pushes the title into the ticks.
        "minreducedheight": _height(1),
        "xaxis": {
            "title": {"text": title, "font": {"size": 13}},
            "range": [low - margin, high + margin],
            "showgrid": True,
            "zeroline": False,
        },
        "yaxis": _lines([label(run.name, NAME_WIDTH) for run in runs]),
        "yaxis2": _lines(notes) | {"overlaying": "y", "side": "right"},
    }
    return styled(go.Figure([ranges, means], layout), height=72 + _height(len(runs)))


def _height(lines: int) -> int:
    """Many lines stand closer, so that a sweep fits a screen and a printed page."""
    return max(34 * min(lines, 8), 24 * lines)


def _lines(texts: Sequence[str]) -> dict[str, object]:
    """An axis of numbered lines, since two names may look alike once they are shortened."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": list(map(inked, texts)),
        "tickfont": {"size": 14},
        "ticklabelstandoff": 8,
        "range": [len(texts) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
    }
