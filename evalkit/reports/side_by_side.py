"""Several runs on several metrics at a glance."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from evalkit.reports.style import label, run_style, styled


def metrics_figure(runs: Sequence[tuple[int, str, Mapping[str, float]]]) -> go.Figure:
    """Bars grouped by metric, from each run's id, name and means by the metric's title."""
    figure = go.Figure()
    for run_id, name, means in runs:
        style = run_style(run_id)
        figure.add_bar(
            name=label(name, 40),
            x=[label(metric) for metric in means],
            y=list(means.values()),
            marker={
                "color": style.colour,
                "pattern": {"shape": style.hatch, "fillmode": "overlay"},
            },
            texttemplate="%{y:.2f}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate=f"{label(name)}<br>%{{x}}: %{{y:.3f}}<extra></extra>",
        )
    figure.update_layout(
        barmode="group",
        bargroupgap=0.08,
        uniformtext={"minsize": 10, "mode": "hide"},
        xaxis={"type": "category"},
        yaxis={"range": [0, 1.08], "tickformat": ".1f"},
    )
    return styled(figure, height=360, legend=True)
