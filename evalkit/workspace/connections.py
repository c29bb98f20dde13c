"""Saving, testing and sampling connections to retrievers that run elsewhere."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evalkit import limits
from evalkit.datasets.results import RetrievalResult
from evalkit.errors import InputError, NotFoundError
from evalkit.evaluation.retrieval import retrieve_all
from evalkit.llm.choice import ModelChoice, choose
from evalkit.retrievers.connection import (
    Connection,
    EngineConnection,
    HttpConnection,
    parse_connection,
)
from evalkit.retrievers.engines.engine import Engine, open_engine
from evalkit.retrievers.failures import RetrieverError
from evalkit.retrievers.secrets import DISTINCT_LENGTH, secrets_of, typed_key
from evalkit.store import connections as store
from evalkit.store.corpora import Corpus, add_documents
from evalkit.wording import some
from evalkit.workspace.datasets import follow_documents
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.names import clean_name

if TYPE_CHECKING:
    from evalkit.llm.embedding import Embedder
    from evalkit.retrievers.http import HttpRetriever

BUILT_IN = ("bm25", "dense", "hybrid")
SAMPLE_SIZE = 2000
LARGEST_SAMPLE = 100_000


@dataclass(frozen=True, slots=True)
class Trial:
    """One query's results, or why the reply could not be read."""

    results: Sequence[RetrievalResult]
    seconds: float
    reply: Any = None
    """An HTTP endpoint's JSON, to find the paths in."""
    error: str = ""


def saved(ws: OpenWorkspace) -> dict[str, Connection]:
    with ws.read() as db:
        return {connection.name: connection for connection in store.list_connections(db)}


def get(ws: OpenWorkspace, name: str) -> Connection:
    found = saved(ws)
    if name not in found:
        known = f"The connections are: {some(list(found))}." if found else "Add one under Settings."
        raise NotFoundError(f"There is no connection named '{name}'. {known}")
    return found[name]


def save(ws: OpenWorkspace, settings: dict[str, Any], *, was: str | None = None) -> Connection:
    """Add a connection, or change the one that `was` names. Without `was`, any of its name goes."""
    name = clean_name(str(settings.get("name", "")), "connection")
    if name in BUILT_IN or name.startswith(("file:", "python:")):
        raise InputError(f"'{name}' names another kind of retriever. Choose another name.")
    connection = parse_connection(settings | {"name": name})
    if isinstance(connection, EngineConnection) and connection.embedding_model:
        choose(connection.embedding_model)
    if any(
        len(key) >= DISTINCT_LENGTH and key in connection.model_dump_json()
        for key in ws.keys.values()
    ):
        raise InputError("A field holds one of your secrets, which must not be saved. Remove it.")
    with ws.write() as db:
        if was is not None and name != was:
            if name in saved(ws):
                raise InputError(f"There is already a connection named '{name}'.")
            store.delete_connection(db, was)
        store.save_connection(db, connection)
    return connection


def delete(ws: OpenWorkspace, name: str) -> None:
    """Its runs stay."""
    with ws.write() as db:
        store.delete_connection(db, get(ws, name).name)


def keep_secret(ws: OpenWorkspace, connection: Connection, name: str, value: str) -> None:
    """In memory, for this user and this connection's server alone."""
    ws.keys[typed_key(connection, name)] = value.strip()


def open_connection(
    ws: OpenWorkspace, connection: Connection, embedder_of: "Callable[[ModelChoice], Embedder]"
) -> "HttpRetriever | Engine":
    from evalkit.retrievers.http import HttpRetriever

    ws.require_writable()
    secrets = secrets_of(connection, ws.keys)
    if isinstance(connection, HttpConnection):
        return HttpRetriever(connection, secrets)
    choice = embedding_model(ws, connection)
    embedder = embedder_of(choice) if choice else None
    return open_engine(connection, secret=secrets.get(connection.secret, ""), embedder=embedder)


def embedding_model(ws: OpenWorkspace, connection: Connection) -> ModelChoice | None:
    """The model that embeds this connection's queries here, if any does."""
    from evalkit.workspace.models import chosen_embedder

    if isinstance(connection, HttpConnection) or connection.mode == "keyword":
        return None
    return chosen_embedder(ws, connection.embedding_model) if connection.embedding_model else None


def try_out(ws: OpenWorkspace, connection: Connection, query: str, k: int = 5) -> Trial:
    from evalkit.workspace.models import embedder_now

    with closing(
        open_connection(ws, connection, lambda choice: embedder_now(ws, choice))
    ) as remote:
        if isinstance(remote, Engine):
            remote.embed_ahead([query])
            (tried,) = retrieve_all(remote, [query], k, timeout=connection.timeout, attempts=1)
            return Trial(tried.results, tried.seconds, error=tried.error)
        began = time.perf_counter()
        reply = remote.fetch(query, k)
        seconds = time.perf_counter() - began
        try:
            return Trial(remote.parse(reply)[:k], seconds, reply)
        except RetrieverError as error:
            return Trial((), seconds, reply, str(error))


def sample_corpus(ws: OpenWorkspace, name: str, corpus: str, count: int = SAMPLE_SIZE) -> Corpus:
    """Add chunks from all over an engine's collection to a corpus, under their own ids."""
    ws.require_writable()
    corpus, connection = clean_name(corpus, "corpus"), get(ws, name)
    if not isinstance(connection, EngineConnection):
        raise InputError(f"'{name}' is an HTTP endpoint. Only an engine can be sampled.")
    if count < 1:
        raise InputError(f"A sample needs at least one chunk, not {count}.")
    limits.check(count, LARGEST_SAMPLE, "chunks in a sample")
    secret = secrets_of(connection, ws.keys).get(connection.secret, "")
    unembedded = connection.model_copy(update={"embedding_model": ""})
    with closing(open_engine(unembedded, secret=secret)) as engine:
        documents = engine.sample(count)
    with ws.write() as db:
        filled = add_documents(db, corpus, documents)
        follow_documents(db, filled.id)
    return filled
