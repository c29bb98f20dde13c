"""The heatmap of how often some tuples hold each pair of values."""

from collections.abc import Sequence

import plotly.graph_objects as go

from evalkit import wording
from evalkit.dimensions.tuples import Coverage
from evalkit.reports.style import DIVERGING, inked, label, styled

_ROW_HEIGHT = 21
_AXIS_HEIGHT = 130
_LABEL_WIDTH = 26
_MOST_NUMBERED = 1600

# A field's name, which heads its values, or the place of a value in the coverage.
_Tick = str | int


def coverage_figure(coverage: Coverage, fields: Sequence[str]) -> go.Figure:
    """Every two of these fields meet in one block. Missing pairs stand out."""
    rows, columns = _ticks(coverage, fields[1:]), _ticks(coverage, fields[:-1])
    most = max(int(coverage.counts[coverage.possible].max(initial=0)), 1)
    cells = [[_cell(coverage, fields, row, column, most) for column in columns] for row in rows]
    shades, marks, hovers = ([[cell[part] for cell in line] for line in cells] for part in range(3))
    heatmap = go.Heatmap(
        z=shades,
        text=marks,
        hovertext=hovers,
        texttemplate="%{text}" if len(rows) * len(columns) <= _MOST_NUMBERED else None,
        textfont={"size": 11},
        hovertemplate="%{hovertext}<extra></extra>",
        hoverongaps=False,
        colorscale=DIVERGING,
        zmin=-1,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    figure = styled(go.Figure(heatmap), height=_AXIS_HEIGHT + _ROW_HEIGHT * len(rows))
    figure.update_xaxes(_axis(coverage, columns), tickangle=-45)
    return figure.update_yaxes(_axis(coverage, rows), autorange="reversed")


def _ticks(coverage: Coverage, fields: Sequence[str]) -> list[_Tick]:
    ticks: list[_Tick] = []
    for field in fields:
        ticks += [field, *(at for at, (name, _) in enumerate(coverage.values) if name == field)]
    return ticks


def _axis(coverage: Coverage, ticks: Sequence[_Tick]) -> dict[str, object]:
    texts = [
        f"<b>{label(tick, _LABEL_WIDTH)}</b>"
        if isinstance(tick, str)
        else label(coverage.values[tick][1], _LABEL_WIDTH)
        for tick in ticks
    ]
    return {
        "tickvals": list(range(len(ticks))),
        "ticktext": texts,
        "showgrid": False,
        "zeroline": False,
    }


def _cell(
    coverage: Coverage, fields: Sequence[str], row: _Tick, column: _Tick, most: int
) -> tuple[float | None, str, str]:
    """Its shade, its mark and its hover text."""
    if isinstance(row, str) or isinstance(column, str):
        return None, "", ""
    pair = coverage.values[column], coverage.values[row]
    if fields.index(pair[0][0]) >= fields.index(pair[1][0]):
        return None, "", ""
    named = "<br>".join(label(f"{name}: {value}", 80) for name, value in pair)
    if not coverage.possible[row, column]:
        return 0, inked("–"), f"{named}<br>Excluded by the rules"
    count = int(coverage.counts[row, column])
    shade = 0.25 + 0.6 * count / most if count else -0.6
    return shade, inked(str(count)), f"{named}<br>{wording.count(count, 'tuple')}"
