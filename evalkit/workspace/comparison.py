"""Comparing stored runs, on one revision of the labels and the rows that the runs share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, TypeVar

import numpy as np
import pyarrow.compute as pc

from evalkit.errors import InputError, NotFoundError
from evalkit.evaluation.comparison import Slice, Standings
from evalkit.llm.choice import LOCAL
from evalkit.metrics import Metric, parse_metrics
from evalkit.store.datasets import Dataset, dataset_by_id
from evalkit.store.runs import Run, get_run, runs_by_id
from evalkit.wording import count, duration, money
from evalkit.workspace import completion
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.jobs import OnProgress
from evalkit.workspace.memo import Memo
from evalkit.workspace.models import chosen_model
from evalkit.workspace.revision import Revision, current_revision
from evalkit.workspace.scores import Scores, score_runs

T = TypeVar("T")

METRIC = "ndcg@10"
CUT_OFFS = (1, 3, 5, 10, 20, 50, 100)
BUDGETS = (1000, 2000, 4000, 8000, 16000)
"""The cut-offs of `budget_recall`, in characters."""

_MOST_SLICES = 20

_standings: Memo[Standings] = Memo(
    64, lambda kept: kept.values.nbytes + 200 * len(kept.values) ** 2
)


class Labelling(TypedDict, total=False):
    """How `compare`, `gate` and `report` come by their labels."""

    source_only: bool
    """Count only the rows' own labels, and complete nothing."""
    judge: str | None
    """The model that completes the labels, in place of the embedded one."""
    include_imported: bool
    """Complete imported labels too."""
    max_cost: float | None
    on_estimate: Callable[[str], None]
    """Told what completion will take and cost, before it starts."""
    on_progress: OnProgress | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Runs are known by their place in `runs`. The first metric decides the verdict."""

    ws: OpenWorkspace
    scores: Scores
    metrics: tuple[Metric, ...]
    labels: completion.Status
    source_only: bool

    @property
    def dataset(self) -> Dataset:
        return self.scores.dataset

    @property
    def runs(self) -> tuple[Run, ...]:
        return self.scores.runs

    @property
    def metric(self) -> Metric:
        return self.metrics[0]

    @property
    def standings(self) -> Standings:
        return self.on(self.metric)

    @property
    def awaits_labels(self) -> bool:
        return not self.source_only and self.labels.provisional

    @property
    def provisional(self) -> bool:
        return self.awaits_labels or not all(run.finished for run in self.runs)

    @property
    def revision(self) -> Revision:
        return current_revision(self.ws, self.dataset.id, pooled=not self.source_only)

    @property
    def has_pooled_labels(self) -> bool:
        return bool(pc.any(self.revision.labels["pooled"]).as_py())

    @property
    def basis(self) -> str:
        """What every figure rests on."""
        labels = "source-only labels, " if self.source_only else ""
        return f"{self.dataset.name}, {labels}revision {self.dataset.revision}"

    def on(self, metric: Metric) -> Standings:
        """The standings on one of `metrics`, kept so that their tests are only made once."""
        versions = tuple((run.id, run.revision, run.finished) for run in self.runs)
        return _standings.fetch(
            (self.ws.stamp, self.dataset, versions, self.source_only, metric),
            lambda: Standings(
                self.scores.values[metric.name], self.scores.rows["cluster"].to_numpy()
            ),
        )

    def also(self, metrics: Sequence[Metric]) -> dict[Metric, Standings]:
        """The same runs on other metrics, leaving out those that they or the rows cannot bear."""
        metrics = [metric for metric in metrics if not _too_shallow(self.runs, metric)]
        if not metrics:
            return {}
        other = _scored(self.ws, self.runs, metrics, self.labels, self.source_only)
        return {metric: found for metric in other.metrics if (found := other.on(metric)).rows}

    def across_cut_offs(self) -> dict[Metric, Standings]:
        kind = type(self.metric)
        return self.also([kind(k) for k in sorted({*cut_offs(self.metric.family), self.metric.k})])

    @cached_property
    def groupings(self) -> list[str]:
        """What the rows can be sliced by: "Category", "Document" and "Dimension: NAME"."""
        rows = self.scores.rows
        plain = [name for name in ("category", "document") if (rows[name].fillna("") != "").any()]
        dimensions = sorted(set().union(*rows["dimensions"]))
        return [*map(str.capitalize, plain), *(f"Dimension: {name}" for name in dimensions)]

    def slices(self, grouping: str) -> tuple[list[Slice], int]:
        """The largest slices by one of `groupings`, and how many there are in all."""
        kind, _, dimension = grouping.partition(": ")
        if dimension:
            names = [each.get(dimension, "") for each in self.scores.rows["dimensions"]]
        else:
            names = self.scores.rows[kind.lower()].fillna("").tolist()
        return self.standings.slices([name or "(none)" for name in names], _MOST_SLICES)

    def column_of(self, query_id: str) -> int | None:
        """Where a row stands in the scores, if it has a value on the deciding metric."""
        found = np.flatnonzero(self.scores.rows["query_id"] == query_id)
        return int(found[0]) if len(found) and found[0] in self.standings.columns else None


def cut_offs(family: str) -> tuple[int, ...]:
    return BUDGETS if family == "budget_recall" else CUT_OFFS


def as_it_stands(
    ws: OpenWorkspace,
    runs: Sequence[Run],
    metrics: Sequence[Metric | str] = (METRIC,),
    *,
    source_only: bool = False,
) -> Comparison:
    """Compare on the labels that there are now, which may make the scores provisional."""
    wanted = parse_metrics(metrics)
    _check(runs, wanted)

    def compared() -> Comparison:
        with ws.read() as db:
            dataset = dataset_by_id(db, runs[0].dataset_id).name
        return _scored(ws, runs, wanted, completion.status(ws, dataset, runs), source_only)

    return _undisturbed(ws, runs, compared)


def at_one_revision(comparison: Comparison, make: Callable[[Comparison], T]) -> T:
    """What `make` gives for the comparison as it is now, with no change of labels halfway."""
    ws, runs, metrics = comparison.ws, comparison.runs, comparison.metrics
    return _undisturbed(
        ws, runs, lambda: make(as_it_stands(ws, runs, metrics, source_only=comparison.source_only))
    )


def after_completion(
    ws: OpenWorkspace,
    names: Sequence[str],
    metrics: Sequence[Metric | str] | None = None,
    *,
    source_only: bool = False,
    judge: str | None = None,
    include_imported: bool = False,
    max_cost: float | None = None,
    on_estimate: Callable[[str], None] | None = None,
    on_progress: OnProgress | None = None,
) -> Comparison:
    """Compare the named runs, first completing the labels where that is due or asked for."""
    with ws.read() as db:
        runs = [get_run(db, name) for name in names]
        wanted = parse_metrics(metrics or [METRIC])
        _check(runs, wanted)
        dataset = dataset_by_id(db, runs[0].dataset_id).name
    asked = judge is not None or include_imported
    if source_only and asked:
        raise InputError("Source-only labels need no judge. Ask for one or the other.")
    if asked or (not source_only and not ws.read_only and completion.needs_completion(ws, runs)):
        choice = chosen_model(ws, judge or LOCAL)
        if on_estimate:
            estimate = completion.estimate(ws, dataset, runs, choice, include_imported)
            on_estimate(f"Completing the labels with {choice.name}: {in_words(estimate)}")
        completion.complete(ws, dataset, runs, choice, include_imported, max_cost, on_progress)
    comparison = as_it_stands(ws, runs, wanted, source_only=source_only)
    require_rows(comparison)
    return comparison


def in_words(estimate: completion.Estimate) -> str:
    work = f"{count(estimate.pairs, 'result')} to judge"
    return f"{work} · about {duration(estimate.seconds)} · {money(estimate.cost)}"


def require_rows(comparison: Comparison) -> None:
    if not comparison.scores.counts.scored:
        raise InputError(f"These runs share no row that can be scored: {comparison.scores.counts}.")
    for metric in comparison.metrics:
        if not comparison.on(metric).rows:
            raise InputError(
                f"{metric.name} needs quoted evidence, and these rows' labels are on whole "
                "documents or ids. Choose another metric."
            )


def _undisturbed(ws: OpenWorkspace, runs: Sequence[Run], make: Callable[[], T]) -> T:
    """Hold the workspace only for a second try, if the runs or their dataset changed meanwhile."""

    def state() -> object:
        with ws.read() as db:
            dataset = dataset_by_id(db, runs[0].dataset_id)
            return ws.stamp, dataset, runs_by_id(db, [run.id for run in runs])

    before = state()
    with suppress(NotFoundError):
        made = make()
        if state() == before:
            return made
    with ws.read():
        return make()


def _scored(
    ws: OpenWorkspace,
    runs: Sequence[Run],
    metrics: Sequence[Metric],
    labels: completion.Status,
    source_only: bool,
) -> Comparison:
    scores = score_runs(ws, runs, metrics, pooled=not source_only)
    return Comparison(ws, scores, tuple(metrics), labels, source_only)


def _check(runs: Sequence[Run], metrics: Sequence[Metric]) -> None:
    if not runs:
        raise InputError("Name at least one run.")
    for run in runs:
        if run.dataset_id != runs[0].dataset_id:
            raise InputError(
                f"The runs '{runs[0].name}' and '{run.name}' are of different datasets. Runs are "
                "only compared on the same rows and labels: run both on one dataset."
            )
    for metric in metrics:
        if run_cut_short := _too_shallow(runs, metric):
            raise InputError(
                f"The run '{run_cut_short.name}' kept {run_cut_short.depth} results a query, too "
                f"few for {metric.name}. Choose a smaller cut-off, or run it again with more depth."
            )


def _too_shallow(runs: Sequence[Run], metric: Metric) -> Run | None:
    """A budget counts characters, and large chunks fill one with few results."""
    if metric.family == "budget_recall":
        return None
    return next((run for run in runs if run.depth < metric.k), None)
