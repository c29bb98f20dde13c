"""Looking through a corpus and tidying it, at a cost that does not grow with its size."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evalkit.documents.chunking import ChunkingConfig, chunk_document, spans
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.errors import ConflictError
from evalkit.store import corpora, file_outcomes, files
from evalkit.store.corpora import Corpus
from evalkit.store.datasets import list_datasets
from evalkit.store.definitions import definition_ids
from evalkit.store.file_outcomes import FileOutcome
from evalkit.store.files import File
from evalkit.store.runs import delete_run, list_runs
from evalkit.workspace import datasets, jobs
from evalkit.workspace.dimensions.definitions import dismiss_jobs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo

_SAMPLE_CHARACTERS = 4_000_000

_samples: Memo[tuple[list[str], int]] = Memo(32, lambda sample: sum(map(len, sample[0])))
_opened: Memo[tuple[SourceDocument, list[Chunk]]] = Memo(64, lambda pair: 3 * len(pair[0].text))


@dataclass(frozen=True, slots=True)
class Sizes:
    """How many chunks have each length."""

    lengths: NDArray[np.int64]
    counts: NDArray[np.float64]
    estimated: bool
    """From a sample of the documents."""

    @property
    def total(self) -> int:
        return round(float(self.counts.sum()))

    @property
    def median(self) -> int:
        return int(self.lengths[self.counts.cumsum().searchsorted(self.counts.sum() / 2)])


def chunk_sizes(ws: OpenWorkspace, corpus: Corpus, config: ChunkingConfig) -> Sizes:
    with ws.read() as db:
        texts, characters = _samples.fetch(
            (ws.stamp, corpus.id, corpus.version),
            lambda: files.sample_texts(db, corpus.id, _SAMPLE_CHARACTERS),
        )
        counts = dict[int, float](files.ready_made_sizes(db, corpus.id))
    scale = characters / (sum(map(len, texts)) or 1)
    cut = Counter(end - start for text in texts for start, end, _ in spans(text, config))
    for length, number in cut.items():
        counts[length] = counts.get(length, 0) + number * scale
    lengths = sorted(counts)
    return Sizes(np.array(lengths), np.array([counts[n] for n in lengths], float), scale > 1)


def find_files(
    ws: OpenWorkspace, corpus: Corpus, search: str, limit: int
) -> tuple[list[File], int]:
    with ws.read() as db:
        return files.list_files(db, corpus.id, search.strip(), limit)


def file_chunks(
    ws: OpenWorkspace, corpus: Corpus, file: File, config: ChunkingConfig, first: int, limit: int
) -> tuple[Sequence[Chunk], int]:
    """A stretch of a file's chunks, and how many it has. A table's stretch is counted in rows."""
    with ws.read() as db:
        ids = files.file_page(db, corpus.id, file.name, limit, first * (file.documents > 1))
        if file.documents > 1 or not ids:
            found = corpora.documents_by_id(db, ids)
            return [c for each in ids for c in chunk_document(found[each], config)], file.documents

    def cut() -> tuple[SourceDocument, list[Chunk]]:
        with ws.read() as db:
            document = corpora.documents_by_id(db, ids)[ids[0]]
        return document, chunk_document(document, config)

    _, chunks = _opened.fetch((ws.stamp, ids[0], config), cut)
    return chunks[first : first + limit], len(chunks)


def problems(ws: OpenWorkspace, corpus: str) -> list[FileOutcome]:
    """The files that were not read, or not whole, until they are mended or dismissed."""
    with ws.read() as db:
        return file_outcomes.outcomes(db, corpus, noted=True)


def dismiss_problems(ws: OpenWorkspace, corpus: str) -> None:
    with ws.write() as db:
        file_outcomes.clear_notes(db, corpus)


def rows_on_files(ws: OpenWorkspace, corpus: Corpus, names: Collection[str]) -> dict[str, int]:
    """For each dataset that has any, the number of rows with labels in these files."""
    with ws.read() as db:
        return files.rows_on_files(db, corpus.id, names)


def remove_files(ws: OpenWorkspace, corpus: str, names: Collection[str]) -> None:
    """Labels in them go stale, and come back to life if the files are added again."""
    with ws.write() as db:
        datasets.follow_documents(db, corpora.remove_files(db, corpus, names).id)
        file_outcomes.forget_outcomes(db, corpus, names)


@dataclass(frozen=True, slots=True)
class Dependents:
    """What rests on a corpus."""

    datasets: dict[str, datasets.Dependents]
    runs: list[str]
    """Other datasets' runs that searched it."""
    definitions: list[str]
    """These stay, with no corpus."""


def dependents(ws: OpenWorkspace, corpus: Corpus) -> Dependents:
    with ws.read() as db:
        resting = {dataset.id: dataset.name for dataset in list_datasets(db, corpus.id)}
        searched = (run for run in list_runs(db) if run.corpus_id == corpus.id)
        return Dependents(
            {name: datasets.dependents(ws, name) for name in resting.values()},
            [run.name for run in searched if run.dataset_id not in resting],
            list(definition_ids(db, corpus.id)),
        )


def delete_corpus(ws: OpenWorkspace, corpus: Corpus, with_datasets: Collection[str] = ()) -> None:
    """Remove it for good. `with_datasets` are those that the user agreed to lose with it."""
    with ws.write() as db:
        resting = [dataset.name for dataset in list_datasets(db, corpus.id)]
        if unagreed := [name for name in resting if name not in with_datasets]:
            raise ConflictError(f"The dataset '{unagreed[0]}' rests on this corpus, so it stays.")
        jobs.forget(ws, f"corpus:{corpus.name}")
        for definition_id in definition_ids(db, corpus.id).values():
            dismiss_jobs(ws, definition_id)
        for name in resting:
            datasets.delete(ws, name)
        for run in list_runs(db):
            if run.corpus_id == corpus.id:
                delete_run(db, run.id)
        file_outcomes.forget_outcomes(db, corpus.name)
        corpora.delete_corpus(db, corpus.id)
