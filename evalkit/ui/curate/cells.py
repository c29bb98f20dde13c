"""From rows to the table's cells, and from an edited cell back to its row's fields."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from evalkit.curation.editing import Fields
from evalkit.curation.flags import TITLES
from evalkit.store.browse import Line

SELECT = "Select"
_RARE = ("Dimensions", "Why dropped")
FIXED = ("Flags", "Document", *_RARE)
_BLANK = Line("", "unreviewed", "", [], "", {}, [], "", "", [])


def frame_of(lines: Sequence[Line]) -> pd.DataFrame:
    """A column that few datasets fill is left out while it is empty."""
    cells = [cells_of(line) for line in lines]
    shown = [name for name in cells_of(_BLANK) if name not in _RARE or any(c[name] for c in cells)]
    # The editor looks up each column many times, which is slow among pandas' Arrow strings.
    return pd.DataFrame(cells, columns=pd.Index(shown, dtype=object), dtype=object)


def cells_of(line: Line) -> dict[str, Any]:
    return {
        SELECT: False,
        "Id": line.query_id,
        "Status": line.status,
        "Query": line.query_text,
        "Why dropped": line.drop_reason,
        "Answer": next(iter(line.expected_answers), ""),
        "Category": line.category or None,
        "Flags": ", ".join(title for name, title in TITLES.items() if name in line.flags),
        "Tags": line.tags,
        "Document": line.source,
        "Dimensions": ", ".join(f"{name}: {value}" for name, value in line.dimensions.items()),
    }


def fields_of(line: Line, column: str, value: Any) -> Fields:
    match column:
        case "Status":
            return {"status": value or line.status}
        case "Query":
            return {"query_text": value or ""}
        case "Answer":
            return {"expected_answers": [value or "", *line.expected_answers[1:]]}
        case "Category":
            return {"category": value or ""}
        case _:
            return {"tags": tuple(value or ())}
