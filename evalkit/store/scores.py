"""Saved scores: for each run and metric, a value for each digest of a row's query and labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalkit.datasets.spans import Floats
from evalkit.store.database import Connection, view
from evalkit.store.runs import Run

Digests = NDArray[np.uint64]


class Saved(NamedTuple):
    run: Run
    metric: str
    digests: Digests
    scores: Floats
    replaces: bool = False
    """Drop what was saved before, once most of it is for labels that have changed."""


def row_digests(db: Connection, texts: pa.Array, labels: pa.Table) -> Digests:
    """For each row, a digest of all that its scores depend on. `labels` has `LABEL_COLUMNS`."""
    columns = ", ".join(f'"{name}"' for name in labels.column_names if name != "row")
    with view(db, "labels", labels), view(db, "texts", {"text": texts}):
        # Two rounds of hashing, or the sums of two labels that swap a field could be equal.
        each = db.sql(f"SELECT hash(hash({columns})) FROM labels").to_arrow_table()
        digests: Digests = (
            db.sql("SELECT hash(text) FROM texts").to_arrow_table()[0].to_numpy().copy()
        )
    np.add.at(digests, labels["row"].to_numpy(), each[0].to_numpy())
    return digests


def load_scores(
    db: Connection, runs: Sequence[Run], metrics: Sequence[str], *, pooled: bool
) -> dict[tuple[int, str], tuple[Digests, Floats]]:
    """By run id and metric, for those that have any."""
    table = db.sql(
        "SELECT run_id, run_revision, metric, digests, scores FROM scores "
        "WHERE run_id IN ? AND metric IN ? AND pooled = ?",
        params=[[run.id for run in runs], list(metrics), pooled],
    ).to_arrow_table()
    current = {(run.id, run.revision) for run in runs}
    parts: dict[tuple[int, str], list[tuple[Digests, Floats]]] = {}
    for run_id, revision, metric, digests, scores in zip(*table.columns, strict=True):
        if (run_id.as_py(), revision.as_py()) in current:
            part = digests.values.to_numpy(), scores.values.to_numpy(zero_copy_only=False)
            parts.setdefault((run_id.as_py(), metric.as_py()), []).append(part)
    return {
        key: (np.concatenate([d for d, _ in found]), np.concatenate([s for _, s in found]))
        for key, found in parts.items()
    }


def save_scores(db: Connection, saved: Sequence[Saved], revision: int, *, pooled: bool) -> None:
    """Scores of a run that has changed or gone in the meantime are passed over."""
    borders = np.cumsum([0, *(len(part.digests) for part in saved)], dtype=np.int32)
    columns = {
        "run_id": [part.run.id for part in saved],
        "run_revision": [part.run.revision for part in saved],
        "metric": [part.metric for part in saved],
        "replaces": [part.replaces for part in saved],
        "digests": pa.ListArray.from_arrays(borders, np.concatenate([p.digests for p in saved])),
        "scores": pa.ListArray.from_arrays(borders, np.concatenate([p.scores for p in saved])),
    }
    with view(db, "fresh", columns):
        if any(part.replaces for part in saved):
            db.execute(
                "DELETE FROM scores USING fresh WHERE replaces AND pooled = ? "
                "AND scores.run_id = fresh.run_id AND scores.metric = fresh.metric",
                [pooled],
            )
        db.execute(
            "INSERT INTO scores SELECT run_id, run_revision, metric, ?, ?, digests, scores "
            "FROM fresh JOIN runs ON runs.id = run_id AND runs.revision = run_revision",
            [pooled, revision],
        )
