"""The scores of stored runs, on one revision of the labels and the rows that the runs share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.spans import Bools, Floats, Ints
from evalkit.errors import InputError
from evalkit.evaluation.coverage import RowCounts
from evalkit.metrics import Metric, parse_metrics
from evalkit.metrics.base import means
from evalkit.metrics.separation import separation
from evalkit.store.datasets import Dataset
from evalkit.store.rankings import outcome_table, places_in
from evalkit.store.runs import Run, runs_by_id
from evalkit.workspace.cuts import cut_of
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo
from evalkit.workspace.revision import Revision, current_revision
from evalkit.workspace.scorer import Scorer

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class _Shared:
    """The rows that every run can be scored on, and all that no metric changes."""

    revision: Revision
    rows: Ints
    counts: RowCounts
    failed: Bools
    separation: tuple[float | None, ...]

    @cached_property
    def frame(self) -> "pd.DataFrame":
        return self.revision.frame(self.rows)


@dataclass(frozen=True, eq=False)
class Scores:
    """Every array is runs by rows. They are shared between callers, so change none."""

    dataset: Dataset
    runs: tuple[Run, ...]
    values: dict[str, Floats]
    """By metric name. NaN where a metric of spans meets a row that has none."""
    failed: Bools
    """A failed query scores zero."""
    counts: RowCounts
    separation: tuple[float | None, ...]
    """For each run, how well its top score tells the unanswerable rows, where it can."""
    _shared: _Shared

    @property
    def rows(self) -> "pd.DataFrame":
        """query_id, query_text, category, document, dimensions, cluster and own_labels.

        Rows about one passage share a cluster. Without own labels, a row's recall is relative to
        the pool.
        """
        return self._shared.frame

    def means(self, run: int = 0) -> dict[str, float]:
        """Of the run at this position. A metric that no row has a value for is left out."""
        return means({name: values[run] for name, values in self.values.items()})


_shared: Memo[_Shared] = Memo(64, lambda kept: 500 * len(kept.revision.rows) + kept.failed.nbytes)
_outcomes: Memo[pa.Table] = Memo(64, lambda table: table.nbytes)
_values: Memo[Floats] = Memo(128, lambda values: values.nbytes)


def score_runs(
    ws: OpenWorkspace,
    runs: Sequence[Run],
    metrics: Iterable[Metric | str] | None = None,
    *,
    pooled: bool = True,
) -> Scores:
    """With `pooled` false, only the rows' own labels count.

    If any run was limited to accepted rows, they all are.
    """
    wanted = parse_metrics(metrics)
    if not runs:
        raise InputError("Choose at least one run.")
    if len({run.dataset_id for run in runs}) > 1:
        raise InputError(
            "These runs are of different datasets, so their scores cannot be compared."
        )
    with ws.read() as db:
        runs = runs_by_id(db, [run.id for run in runs])
        revision = current_revision(ws, runs[0].dataset_id, pooled=pooled)
        accepted_only = any(run.accepted_only for run in runs)
        versions = tuple((run.id, run.revision, run.finished) for run in runs)
        key = (ws.stamp, revision.dataset.revision, pooled, accepted_only, versions)
        shared = _shared.fetch(key, lambda: _share(ws, revision, runs, accepted_only))
    known = {metric: _values.get((key, metric)) for metric in wanted}
    scorer = Scorer(ws, revision, shared.rows, all_retrieved=not shared.counts.not_retrieved)
    fresh = scorer.score(runs, [metric for metric in wanted if known[metric] is None])
    values = {
        metric.name: _values.put((key, metric), fresh[metric]) if found is None else found
        for metric, found in known.items()
    }
    return Scores(
        revision.dataset,
        tuple(runs),
        values,
        shared.failed,
        shared.counts,
        shared.separation,
        shared,
    )


def _share(
    ws: OpenWorkspace,
    revision: Revision,
    runs: Sequence[Run],
    accepted_only: bool,
) -> _Shared:
    outcomes = [_outcomes_of(ws, run) for run in runs]
    places = np.array([places_in(table, revision.texts) for table in outcomes])
    counted = pc.equal(revision.rows["status"], "accepted").to_numpy() | (not accepted_only)
    retrieved = (places >= 0).all(axis=0)
    unanswerable = counted & revision.unanswerable
    unlabelled = counted & ~unanswerable & ~revision.labelled()
    if revision.pooled and revision.answers_only.any() and all(_searched(ws, r) for r in runs):
        unlabelled &= ~revision.answers_only
    labelled = counted & ~unanswerable & ~unlabelled
    rows = np.flatnonzero(labelled & retrieved)
    left_out = (int(mask.sum()) for mask in (unanswerable, unlabelled, labelled & ~retrieved))

    failed, separations = [], []
    for run, table, place in zip(runs, outcomes, places, strict=True):
        failures = table["failed"].to_numpy()
        tops = np.where(failures | run.fused, np.nan, table["top_score"].to_numpy())
        failed.append(failures[place[rows]])
        separations.append(separation(tops[place[rows]], tops[place[unanswerable & retrieved]]))
    counts = RowCounts(len(rows), *left_out)
    return _Shared(revision, rows, counts, np.array(failed), tuple(separations))


def _searched(ws: OpenWorkspace, run: Run) -> bool:
    """Whether the run's text has been searched for answers, so that finding none is a zero."""
    results = cut_of(ws, run).results
    return run.finished and (bool(results.ends.any()) or not len(results))


def _outcomes_of(ws: OpenWorkspace, run: Run) -> pa.Table:
    with ws.read() as db:
        return _outcomes.fetch((ws.stamp, run.id, run.revision), lambda: outcome_table(db, run.id))
