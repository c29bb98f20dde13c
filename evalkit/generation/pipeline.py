"""Decide what to ask about which chunk, check what comes back, and ask again for what is missing.

The library and the workspace's job both drive a `Pipeline`. All that it needs in order to go on
after a restart is the rows so far and the `Outcome` of each order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from evalkit.datasets.rows import QueryExample
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.documents.language import detect_language
from evalkit.generation.checks import checked_row, dropped, repeat_key
from evalkit.generation.settings import GenerationSettings
from evalkit.generation.spread import spread
from evalkit.generation.substance import has_substance
from evalkit.generation.tally import Outcome, Tally
from evalkit.generation.writer import Brief, Draft, Estimate, Writer
from evalkit.llm.usage import NO_USAGE, ModelError, Usage

_AVOIDED = 20
_ESTIMATED = 100
_DRAFTS_A_SHARE = 3
# A try that gave nothing sends its chunk back in the queue, but leaves its document uncovered.
_WEIGHT_OF_A_TRY = 0.1


@dataclass(frozen=True, slots=True)
class Order:
    """A brief in short, as a job stores it."""

    chunk_id: str
    categories: tuple[str, ...]
    sample: int


@dataclass(frozen=True, slots=True)
class Answer:
    """What came back for an order, with the checks made that need no other row."""

    order: Order
    rows: Sequence[QueryExample] = field(default_factory=list)
    failure: str = ""


class Pipeline:
    """`write` may run on many threads at once. All else belongs to one."""

    def __init__(
        self,
        writer: Writer,
        settings: GenerationSettings,
        documents: Iterable[SourceDocument],
        chunks: Iterable[Chunk],
        existing: Iterable[QueryExample] = (),
        earlier: Iterable[Outcome] = (),
        so_far: Iterable[Outcome] = (),
    ) -> None:
        """`earlier` are the outcomes of other runs on these rows, and `so_far` those of this."""
        self.writer = writer
        self.settings = settings
        self.chunks = {chunk.id: chunk for chunk in chunks}
        self.tally = Tally(settings, so_far, patient=writer.name == "local")
        self._mix = settings.mix(writer)
        self._earlier_tries = Counter(outcome.chunk_id for outcome in earlier)
        self._seen: set[str] = set()
        self._queries: defaultdict[str, list[str]] = defaultdict(list)
        self._drafts: defaultdict[str, list[Draft]] = defaultdict(list)
        self._rows: Counter[str] = Counter()
        for row in existing:
            self._note(row)
        self._texts = {document.id: document.text for document in documents}
        self._language_of = cache(detect_language)
        self._has_substance = cache(lambda chunk_id: has_substance(self.chunks[chunk_id]))

    def plan(self) -> list[list[Order]]:
        """The next round, in batches for `write`. Empty when done, or when more would not help."""
        return self.batched(self._orders())

    def batched(self, orders: list[Order]) -> list[list[Order]]:
        size = self.writer.batch_size
        return [orders[start : start + size] for start in range(0, len(orders), size)]

    def write(self, orders: Sequence[Order]) -> tuple[list[Answer], Usage]:
        """Call the model. Only a failure that would meet every other order too is raised."""
        # A chunk is gone if its document changed while the job was interrupted.
        orders = [order for order in orders if order.chunk_id in self.chunks]
        briefs = [self._brief(order) for order in orders]
        try:
            replies = self.writer.write(briefs) if briefs else []
        except ModelError as error:
            return [Answer(order, failure=str(error)) for order in orders], error.usage
        answers = [
            Answer(order, [self._checked(draft, brief.chunk) for draft in reply.drafts])
            for order, brief, reply in zip(orders, briefs, replies, strict=True)
        ]
        return answers, sum((reply.usage for reply in replies), NO_USAGE)

    def accept(self, answer: Answer) -> tuple[list[QueryExample], Outcome]:
        """The answer's rows, kept and dropped, now that they are held against all the others."""
        rows, kept = [], list[str]()
        for row in answer.rows:
            if row.status != "dropped":
                if row.category not in self._mix:
                    row = dropped(row, "Its category was not asked for.")
                elif repeat_key(row.query_text) in self._seen:
                    row = dropped(row, "It repeats another query.")
                elif len(kept) == len(answer.order.categories):
                    row = dropped(row, "The model wrote more rows than it was asked for.")
                else:
                    kept.append(row.category)
            self._note(row)
            rows.append(row)
        reasons = tuple(row.drop_reason for row in rows if row.drop_reason)
        order = answer.order
        outcome = Outcome(order.chunk_id, order.categories, tuple(kept), reasons, answer.failure)
        self.tally.add(outcome)
        return rows, outcome

    def estimate(self, batches: Sequence[Sequence[Order]]) -> Estimate:
        """From a sample of the orders, so that a large job is as quick to estimate as a small."""
        orders = [order for batch in batches for order in batch]
        if not orders:
            return Estimate(NO_USAGE, 0.0)
        size = min(len(orders), _ESTIMATED)
        sample = [self._brief(orders[index * len(orders) // size]) for index in range(size)]
        return self.writer.estimate([sample[index % size] for index in range(len(orders))])

    def shortfall(self) -> str:
        """Once `plan` is empty: why there are fewer rows than were asked for, if there are."""
        if not self.tally.is_short:
            return ""
        askable = sum(1 for _ in spread(self.chunks.values(), usable=self._is_askable))
        return self.tally.explain(
            len(self.chunks), askable, asked_before=any(self._drafts.values())
        )

    def _orders(self) -> list[Order]:
        tally = self.tally
        if not tally.worth_going_on():
            return []
        used = {chunk_id: float(rows) for chunk_id, rows in self._rows.items()}
        for chunk_id, tries in tally.fruitless.items():
            used[chunk_id] = used.get(chunk_id, 0) + _WEIGHT_OF_A_TRY * tries

        def usable(chunk: Chunk) -> bool:
            return tally.room(chunk.id) > 0 and self._is_askable(chunk)

        ordered = spread(self.chunks.values(), self.settings.seed, used, usable)
        rooms = {chunk.id: tally.room(chunk.id) for chunk in islice(ordered, tally.missing)}
        categories = self._categories()
        return [
            Order(chunk_id, tuple(islice(categories, size)), self._sample(chunk_id))
            for chunk_id, size in _dealt(rooms, tally.missing).items()
        ]

    def _categories(self) -> Iterator[str]:
        """Always the one furthest below its share, by Sainte-Laguë's method.

        A category that these chunks seldom bear would take all the drafts, so it gives way to the
        others, unless the user set the mix.
        """
        counts: dict[str, float] = {name: self.tally.categories[name] for name in self._mix}
        if not self.settings.categories:
            for name, kept in counts.items():
                counts[name] = max(kept, self.tally.asked[name] / _DRAFTS_A_SHARE)
        while True:
            name = min(counts, key=lambda name: (counts[name] + 0.5) / self._mix[name])
            counts[name] += 1
            yield name

    def _sample(self, chunk_id: str) -> int:
        return self._earlier_tries[chunk_id] + self.tally.tries[chunk_id]

    def _is_askable(self, chunk: Chunk) -> bool:
        return self._has_substance(chunk.id)

    def _brief(self, order: Order) -> Brief:
        chunk = self.chunks[order.chunk_id]
        language = self._language_of(self._texts[chunk.document_id])
        # In a document of two languages, or a chunk of names, the model judges better.
        if language and self._language_of(chunk.text) not in (None, language):
            language = None
        avoid = tuple(self._queries.get(chunk.id, ())[-_AVOIDED:])
        earlier = tuple(self._drafts.get(chunk.id, ()))
        return Brief(chunk, order.categories, language, avoid, order.sample, earlier)

    def _checked(self, draft: Draft, chunk: Chunk) -> QueryExample:
        return checked_row(draft, chunk, self.writer.name, self.writer.prompt_version)

    def _note(self, row: QueryExample) -> None:
        """The embedded writer avoids the drafts' evidence, and other writers avoid the queries."""
        self._drafts[row.provenance.chunk_id] += [
            Draft(row.category, row.query_text, quote=label.quote, drop_reason=row.drop_reason)
            for label in row.evidence[:1]
        ]
        if row.status != "dropped":
            self._seen.add(repeat_key(row.query_text))
            self._rows[row.provenance.chunk_id] += 1
        if row.status != "dropped" or repeat_key(row.query_text) in self._seen:
            self._queries[row.provenance.chunk_id].append(row.query_text)


def _dealt(rooms: dict[str, int], rows: int | None) -> dict[str, int]:
    """Deal the rows out one at a time, so that no chunk gets two before all have one."""
    if rows is None:
        return rooms
    sizes = dict.fromkeys(rooms, 0)
    for level in range(max(rooms.values(), default=0)):
        for chunk_id in islice((name for name, room in rooms.items() if room > level), rows):
            sizes[chunk_id] += 1
            rows -= 1
    return sizes
