"""Choosing the reader for a table's file."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from evalkit import limits
from evalkit.documents.decoding import decode, tidy, unfenced
from evalkit.documents.isolation import borrowed_parser, seconds_for
from evalkit.documents.parsing import parse_json
from evalkit.documents.tables.delimited import delimited_lines
from evalkit.documents.tables.padding import refuse_padded_xls
from evalkit.documents.tables.table import Table, column_key, distinct, find_header, from_lines
from evalkit.documents.tables.workbooks import sheets
from evalkit.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".parquet", *WORKBOOKS, *JSON)

_SECOND_RECORD = re.compile(r'\s*[{"].*[}"][ \t]*\n\s*[{"]')


def read_table(name: str, data: bytes, known: Iterable[str] = ()) -> Table:
    """The table in a file. `known` are column names, by which its header and sheet are found."""
    keys = {column_key(each) for each in known}
    name = name.lower()
    if not data:
        raise InputError("It is empty.")
    if name.endswith(JSON):
        return records_table(json_value(data), keys)
    if not name.endswith((*WORKBOOKS, ".parquet")):
        return from_lines(delimited_lines(unfenced(decode(data)), keys), keys)
    refuse_padded_xls(data)
    with borrowed_parser() as parser:
        if name.endswith(".parquet"):
            return parser.call(_parquet, data, seconds=seconds_for(len(data)))
        found = parser.call(sheets, data, seconds=seconds_for(len(data)))
    fits = {sheet: find_header(lines, keys)[1] for sheet, lines in found.items()}
    best = [sheet for sheet in found if fits[sheet] == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        return _joined({sheet: from_lines(found[sheet], keys) for sheet in best})
    return from_lines(max((found[sheet] for sheet in best), key=len, default=[]), keys)


def _joined(tables: dict[str, Table]) -> Table:
    """Sheets with the same columns are one table, such as one sheet a team."""
    first, *others = tables.values()
    if any(other.columns != first.columns for other in others):
        raise InputError(
            f"The sheets {', '.join(tables)} each look like the table, but their columns differ. "
            "Save the one that you mean as a file of its own."
        )
    rows = [row for table in tables.values() for row in table.rows]
    limits.check(len(rows), limits.ROWS, "rows")
    return Table(first.columns, rows, [n for table in tables.values() for n in table.numbers])


def json_value(data: bytes) -> Any:
    """A JSON file's value. That of JSON Lines is a list, whatever the file is called."""
    text = unfenced(decode(data))
    if not text.strip():
        raise InputError("It is empty.")
    if not _SECOND_RECORD.match(text):
        return parse_json(text)
    limits.check(text.count("\n"), limits.ROWS, "lines")
    lines = enumerate(text.split("\n"), 1)
    return [parse_json(line, number) for number, line in lines if line and not line.isspace()]


def records_table(value: Any, known: Iterable[str] = ()) -> Table:
    """A table from a list of objects or of texts, or from an object that wraps one."""
    records = _records(value, set(map(column_key, known)))
    limits.check(len(records), limits.ROWS, "rows")
    if all(isinstance(record, str) for record in records):
        return Table(["column 1"], [[record] for record in records], range(1, len(records) + 1))
    names: dict[str, None] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Row {number} is not an object with named fields.")
        if not record.keys() <= names.keys():
            names.update(dict.fromkeys(record))
            limits.check(len(names), limits.COLUMNS, "columns")
    rows = [list(map(record.get, names)) for record in records]
    return Table(distinct([tidy(name) for name in names]), rows, range(1, len(rows) + 1))


def _records(value: Any, known: set[str]) -> Sequence[Any]:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise InputError("It holds a single value, not a list of rows.")
    # JSON Lines with a single line: its lists are the row's own cells.
    if any(column_key(key) in known for key, cell in value.items() if isinstance(cell, str | int)):
        return [value]
    if is_frame(value, known):
        value = {name: list(cells.values()) for name, cells in value.items()}
    lists = [inner for inner in value.values() if isinstance(inner, list)]
    wrapped = [inner for inner in lists if inner and isinstance(inner[0], dict)]
    if len(wrapped) > 1:
        wrapped = [inner for inner in wrapped if known.intersection(map(column_key, inner[0]))]
    if len(wrapped) == 1:
        return wrapped[0]
    if lists and len(lists) == len(value) and len(set(map(len, lists))) == 1:
        return [dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True)]
    return [value]


def is_frame(value: Any, known: Iterable[str]) -> bool:
    """As pandas writes a frame unless told otherwise: {"query": {"0": ..., "1": ...}, ...}."""
    if not isinstance(value, dict) or {*map(column_key, known)}.isdisjoint(map(column_key, value)):
        return False
    first = next(iter(value.values()))
    return (
        isinstance(first, dict)
        and all(map(str.isdecimal, first))
        and all(isinstance(cells, dict) and list(cells) == list(first) for cells in value.values())
    )


def _parquet(data: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check(about.num_rows, limits.ROWS, "rows")
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check(size // 2**20, limits.UNPACKED_BYTES // 2**20, "megabytes when unpacked")
        records = file.read().to_pylist(maps_as_pydicts="lossy")
    except (pa.ArrowException, OSError) as error:
        raise InputError("It is damaged, or not a Parquet file.") from error
    return records_table(records)
