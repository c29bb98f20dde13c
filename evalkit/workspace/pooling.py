"""The pool of stored runs, on the dataset's rows and the corpus's passages as they are now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.labels import IRRELEVANT, Label
from evalkit.datasets.rankings import Results
from evalkit.datasets.spans import Bools, Ints
from evalkit.documents.document import Chunk
from evalkit.errors import InputError, NotFoundError
from evalkit.evaluation.completion import DEPTH, Passages, Pool, Top, top_of
from evalkit.evaluation.graders import Texts
from evalkit.store.rankings import load_rankings
from evalkit.store.runs import Run, run_by_id, runs_by_id
from evalkit.workspace import corpora
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo
from evalkit.workspace.revision import Revision, current_revision


@dataclass(frozen=True, slots=True)
class Pair:
    """A query and a text to be judged. `label` says where the text is, and has no grade yet."""

    query_id: str
    query_text: str
    label: Label
    text: str
    source: str
    rank: int
    """The best that any run gave it, counted from 1."""
    known: str

    @property
    def texts(self) -> Texts:
        return Texts(self.query_text, self.text, self.known)


@dataclass(frozen=True, eq=False)
class Pooled:
    revision: Revision
    pool: Pool
    passages: Sequence[Chunk]

    @cached_property
    def imported(self) -> Bools:
        """The rows that have people's imported labels, and have never been completed."""
        labels, count = self.revision.labels, len(self.revision.rows)

        def with_origin(origin: str) -> Bools:
            rows = labels["row"].filter(pc.equal(labels["origin"], origin)).to_numpy()
            return np.bincount(rows, minlength=count) > 0

        imported = with_origin("imported")
        if imported.any():
            # A correction turns an imported label into a person's.
            unwritten = pc.equal(self.revision.rows["model"], "").to_numpy()
            imported |= unwritten & self.revision.labelled(own=True)
        return imported & ~with_origin("judged") & ~self.revision.unanswerable

    def rows(self, *, include_imported: bool = False) -> Bools:
        """The rows whose labels are to be completed."""
        return ~self.revision.unanswerable & (include_imported | ~self.imported)

    def open(self, rows: Bools, labels: pa.Table | None = None) -> Ints:
        """The rows' pairs that `labels` (by default, all) leave unsettled, top ranks first."""
        unsettled = self.pool.unsettled(self.revision.labels if labels is None else labels)
        found = np.flatnonzero(unsettled & rows[self.pool.rows])
        return found[self.pool.best_ranks[found].argsort(kind="stable")]

    def pairs(self, chosen: Ints) -> list[Pair]:
        pool = self.pool
        rows = self.revision.rows.select(["query_id", "query_text"]).take(pool.rows[chosen])
        candidates = pool.candidates[chosen].tolist()
        places = {candidate: self._place(candidate) for candidate in set(candidates)}
        ranks = (pool.best_ranks[chosen] + 1).tolist()
        known = [self._known.get(row, "") for row in pool.rows[chosen].tolist()]
        return [
            Pair(query_id, text, *places[candidate], *rest)
            for query_id, text, candidate, *rest in zip(
                *rows.to_pydict().values(), candidates, ranks, known, strict=True
            )
        ]

    @cached_property
    def _known(self) -> dict[int, str]:
        """By row, the first passage that holds its own evidence."""
        own = self.revision.labels.filter(~pc.field("pooled") & (pc.field("grade") > IRRELEVANT))
        label, passage = self.pool.passages.labelled(own)
        found = zip(own["row"].to_numpy()[label].tolist(), passage.tolist(), strict=True)
        return {
            row: self.passages[number].text for row, number in reversed(list(found)) if number >= 0
        }

    def _place(self, candidate: int) -> tuple[Label, str, str]:
        label = Label(grade=IRRELEVANT, origin="judged", pooled=True)
        if candidate < len(self.passages):
            chunk = self.passages[candidate]
            label = replace(label, document_id=chunk.document_id, start=chunk.start, end=chunk.end)
            text, source = chunk.text, chunk.source
        else:
            [result] = self.pool.outside.slice(candidate - len(self.passages), 1).to_pylist()
            label = replace(label, outside_id=result["id"])
            text, source = result["text"], result["id"]
        return replace(label, quote=text), text, source


_passages: Memo[Passages] = Memo(64, lambda passages: 2 * passages.results.table.nbytes)
_tops: Memo[Top] = Memo(
    128, lambda top: 24 * len(top.rank) + top.outside.nbytes + top.queries.nbytes
)
_pools: Memo[Pool] = Memo(192, lambda pool: 96 * len(pool) + pool.outside.nbytes)


def pooled(ws: OpenWorkspace, runs: Sequence[Run], depth: int = DEPTH) -> Pooled:
    """A corrected label leaves the pool as it was, so only new queries or rankings rebuild it."""
    if len({run.dataset_id for run in runs}) != 1:
        raise InputError("Labels are completed for one or more runs of one dataset.")
    with ws.read() as db:
        runs = runs_by_id(db, [run.id for run in runs])
        revision = current_revision(ws, runs[0].dataset_id, pooled=True)
        corpus_id = revision.dataset.corpus_id
        version = None if corpus_id is None else corpora.get(ws, corpus_id).version
    key = ws.stamp, corpus_id, version
    passages = _passages_of(ws, corpus_id, version)

    def top(run: Run) -> Top:
        with ws.read() as db:
            rankings = load_rankings(db, run_by_id(db, run.id).id)
        searched = _passages_of(ws, run.corpus_id, run.corpus_version).results
        return top_of(rankings, searched, passages, depth)

    def pool_of_tops() -> Pool:
        tops = [_tops.fetch((key, run.id, run.revision, depth), partial(top, run)) for run in runs]
        return Pool(tops, revision.texts, passages)

    versions = tuple((run.id, run.revision) for run in runs)
    queries = hash(tuple(revision.texts.to_pylist()))
    pool = _pools.fetch((key, versions, depth, queries), pool_of_tops)
    return Pooled(revision, pool, _chunks(ws, corpus_id, version))


def _passages_of(ws: OpenWorkspace, corpus_id: int | None, version: int | None) -> Passages:
    return _passages.fetch(
        (ws.stamp, corpus_id, version),
        lambda: Passages(Results.of_chunks(_chunks(ws, corpus_id, version))),
    )


def _chunks(ws: OpenWorkspace, corpus_id: int | None, version: int | None) -> Sequence[Chunk]:
    """There are none where the retriever has its own index, or the corpus has been deleted."""
    try:
        return () if corpus_id is None else corpora.chunks(ws, corpus_id, version=version)
    except NotFoundError:
        return ()
