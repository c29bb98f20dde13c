"""The judges of pooled pairs. Each keeps "answers the query" apart from "is related to it"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel

from evalkit.datasets.labels import ANSWERS, IRRELEVANT, RELATED
from evalkit.evaluation.prompts import INSTRUCTION, grade_messages
from evalkit.llm.cache import Cache
from evalkit.llm.embedded import CrossEncoder
from evalkit.llm.embedding import open_embedder
from evalkit.llm.pricing import likely_tokens
from evalkit.llm.remote import RemoteModel
from evalkit.llm.throttle import FIRST_LIMIT
from evalkit.llm.usage import NO_USAGE, Usage

_GRADES = {"answers": ANSWERS, "related": RELATED, "irrelevant": IRRELEVANT}
_REPLY_TOKENS, _MOST_REPLY_TOKENS, _SCHEMA_TOKENS = 8, 32, 50
_SECONDS_A_CALL = 1.0
_SECONDS_A_THOUSAND_CHARACTERS = 0.015
_CHARACTERS_READ = 2300
_NEUTRAL_SIMILARITY = 0.5


class Texts(NamedTuple):
    query: str
    passage: str
    known: str = ""
    """The passage that holds the row's own evidence, if it has any."""


@dataclass(frozen=True, slots=True)
class Grading:
    """From the cross-encoder's logit to a grade. `benchmarks/agreement.py` tests other values."""

    answers: float = 2.0
    related: float = -6.0
    kinship: float = 20.0
    """Logits for each unit of cosine similarity to the known passage.

    The cross-encoder, like the generated query, leans on shared words. A passage's likeness to the
    one that is known to be relevant does not depend on the query's words at all.
    """

    def score(self, logit: float, similarity: float) -> float:
        """Likeness can make a passage related or unrelated, but never an answer."""
        if logit >= self.answers:
            return logit
        moved = logit + self.kinship * (similarity - _NEUTRAL_SIMILARITY)
        return min(moved, max(logit, (self.answers + self.related) / 2))

    def grade(self, score: float) -> int:
        if score >= self.answers:
            return ANSWERS
        return RELATED if score >= self.related else IRRELEVANT

    def doubt(self, score: float) -> float:
        """1 on the border between two grades, falling towards 0 away from it."""
        return math.exp(-min(abs(score - self.answers), abs(score - self.related)) / 2)


GRADING = Grading()


@dataclass(frozen=True, slots=True)
class Verdict:
    grade: int
    score: float | None = None
    usage: Usage = NO_USAGE


class Grader(Protocol):
    name: str
    batch_size: int
    concurrency: int

    def grade(self, pairs: Sequence[Texts]) -> list[Verdict]: ...

    def estimate(self, pairs: Sequence[Texts]) -> tuple[float, float | None]:
        """Seconds, and dollars where the price is known. It calls and downloads nothing."""


class EmbeddedGrader:
    name = CrossEncoder.name
    batch_size = 96
    concurrency = 1

    def __init__(self, cache: Cache | None = None) -> None:
        self._encoder = CrossEncoder(cache)
        self._embedder = open_embedder("local", cache=cache)

    def grade(self, pairs: Sequence[Texts]) -> list[Verdict]:
        scores = [GRADING.score(*each) for each in self.readings(pairs)]
        return [Verdict(GRADING.grade(score), score) for score in scores]

    def readings(self, pairs: Sequence[Texts]) -> list[tuple[float, float]]:
        """Each pair's logit, and its passage's similarity to the known one."""
        logits = self._encoder.score([(pair.query, pair.passage) for pair in pairs])
        similarities = np.full(len(pairs), _NEUTRAL_SIMILARITY)
        if texts := _compared(pairs):
            vector = dict(zip(texts, self._embedder.embed(texts), strict=True))
            for place, pair in enumerate(pairs):
                if pair.known:
                    similarities[place] = vector[pair.passage] @ vector[pair.known]
        return list(zip(logits.tolist(), similarities.tolist(), strict=True))

    def estimate(self, pairs: Sequence[Texts]) -> tuple[float, float | None]:
        texts = [pair.passage for pair in pairs] + list(self._embedder.missing(_compared(pairs)))
        read = sum(min(len(text), _CHARACTERS_READ) for text in texts)
        return read / 1000 * _SECONDS_A_THOUSAND_CHARACTERS, 0.0


def _compared(pairs: Sequence[Texts]) -> list[str]:
    return list({text for pair in pairs if pair.known for text in (pair.passage, pair.known)})


class PassageGrade(BaseModel):
    grade: Literal["answers", "related", "irrelevant"]


class ModelGrader:
    """One call a pair, so that a verdict is cached whichever runs are compared next."""

    batch_size = 1

    def __init__(self, model: RemoteModel) -> None:
        self.name = model.name
        self.concurrency = model.concurrency
        self._model = model

    def grade(self, pairs: Sequence[Texts]) -> list[Verdict]:
        replies = [
            self._model.ask(
                grade_messages(query, passage),
                PassageGrade,
                temperature=0,
                max_tokens=_MOST_REPLY_TOKENS,
            )
            for query, passage, _ in pairs
        ]
        return [Verdict(_GRADES[reply.value.grade], usage=reply.usage) for reply in replies]

    def estimate(self, pairs: Sequence[Texts]) -> tuple[float, float | None]:
        if not pairs:
            return 0.0, 0.0
        texts = sum(likely_tokens(query) + likely_tokens(passage) for query, passage, _ in pairs)
        sent = texts // len(pairs) + likely_tokens(INSTRUCTION) + _SCHEMA_TOKENS
        each = self._model.price(sent, _REPLY_TOKENS)
        waves = math.ceil(len(pairs) / min(self.concurrency, FIRST_LIMIT)) + 1
        return waves * _SECONDS_A_CALL, each and each * len(pairs)
