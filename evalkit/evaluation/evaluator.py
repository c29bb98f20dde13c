"""Evaluating a retriever on a dataset, with no workspace."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from evalkit.arguments import one_or_more
from evalkit.datasets.dataset import EvaluationDataset
from evalkit.datasets.label_set import LabelSet
from evalkit.datasets.matching import Matcher, as_rankings, as_texts, match_named, text_of
from evalkit.datasets.rankings import Rankings
from evalkit.datasets.rows import COUNTED, QueryExample
from evalkit.datasets.spans import Bools, Ints
from evalkit.errors import InputError, StopError
from evalkit.evaluation import expectations
from evalkit.evaluation.coverage import UnmatchedError, require_match, unanswerable_rows
from evalkit.evaluation.results import EvaluationResults
from evalkit.evaluation.retrieval import ATTEMPTS, TIMEOUT, Outcomes, retrieve_columns
from evalkit.judges.base import Judge, JudgmentContext, verdicts
from evalkit.judges.overlap import TokenOverlapJudge
from evalkit.metrics import Metric, parse_metrics
from evalkit.metrics.cut import Cut
from evalkit.metrics.grading import grade
from evalkit.metrics.separation import separation


class Evaluator:
    """Scores a retriever on each row's own labels or ids.

    Only a row that has expected answers and nothing else goes to the `judge`, which by default
    is a `TokenOverlapJudge`. With `pooled`, the pooled labels of an exported dataset count too.
    """

    def __init__(
        self,
        retriever: object,
        metrics: Iterable[Metric | str] | None = None,
        judge: Judge | None = None,
        *,
        pooled: bool = False,
        timeout: float | None = TIMEOUT,
        attempts: int = ATTEMPTS,
    ) -> None:
        self.retriever = retriever
        self.metrics = parse_metrics(metrics)
        self.judge = judge or TokenOverlapJudge()
        self.pooled = pooled
        self.timeout = timeout
        self.attempts = attempts

    def evaluate(self, dataset: EvaluationDataset) -> EvaluationResults:
        """Rejected rows are passed over. A query that fails scores zero, with a warning."""
        if convert := getattr(dataset, "to_evaluation_dataset", None):
            dataset = convert()
        if not isinstance(dataset, EvaluationDataset):
            raise InputError(f"Give an EvaluationDataset, not a {type(dataset).__name__}.")
        rows = [row for row in dataset.queries if row.status in COUNTED]
        matcher = expectations.matcher_of(expectations.with_contexts(dataset))
        labels = expectations.label_table(rows, matcher, pooled=self.pooled)
        unanswerable = unanswerable_rows(
            pa.array([row.answerable for row in rows], pa.bool_()),
            as_texts([row.category for row in rows]),
        )
        scored = np.bincount(labels["row"].to_numpy(), minlength=len(rows)) > 0
        answers = _answers(rows, ~scored & ~unanswerable)
        owners = np.array([row for row, _ in answers], np.int64)
        scored[owners] = True
        scored &= ~unanswerable
        if not scored.any():
            raise InputError(
                "No row can be scored: none is answerable and has expected_doc_ids, labels or "
                "expected_answers." if rows else "The dataset has no rows."
            )  # fmt: skip

        queries = [row.query_text for row in rows]
        # Separation takes two scores a query, to tell distances from similarities.
        outcomes = self._retrieve(queries, at_least=2 if unanswerable.any() else 1)
        by_id_alone = not (answers or len(matcher.chunks))
        named = _by_id(rows, queries, outcomes, labels) if by_id_alone else None
        rankings = named or matcher.match(queries, outcomes.each())
        _report_failures(rankings)
        require_match(rankings.results, labels)
        answer, result = self._judge(answers, rows, outcomes, rankings, matcher)
        label_set = LabelSet.of(
            pa.concat_tables([expectations.answer_labels(owners), labels]), matcher.chunks
        )
        cut = Cut(rankings.results, matcher.chunks)
        graded = grade(rankings.ranked, cut, label_set, (answer, result))
        values = {m.name: np.where(scored, m.values(graded), np.nan) for m in self.metrics}

        fused = bool(getattr(self.retriever, "fused", False))
        tops = np.where(rankings.failed | fused, np.nan, rankings.top_scores)
        told_apart = separation(tops[scored], tops[unanswerable])
        return EvaluationResults(rows, rankings, values, scored, unanswerable, told_apart)

    def _retrieve(self, queries: Sequence[str], at_least: int) -> Outcomes:
        depth = max(at_least, *(metric.depth for metric in self.metrics))
        return retrieve_columns(
            self.retriever, queries, depth, timeout=self.timeout, attempts=self.attempts
        )

    def _judge(
        self,
        answers: Sequence[tuple[int, str]],
        rows: Sequence[QueryExample],
        outcomes: Outcomes,
        rankings: Rankings,
        matcher: Matcher,
    ) -> tuple[Ints, Ints]:
        """Each expected answer's position, beside that of each result that gives it."""
        pairs, contexts, returned = [], [], False
        for number, (row, answer) in enumerate(answers):
            for found, result in zip(
                outcomes.results[row], rankings.ranked[row].tolist(), strict=False
            ):
                returned = True
                if text := text_of(found) or matcher.text_at(rankings.results, result):
                    pairs.append((number, result))
                    contexts.append(JudgmentContext(rows[row].query_text, answer, text))
        if returned and not contexts:
            raise UnmatchedError(
                "Some rows have only expected answers, and the results have no text to look for "
                'them in. Return each result\'s text as metadata["text"], or give the dataset its '
                "documents."
            )
        agreed = np.array(verdicts(self.judge, contexts), bool)
        answer_numbers, results = np.array(pairs, np.int64).reshape(-1, 2)[agreed].T
        return answer_numbers, results


def _answers(rows: Sequence[QueryExample], wanted: Bools) -> list[tuple[int, str]]:
    """The distinct expected answers of the wanted rows, each beside its row's position."""
    answers = []
    for number in np.flatnonzero(wanted).tolist():
        texts = (str(answer).strip() for answer in one_or_more(rows[number].expected_answers))
        answers += [(number, text) for text in dict.fromkeys(texts) if text]
    return answers


def _by_id(
    rows: Sequence[QueryExample], queries: Sequence[str], outcomes: Outcomes, labels: pa.Table
) -> Rankings | None:
    """None if no result is labelled: it then takes all their ids to tell a zero from a mismatch."""
    ranked, results = match_named(rows, outcomes.results)
    try:
        require_match(results, labels)
    except UnmatchedError:
        return None
    return as_rankings(
        queries, outcomes.results, outcomes.seconds, outcomes.errors, ranked, results
    )


def _report_failures(rankings: Rankings) -> None:
    failed = np.flatnonzero(rankings.failed)
    if not len(failed):
        return
    first = rankings.errors[failed[0]].as_py()
    if len(failed) == len(rankings.queries):
        raise StopError(f"The retriever failed on every query. The first error: {first}")
    warnings.warn(
        f"{len(failed):,} of {len(rankings.queries):,} queries failed, and score zero. "
        f"The first error: {first}",
        stacklevel=3,
    )
