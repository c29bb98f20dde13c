"""Datasets: their names, their corpora and their revisions."""

from collections.abc import Mapping
from dataclasses import dataclass

from evalkit.datasets.rows import COUNTED, Status
from evalkit.errors import InputError, NotFoundError
from evalkit.store.database import Connection
from evalkit.wording import some

_SELECT = "SELECT id, name, corpus_id, revision FROM datasets"
_TABLES = (
    *("row_records", "edits", "versions", "judged_labels", "flags"),
    *("generation_outcomes", "saved_tuples"),
)


@dataclass(frozen=True, slots=True)
class Dataset:
    id: int
    name: str
    corpus_id: int | None
    revision: int
    """Rises with every change of rows or labels."""


def create_dataset(db: Connection, name: str, corpus_id: int | None = None) -> Dataset:
    if find_dataset(db, name):
        raise InputError(f"There is already a dataset named '{name}'.")
    db.execute("INSERT INTO datasets (name, corpus_id) VALUES (?, ?)", [name, corpus_id])
    return get_dataset(db, name)


def ensure_dataset(db: Connection, name: str, corpus_id: int | None = None) -> Dataset:
    """The dataset to add rows to, made if it is new. One that has no corpus takes this one."""
    dataset = find_dataset(db, name)
    if dataset is None:
        return create_dataset(db, name, corpus_id)
    require_corpus(dataset, corpus_id)
    if corpus_id is None or corpus_id == dataset.corpus_id:
        return dataset
    _set_corpus(db, dataset.id, corpus_id)
    return dataset_by_id(db, dataset.id)


def require_corpus(dataset: Dataset | None, corpus_id: int | None) -> None:
    """Refuse rows about one corpus for a dataset of another."""
    if dataset and corpus_id and dataset.corpus_id not in (None, corpus_id):
        raise InputError(
            f"The dataset '{dataset.name}' belongs to another corpus. Choose another name."
        )


def find_dataset(db: Connection, name: str) -> Dataset | None:
    found = db.execute(f"{_SELECT} WHERE name = ?", [name]).fetchall()
    return Dataset(*found[0]) if found else None


def get_dataset(db: Connection, name: str) -> Dataset:
    if dataset := find_dataset(db, name):
        return dataset
    names = some([dataset.name for dataset in list_datasets(db)])
    known = f"The datasets are: {names}." if names else "Make one (evalkit generate or import)."
    raise NotFoundError(f"There is no dataset named '{name}'. {known}")


def dataset_by_id(db: Connection, dataset_id: int) -> Dataset:
    if found := db.execute(f"{_SELECT} WHERE id = ?", [dataset_id]).fetchall():
        return Dataset(*found[0])
    raise NotFoundError("The dataset has been deleted.")


def list_datasets(db: Connection, corpus_id: int | None = None) -> list[Dataset]:
    """Newest first: all of them, or those of one corpus."""
    found = db.execute(f"{_SELECT} ORDER BY id DESC").fetchall()
    return [Dataset(*record) for record in found if corpus_id in (None, record[2])]


def status_counts(db: Connection, dataset_id: int) -> dict[Status, int]:
    """The number of rows of each of the four statuses."""
    found = db.execute(
        "SELECT status, count(*) FROM current_rows WHERE dataset_id = ? GROUP BY status",
        [dataset_id],
    ).fetchall()
    return {"unreviewed": 0, "accepted": 0, "rejected": 0, "dropped": 0, **dict(found)}


def counted(counts: Mapping[Status, int]) -> int:
    """How many of these rows count in runs."""
    return sum(counts[status] for status in COUNTED)


def _set_corpus(db: Connection, dataset_id: int, corpus_id: int) -> None:
    db.execute(
        "UPDATE datasets SET corpus_id = ?, revision = revision + 1, flagged_revision = 0 "
        "WHERE id = ?",
        [corpus_id, dataset_id],
    )


def delete_dataset(db: Connection, dataset_id: int) -> None:
    """Remove it with its rows, labels, history and settings. The caller removes its runs."""
    for table in _TABLES:
        db.execute(f"DELETE FROM {table} WHERE dataset_id = ?", [dataset_id])
    db.execute("DELETE FROM settings WHERE ends_with(name, ?)", [f":{dataset_id}"])
    db.execute("DELETE FROM datasets WHERE id = ?", [dataset_id])


def next_revision(db: Connection, dataset_id: int) -> int:
    revision = dataset_by_id(db, dataset_id).revision + 1
    set_revision(db, dataset_id, revision)
    return revision


def set_revision(db: Connection, dataset_id: int, revision: int) -> None:
    db.execute(f"UPDATE datasets SET revision = {revision:d} WHERE id = {dataset_id:d}")
