"""A table, and finding its header below whatever stands above it."""

import json
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from evalkit import limits
from evalkit.documents.decoding import tidy
from evalkit.errors import InputError

Line = tuple[int, list[str]]
"""A row that is not empty, with its number in the file."""

HEADER_WITHIN = 30
_LONGEST_NAME = 80


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]
    """As wide as `columns`. Cells are text, except that JSON and Parquet keep their own types."""
    numbers: Sequence[int]
    """Where each row stands in the file, counted from 1."""

    def find(self, names: Sequence[str]) -> int | None:
        """The column with the earliest of these names, whatever its case and spacing."""
        keys = [column_key(column) for column in self.columns]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def require(self, names: Sequence[str], what: str) -> int:
        if (index := self.find(names)) is None:
            raise InputError(
                f"It has no column for {what}: name one '{names[0]}'. "
                f"Its columns are: {self.listed()}."
            )
        return index

    def listed(self) -> str:
        return ", ".join(column[:40] for column in self.columns[:20])

    def texts(self, column: int) -> list[str]:
        return [cell_text(row[column]) for row in self.rows]


def column_key(name: str) -> str:
    return "".join(filter(str.isalnum, name[:_LONGEST_NAME].casefold()))


def cell_text(cell: Any) -> str:
    if type(cell) is str:
        return tidy(cell)
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list | dict):
        return tidy(json.dumps(cell, ensure_ascii=False, default=str))
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark their text as such.
        return tidy(cell.decode(errors="replace"))
    return str(cell)


def find_header(lines: Sequence[Line], known: Collection[str]) -> tuple[int, int]:
    """The index of the likeliest header, and how many of the known column keys it has."""
    top = lines[:HEADER_WITHIN]
    widths = [sum(map(bool, cells)) for _, cells in top]
    best, most = 0, (0, 0)
    for index, (number, cells) in enumerate(top):
        matches = len({column_key(cell) for cell in cells}.intersection(known))
        # One familiar word may be a value, unless the row is set off from those above it.
        set_off = not index or widths[index] > max(widths[:index]) or top[index - 1][0] < number - 1
        if matches > (0 if set_off else 1) and (matches, widths[index]) > most:
            best, most = index, (matches, widths[index])
    if most[0] or not top:
        return best, most[0]
    usual = Counter(widths).most_common(1)[0][0]
    return next(index for index, width in enumerate(widths) if width >= usual), 0


def from_lines(lines: Sequence[Line], known: Collection[str]) -> Table:
    """With no known name in it, a first row is data if it stands alone or reads like a query."""
    if not lines:
        raise InputError("It is empty.")
    index, matches = find_header(lines, known)
    header, body = lines[index][1], lines[index + 1 :]
    width = max(len(cells) for _, cells in lines[index:])
    limits.check(width, limits.COLUMNS, "columns")
    if not matches and all(sum(map(bool, cells)) == 1 for _, cells in lines):
        header, body = [], lines
    elif not matches and any(cell.endswith("?") or len(cell) > _LONGEST_NAME for cell in header):
        header, body = [], lines[index:]
    header = header + [""] * (width - len(header))
    # Tables joined end to end repeat their header.
    body = [(n, cells + [""] * (width - len(cells))) for n, cells in body]
    body = [line for line in body if line[1] != header]
    used = [i for i, name in enumerate(header) if name or any(cells[i] for _, cells in body)]
    rows = [cells if len(used) == width else [cells[i] for i in used] for _, cells in body]
    columns = distinct([header[i] or f"column {i + 1}" for i in used])
    return Table(columns, rows, [number for number, _ in body])


def distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    named = []
    for name in names:
        seen[name] += 1
        named.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return named
