"""Adding, changing and loading the rows of a dataset."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa

from evalkit import limits
from evalkit.datasets.rows import COUNTED, QueryExample, Status
from evalkit.errors import ConflictError, InputError, NotFoundError
from evalkit.store import edits, filters
from evalkit.store.database import Connection, view
from evalkit.store.datasets import next_revision
from evalkit.store.edits import Cause
from evalkit.store.filters import RowFilter
from evalkit.store.labels import JudgedLabel, add_judged, standing_judged
from evalkit.store.records import ROW_COLUMNS, from_record, one_of, to_table

ALL_STATUSES: tuple[Status, ...] = (*COUNTED, "rejected", "dropped")

_NUMBERED = re.compile(r"q([0-9]{1,15})")


def add_rows(
    db: Connection,
    dataset_id: int,
    rows: Sequence[QueryExample],
    action: str,
    *,
    job_id: int | None = None,
    reviewer: str | None = None,
) -> list[str]:
    """Append rows, and return their ids. A `query_id` of "" is given the next free one."""
    if not rows:
        return []
    revision = next_revision(db, dataset_id)
    [(position, number)] = db.execute(
        "SELECT next_position, next_number FROM datasets WHERE id = ?", [dataset_id]
    ).fetchall()
    limits.check(position - 1 + len(rows), limits.ROWS, "rows in one dataset")
    given = [row.query_id for row in rows if row.query_id]
    _refuse_taken(db, dataset_id, given)
    number = max([number, *(int(m[1]) + 1 for m in map(_NUMBERED.fullmatch, given) if m)])
    numbers = iter(range(number, number + len(rows)))
    ids = [row.query_id or f"q{next(numbers)}" for row in rows]
    table = to_table(rows).set_column(0, "query_id", pa.array(ids))
    table = table.append_column("position", pa.array(range(position, position + len(rows))))
    with view(db, "added", table):
        db.execute(
            f"INSERT INTO row_records SELECT ?, ?, NULL, position, {ROW_COLUMNS} FROM added",
            [dataset_id, revision],
        )
    db.execute(
        "UPDATE datasets SET next_position = ?, next_number = ? WHERE id = ?",
        [position + len(rows), number + len(rows) - len(given), dataset_id],
    )
    edits.log(db, dataset_id, revision, len(rows), Cause(action, reviewer, job_id))
    judged = [
        JudgedLabel(query_id, row.query_text, label)
        for query_id, row in zip(ids, rows, strict=True)
        for label in row.labels
        if label.origin == "judged"
    ]
    add_judged(db, dataset_id, judged)
    return ids


def _refuse_taken(db: Connection, dataset_id: int, query_ids: list[str]) -> None:
    _refuse_repeated(query_ids)
    if query_ids and (taken := row_revisions(db, dataset_id, query_ids)):
        raise InputError(f"The dataset already has a row with the id '{next(iter(taken))}'.")


def _refuse_repeated(query_ids: list[str]) -> None:
    if len(set(query_ids)) < len(query_ids):
        [(query_id, count)] = Counter(query_ids).most_common(1)
        raise InputError(f"{count} rows have the id '{query_id}'. Each needs an id of its own.")


def update_rows(
    db: Connection,
    dataset_id: int,
    rows: Sequence[QueryExample],
    action: str,
    *,
    job_id: int | None = None,
    reviewer: str | None = None,
) -> int:
    """Replace the rows that have these ids, as one edit, and return how many really changed.

    Their judged labels and their flags are not part of the edit.
    """
    query_ids = [row.query_id for row in rows]
    _refuse_repeated(query_ids)
    revisions = row_revisions(db, dataset_id, query_ids)
    if missing := [query_id for query_id in query_ids if query_id not in revisions]:
        raise NotFoundError(f"The dataset has no row with the id '{missing[0]}'.")
    with view(db, "wanted", to_table(rows)):
        changes = db.sql(
            "SELECT now.position, wanted.*, false AS removed "
            "FROM wanted JOIN current_rows now USING (query_id) "
            f"WHERE dataset_id = ? AND NOT ({edits.same('now', 'wanted')}) ORDER BY position",
            params=[dataset_id],
        ).to_arrow_table()
    return edits.apply(db, dataset_id, changes, Cause(action, reviewer, job_id))


def row_revisions(db: Connection, dataset_id: int, query_ids: Sequence[str]) -> dict[str, int]:
    """The revision at which each of these rows last changed, for those that exist."""
    condition, wanted = one_of("query_id", query_ids)
    sql = f"SELECT query_id, since FROM current_rows WHERE dataset_id = ? AND {condition}"
    return dict(db.execute(sql, [dataset_id, wanted]).fetchall())


def refuse_if_changed(
    db: Connection, dataset_id: int, query_ids: Sequence[str], seen: int, reviewer: str
) -> None:
    """Raise ConflictError if anyone else changed one of these rows after the revision `seen`."""
    now = row_revisions(db, dataset_id, query_ids)
    for query_id in query_ids:
        if query_id not in now:
            raise ConflictError(f"Row {query_id} was deleted while you had it open.")
        if now[query_id] <= seen:
            continue
        [(action, author)] = db.execute(
            "SELECT action, reviewer FROM edits WHERE dataset_id = ? AND revision = ?",
            [dataset_id, now[query_id]],
        ).fetchall()
        if not reviewer or author != reviewer:
            raise ConflictError(
                f"Someone else changed row {query_id} while you had it open ({action}), "
                "so your change was not saved."
            )


def load_rows(
    db: Connection,
    dataset_id: int,
    statuses: Sequence[Status] = COUNTED,
    *,
    query_ids: Sequence[str] | None = None,
    judged: bool = True,
) -> list[QueryExample]:
    """Rows in the order they were added, with their flags and the judged labels that count."""
    where, values = "dataset_id = ?", [dataset_id]
    if query_ids is not None:
        condition, wanted = one_of("query_id", query_ids)
        where, values = f"{where} AND {condition}", [dataset_id, wanted]
    table = db.sql(
        f"SELECT {ROW_COLUMNS} FROM current_rows WHERE {where} AND status::VARCHAR IN ? "
        "ORDER BY position",
        params=[*values, list(statuses)],
    ).to_arrow_table()
    records = zip(*(column.to_pylist() for column in table.columns), strict=True)
    flags = defaultdict(list)
    sql = f"SELECT query_id, name FROM flags WHERE {where} ORDER BY name"
    for query_id, name in db.execute(sql, values).fetchall():
        flags[query_id].append(name)
    pooled = standing_judged(db, dataset_id, query_ids) if judged else {}
    return [from_record(r, pooled.get(r[0], ()), flags.get(r[0], ())) for r in records]


def find_row(db: Connection, dataset_id: int, query_id: str) -> QueryExample | None:
    """One row without its flags and judged labels, in a single statement."""
    sql = f"SELECT {ROW_COLUMNS} FROM current_rows WHERE dataset_id = ? AND query_id = ?"
    found = db.execute(sql, [dataset_id, query_id]).fetchall()
    return from_record(found[0]) if found else None


def get_row(db: Connection, dataset_id: int, query_id: str) -> QueryExample:
    if found := load_rows(db, dataset_id, ALL_STATUSES, query_ids=[query_id]):
        return found[0]
    raise NotFoundError(f"The dataset has no row with the id '{query_id}'.")


def row_table(db: Connection, dataset_id: int, statuses: Sequence[Status] = COUNTED) -> pa.Table:
    """The rows as columns, in the order they were added, without their labels.

    A row with no source document has the `document_id` of its first label.
    """
    return db.sql(
        "SELECT position, query_id, query_text, expected_answers, answerable, category, "
        "dimensions, status::VARCHAR AS status, provenance.model, provenance.chunk_id, "
        "provenance.file, "
        "coalesce(nullif(provenance.document_id, ''), labels[1].document_id, '') AS document_id "
        "FROM current_rows WHERE dataset_id = ? AND status::VARCHAR IN ? ORDER BY position",
        params=[dataset_id, list(statuses)],
    ).to_arrow_table()


def counted_queries(db: Connection, dataset_id: int) -> tuple[list[str], list[str]]:
    """The ids and the queries of the rows that count, the accepted ones first."""
    table = db.sql(
        "SELECT query_id, query_text FROM current_rows WHERE dataset_id = ? "
        "AND status::VARCHAR IN ? ORDER BY status != 'accepted', position",
        params=[dataset_id, list(COUNTED)],
    ).to_arrow_table()
    return table["query_id"].to_pylist(), table["query_text"].to_pylist()


def rows_resting_on(
    db: Connection, dataset_id: int, document_ids: Sequence[str], among: Sequence[str] | None
) -> list[str]:
    """The rows that have a label on one of these documents, or a stale label."""
    where, parameters = filters.condition(dataset_id, RowFilter(query_ids=among))
    resting, ids = one_of("label.document_id", document_ids)
    found = db.execute(
        "SELECT DISTINCT query_id FROM (SELECT query_id, unnest(labels) AS label "
        f"FROM row_records WHERE {where}) WHERE label.stale OR {resting}",
        [*parameters, ids],
    ).fetchall()
    return [query_id for (query_id,) in found]
