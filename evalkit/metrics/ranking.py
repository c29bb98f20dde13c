"""The metrics of a ranking. On labels that are ids, those that trec_eval has are equal to its."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from evalkit.datasets.spans import Floats, Ints
from evalkit.errors import InputError
from evalkit.metrics.base import Metric, share

if TYPE_CHECKING:
    from evalkit.metrics.grading import Graded


class HitRate(Metric):
    family = "hit_rate"
    title = "Hit rate"
    explanation = "How often at least one of the top results answers the query."

    def values(self, graded: Graded) -> Floats:
        return (_total(graded.found[:, : self.k]) > 0).astype(np.float64)


class Recall(Metric):
    family = "recall"
    title = "Recall"
    explanation = "How much of all that answers the query is among the top results."

    def values(self, graded: Graded) -> Floats:
        return share(_total(graded.found[:, : self.k]), graded.wanted)


class Precision(Metric):
    family = "precision"
    title = "Precision"
    explanation = "How many of the top results answer the query, without repeating one another."

    def values(self, graded: Graded) -> Floats:
        return _total(np.sign(graded.found[:, : self.k])) / self.k


class MRR(Metric):
    family = "mrr"
    title = "MRR"
    explanation = (
        "How soon the first answer comes: 1 at the top, a half in second place, and so on."
    )

    def values(self, graded: Graded) -> Floats:
        relevant = graded.found[:, : self.k] > 0
        first = relevant.argmax(axis=1)
        return np.asarray(relevant[np.arange(len(graded)), first] / (first + 1))


class NDCG(Metric):
    family = "ndcg"
    title = "nDCG"
    explanation = "How close the ranking is to the best one: answers first, related passages next."

    def values(self, graded: Graded) -> Floats:
        discounts = 1 / np.log2(np.arange(self.k) + 2)
        ideal = graded.ideal
        top = ideal.ranks < self.k
        best = np.bincount(
            ideal.rows[top], ideal.gains[top] * discounts[ideal.ranks[top]], len(graded)
        )
        # Overlapping chunks can gain a little more by saving an answer for second place.
        return np.minimum(share(_total(graded.gains[:, : self.k], discounts), best), 1)


class AveragePrecision(Metric):
    family = "average_precision"
    title = "Average precision"
    explanation = "How few other results stand above each answer. A missed answer counts as 0."

    def values(self, graded: Graded) -> Floats:
        found = graded.found[:, : self.k]
        so_far = np.sign(found).cumsum(axis=1, dtype=np.int32)
        return share(_total(found * so_far, 1 / np.arange(1, self.k + 1)), graded.wanted)


@dataclass(frozen=True)
class ERR(Metric):
    """Chapelle et al., 2009. A grade above `max_grade` counts as that."""

    max_grade: int = 4

    family = "err"
    title = "ERR"
    explanation = (
        "How soon a reader who stops when satisfied would stop. A perfect run is far below 1."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.max_grade <= 100:
            raise InputError(f"ERR's max_grade must be from 1 to 100, not {self.max_grade!r}.")

    def values(self, graded: Graded) -> Floats:
        total, reading = np.zeros(len(graded)), np.ones(len(graded))
        stopping = (2.0 ** np.arange(self.max_grade + 1) - 1) / 2.0**self.max_grade
        for rank, gains in enumerate(graded.gains[:, : self.k].T, 1):
            stops = reading * stopping.take(gains, mode="clip")
            total += stops / rank
            reading -= stops
        return total


@dataclass(frozen=True)
class RBP(Metric):
    """Moffat and Zobel, 2008. `p` is the chance that the reader goes on to the next result."""

    p: float = 0.8

    family = "rbp"
    title = "RBP"
    explanation = "How much of what a reader of limited patience sees is an answer."

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.p < 1:
            raise InputError(f"RBP's persistence p must be between 0 and 1, not {self.p!r}.")

    def values(self, graded: Graded) -> Floats:
        weights = (1 - self.p) * self.p ** np.arange(self.k)
        return _total(np.sign(graded.found[:, : self.k]), weights)


class Judged(Metric):
    family = "judged"
    title = "Judged"
    explanation = "How many of the top results have a label. The others count as wrong, unseen."

    def values(self, graded: Graded) -> Floats:
        returned = (graded.ranked[:, : self.k] >= 0).sum(axis=1)
        # An empty ranking holds nothing unseen, so no further labels could change its scores.
        return np.where(returned, share(graded.judged[:, : self.k].sum(axis=1), returned), 1)


def _total(cells: Ints, weights: Floats | None = None) -> Floats:
    """Each row's sum. einsum is quick on short rows, and its rounding is the same for every row."""
    depth = cells.shape[1]
    totals: Floats = np.einsum(
        "ij,j->i", cells, np.ones(depth) if weights is None else weights[:depth]
    )
    return totals
