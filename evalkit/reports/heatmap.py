"""The scores by category, dimension or document."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import plotly.graph_objects as go

from evalkit.evaluation.comparison import Slice
from evalkit.reports.style import CLEAR, SEQUENTIAL, inked, label, styled
from evalkit.wording import count
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.phrases import interval, score

_ROW_PIXELS = 36
_THIN_HEIGHT = 0.6
_THIN_COLOURS = ((0.0, "rgba(140,140,140,0.03)"), (1.0, "rgba(140,140,140,0.25)"))
_MOST_WITH_FIGURES = 14


def slices_figure(comparison: Comparison, slices: Sequence[Slice], name_width: int) -> go.Figure:
    """A thin slice is drawn thin and grey, so that its chance extremes don't catch the eye."""
    order = comparison.standings.order
    edges = [0.0, *accumulate(_THIN_HEIGHT if each.thin else 1.0 for each in slices)]
    middles = [(top + bottom) / 2 for top, bottom in pairwise(edges)]
    cells = [
        (column, middle, each, run)
        for middle, each in zip(middles, slices, strict=True)
        for column, run in enumerate(order)
    ]
    layers = [
        go.Heatmap(
            y=edges,
            z=[
                [each.means[run].value if each.thin == thin else None for run in order]
                for each in slices
            ],
            colorscale=_THIN_COLOURS if thin else SEQUENTIAL,
            showscale=False,
            xgap=2,
            ygap=2,
            hoverinfo="skip",
        )
        for thin in sorted({each.thin for each in slices})
    ]
    figures = go.Scatter(
        mode="text" if len(order) <= _MOST_WITH_FIGURES else "markers",
        marker={"color": CLEAR},
        textfont={"size": 14 if len(order) <= 8 else 11},
        x=[column for column, *_ in cells],
        y=[middle for _, middle, *_ in cells],
        text=[inked(_figure(each, run)) for *_, each, run in cells],
        hovertext=[
            f"<b>{label(comparison.runs[run].name)}</b> on {label(each.name, 80)}<br>"
            f"{score(each.means[run].value)} (likely {interval(each.means[run])})"
            for *_, each, run in cells
        ],
        hoverinfo="text",
    )
    plain = {"showgrid": False, "zeroline": False, "tickmode": "array", "ticks": ""}
    layout = {
        "xaxis": plain
        | {
            "side": "top",
            "range": [-0.5, len(order) - 0.5],
            "tickvals": list(range(len(order))),
            "ticktext": [label(comparison.runs[run].name, name_width) for run in order],
        },
        "yaxis": plain
        | {
            "range": [edges[-1], 0],
            "tickvals": middles,
            "ticktext": [
                f"{label(each.name, 40)} · {count(each.rows, 'query')} " for each in slices
            ],
        },
    }
    heading = 50 if len(order) <= 4 else 130
    return styled(
        go.Figure([*layers, figures], layout), height=heading + round(_ROW_PIXELS * edges[-1])
    )


def _figure(of: Slice, run: int) -> str:
    text = f"{of.means[run].value:.2f}"
    if of.thin:
        return f"<i>{text}</i>"
    return f"<b>{text}</b>" if text == f"{max(mean.value for mean in of.means):.2f}" else text
