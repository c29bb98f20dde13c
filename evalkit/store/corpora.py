"""Corpora and their documents. Every change makes a new version, and the old ones stay readable."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from evalkit import limits
from evalkit.documents.document import SourceDocument
from evalkit.errors import InputError, NotFoundError
from evalkit.store.database import Connection, insert, value, view
from evalkit.wording import some

_SELECT = "SELECT id, name, version, document_count, characters, ready_made FROM corpora"


@dataclass(frozen=True, slots=True)
class Corpus:
    id: int
    name: str
    version: int
    """Rises whenever a document is added, changed or removed."""
    document_count: int
    characters: int
    ready_made: int
    """How many of the documents are ready-made chunks, which no chunking cuts."""


def find_corpus(db: Connection, name: str) -> Corpus | None:
    found = db.execute(f"{_SELECT} WHERE name = ?", [name]).fetchall()
    return Corpus(*found[0]) if found else None


def get_corpus(db: Connection, name: str) -> Corpus:
    if corpus := find_corpus(db, name):
        return corpus
    names = some([corpus.name for corpus in list_corpora(db)])
    known = f"The corpora are: {names}." if names else "Add documents first (evalkit ingest)."
    raise NotFoundError(f"There is no corpus named '{name}'. {known}")


def corpus_by_id(db: Connection, corpus_id: int) -> Corpus:
    if found := db.execute(f"{_SELECT} WHERE id = ?", [corpus_id]).fetchall():
        return Corpus(*found[0])
    raise NotFoundError("The corpus has been deleted.")


def list_corpora(db: Connection) -> list[Corpus]:
    """Newest first."""
    return [Corpus(*record) for record in db.execute(f"{_SELECT} ORDER BY id DESC").fetchall()]


def add_documents(db: Connection, name: str, documents: Iterable[SourceDocument]) -> Corpus:
    """Add to a corpus, made if it is new. A document replaces one with its source, or own id."""
    return _write(db, name, [(document.source, document) for document in documents], ())


def replace_files(
    db: Connection, name: str, files: Mapping[str, Sequence[SourceDocument]]
) -> Corpus:
    """Like `add_documents`, and whatever these files held before but no longer do is removed."""
    entries = [(file, document) for file, documents in files.items() for document in documents]
    return _write(db, name, entries, list(files))


def remove_files(db: Connection, name: str, files: Collection[str]) -> Corpus:
    return _write(db, get_corpus(db, name).name, [], list(files))


def delete_corpus(db: Connection, corpus_id: int) -> None:
    """Remove it with every version. What depends on it is the caller's to deal with."""
    db.execute("DELETE FROM corpus_documents WHERE corpus_id = ?", [corpus_id])
    db.execute("DELETE FROM corpora WHERE id = ?", [corpus_id])
    db.execute("DELETE FROM documents WHERE id NOT IN (SELECT document_id FROM corpus_documents)")


def document_ids(db: Connection, corpus_id: int, version: int | None = None) -> list[str]:
    """The documents of a version, the current one by default, by file and then in file order."""
    return list(_members(db, corpus_id, version))


def load_documents(
    db: Connection, corpus_id: int, version: int | None = None
) -> list[SourceDocument]:
    members = _members(db, corpus_id, version)
    found = _load(db, members)
    return [found[document_id] for document_id in members]


def documents_by_id(db: Connection, ids: Iterable[str]) -> dict[str, SourceDocument]:
    """Those that exist, of any corpus and version, and so without a corpus's metadata."""
    return _load(db, dict.fromkeys(ids, ""))


def document_sources(db: Connection, document_ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """The source of each of these documents, to slice scores by. Empty where there is none."""
    with view(db, "wanted", {"id": document_ids.unique()}):
        known = db.sql(
            "SELECT id, source FROM documents SEMI JOIN wanted USING (id)"
        ).to_arrow_table()
    return known["source"].take(pc.index_in(document_ids, known["id"])).fill_null("")


def successors(db: Connection, corpus_id: int) -> dict[str, str | None]:
    """For each document that has left the corpus, the one now in its place, if any."""
    found = db.execute(
        """
        WITH now AS (SELECT document_id, place FROM current_documents WHERE corpus_id = $1)
        SELECT old.document_id, now.document_id
        FROM corpus_documents old LEFT JOIN now USING (place)
        WHERE old.corpus_id = $1 AND old.until IS NOT NULL
            AND old.document_id IS DISTINCT FROM now.document_id
        """,
        [corpus_id],
    )
    return dict(found.fetchall())


def _members(db: Connection, corpus_id: int, version: int | None) -> dict[str, str]:
    """Each document's stored metadata by its id, in order."""
    version = corpus_by_id(db, corpus_id).version if version is None else version
    found = db.execute(
        "SELECT document_id, metadata FROM corpus_documents "
        "WHERE corpus_id = $1 AND since <= $2 AND (until IS NULL OR until > $2) "
        "ORDER BY file, position",
        [corpus_id, version],
    )
    return dict(found.fetchall())


def _load(db: Connection, members: Mapping[str, str]) -> dict[str, SourceDocument]:
    if not members:
        return {}
    with view(db, "wanted", {"id": list(members)}):
        records = db.execute(
            "SELECT id, source, text, page_starts, own_id FROM documents "
            "SEMI JOIN wanted USING (id)"
        ).fetchall()
    found = {}
    for document_id, source, text, page_starts, own_id in records:
        metadata = json.loads(members[document_id]) if members[document_id] else {}
        found[document_id] = SourceDocument(source, text, metadata, tuple(page_starts), own_id)
        # Saves hashing the whole corpus again.
        vars(found[document_id])["id"] = document_id
    return found


def _stored_metadata(document: SourceDocument) -> str:
    return json.dumps(document.metadata, default=str) if document.metadata else ""


def _write(
    db: Connection,
    name: str,
    entries: Sequence[tuple[str, SourceDocument]],
    whole_files: Sequence[str],
) -> Corpus:
    if find_corpus(db, name) is None:
        db.execute("INSERT INTO corpora (name) VALUES (?)", [name])
    corpus = get_corpus(db, name)
    places = {_place(document): (file, document) for file, document in entries}
    with view(db, "touched", {"key": pa.array([*places, *whole_files], pa.string())}):
        held = db.execute(
            "SELECT place, document_id, file, metadata FROM current_documents "
            "WHERE corpus_id = ? AND (place IN (FROM touched) OR file IN (FROM touched))",
            [corpus.id],
        ).fetchall()
    emptied = set(whole_files)
    leaving = []
    for place, document_id, file, metadata in held:
        new_file, new = places.get(place, (None, None))
        if new and (new_file, new.id, _stored_metadata(new)) == (file, document_id, metadata):
            del places[place]
        elif place in places or file in emptied:
            leaving.append(document_id)
    if not places and not leaving:
        return corpus
    limits.check(
        corpus.document_count - len(leaving) + len(places), limits.CHUNKS, f"documents in '{name}'"
    )
    if leaving:
        with view(db, "leaving", {"id": leaving}):
            db.execute(
                "UPDATE corpus_documents SET until = ? WHERE corpus_id = ? AND until IS NULL "
                "AND document_id IN (SELECT id FROM leaving)",
                [corpus.version + 1, corpus.id],
            )
    if places:
        _insert(db, corpus, places)
    db.execute(
        """
        UPDATE corpora SET version = version + 1, document_count = n, characters = c, ready_made = r
        FROM (SELECT count(*) n, coalesce(sum(characters), 0) c, count(*) FILTER (ready_made) r
              FROM current_documents WHERE corpus_id = $1)
        WHERE id = $1
        """,
        [corpus.id],
    )
    return corpus_by_id(db, corpus.id)


def _place(document: SourceDocument) -> str:
    return f"source:{document.source}" if document.own_id is None else f"id:{document.own_id}"


def _insert(
    db: Connection, corpus: Corpus, places: Mapping[str, tuple[str, SourceDocument]]
) -> None:
    documents = [document for _, document in places.values()]
    try:
        texts = pa.table(
            {
                "id": [d.id for d in documents],
                "source": [d.source for d in documents],
                "text": pa.array([d.text for d in documents], pa.large_string()),
                "page_starts": pa.array([d.page_starts for d in documents], pa.list_(pa.int32())),
                "own_id": pa.array([d.own_id for d in documents], pa.string()),
            }
        )
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 30, 0) : error.end]
        raise InputError(f"The text {near!a} ends in half of a character.") from error
    with view(db, "texts", texts):
        db.execute(
            "INSERT INTO documents BY NAME SELECT * FROM texts ANTI JOIN documents USING (id)"
        )
    first = value(db, "SELECT count(*) FROM corpus_documents WHERE corpus_id = ?", [corpus.id])
    members = {
        "corpus_id": [corpus.id] * len(documents),
        "document_id": texts["id"],
        "place": list(places),
        "file": [file for file, _ in places.values()],
        "position": range(first, first + len(documents)),
        "characters": [len(d.text) for d in documents],
        "ready_made": [d.own_id is not None for d in documents],
        "metadata": list(map(_stored_metadata, documents)),
        "since": [corpus.version + 1] * len(documents),
    }
    insert(db, "corpus_documents", {key: pa.array(column) for key, column in members.items()})
