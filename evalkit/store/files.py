"""A corpus by its files, and what each holds."""

from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa

from evalkit.store.database import Connection, value, view


@dataclass(frozen=True, slots=True)
class File:
    name: str
    documents: int
    characters: int
    ready_made: bool


def list_files(db: Connection, corpus_id: int, search: str, limit: int) -> tuple[list[File], int]:
    """The first files, by name, whose names hold `search`, and how many do."""
    found = db.execute(
        "SELECT file, count(*), sum(characters), bool_or(ready_made), count(*) OVER () "
        "FROM current_documents WHERE corpus_id = ? AND contains(lower(file), lower(?)) "
        "GROUP BY file ORDER BY file LIMIT ?",
        [corpus_id, search, limit],
    ).fetchall()
    return [File(*record[:4]) for record in found], found[0][4] if found else 0


def file_states(
    db: Connection, corpus_id: int, files: Collection[str]
) -> dict[str, tuple[int, int]]:
    """For each of these files that the corpus has, a pair that changes whenever the file does."""
    with view(db, "named", key_table(files)):
        found = db.execute(
            "SELECT file, count(*), max(since) FROM current_documents "
            "WHERE corpus_id = ? AND file IN (FROM named) GROUP BY file",
            [corpus_id],
        ).fetchall()
    return {file: (documents, since) for file, documents, since in found}


def file_page(db: Connection, corpus_id: int, file: str, limit: int, offset: int) -> list[str]:
    found = db.execute(
        "SELECT document_id FROM current_documents WHERE corpus_id = ? AND file = ? "
        "ORDER BY position LIMIT ? OFFSET ?",
        [corpus_id, file, limit, offset],
    )
    return [document_id for (document_id,) in found.fetchall()]


def files_of_ids(db: Connection, corpus_id: int, own_ids: Collection[str]) -> dict[str, str]:
    """The file that holds each of these ready-made chunks, where one does."""
    with view(db, "named", key_table([f"id:{own_id}" for own_id in own_ids])):
        found = db.execute(
            "SELECT place[4:], file FROM current_documents "
            "WHERE corpus_id = ? AND place IN (FROM named)",
            [corpus_id],
        )
        return dict(found.fetchall())


def rows_on_files(db: Connection, corpus_id: int, files: Collection[str]) -> dict[str, int]:
    with view(db, "named", key_table(files)):
        found = db.execute(
            """
            SELECT name, count(DISTINCT query_id)
            FROM (SELECT name, query_id, unnest(labels) AS label
                  FROM current_rows JOIN datasets ON id = dataset_id WHERE corpus_id = $1)
            WHERE label.document_id IN (SELECT document_id FROM current_documents
                                        WHERE corpus_id = $1 AND file IN (FROM named))
            GROUP BY name ORDER BY name
            """,
            [corpus_id],
        )
        return dict(found.fetchall())


def ready_made_sizes(db: Connection, corpus_id: int) -> dict[int, int]:
    """How many ready-made chunks there are of each length."""
    found = db.execute(
        "SELECT characters, count(*) FROM current_documents WHERE corpus_id = ? AND ready_made "
        "GROUP BY characters",
        [corpus_id],
    )
    return dict(found.fetchall())


def sample_texts(db: Connection, corpus_id: int, characters: int) -> tuple[list[str], int]:
    """Texts that chunking cuts, to about this amount, and the length of all such texts.

    Ids are hashes, so the first by id are a random sample that stays the same between calls.
    """
    cut = "FROM current_documents WHERE corpus_id = $1 AND NOT ready_made"
    total = int(value(db, f"SELECT coalesce(sum(characters), 0) {cut}", [corpus_id]))
    longest = characters if total <= characters else characters // 4
    found = db.execute(
        f"""
        SELECT left(text, $3) FROM documents WHERE id IN (
            SELECT document_id {cut}
            QUALIFY sum(least(characters, $3)) OVER (ORDER BY document_id) <= $2)
        """,
        [corpus_id, characters, longest],
    )
    return [text for (text,) in found.fetchall()], total


def key_table(keys: Collection[str]) -> pa.Table:
    return pa.table({"key": pa.array(list(keys), pa.string())})
