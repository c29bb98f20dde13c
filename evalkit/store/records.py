"""Rows as Arrow tables and back, since DuckDB takes and gives them far faster that way."""

import json
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import pyarrow as pa

from evalkit.datasets.labels import Label
from evalkit.datasets.rows import Provenance, QueryExample
from evalkit.errors import InputError

TARGET_FIELDS = [
    ("document_id", pa.string()),
    ("start", pa.int32()),
    ("end", pa.int32()),
    ("outside_id", pa.string()),
]
_LABEL = pa.struct(
    [
        *TARGET_FIELDS,
        ("grade", pa.int32()),
        ("origin", pa.string()),
        ("quote", pa.string()),
        ("pooled", pa.bool_()),
        ("stale", pa.bool_()),
    ]
)
_PROVENANCE = pa.struct([(name, pa.string()) for name in Provenance.__dataclass_fields__])
_provenance_values = attrgetter(*Provenance.__dataclass_fields__)
_ROW = pa.schema(
    [
        ("query_id", pa.string()),
        ("query_text", pa.string()),
        ("expected_answers", pa.list_(pa.string())),
        ("expected_doc_ids", pa.list_(pa.string())),
        ("expected_context", pa.string()),
        ("labels", pa.list_(_LABEL)),
        ("answerable", pa.bool_()),
        ("category", pa.string()),
        ("dimensions", pa.map_(pa.string(), pa.string())),
        ("tags", pa.list_(pa.string())),
        ("status", pa.string()),
        ("drop_reason", pa.string()),
        ("provenance", _PROVENANCE),
        ("metadata", pa.string()),
    ]
)

FIELDS: tuple[str, ...] = tuple(_ROW.names[1:])
"""The columns that an edit can change."""


def table_of(records: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    """A table from tuples in the schema's order."""
    try:
        columns = pa.array(records, pa.struct(schema)).flatten()
    except UnicodeEncodeError as error:
        raise InputError(
            f"The text {error.object[:60]!a} holds half of a character and cannot be stored."
        ) from error
    except (OverflowError, pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(f"A row holds a value that cannot be stored: {error}") from error
    return pa.Table.from_arrays(columns, schema=schema)


def to_table(rows: Sequence[QueryExample]) -> pa.Table:
    """The rows' records. Judged labels and flags are kept in tables of their own."""
    return table_of([_record(row) for row in rows], _ROW)


def _record(row: QueryExample) -> tuple[Any, ...]:
    return (
        row.query_id,
        row.query_text,
        row.expected_answers,
        row.expected_doc_ids,
        row.expected_context,
        [
            (*label.target, label.grade, label.origin, label.quote, label.pooled, label.stale)
            for label in row.labels
            if label.origin != "judged"
        ],
        row.answerable,
        row.category,
        list(row.dimensions.items()),
        row.tags,
        row.status,
        row.drop_reason,
        _provenance_values(row.provenance),
        json.dumps(row.metadata, default=str) if row.metadata else "",
    )


ROW_COLUMNS = ", ".join(_ROW.names)
"""What `from_record` takes, as a select list."""


def from_record(
    record: Sequence[Any], judged: Sequence[Label] = (), flags: Sequence[str] = ()
) -> QueryExample:
    (query_id, text, answers, doc_ids, context, labels, answerable, category) = record[:8]
    (dimensions, tags, status, drop_reason, provenance, metadata) = record[8:14]
    return QueryExample(
        query_id,
        text,
        answers,
        doc_ids,
        context,
        (*(Label(**label) for label in labels), *judged),
        answerable,
        category,
        dict(dimensions),
        tuple(tags),
        status,
        drop_reason,
        tuple(flags),
        Provenance(**provenance),
        json.loads(metadata) if metadata else {},
    )


def one_of(column: str, values: Sequence[str]) -> tuple[str, Any]:
    """A condition with one parameter, and that parameter, for: the column is among the values."""
    if len(values) == 1:
        return f"{column} = ?", values[0]
    # DuckDB converts a Python list item by item, and parses one JSON text a hundred times faster.
    return f"""{column} IN (SELECT unnest(from_json(?, '["VARCHAR"]')))""", json.dumps(list(values))
