"""The judged labels that a person should look at first, and how often they then agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.labels import Label
from evalkit.datasets.spans import Floats, Ints
from evalkit.evaluation.completion import DEPTH, Pool
from evalkit.evaluation.graders import GRADING
from evalkit.metrics import NDCG
from evalkit.store.datasets import get_dataset
from evalkit.store.labels import reviewed_grades
from evalkit.store.runs import Run, list_runs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.pooling import pooled
from evalkit.workspace.revision import labels_with_judges
from evalkit.workspace.scores import score_runs

_NEWEST_RUNS = 8
_DOUBT_WITHOUT_SCORE = 0.5
# A label that no two runs disagree on still moves their scores, if not their order.
_SHARED_WEIGHT = 0.01


@dataclass(frozen=True, slots=True)
class Doubt:
    query_id: str
    query_text: str
    label: Label
    text: str
    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Agreement:
    """The queue holds the doubtful labels, so the judge does better than this on the rest."""

    agreed: int
    reviewed: int


def agreement(ws: OpenWorkspace, dataset: str) -> Agreement:
    with ws.read() as db:
        grades = reviewed_grades(db, get_dataset(db, dataset).id)
    return Agreement(sum(judged == given for _, judged, given in grades), len(grades))


def review_queue(
    ws: OpenWorkspace, dataset: str, run_names: Sequence[str] = (), limit: int = 50
) -> list[Doubt]:
    """The labels most able to change the verdict and most likely to be wrong come first."""
    with ws.read() as db:
        runs = list_runs(db, get_dataset(db, dataset).id)
        runs = [run for run in runs if run.name in run_names] or runs[:_NEWEST_RUNS]
        if not runs:
            return []
        found = pooled(ws, runs)
        labels = labels_with_judges(ws, found.revision)
    by_model = pc.equal(labels["origin"], "judged")
    judged = labels.filter(by_model)
    label, pair = found.pool.pairs_of(judged)
    standing = found.pool.unsettled(labels.filter(pc.invert(by_model)))[pair]
    label, pair = label[standing], pair[standing]
    if not len(pair):
        return []

    [values] = score_runs(ws, runs, [NDCG(DEPTH)]).values.values()
    means = values.sum(axis=1) / max(values.shape[1], 1)
    discounts = np.array([found.pool.discounts(run)[pair] for run in range(len(runs))])
    leader = int(means.argmax())
    # The closer a rival is, the less it takes to change places with it.
    swings = abs(discounts - discounts[leader]) / (1 + 50 * (means[leader] - means))[:, None]
    weight = swings.max(axis=0) + _SHARED_WEIGHT * discounts.max(axis=0)
    priority = weight * _doubts(judged)[label] * _shares(found.pool, labels, pair)

    best = np.argsort(-priority, kind="stable")[:limit]
    records = judged.take(label[best]).to_pylist()
    return [
        Doubt(
            each.query_id,
            each.query_text,
            replace(each.label, **{name: record[name] for name in ("grade", "judge", "score")}),
            each.text,
            each.source,
            _reason(runs, discounts[:, place], leader, int(swings[:, place].argmax())),
        )
        for each, record, place in zip(found.pairs(pair[best]), records, best, strict=True)
    ]


def _doubts(judged: pa.Table) -> Floats:
    scores = judged["score"].to_pylist()
    return np.array([_DOUBT_WITHOUT_SCORE if s is None else GRADING.doubt(s) for s in scores])


def _shares(pool: Pool, labels: pa.Table, pairs: Ints) -> Floats:
    """nDCG is a share of the row's ideal, so one label counts for less among many good ones."""
    gains = np.bincount(labels["row"].to_numpy(), np.maximum(labels["grade"].to_numpy(), 0))
    return np.asarray(1 / np.sqrt(1 + gains[pool.rows[pairs]]))


def _reason(runs: Sequence[Run], discounts: Floats, leader: int, rival: int) -> str:
    def place(run: int) -> str:
        rank = round(2 ** (1 / discounts[run])) - 1 if discounts[run] else None
        where = f"at rank {rank}" if rank else f"outside its top {DEPTH}"
        return f"“{runs[run].name}” has it {where}"

    if discounts[leader] == discounts[rival]:
        return f"{place(leader)}, so its grade moves that run's score."
    return f"{place(leader)} and {place(rival)}, so its grade moves the gap between them."
