"""Labels as columns for scoring, and the verdicts of model judges."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from evalkit.datasets.labels import Label
from evalkit.datasets.rows import COUNTED
from evalkit.store.database import Connection, value, view
from evalkit.store.datasets import next_revision
from evalkit.store.edits import same
from evalkit.store.records import TARGET_FIELDS, one_of, table_of

_TARGET = ("document_id", "start", '"end"', "outside_id")
_LABEL_COLUMNS = f"{', '.join(_TARGET)}, grade, origin, quote, pooled, stale, judge, score"
_JUDGED = pa.schema(
    [
        ("query_id", pa.string()),
        ("query_text", pa.string()),
        *TARGET_FIELDS,
        ("grade", pa.int32()),
        ("quote", pa.string()),
        ("pooled", pa.bool_()),
        ("judge", pa.string()),
        ("score", pa.float64()),
    ]
)


class JudgedLabel(NamedTuple):
    query_id: str
    query_text: str
    """The words that the judge saw. The label counts only while the row has them."""
    label: Label


def _labels_of(where: str) -> str:
    """Table expressions for the rows that match: `own`, `judged`, and the judged that `stand`."""
    return f"""
    WITH chosen AS (SELECT * FROM current_rows WHERE dataset_id = $1 AND {where}),
    own AS (
        SELECT position, query_id, unnest(labels, recursive := true),
            '' AS judge, NULL::DOUBLE AS score
        FROM chosen
    ),
    judged AS (
        SELECT chosen.position, judged_labels.*, 'judged' AS origin, false AS stale
        FROM judged_labels JOIN chosen USING (dataset_id, query_id, query_text)
    ),
    stand AS (
        SELECT judged.* FROM judged ANTI JOIN own
        ON judged.position = own.position AND {same("judged", "own", _TARGET)}
    )"""


def label_table(db: Connection, dataset_id: int) -> pa.Table:
    """Every label that counts: its row's position, then the fields of `Label` but the quote.

    A judged label is left out where the row has a label of its own on the same target, or where
    the query was edited after the verdict. Stale labels never count.
    """
    columns = f"position, {', '.join(_TARGET)}, grade, origin, pooled, judge, score"
    labels = f"SELECT {columns} FROM own WHERE NOT stale"
    # With nothing to join them to, DuckDB streams the own labels, in half the time.
    if value(db, "SELECT 1 FROM judged_labels WHERE dataset_id = ? LIMIT 1", [dataset_id]):
        labels += f" UNION ALL SELECT {columns} FROM stand"
    return db.sql(
        f"{_labels_of('status::VARCHAR IN $2')} {labels} "
        f"ORDER BY position, pooled, {', '.join(_TARGET)}",
        params=[dataset_id, list(COUNTED)],
    ).to_arrow_table()


def standing_judged(
    db: Connection, dataset_id: int, query_ids: Sequence[str] | None = None
) -> dict[str, list[Label]]:
    """The judged labels that count, by row, the best first."""
    where, values = "true", [dataset_id]
    if query_ids is not None:
        condition, wanted = one_of("query_id", query_ids)
        where, values = condition.replace("?", "$2"), [dataset_id, wanted]
    found = db.execute(
        f"{_labels_of(where)} SELECT query_id, {_LABEL_COLUMNS} FROM stand "
        "ORDER BY grade DESC, score DESC, document_id, start, outside_id",
        values,
    ).fetchall()
    labels = defaultdict(list)
    for query_id, *fields in found:
        labels[query_id].append(Label(*fields))
    return labels


def add_judged(db: Connection, dataset_id: int, verdicts: Sequence[JudgedLabel]) -> None:
    """Store a judge's labels. Each replaces any earlier verdict on the same query and target."""
    if not verdicts:
        return
    latest = {(query_id, text, label.target): label for query_id, text, label in verdicts}
    records = [
        (query_id, text, *target, label.grade, label.quote, label.pooled, label.judge, label.score)
        for (query_id, text, target), label in latest.items()
    ]
    next_revision(db, dataset_id)
    with view(db, "verdicts", table_of(records, _JUDGED)):
        db.execute(
            "DELETE FROM judged_labels USING verdicts WHERE dataset_id = ? AND "
            + same("judged_labels", "verdicts", ("query_id", "query_text", *_TARGET)),
            [dataset_id],
        )
        db.execute("INSERT INTO judged_labels SELECT ?, * FROM verdicts", [dataset_id])


def delete_judged(db: Connection, dataset_id: int, document_ids: Sequence[str]) -> None:
    """Forget the verdicts on these documents."""
    condition, wanted = one_of("document_id", document_ids)
    sql = f"DELETE FROM judged_labels WHERE dataset_id = ? AND {condition}"
    if value(db, sql, [dataset_id, wanted]):
        next_revision(db, dataset_id)


def reviewed_grades(db: Connection, dataset_id: int) -> list[tuple[str, int, int]]:
    """(judge, its grade, the reviewer's grade) for each judged label that a person graded too."""
    return db.execute(
        f"""{_labels_of("true")}
        SELECT judged.judge, judged.grade, own.grade FROM judged JOIN own
        ON judged.position = own.position AND {same("judged", "own", _TARGET)}
        WHERE own.origin = 'person'
        """,
        [dataset_id],
    ).fetchall()


def judges_of(db: Connection, dataset_id: int) -> tuple[str, ...]:
    """The models that have judged labels, the one with the most verdicts first."""
    found = db.execute(
        "SELECT judge FROM judged_labels WHERE dataset_id = ? "
        "GROUP BY judge ORDER BY count(*) DESC, judge",
        [dataset_id],
    )
    return tuple(judge for (judge,) in found.fetchall())
