"""Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009) of several retrievers."""

from collections import defaultdict
from collections.abc import Sequence

from evalkit.datasets.results import RetrievalResult
from evalkit.retrievers.base import BatchRetriever, retrieve_each

_FUSED_DEPTH = 100


class HybridRetriever(BatchRetriever):
    """A result scores the sum of 1 / (`constant` + rank) over the retrievers that return it."""

    fused = True
    """Its scores come from ranks alone, and say nothing of how good a match is."""

    def __init__(self, retrievers: Sequence[object], *, constant: int = 60) -> None:
        self._retrievers = retrievers
        self._constant = constant

    def batch_retrieve(self, queries: Sequence[str], k: int) -> list[list[RetrievalResult]]:
        depth = max(k, _FUSED_DEPTH)
        found = [retrieve_each(retriever, queries, depth) for retriever in self._retrievers]
        return [self._fuse(rankings, k) for rankings in zip(*found, strict=True)]

    def _fuse(self, rankings: Sequence[Sequence[RetrievalResult]], k: int) -> list[RetrievalResult]:
        scores: dict[str, float] = defaultdict(float)
        first: dict[str, RetrievalResult] = {}
        for ranking in rankings:
            # A retriever that names chunks by their document returns one id many times.
            for rank, doc_id in enumerate(dict.fromkeys(f"{r.doc_id}" for r in ranking), 1):
                scores[doc_id] += 1 / (self._constant + rank)
        for ranking in reversed(rankings):
            first.update((f"{result.doc_id}", result) for result in reversed(ranking))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:k]
        return [RetrievalResult(id_, scores[id_], first[id_].metadata) for id_ in best]
