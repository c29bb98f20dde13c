"""Rows from a table: a user's own, or one that Ragas, DeepEval, evret or evalkit wrote."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from evalkit.datasets.formats import cells
from evalkit.datasets.formats.columns import corrected, dimension_name, guess_columns
from evalkit.datasets.formats.contents import Contents, Entry
from evalkit.datasets.labels import ANSWERS
from evalkit.datasets.rows import CATEGORIES, QueryExample, Status
from evalkit.documents.tables import Table, cell_text, column_key
from evalkit.errors import InputError
from evalkit.wording import count, some

_HOP = re.compile(r"\A<\d+-hop>\s*")
_TOTALS = ("total", "totals", "grandtotal")
_CATEGORY = {column_key(name): name for name in CATEGORIES}
_STATUS: dict[str, Status] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(("", "new", "pending", "draft", "todo"), "unreviewed"),
    **dict.fromkeys(("accept", "approved", "ok", "keep"), "accepted"),
    "reject": "rejected",
}
# A tool is known by any one of these sets of columns.
_TOOLS = (
    ("evalkit spreadsheet", ("query_text", "fingerprint")),
    ("Ragas", ("user_input",)),
    ("Ragas", ("question", "ground_truth")),
    ("DeepEval", ("input", "expected_output")),
    ("DeepEval", ("input", "actual_output")),
    ("evret", ("query_text", "expected_doc_ids")),
    ("LlamaIndex", ("query", "reference_answer")),
)


def read_rows(table: Table, chosen: Mapping[str, str] | None = None) -> Contents:
    """`chosen` corrects the guess at what each column holds."""
    tool = next((t for t, names in _TOOLS if None not in [table.find([n]) for n in names]), "")
    columns = corrected(_plausible(table, guess_columns(table)), chosen or {})
    name = tool or ("list of queries" if len(columns) == 1 else "table")
    fields = frozenset(columns.values())
    contents = Contents(name, [], fields, table=table, columns=columns)
    if "query" not in fields and table.rows:
        problem = f"No column is named like a query. Its columns are: {table.listed()}."
        return replace(contents, problem=problem)
    try:
        entries, notes = _entries(table, _RowReader(columns, tool), fields)
    except InputError as error:
        return replace(contents, problem=str(error))
    return replace(contents, entries=entries, notes=notes)


def _entries(
    table: Table, reader: "_RowReader", fields: frozenset[str]
) -> tuple[list[Entry], list[str]]:
    entries: dict[object, tuple[int, Entry]] = {}
    blank, notes = [], []
    # With no answers, a table of queries and ids has one line for each pair.
    by_query = "doc_ids" in fields and "answers" not in fields
    for position, (number, row) in enumerate(zip(table.numbers, table.rows, strict=True)):
        entry = reader.entry(row, number)
        if not entry.row.query_text:
            blank.append(number)
            continue
        if position == len(table.rows) - 1 and _is_total(row):
            notes.append(f"Left out row {number}, which sums up the others.")
            continue
        key = entry.row.query_id or ((entry.row.query_text,) if by_query else position)
        if entry.fingerprint:
            key = position  # A row copied in a spreadsheet is a new row with its original's id.
        entries[key] = _joined(*entries[key], number, entry) if key in entries else (number, entry)
    if blank and not entries:
        raise InputError("The column taken for the query is empty in every row.")
    if blank:
        notes.append(f"Left out {count(len(blank), 'row')} with no query: {some(blank)}.")
    return [entry for _, entry in entries.values()], notes


def _is_total(row: list[Any]) -> bool:
    """Such as "Total, 1,204" under a log of queries and how often each was asked."""
    first, *others = filter(None, map(cell_text, row))
    return column_key(first) in _TOTALS and column_key("".join(others)).isdecimal()


def _plausible(table: Table, columns: dict[str, str]) -> dict[str, str]:
    """In a stranger's table, a column called "status" or "grade" may mean anything."""
    if "fingerprint" in columns.values():
        own = {"source": "ignore", "grade": "metadata"}
        return {name: own.get(field, field) for name, field in columns.items()}
    for index, (name, field) in enumerate(columns.items()):
        if field == "status" and not {t.casefold() for t in table.texts(index)} <= _STATUS.keys():
            columns[name] = "metadata"
    return columns


def _joined(first: int, entry: Entry, number: int, more: Entry) -> tuple[int, Entry]:
    if more.row.query_text != entry.row.query_text:
        raise InputError(
            f"Rows {first} and {number} have the id '{entry.row.query_id}' but different queries."
        )
    answers = list(dict.fromkeys(entry.row.expected_answers + more.row.expected_answers))
    assert isinstance(entry.grades, dict)
    entry.grades.update(more.grades)
    return first, replace(
        entry,
        row=replace(entry.row, expected_answers=answers),
        passages=list(dict.fromkeys([*entry.passages, *more.passages])),
        quotes=list(dict.fromkeys([*entry.quotes, *more.quotes])),
    )


class _RowReader:
    def __init__(self, columns: Mapping[str, str], tool: str) -> None:
        listed = list(enumerate(columns.items()))
        self._index = {field: index for index, (_, field) in listed}
        self._dimensions = [
            (i, dimension_name(name)) for i, (name, f) in listed if f == "dimension"
        ]
        self._kept = [(i, name) for i, (name, f) in listed if f in ("metadata", "source")]
        self._between_passages = cells.BETWEEN_PASSAGES if tool == "DeepEval" else None

    def entry(self, row: list[Any], number: int) -> Entry:
        given = {field: row[index] for field, index in self._index.items() if row[index] != ""}

        def text(field: str) -> str:
            return cell_text(given[field]) if field in given else ""

        def items(field: str, separator: re.Pattern[str] | None = None) -> list[str]:
            return cells.read_list(given[field], separator) if field in given else []

        def refusal(field: str, allowed: str) -> InputError:
            return InputError(f"Row {number} has '{text(field)[:40]}' for {field}. Use {allowed}.")

        if (status := _STATUS.get(text("status").casefold())) is None:
            raise refusal("status", "accepted, rejected or unreviewed")
        try:
            answerable = cells.read_yes_or_no(text("answerable"))
        except KeyError:
            raise refusal("answerable", "yes or no, or leave it empty") from None
        if (grade := cells.read_grade(text("grade")) if text("grade") else ANSWERS) is None:
            raise refusal("grade", "a whole number")
        if isinstance(given.get("query"), list | dict):
            raise InputError(f"Row {number} holds a conversation or a list, not a single query.")
        category = text("category")
        example = QueryExample(
            text("id"),
            text("query"),
            items("answers"),
            answerable=answerable,
            category=_CATEGORY.get(column_key(category), category) if category else "",
            dimensions=self._dimension_values(row),
            tags=tuple(items("tags", cells.BETWEEN_NAMES)),
            status=status,
            metadata={name: row[i] for i, name in self._kept if cell_text(row[i])},
        )
        return Entry(
            example,
            dict.fromkeys(items("doc_ids", cells.BETWEEN_NAMES), grade),
            [_HOP.sub("", passage) for passage in items("passages", self._between_passages)],
            items("evidence"),
            items("source"),
            text("fingerprint"),
        )

    def _dimension_values(self, row: list[Any]) -> dict[str, str]:
        values: dict[str, Any] = {}
        for index, name in self._dimensions:
            values.update(row[index] if isinstance(row[index], dict) else {name: row[index]})
        return {name: text for name, value in values.items() if (text := cell_text(value))}
