"""What came of reading each file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from evalkit.store.database import Connection, insert, view
from evalkit.store.files import key_table

Outcome = Literal["added", "changed", "unchanged", "unread", "skipped"]
"""`skipped` is a file in a folder that is no kind of document, such as a picture."""


@dataclass(frozen=True, slots=True)
class FileOutcome:
    file: str
    path: str
    """Where it was read from. Empty for an upload."""
    stamp: str
    """Its size and time of change."""
    outcome: Outcome
    note: str
    """Why it could not be read, or what was missed in it."""
    job_id: int


_OUTCOME = [field.name for field in fields(FileOutcome)]


def record_outcomes(db: Connection, corpus: str, outcomes: Sequence[FileOutcome]) -> None:
    forget_outcomes(db, corpus, [each.file for each in outcomes])
    columns = {name: [getattr(each, name) for each in outcomes] for name in _OUTCOME}
    insert(db, "file_outcomes", {"corpus": [corpus] * len(outcomes)} | columns)


def forget_outcomes(db: Connection, corpus: str, files: Collection[str] | None = None) -> None:
    if files is None:
        db.execute("DELETE FROM file_outcomes WHERE corpus = ?", [corpus])
        return
    with view(db, "named", key_table(files)):
        db.execute("DELETE FROM file_outcomes WHERE corpus = ? AND file IN (FROM named)", [corpus])


def outcomes(db: Connection, corpus: str, *, noted: bool = False) -> list[FileOutcome]:
    """All of them, or only those with something to tell."""
    found = db.execute(
        f"SELECT {', '.join(_OUTCOME)} FROM file_outcomes "
        "WHERE corpus = ? AND (NOT ? OR note <> '') ORDER BY file",
        [corpus, noted],
    )
    return [FileOutcome(*record) for record in found.fetchall()]


def clear_notes(db: Connection, corpus: str) -> None:
    db.execute("UPDATE file_outcomes SET note = '' WHERE corpus = ?", [corpus])
