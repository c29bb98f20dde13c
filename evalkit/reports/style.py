"""The look of every Plotly figure: colours, layout, and labels that stay text."""

import html
from dataclasses import dataclass

import plotly.graph_objects as go

# Okabe and Ito's set for colour-blind readers, with grey for its black and without its yellow,
# so that every colour shows on a light page and on a dark one.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C")
ACCENT = PALETTE[0]
MUTED = "#8C8C8C"
GRID = "rgba(140,140,140,0.22)"
CLEAR = "rgba(0,0,0,0)"

# Translucent, so that the page's own text colour can be read on every step, light or dark.
SEQUENTIAL = ((0.0, "rgba(58,150,214,0.06)"), (1.0, "rgba(58,150,214,0.65)"))
DIVERGING = (
    (0.0, "rgba(224,112,26,0.8)"),
    (0.5, "rgba(140,140,140,0.08)"),
    (1.0, "rgba(58,150,214,0.8)"),
)

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True}

# Five shapes against seven colours: a pair comes round again only after 35 runs.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_HATCHES = ("", "/", ".", "x", "-")


@dataclass(frozen=True, slots=True)
class RunStyle:
    colour: str
    symbol: str
    dash: str
    hatch: str


def run_style(run_id: int) -> RunStyle:
    """A run's look, which depends on nothing but its id and so is the same in every chart."""
    lap, place = divmod(run_id - 1, len(PALETTE))
    return RunStyle(
        PALETTE[place],
        _SYMBOLS[(run_id - 1) % len(_SYMBOLS)],
        _DASHES[lap % len(_DASHES)],
        _HATCHES[lap % len(_HATCHES)],
    )


def label(text: str, width: int | None = None) -> str:
    """Text that Plotly shows as typed, in a tick, legend, annotation or hover template.

    Past `width` characters its middle is left out: names in a sweep differ at the end.
    """
    text = " ".join(text.split())
    if width is not None and len(text) > width:
        head = (width - 1) // 2
        text = f"{text[:head]}…{text[head + 1 - width :]}"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def inked(text: str) -> str:
    """In the page's own text colour, which stands out more than the grey of a chart's labels."""
    return f'<span style="color:currentColor;fill-opacity:1">{text}</span>' if text else ""


def styled(figure: go.Figure, *, height: int = 320, legend: bool = False) -> go.Figure:
    """Give a figure the shared layout. Its text takes the colour of the page that shows it."""
    axis = {"automargin": True, "fixedrange": True, "gridcolor": GRID, "zerolinecolor": GRID}
    return figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        colorway=PALETTE,
        showlegend=legend,
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        hoverlabel={"namelength": -1},
        xaxis=axis,
        yaxis=axis,
    )
