"""A corpus's documents and chunks, kept in memory: no version of a corpus ever changes."""

from collections.abc import Sequence

from evalkit.documents.chunking import DEFAULT, ChunkingConfig, chunk_documents
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.documents.locator import Locator
from evalkit.store import corpora as store
from evalkit.store.corpora import Corpus
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo

CorpusKey = Corpus | str | int
"""A corpus, its name or its id."""

_documents: Memo[Sequence[SourceDocument]] = Memo.of_last(3)
_chunks: Memo[Sequence[Chunk]] = Memo.of_last(4)
_locators: Memo[Locator] = Memo.of_last(2)


def listed(ws: OpenWorkspace) -> list[Corpus]:
    """Newest first."""
    with ws.read() as db:
        return store.list_corpora(db)


def get(ws: OpenWorkspace, corpus: CorpusKey) -> Corpus:
    """The corpus as it is now."""
    with ws.read() as db:
        if isinstance(corpus, str):
            return store.get_corpus(db, corpus)
        return store.corpus_by_id(db, corpus if isinstance(corpus, int) else corpus.id)


def documents(
    ws: OpenWorkspace, corpus: CorpusKey, version: int | None = None
) -> Sequence[SourceDocument]:
    _, corpus_id, number = key = _key(ws, corpus, version)

    def load() -> Sequence[SourceDocument]:
        with ws.read() as db:
            return tuple(store.load_documents(db, corpus_id, number))

    return _documents.fetch(key, load)


def chunks(
    ws: OpenWorkspace,
    corpus: CorpusKey,
    config: ChunkingConfig = DEFAULT,
    version: int | None = None,
) -> Sequence[Chunk]:
    """Document by document, in order. With the default config, these are the passages."""
    key = _key(ws, corpus, version)
    return _chunks.fetch(
        (key, config), lambda: tuple(chunk_documents(documents(ws, *key[1:]), config))
    )


def locator(ws: OpenWorkspace, corpus: CorpusKey, version: int | None = None) -> Locator:
    key = _key(ws, corpus, version)
    return _locators.fetch(key, lambda: Locator(documents(ws, *key[1:])))


def _key(ws: OpenWorkspace, corpus: CorpusKey, version: int | None) -> tuple[str, int, int]:
    now = get(ws, corpus)
    return ws.stamp, now.id, now.version if version is None else version
