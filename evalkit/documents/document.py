"""Documents, and the chunks that are spans of them."""

import hashlib
import uuid
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalkit.arguments import one_or_more
from evalkit.errors import InputError

_CHUNK_NAMESPACE = uuid.UUID("6f1d2c0e-5b7a-4e43-9a58-3c1e8d47b902")


@dataclass(frozen=True)
class SourceDocument:
    """Extracted text, never changed: a changed file is a new document with the same source."""

    source: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    page_starts: tuple[int, ...] = ()
    """The offset at which each page begins. Empty for formats that have no pages."""
    own_id: str | None = None
    """Set on a ready-made chunk, which keeps its owner's id and is never cut again."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"The text of {self.source} is a {type(self.text).__name__}.")
        # A path or a number is as good a name as its text.
        object.__setattr__(self, "source", str(self.source))
        if self.own_id is not None:
            object.__setattr__(self, "own_id", str(self.own_id))

    @cached_property
    def id(self) -> str:
        named = f"{self.source}\0{self.own_id or ''}\0{self.text}"
        return hashlib.sha256(named.encode(errors="replace")).hexdigest()[:32]

    def page_at(self, offset: int) -> int | None:
        """The page, counted from 1, that holds this offset."""
        return bisect_right(self.page_starts, offset) or None


Documents = Iterable[SourceDocument | str]


def as_documents(documents: Documents | SourceDocument) -> list[SourceDocument]:
    """What a caller gave as documents, each once. A plain text is named by its place."""
    found = {}
    for number, each in enumerate(one_or_more(documents), 1):
        document = SourceDocument(f"document {number}", each) if isinstance(each, str) else each
        if not isinstance(document, SourceDocument):
            raise InputError(
                f"Document {number} is a {type(each).__name__}. Give a SourceDocument or its text."
            )
        found[document.id] = document
    return list(found.values())


@dataclass(frozen=True, slots=True)
class Chunk:
    """`text` is exactly `document.text[start:end]`."""

    id: str
    document_id: str
    source: str
    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    page: int | None = None


def chunk_id(source: str, start: int, text: str) -> str:
    """The same for the same place in the same source, whatever the order of the uploads."""
    place = f"{source}\0{start}\0{text}".encode(errors="replace").decode()
    return str(uuid.uuid5(_CHUNK_NAMESPACE, place))
