"""How far a run of generation has come, whether to go on, and why it fell short."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from evalkit.generation.settings import GenerationSettings
from evalkit.wording import count

_DRY_SPELL = 40
_SPARE_DRAFTS = 20
# The drafts allowed for each row, and the fruitless requests about each chunk.
_TRIES, _TRIES_WHEN_PATIENT = 3, 10


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of one request about one chunk."""

    chunk_id: str
    asked: tuple[str, ...]
    """The category of each row that was asked for."""
    kept: tuple[str, ...]
    """The category of each row that was kept."""
    dropped: tuple[str, ...]
    """The reason for each row that was not."""
    failure: str = ""


class Tally:
    def __init__(
        self, settings: GenerationSettings, outcomes: Iterable[Outcome], *, patient: bool
    ) -> None:
        """`patient` is for a model whose drafts cost nothing."""
        self._settings = settings
        self._patience = _TRIES_WHEN_PATIENT if patient else _TRIES
        self.asked: Counter[str] = Counter()
        self.categories: Counter[str] = Counter()
        self.drops: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.tries: Counter[str] = Counter()
        self.fruitless: Counter[str] = Counter()
        self._kept_from: Counter[str] = Counter()
        self._barren: set[str] = set()
        self._asked_since_last_kept = 0
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        self.asked.update(outcome.asked)
        self.categories.update(outcome.kept)
        self.drops.update(outcome.dropped)
        self.tries[outcome.chunk_id] += 1
        self._kept_from[outcome.chunk_id] += len(outcome.kept)
        if outcome.kept:
            self._asked_since_last_kept = 0
            return
        self._asked_since_last_kept += len(outcome.asked)
        self.fruitless[outcome.chunk_id] += 1
        if outcome.failure:
            self.failures[outcome.failure] += 1
        elif not outcome.dropped:
            self._barren.add(outcome.chunk_id)

    @property
    def kept(self) -> int:
        return self.categories.total()

    @property
    def missing(self) -> int | None:
        """None when no number was asked for."""
        return self._settings.count and self._settings.count - self.kept

    @property
    def is_short(self) -> bool:
        if self.missing is None:
            return bool(self.failures) or not self.kept
        return self.missing > 0

    def room(self, chunk_id: str) -> int:
        """How many more rows this chunk may be asked for."""
        if chunk_id in self._barren or self.fruitless[chunk_id] >= self._patience:
            return 0
        return self._settings.examples_per_chunk - self._kept_from[chunk_id]

    def worth_going_on(self) -> bool:
        if self._settings.count is None:
            return not self.asked
        allowed = self._settings.count * self._patience
        in_vain = self._asked_since_last_kept >= max(_DRY_SPELL, self._settings.count // 2)
        return self.is_short and self.asked.total() < allowed + _SPARE_DRAFTS and not in_vain

    def explain(self, chunks: int, askable: int, *, asked_before: bool) -> str:
        """`askable` of the `chunks` looked as if they held something to ask about."""
        if not chunks:
            return "The documents hold no text."
        ceiling, wanted = self._settings.examples_per_chunk, self._settings.count
        fruitful = askable - sum(not self._kept_from[chunk_id] for chunk_id in self._barren)
        if fruitful <= 0:
            more = "left to ask about" if asked_before else "to ask about"
            return f"There is nothing {more} in the {count(chunks, 'chunk')}."
        reasons = []
        if wanted and fruitful * ceiling < wanted:
            reasons.append(
                f"There is something to ask about in {fruitful:,} of {count(chunks, 'chunk')}, "
                f"and each gives at most {count(ceiling, 'row')}: add documents, or allow more "
                "rows for each chunk."
            )
        for counter, what in ((self.failures, "failed request"), (self.drops, "dropped draft")):
            for reason, _ in counter.most_common(1):
                reasons.append(f"Commonest cause of {count(counter.total(), what)}: {reason}")
        return " ".join(reasons) or "The model found no more to ask about."
