"""The charts of a dataset's health."""

from collections.abc import Collection, Mapping, Sequence

import plotly.graph_objects as go

from evalkit.reports.style import ACCENT, PALETTE, label, styled

_AT_EACH_END = 8
_THIN = PALETTE[1]


def counts_figure(counts: Mapping[str, int], thin: Collection[str] = ()) -> go.Figure:
    """Rows by name, the most first. Of very many names, the most and the least frequent."""
    names = sorted(counts, key=lambda name: -counts[name])
    del names[_AT_EACH_END:-_AT_EACH_END]
    bars = go.Bar(
        x=[counts[name] for name in names],
        y=list(range(len(names))),
        orientation="h",
        text=[f"{counts[name]:,}{' · thin' if name in thin else ''}" for name in names],
        textposition="outside",
        cliponaxis=False,
        marker_color=[_THIN if name in thin else ACCENT for name in names],
        hovertext=[label(name) for name in names],
        hovertemplate="%{hovertext}: %{x:,}<extra></extra>",
    )
    figure = styled(go.Figure(bars), height=30 + 28 * len(names))
    figure.update_xaxes(visible=False, range=[0, 1.2 * max([1, *counts.values()])])
    return figure.update_yaxes(
        autorange="reversed",
        tickvals=list(range(len(names))),
        ticktext=[label(name, 32) for name in names],
        showgrid=False,
        zeroline=False,
    )


def documents_figure(covered: int, missed: int) -> go.Figure:
    parts = (("covered", covered, ACCENT), ("missed", missed, _THIN))
    bars = [
        go.Bar(x=[count], text=f"{count:,} {name}", marker_color=colour, orientation="h")
        for name, count, colour in parts
    ]
    figure = styled(go.Figure(bars), height=50).update_layout(barmode="stack", hovermode=False)
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def lengths_figure(lengths: Sequence[int]) -> go.Figure:
    """Each bar stands over its length, on an axis long enough to be marked in whole words."""
    longest = max([10, *lengths])
    step = max(1, longest // 30)
    figure = _histogram(lengths, "Words in the query", -0.5, step)
    return figure.update_xaxes(range=[0, longest + step])


def overlaps_figure(shares: Sequence[float]) -> go.Figure:
    percents = [min(100 * share, 99.9) for share in shares]
    figure = _histogram(percents, "Share of the query's content words that its passage has", 0, 10)
    return figure.update_xaxes(range=[0, 100], ticksuffix="%")


def _histogram(values: Sequence[float], title: str, start: float, step: int) -> go.Figure:
    bars = go.Histogram(
        x=values,
        xbins={"start": start, "size": step},
        marker_color=ACCENT,
        hovertemplate="%{y:,} rows<extra></extra>",
    )
    figure = styled(go.Figure(bars), height=210).update_layout(bargap=0.08)
    return figure.update_xaxes(title=title).update_yaxes(title="Rows")
