"""The sample: an invented company's handbook and labelled queries, both written by a model."""

from importlib.resources import files

import yaml
from pydantic import BaseModel, TypeAdapter

from evalkit.datasets.labels import Label
from evalkit.datasets.rows import Provenance, QueryExample
from evalkit.documents.chunking import chunk_documents
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.errors import InputError
from evalkit.store.corpora import add_documents, find_corpus
from evalkit.store.datasets import Dataset, create_dataset, find_dataset
from evalkit.store.rows import add_rows
from evalkit.store.settings import get_setting, set_setting
from evalkit.workspace import completion, jobs
from evalkit.workspace.flags import refresh_flags
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.run_scores import runs_of
from evalkit.workspace.runs import start_runs
from evalkit.workspace.setups import Setup, setup_of, sweep

NAME = "sample"
CHUNK_SIZES = (250, 500, 1000)

_MODEL = "sample"
# The ids of the sample's own, which tell them from a user's that have the same name.
_DATASET, _CORPUS = "sample_dataset", "sample_corpus"


class _Row(BaseModel):
    query: str
    category: str
    asker: str
    topic: str
    answer: str = ""
    evidence: list[str] = []


def load(ws: OpenWorkspace) -> Dataset:
    """Add the sample unless it is there, and run keyword search on it at each chunk size."""
    dataset = find(ws) or _add(ws)
    refresh_flags(ws, dataset.name)
    if setups := _not_run(ws, dataset, ["bm25"], CHUNK_SIZES):
        jobs.wait(ws, start_runs(ws, dataset, setups))
    return dataset


def find(ws: OpenWorkspace) -> Dataset | None:
    """The sample's dataset. A user's own that has the same name is not it."""
    with ws.read() as db:
        dataset = find_dataset(db, NAME)
        return dataset if dataset and get_setting(db, _DATASET) == str(dataset.id) else None


def dense_setups(ws: OpenWorkspace, dataset: Dataset) -> list[Setup]:
    """The dense and hybrid runs that the sample does not have yet."""
    return _not_run(ws, dataset, ["dense", "hybrid"], ())


def _not_run(
    ws: OpenWorkspace, dataset: Dataset, kinds: list[str], sizes: tuple[int, ...]
) -> list[Setup]:
    made = {setup_of(run).label for run in runs_of(ws, dataset) if run.finished}
    wanted = sweep(ws, dataset, kinds, chunk_sizes=sizes, embedders=["local"])
    return [setup for setup in wanted if setup.label not in made]


def _add(ws: OpenWorkspace) -> Dataset:
    folder = files(__name__)
    documents = [
        SourceDocument(f"tidewick/{file.name}", file.read_text(encoding="utf-8"))
        for file in sorted((folder / "handbook").iterdir(), key=lambda file: file.name)
    ]
    written = yaml.safe_load((folder / "rows.yaml").read_text(encoding="utf-8"))
    passages = chunk_documents(documents)
    rows = [
        _located(row, documents, passages)
        for row in TypeAdapter(list[_Row]).validate_python(written)
    ]
    with ws.write() as db:
        # The corpus may be left from a sample whose dataset was deleted.
        corpus = find_corpus(db, NAME)
        if find_dataset(db, NAME) or (corpus and get_setting(db, _CORPUS) != str(corpus.id)):
            raise InputError(f"The sample needs the name '{NAME}', which a dataset or corpus has.")
        dataset = create_dataset(db, NAME, add_documents(db, NAME, documents).id)
        add_rows(db, dataset.id, rows, "Load the sample")
        set_setting(db, _DATASET, str(dataset.id))
        set_setting(db, _CORPUS, str(dataset.corpus_id))
        # Every passage that answers a query is labelled, so there is no judge to download.
        completion.set_automatic(ws, NAME, False)
    return dataset


def _located(row: _Row, documents: list[SourceDocument], passages: list[Chunk]) -> QueryExample:
    labels = tuple(
        Label(document.id, start, start + len(quote), quote=quote)
        for quote in row.evidence
        for document in documents
        if (start := document.text.find(quote)) >= 0
    )
    source = next(
        (
            Provenance(_MODEL, chunk_id=passage.id, document_id=passage.document_id)
            for label in labels[:1]
            for passage in passages
            if passage.document_id == label.document_id and passage.end > (label.start or 0)
        ),
        Provenance(_MODEL),
    )
    return QueryExample(
        "",
        row.query,
        [row.answer] if row.answer else [],
        labels=labels,
        answerable=bool(labels),
        category=row.category,
        dimensions={"asker": row.asker, "topic": row.topic},
        tags=("model-written",),
        provenance=source,
    )
