"""What came of generation's requests, and the rows that arrived last."""

from collections.abc import Sequence
from dataclasses import asdict

import pyarrow as pa

from evalkit.datasets.rows import QueryExample
from evalkit.generation.tally import Outcome
from evalkit.store.database import Connection, insert
from evalkit.store.rows import ALL_STATUSES, load_rows


def add_outcomes(db: Connection, dataset_id: int, job_id: int, outcomes: Sequence[Outcome]) -> None:
    if outcomes:
        records = [{"dataset_id": dataset_id, "job_id": job_id, **asdict(o)} for o in outcomes]
        insert(db, "generation_outcomes", pa.Table.from_pylist(records))


def load_outcomes(db: Connection, dataset_id: int) -> list[tuple[int, Outcome]]:
    """Each with the id of its job, in the order that they came."""
    found = db.execute(
        "SELECT job_id, chunk_id, asked, kept, dropped, failure FROM generation_outcomes "
        "WHERE dataset_id = ? ORDER BY rowid",
        [dataset_id],
    ).fetchall()
    return [
        (job_id, Outcome(chunk_id, tuple(asked), tuple(kept), tuple(dropped), failure))
        for job_id, chunk_id, asked, kept, dropped, failure in found
    ]


def latest_rows(db: Connection, dataset_id: int, number: int) -> list[QueryExample]:
    """Newest first, the dropped ones among them."""
    found = db.execute(
        "SELECT query_id FROM current_rows WHERE dataset_id = ? ORDER BY position DESC LIMIT ?",
        [dataset_id, number],
    ).fetchall()
    ids = [query_id for (query_id,) in found]
    return load_rows(db, dataset_id, ALL_STATUSES, query_ids=ids, judged=False)[::-1] if ids else []
