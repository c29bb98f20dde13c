"""Scoring a run file against a file of judgments, as trec_eval does."""

import os
from collections.abc import Iterable

from evalkit.datasets.dataset import EvaluationDataset
from evalkit.datasets.formats.qrels import read_qrels
from evalkit.datasets.formats.run_file import read_run
from evalkit.datasets.labels import Label
from evalkit.datasets.rows import QueryExample
from evalkit.evaluation.coverage import UnmatchedError
from evalkit.evaluation.evaluator import Evaluator
from evalkit.evaluation.results import EvaluationResults
from evalkit.metrics import Metric, parse_metrics


def score_files(
    qrels: str | os.PathLike[str],
    run: str | os.PathLike[str],
    metrics: Iterable[Metric | str] | None = None,
) -> EvaluationResults:
    """A judged query that the run lacks scores zero, as it does under `trec_eval -c`."""
    metrics = parse_metrics(metrics)
    judgments, rankings = read_qrels(qrels), read_run(run)
    if judgments.keys().isdisjoint(rankings):
        raise UnmatchedError(
            f"Nothing can be matched. The judgments are for queries such as "
            f"{next(iter(judgments))[:60]!r}, and the run has none of them, but queries such as "
            f"{next(iter(rankings))[:60]!r}."
        )
    rows = [
        QueryExample(query, query, labels=_labels(judgments.get(query, {})))
        for query in judgments | rankings
    ]
    evaluator = Evaluator(lambda query, k: rankings.get(query, []), metrics, timeout=None)
    return evaluator.evaluate(EvaluationDataset(rows))


def _labels(grades: dict[str, int]) -> tuple[Label, ...]:
    return tuple(Label(outside_id=name, grade=g, origin="imported") for name, g in grades.items())
