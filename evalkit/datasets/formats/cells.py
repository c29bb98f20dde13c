"""Lists, numbers and yes-or-no values in a table's cells, as people and other tools write them."""

import ast
import json
import math
import re
import warnings
from collections.abc import Sequence
from typing import Any

from evalkit.documents.tables import cell_text

BETWEEN_NAMES = re.compile(r"[,;|\n]")
BETWEEN_PASSAGES = re.compile(r"\|")
"""DeepEval's way. In any other file a bar belongs to the text, as in a Markdown table."""

_LARGEST_GRADE = 1000
_PYTHON_LIST = re.compile(r"\[\s*['\"].*['\"],?\s*\]", re.DOTALL)
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "x", "ja", "wahr", "oui", "vrai", "sí"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "nein", "falsch", "non", "faux"), False),
    **dict.fromkeys(("", "unknown", "?"), None),
}


def read_list(cell: Any, separator: re.Pattern[str] | None = None) -> list[str]:
    """The items of a list, a JSON list or a Python list. Other text is split at `separator`."""
    if isinstance(cell, dict) and "text" in cell:
        cell = cell["text"]
    if not isinstance(cell, list):
        text = cell_text(cell)
        cell = _written_list(text)
        if cell is None:
            cell = separator.split(text) if separator else [text]
    items = (item.get("text", item) if isinstance(item, dict) else item for item in cell)
    return list(dict.fromkeys(filter(None, map(cell_text, items))))


def write_list(items: Sequence[str], separator: re.Pattern[str] | None = None) -> str:
    """Plain text where `read_list` gives the same items back, since people edit these cells."""
    plain = ", ".join(items)
    alone = len(items) < 2 and not separator and not plain.startswith("[")
    if alone or not items or read_list(plain, separator) == [cell_text(item) for item in items]:
        return plain
    return json.dumps(list(items), ensure_ascii=False)


def read_yes_or_no(cell: Any) -> bool | None:
    """Raises KeyError for any other word."""
    return _YES_OR_NO[cell_text(cell).casefold()]


def read_number(text: str) -> float | None:
    """None for anything but a finite number. It may have a decimal comma."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def read_grade(text: str) -> int | None:
    """None for anything but a small whole number, which pandas may write as 2.0."""
    number = read_number(text)
    if number is None or not number.is_integer() or abs(number) > _LARGEST_GRADE:
        return None
    return int(number)


def _written_list(text: str) -> list[Any] | None:
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError):
        pass
    # String by string, since NumPy leaves out the commas and Python would then join the items.
    if not _PYTHON_LIST.fullmatch(text) or _STRING.sub("", text).strip("[], \n"):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(item) for item in _STRING.findall(text)]
    except (SyntaxError, ValueError):
        return None
