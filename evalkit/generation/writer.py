"""What generation asks of a model, and what it gets back before any check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from evalkit.documents.document import Chunk
from evalkit.llm.usage import NO_USAGE, Usage


@dataclass(frozen=True, slots=True)
class Steering:
    """How the user wants the queries to read."""

    instructions: str = ""
    examples: tuple[str, ...] = ()
    """Real users' queries, whose manner is to be followed."""


@dataclass(frozen=True, slots=True)
class Draft:
    """A row as the model wrote it. An `out_of_context` draft has no answer and no quote."""

    category: str
    query: str
    answer: str = ""
    quote: str = ""
    """The words of the chunk that hold the answer."""
    drop_reason: str = ""
    """Set by a writer whose own checks refuse the draft."""


@dataclass(frozen=True, slots=True)
class Brief:
    """One request about one chunk: a row for each entry of `categories`."""

    chunk: Chunk
    categories: tuple[str, ...]
    language: str | None = None
    avoid: tuple[str, ...] = ()
    """The queries already written for this chunk."""
    sample: int = 0
    """Differs between requests about one chunk, so that a later one gets a fresh reply."""
    earlier: tuple[Draft, ...] = ()
    """All that was written for this chunk before, kept or dropped."""


@dataclass(frozen=True, slots=True)
class Written:
    """The reply to one brief. With no drafts, the chunk holds nothing to ask about."""

    drafts: Sequence[Draft]
    usage: Usage = NO_USAGE


@dataclass(frozen=True, slots=True)
class Estimate:
    usage: Usage
    seconds: float


class Writer(Protocol):
    """A model with its prompts."""

    @property
    def name(self) -> str: ...

    @property
    def prompt_version(self) -> str: ...

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories that it can write truthfully."""

    @property
    def batch_size(self) -> int:
        """The most briefs that one call of `write` should be given."""

    @property
    def concurrency(self) -> int:
        """The most calls of `write` that should run at once."""

    def write(self, briefs: Sequence[Brief]) -> list[Written]:
        """One reply a brief, in order. Raises `ModelError` to skip them, `StopError` to stop."""

    def estimate(self, briefs: Sequence[Brief]) -> Estimate:
        """What these briefs will take, allowing for drafts that must be written again.

        It calls no model and downloads none.
        """
