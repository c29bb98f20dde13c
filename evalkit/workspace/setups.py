"""What a run is made with, and the combinations of a sweep."""

from collections.abc import Sequence
from itertools import product
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from evalkit import limits
from evalkit.documents.chunking import DEFAULT, ChunkingConfig
from evalkit.errors import InputError, NotFoundError
from evalkit.llm.choice import ModelChoice
from evalkit.llm.pricing import likely_tokens, price
from evalkit.retrievers.connection import Connection
from evalkit.store.datasets import Dataset
from evalkit.store.rows import counted_queries
from evalkit.store.runs import DEPTH, Run
from evalkit.workspace import connections, corpora
from evalkit.workspace.connections import BUILT_IN
from evalkit.workspace.folder import OpenWorkspace

MOST_RUNS = 200

Reranking = Literal["off", "on", "both"]
Kind = Literal["bm25", "dense", "hybrid", "connection", "file", "python"]

TITLES = {
    "bm25": "Keywords (BM25)",
    "dense": "Meaning (dense)",
    "hybrid": "Keywords and meaning (hybrid)",
    "connection": "Connection",
    "file": "Results file",
    "python": "Python",
}


class Setup(BaseModel):
    """All that decides a run's rankings. It is stored with the run, so it holds no key."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    source: str = ""
    """The name of the connection, the file or the code."""
    fingerprint: str = ""
    """Tells one file or object from another of the same name, so that two are never mixed."""
    connection: Connection | None = None
    chunking: ChunkingConfig | None = None
    embedder: ModelChoice | None = None
    rerank: bool = False
    depth: int = DEPTH
    accepted_only: bool = False
    corpus_id: int | None = None
    corpus_version: int | None = None

    @property
    def built_in(self) -> bool:
        return self.kind in BUILT_IN

    @property
    def handed_in(self) -> bool:
        """Files and code are never opened from stored settings: their caller hands them in."""
        return self.kind in ("file", "python")

    @property
    def embedded(self) -> bool:
        """Whether one of the embedded models takes part."""
        return self.rerank or bool(self.embedder and self.embedder.is_local)

    @property
    def label(self) -> str:
        """A name for the run that needs no quotes on a command line, such as `dense-500`."""
        parts = [self.source.replace("\\", "/").split("/")[-1].split(":")[-1] or self.kind]
        if self.embedder and not self.embedder.is_local:
            parts.append(self.embedder.model.split("/")[-1])
        if self.rerank:
            parts.append("reranked")
        if self.chunking and self.chunking != DEFAULT:
            parts.append(str(self.chunking.size))
            parts += [f"overlap{self.chunking.overlap}"] if self.chunking.overlap else []
        return "-".join(parts)

    @property
    def description(self) -> str:
        parts = [f"{TITLES[self.kind]} {self.source}".strip()]
        if self.embedder:
            parts.append("embedded MiniLM" if self.embedder.is_local else self.embedder.name)
        return ", ".join([*parts, "reranked"] if self.rerank else parts)


def sweep(
    ws: OpenWorkspace,
    dataset: Dataset,
    retrievers: Sequence[str | Setup],
    *,
    chunk_sizes: Sequence[int] = (),
    overlap: int = 0,
    embedders: Sequence[str] = (),
    rerank: Reranking | bool = "off",
    depth: int = DEPTH,
    accepted_only: bool = False,
) -> list[Setup]:
    """A setup for each combination that differs, in the order that shares the most work.

    A string names a built-in retriever or a saved connection.
    """
    if depth < 1:
        raise InputError(f"The depth is {depth}; it must be at least 1.")
    if rerank not in (True, False, *get_args(Reranking)):
        raise InputError(f"`rerank` is one of {', '.join(get_args(Reranking))}, not {rerank!r}.")
    limits.check(depth, limits.DEPTH, "results for each query")
    corpus = None if dataset.corpus_id is None else corpora.get(ws, dataset.corpus_id)
    bases = [_named(ws, each) if isinstance(each, str) else each for each in retrievers]
    if corpus is None and any(base.built_in for base in bases):
        raise InputError(
            f"The dataset '{dataset.name}' has no corpus for a built-in retriever to search. "
            "Give it one under Curate, or run a retriever of your own."
        )
    chunkings = [ChunkingConfig(size, overlap) for size in chunk_sizes or [DEFAULT.size]]
    if corpus and 0 < corpus.ready_made == corpus.document_count:
        if set(chunkings) != {DEFAULT}:
            raise InputError(f"The corpus '{corpus.name}' came in chunks, which are not cut again.")
        chunkings = [DEFAULT]
    needs_model = any(base.kind in ("dense", "hybrid") for base in bases)
    models = _embedders(ws, embedders) if needs_model else [None]
    limits.check(len(chunkings) * len(models), MOST_RUNS, "runs in one sweep")
    shared = {"depth": depth, "accepted_only": accepted_only} | corpus_now(ws, dataset)
    passes = [False, True] if rerank == "both" else [rerank in (True, "on")]
    setups: list[Setup] = []
    for chunking, model, reranked, base in product(chunkings, models, passes, bases):
        own = {
            "chunking": chunking if base.built_in else None,
            "embedder": model if base.kind in ("dense", "hybrid") else None,
            "rerank": reranked,
        }
        if (setup := base.model_copy(update=shared | own)) not in setups:
            setups.append(setup)
    limits.check(len(setups), MOST_RUNS, "runs in one sweep")
    return sorted(setups, key=lambda setup: not setup.built_in)


def setup_of(run: Run) -> Setup:
    return Setup.model_validate(run.settings["setup"])


def labels(setups: Sequence[Setup]) -> list[str]:
    """Their labels, with the default chunk size spelled out where it is one of several."""
    several = len({setup.chunking for setup in setups if setup.chunking}) > 1
    return [
        s.label + (f"-{DEFAULT.size}" if several and s.chunking == DEFAULT else "") for s in setups
    ]


def corpus_now(ws: OpenWorkspace, dataset: Dataset) -> dict[str, int | None]:
    """The fields of a setup that pin it to the dataset's documents as they are."""
    version = dataset.corpus_id and corpora.get(ws, dataset.corpus_id).version
    return {"corpus_id": dataset.corpus_id, "corpus_version": version}


def embedding_costs(
    ws: OpenWorkspace, dataset: Dataset, setups: Sequence[Setup]
) -> dict[ModelChoice, float | None]:
    """About what each model would cost in dollars, with nothing cached. None where unknown."""
    tokens: dict[ModelChoice, int] = {}
    for setup in {(s.embedder, s.chunking, s.source): s for s in setups}.values():
        model = (
            connections.embedding_model(ws, setup.connection)
            if setup.connection
            else setup.embedder
        )
        if model is None:
            continue
        if model not in tokens:
            tokens[model] = 0 if model.is_local else _query_tokens(ws, dataset)
        if setup.chunking and setup.corpus_id and not model.is_local:
            documents = corpora.documents(ws, setup.corpus_id)
            repeats = setup.chunking.size / (setup.chunking.size - setup.chunking.overlap)
            tokens[model] += round(repeats * sum(likely_tokens(each.text) for each in documents))
    return {model: 0.0 if model.is_local else price(model, n, 0) for model, n in tokens.items()}


def _query_tokens(ws: OpenWorkspace, dataset: Dataset) -> int:
    with ws.read() as db:
        return likely_tokens("\n".join(counted_queries(db, dataset.id)[1]))


def _named(ws: OpenWorkspace, name: str) -> Setup:
    saved = connections.saved(ws)
    if name in saved:
        return Setup(kind="connection", source=name, connection=saved[name])
    if name.lower() in BUILT_IN:
        return Setup.model_validate({"kind": name.lower()})
    raise NotFoundError(
        f"There is no retriever '{name}'. Use {', '.join([*BUILT_IN, *saved])}, file:RUN_FILE or "
        "python:module:name."
    )


def _embedders(ws: OpenWorkspace, names: Sequence[str]) -> Sequence[ModelChoice | None]:
    from evalkit.workspace.models import chosen_embedder

    return [chosen_embedder(ws, name) for name in names] or [chosen_embedder(ws)]
