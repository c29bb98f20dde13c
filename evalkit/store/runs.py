"""Runs: what was searched, with what, and how it went."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from evalkit.documents.chunking import ChunkingConfig
from evalkit.errors import InputError, NotFoundError
from evalkit.store.database import Connection
from evalkit.wording import some

DEPTH = 100


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    name: str
    dataset_id: int
    corpus_id: int | None
    corpus_version: int | None
    chunking: ChunkingConfig | None
    """None where the retriever cuts the documents for itself."""
    retriever: str
    """A description in one line."""
    settings: dict[str, Any] = field(hash=False)
    """All that it takes to repeat the run."""
    depth: int
    reranker: str
    fused: bool
    """Its scores come from rank fusion, so they say nothing of whether a query is answerable."""
    accepted_only: bool
    created: float
    note: str
    finished: bool
    revision: int
    """Rises whenever rankings are saved."""
    queries: int
    failed: int
    latency_p50: float | None
    """In seconds, over the queries that did not fail."""
    latency_p95: float | None


_COLUMNS = [column.name for column in fields(Run)]


def create_run(
    db: Connection,
    name: str,
    dataset_id: int,
    *,
    corpus_id: int | None = None,
    corpus_version: int | None = None,
    chunking: ChunkingConfig | None = None,
    retriever: str = "",
    settings: Mapping[str, Any] | None = None,
    depth: int = DEPTH,
    reranker: str = "",
    fused: bool = False,
    accepted_only: bool = False,
) -> Run:
    _refuse_taken(db, name)
    cut = json.dumps(asdict(chunking)) if chunking else None
    source = [name, dataset_id, corpus_id, corpus_version, cut]
    search = [retriever, json.dumps(dict(settings or {})), depth, reranker, fused, accepted_only]
    values = [*source, *search, time.time()]
    columns = _COLUMNS[1 : len(values) + 1]
    marks = ", ".join("?" * len(values))
    db.execute(f"INSERT INTO runs ({', '.join(columns)}) VALUES ({marks})", values)
    return get_run(db, name)


def find_run(db: Connection, name: str) -> Run | None:
    return next(iter(_select(db, "name = ?", [name])), None)


def get_run(db: Connection, name: str) -> Run:
    if run := find_run(db, name):
        return run
    names = some([run.name for run in list_runs(db)])
    known = f"The runs are: {names}." if names else "Evaluate a retriever first (evalkit run)."
    raise NotFoundError(f"There is no run named '{name}'. {known}")


def run_by_id(db: Connection, run_id: int) -> Run:
    return runs_by_id(db, [run_id])[0]


def runs_by_id(db: Connection, run_ids: Sequence[int]) -> list[Run]:
    """The runs as they are now, in the order asked for."""
    found = {run.id: run for run in _select(db, "id IN ?", [list(run_ids)])}
    if not found.keys() >= set(run_ids):
        raise NotFoundError("The run has been deleted.")
    return [found[run_id] for run_id in run_ids]


def list_runs(db: Connection, dataset_id: int | None = None) -> list[Run]:
    """Newest first: all of them, or those of one dataset."""
    return _select(db, "dataset_id = coalesce(?, dataset_id)", [dataset_id])


def rename_run(db: Connection, run_id: int, name: str) -> None:
    if run_by_id(db, run_id).name != name:
        _refuse_taken(db, name)
        db.execute("UPDATE runs SET name = ? WHERE id = ?", [name, run_id])


def annotate_run(db: Connection, run_id: int, note: str) -> None:
    db.execute("UPDATE runs SET note = ? WHERE id = ?", [note, run_id])


def finish_run(db: Connection, run_id: int) -> None:
    db.execute("UPDATE runs SET finished = true WHERE id = ?", [run_id])


def delete_run(db: Connection, run_id: int) -> None:
    for table in ("scores", "rankings", "results"):
        db.execute(f"DELETE FROM {table} WHERE run_id = ?", [run_id])
    db.execute("DELETE FROM runs WHERE id = ?", [run_id])


def delete_runs(db: Connection, dataset_id: int) -> None:
    for run in list_runs(db, dataset_id):
        delete_run(db, run.id)


def _select(db: Connection, where: str, values: Sequence[object]) -> list[Run]:
    sql = f"SELECT {', '.join(_COLUMNS)} FROM runs WHERE {where} ORDER BY id DESC"
    runs = []
    for record in db.execute(sql, values).fetchall():
        run = dict(zip(_COLUMNS, record, strict=True))
        run["chunking"] = run["chunking"] and ChunkingConfig(**json.loads(run["chunking"]))
        run["settings"] = json.loads(run["settings"])
        runs.append(Run(**run))
    return runs


def _refuse_taken(db: Connection, name: str) -> None:
    if find_run(db, name):
        raise InputError(f"There is already a run named '{name}'. Choose another name.")
