"""The retrievers of one job, built from their setups, with their indexes shared."""

import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evalkit import wording
from evalkit.datasets.matching import Matcher
from evalkit.datasets.results import Retriever
from evalkit.documents.chunking import DEFAULT, ChunkingConfig
from evalkit.documents.document import Chunk
from evalkit.errors import EvalkitError, StopError, describe
from evalkit.evaluation.retrieval import Retrieved, retrieve_all
from evalkit.llm.choice import ModelChoice
from evalkit.retrievers import BM25Retriever, DenseRetriever, HybridRetriever
from evalkit.retrievers.connection import Connection
from evalkit.retrievers.engines.engine import Engine
from evalkit.retrievers.reranked import CANDIDATES, rerank
from evalkit.workspace import connections, corpora
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.setups import Setup
from evalkit.workspace.work import Control

if TYPE_CHECKING:
    from evalkit.llm.embedding import CachedEmbedder
    from evalkit.workspace.pace import Pace

_EMBEDDED_AT_ONCE = {True: 64, False: 4096}
"""Between two notes of progress, by whether the model is local. An endpoint takes many at once."""
_ERROR_CHARACTERS = 600
_TRANSPORT = {"timeout", "concurrency", "headers", "secret", "username"}


@dataclass
class _Cut:
    """One chunking of one version of the corpus, and the indexes built on it so far."""

    key: tuple[int | None, int | None, ChunkingConfig]
    chunks: Sequence[Chunk]
    matcher: Matcher
    keywords: BM25Retriever | None = None
    dense: "tuple[ModelChoice, DenseRetriever, Pace] | None" = None


class Retrievers:
    """Holds one chunking's indexes at a time, which is why a sweep goes chunking by chunking."""

    def __init__(
        self,
        ws: OpenWorkspace,
        job: Control,
        handed: Mapping[str, object],
        timeout: float,
    ) -> None:
        self._ws, self._job = ws, job
        self._handed, self._timeout = handed, timeout
        self._cut: _Cut | None = None
        self._remotes: dict[str, tuple[Retriever, float]] = {}
        self._open = ExitStack()
        # A job that is cancelled or stopped never comes to `close`.
        weakref.finalize(self, self._open.close)

    def matcher(self, setup: Setup) -> Matcher:
        return self._cut_for(setup).matcher

    def retrieve(self, setup: Setup, queries: Sequence[str]) -> list[Retrieved]:
        depth = max(setup.depth, CANDIDATES) if setup.rerank else setup.depth
        run = partial(retrieve_all, queries=queries, k=depth, check=self._job.check)
        if setup.built_in:
            retriever, pace = self._built_in(setup)
            outcomes = _slower(run(retriever, timeout=None), pace.take_spared() if pace else 0)
        elif setup.connection:
            remote, timeout = self._remote(setup.connection)
            if isinstance(remote, Engine):
                remote.embed_ahead(queries)
            outcomes = run(remote, timeout=timeout)
        else:
            outcomes = run(self._handed[setup.fingerprint], timeout=self._timeout)
        if setup.rerank:
            outcomes = self._reranked(setup, queries, outcomes)
        secrets = list(self._ws.keys.values())
        return [
            o._replace(error=describe(EvalkitError(o.error), secrets)[:_ERROR_CHARACTERS])
            if o.error
            else o
            for o in outcomes
        ]

    def close(self) -> None:
        self._open.close()

    def _cut_for(self, setup: Setup) -> _Cut:
        key = setup.corpus_id, setup.corpus_version, setup.chunking or DEFAULT
        corpus_id, version, config = key
        if self._cut is None or self._cut.key != key:
            self._cut = None
            if corpus_id is None or version is None:
                self._cut = _Cut(key, (), Matcher.of((), ()))
            else:
                documents = corpora.documents(self._ws, corpus_id, version)
                chunks = corpora.chunks(self._ws, corpus_id, config, version)
                self._cut = _Cut(key, chunks, Matcher.of(documents, chunks))
        return self._cut

    def _built_in(self, setup: Setup) -> "tuple[Retriever, Pace | None]":
        cut = self._cut_for(setup)
        if not cut.chunks:
            raise StopError("The corpus has no text to search. Add documents to it first.")
        if setup.embedder is None:
            return self._keywords(cut), None
        dense, pace = self._dense(cut, setup.embedder)
        if setup.kind == "hybrid":
            return HybridRetriever([self._keywords(cut), dense]), pace
        return dense, pace

    def _keywords(self, cut: _Cut) -> BM25Retriever:
        if cut.keywords is None:
            self._job.note(f"Indexing {len(cut.chunks):,} chunks")
            cut.keywords = BM25Retriever(cut.chunks)
            self._job.note()
        return cut.keywords

    def _dense(self, cut: _Cut, choice: ModelChoice) -> "tuple[DenseRetriever, Pace]":
        from evalkit.workspace.pace import PacedEmbedder

        if cut.dense is None or cut.dense[0] != choice:
            cut.dense = None
            embedder, total = self._embedder(choice), len(cut.chunks)
            step, parts = _EMBEDDED_AT_ONCE[choice.is_local], []
            began = time.monotonic()
            for start in range(0, total, step):
                pace = (time.monotonic() - began) / start if start else 0
                left = f", about {wording.duration(pace * (total - start))} more" if start else ""
                self._job.note(f"Embedding chunks, {start:,} of {total:,}{left}", start / total)
                parts.append(
                    embedder.embed([chunk.text for chunk in cut.chunks[start : start + step]])
                )
            self._job.note()
            paced = PacedEmbedder(embedder, self._ws.cache)
            dense = DenseRetriever(cut.chunks, paced, vectors=np.concatenate(parts))
            cut.dense = choice, dense, paced.pace
        return cut.dense[1:]

    def _embedder(self, choice: ModelChoice) -> "CachedEmbedder":
        from evalkit.workspace.models import embedder_for_job

        return embedder_for_job(self._ws, self._job, choice)

    def _remote(self, connection: Connection) -> tuple[Retriever, float]:
        """The run's own connection, with any timeout or header that was mended since."""
        if connection.name not in self._remotes:
            now = connections.saved(self._ws).get(connection.name)
            if now and now.model_dump(exclude=_TRANSPORT) == connection.model_dump(
                exclude=_TRANSPORT
            ):
                connection = now
            remote = connections.open_connection(self._ws, connection, self._embedder)
            self._open.callback(remote.close)
            self._remotes[connection.name] = remote, connection.timeout
        return self._remotes[connection.name]

    def _reranked(
        self, setup: Setup, queries: Sequence[str], outcomes: list[Retrieved]
    ) -> list[Retrieved]:
        from evalkit.llm.embedded import CROSS_ENCODER, download
        from evalkit.workspace.pace import PacedReranker

        download(CROSS_ENCODER, self._job.note)
        self._job.note()
        reranker = PacedReranker(
            self._ws.cache, setup.chunking.size if setup.chunking else setup.source
        )
        began = time.perf_counter()
        rankings = rerank(reranker, queries, [outcome.results for outcome in outcomes])
        seconds = time.perf_counter() - began + reranker.pace.take_spared()
        reordered = zip(outcomes, rankings, strict=True)
        return _slower([o._replace(results=r[: setup.depth]) for o, r in reordered], seconds)


def _slower(outcomes: list[Retrieved], seconds: float) -> list[Retrieved]:
    """With `seconds` shared out among them."""
    share = seconds / len(outcomes)
    return [o._replace(seconds=o.seconds + share) for o in outcomes] if share else outcomes
