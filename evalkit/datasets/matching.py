"""Matching a retriever's results to the corpus: by a known id, else by text, else not at all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.rankings import Rankings, Record, Results, fingerprint, padded, positions
from evalkit.datasets.results import RetrievalResult
from evalkit.datasets.rows import QueryExample
from evalkit.datasets.spans import Ints
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.documents.locate import locate
from evalkit.documents.locator import Locator, Place

TEXT_KEYS = ("text", "page_content", "content", "passage", "chunk", "document")
_BLOCK = 5000
_ROWS_A_SET = 32
_SAMPLE = 1000
_BLANK = "\0 not labelled"

Lists = Sequence[Sequence[RetrievalResult]]


class Outcome(Protocol):
    """What came of one query."""

    @property
    def results(self) -> Sequence[RetrievalResult]: ...
    @property
    def seconds(self) -> float: ...
    @property
    def error(self) -> str: ...


class Matcher:
    """Turns results into rankings. Keep one for a whole run: each text is located only once."""

    def __init__(
        self, chunks: Results, documents: Callable[[], Mapping[str, SourceDocument]]
    ) -> None:
        """`documents` gives the corpus by id, and is not called while every id is a chunk's."""
        self.chunks = chunks
        self._load_documents = documents
        self._records: dict[tuple[str, str], list[Record]] = {}

    @classmethod
    def of(
        cls, documents: Iterable[SourceDocument] = (), chunks: Iterable[Chunk] = ()
    ) -> "Matcher":
        return cls(Results.of_chunks(chunks), lambda: {d.id: d for d in documents})

    def match(self, queries: Sequence[str], outcomes: Sequence[Outcome]) -> Rankings:
        lists = [outcome.results for outcome in outcomes]
        returned = _Returned.of(lists)
        ranked, results = self._number(returned, lists)
        seconds, errors = [o.seconds for o in outcomes], [o.error for o in outcomes]
        ranked = padded(ranked, returned.lengths)
        return as_rankings(queries, lists, seconds, errors, ranked, results)

    def text_at(self, results: Results, position: int) -> str:
        """The text of one of the results that `match` gave."""
        if (document_id := results.document_ids[position].as_py()) is None:
            return str(results.texts[position].as_py())
        return self._documents[document_id].text[results.starts[position] : results.ends[position]]

    def _number(self, returned: "_Returned", lists: Lists) -> tuple[Ints, Results]:
        """The distinct results, known chunks first, and each one's position among them."""
        ids = returned.ids.dictionary_encode()
        codes = ids.indices.to_numpy()
        chunk = positions(ids.dictionary, self.chunks.ids)
        known = chunk >= 0
        matched = self.chunks.table.take(chunk[known])
        number = np.where(known, known.cumsum(), (~known).cumsum() + len(matched)) - 1
        numbers = number.astype(np.int32)[codes]
        if known.all():
            return numbers, Results(matched)

        names = ids.dictionary.filter(~known)
        if returned.has_metadata:
            unknown = ~known[codes]
            strangers = compress(chain.from_iterable(lists), unknown.tolist())
            distinct: dict[tuple[str, str], int] = {}
            keys = ((str(result.doc_id), text_of(result)) for result in strangers)
            numbers[unknown] = [distinct.setdefault(k, len(matched) + len(distinct)) for k in keys]
            others = self._place(list(distinct))
        elif (positions(names, as_texts(list(self.named))) >= 0).any():
            others = self._place([(name, "") for name in names.to_pylist()])
        else:
            others = Results.of_ids(names)
        return numbers, Results(pa.concat_tables([matched, others.table]))

    def _place(self, keys: Sequence[tuple[str, str]]) -> Results:
        """A result for each id and text. After them come its other copies, which no one ranks."""
        for key in keys:
            if key not in self._records:
                self._records[key] = self._describe(*map(_storable, key))
        records = [self._records[key] for key in keys]
        return Results.of(chain((r[0] for r in records), (c for r in records for c in r[1:])))

    def _describe(self, name: str, text: str) -> list[Record]:
        places = self._locate(name, text)
        if not places:
            return [(name, None, 0, len(text), fingerprint(text), text)]
        document_id, start, end = places[0]
        copy = fingerprint(self._documents[document_id].text[start:end])
        return [(name, *place, copy, "") for place in places]

    def _locate(self, name: str, text: str) -> list[Place]:
        if document_id := self.named.get(name):
            whole = self._documents[document_id].text
            # Many indexes give each chunk the name of its file, and only the text tells which.
            if not text:
                return [(document_id, 0, len(whole))]
            if span := locate(text, whole):
                return [(document_id, *span)]
        found = self._locator.find_all(text) if text else []
        if not found and document_id:
            return [(document_id, 0, len(self._documents[document_id].text))]
        return [(self._keys[document], start, end) for document, start, end in found]

    @cached_property
    def _documents(self) -> Mapping[str, SourceDocument]:
        return self._load_documents()

    @cached_property
    def named(self) -> dict[str, str]:
        """The ids of whole documents, by id and by source."""
        whole = [(key, d) for key, d in self._documents.items() if d.own_id is None]
        return {name: key for key, document in whole for name in (key, document.source)}

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {document.id: key for key, document in self._documents.items()}

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._documents.values())


def match_named(rows: Sequence[QueryExample], lists: Lists) -> tuple[Ints, Results]:
    """Each row's ranking, and the results. Those that the row has no label on may be one blank.

    With no corpus, only its id can earn a result anything, and telling the others apart would be
    most of the work of scoring.
    """
    named = bytearray()
    kept: list[str] = []
    keep: Callable[[str], object] = kept.append
    # A few rows share one set. That lets some more results through, and spares making most sets.
    for start in range(0, len(rows), _ROWS_A_SET):
        names = _labelled_ids(rows[start : start + _ROWS_A_SET])
        # One pass, as fetching a result from memory takes longer than all that is done with it.
        # Ids may be numbers, and an f-string is far quicker than `str` on those that are not.
        named += bytes(
            [
                f"{result.doc_id}" in names and not keep(result.doc_id)
                for found in lists[start : start + _ROWS_A_SET]
                for result in found
            ]
        )
    distinct = as_texts(kept).dictionary_encode()
    numbers = np.zeros(len(named), np.int32)
    numbers[np.frombuffer(named, bool)] = distinct.indices.to_numpy() + 1
    ranked = padded(numbers, np.fromiter(map(len, lists), np.int64, len(lists)))
    results = Results.of_ids(pa.concat_arrays([as_texts([_BLANK]), distinct.dictionary]))
    return ranked, results


def _labelled_ids(rows: Sequence[QueryExample]) -> set[str]:
    expected = {f"{name}" for row in rows for name in row.expected_doc_ids}
    expected.update([f"{label.outside_id}" for row in rows for label in row.labels])
    return expected


def text_of(result: RetrievalResult) -> str:
    """The result's text, under any of the names that libraries give it."""
    for key in TEXT_KEYS if result.metadata else ():
        if isinstance(text := result.metadata.get(key), str) and text:
            return text
    return ""


@dataclass(frozen=True, eq=False)
class _Returned:
    """All that is read from every result object."""

    lengths: Ints
    ids: pa.Array
    has_metadata: bool

    @classmethod
    def of(cls, lists: Lists) -> "_Returned":
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        ids, has_metadata = [as_texts([])], False
        # A block's objects stay in the processor's cache from one pass to the next.
        step = _BLOCK // int(lengths.max(initial=1) or 1) + 1
        for start in range(0, len(lists), step):
            block = lists[start : start + step]
            ids.append(as_texts([result.doc_id for found in block for result in found]))
            has_metadata = has_metadata or bool([1 for found in block for r in found if r.metadata])
        return cls(lengths, pa.concat_arrays(ids), has_metadata)


def as_rankings(
    queries: Sequence[str],
    lists: Lists,
    seconds: Sequence[float],
    errors: Sequence[str],
    ranked: Ints,
    results: Results,
) -> Rankings:
    tops = np.array([found[0].score if found else None for found in lists], np.float64)
    tops *= -1 if _are_distances(lists) else 1
    return Rankings(
        queries=as_texts(queries),
        ranked=ranked,
        results=results,
        top_scores=np.where((ranked[:, :1] >= 0).any(axis=1), tops, -np.inf),
        seconds=np.array(seconds, np.float64),
        errors=as_texts(errors),
    )


def _are_distances(lists: Lists) -> bool:
    """Whether scores rise down the rankings, going by a spread of them."""
    sample = lists[:: len(lists) // _SAMPLE + 1]
    pairs = [(found[0].score, found[1].score) for found in sample if len(found) > 1]
    first, second = np.array(pairs, np.float64).reshape(-1, 2).T
    return bool((second > first).sum() > (second < first).sum())


def as_texts(values: Sequence[Any]) -> pa.Array:
    """A column of text. Ids that are numbers become text too."""
    # Splitting one joined text takes a third of the time of converting each on its own.
    with suppress(TypeError):
        joined = "\0".join(values).encode(errors="replace")
        column = pc.split_pattern(pa.array([joined], pa.string()), "\0").flatten()
        if len(column) == len(values):
            return column
    return pa.array([_storable(str(value)) for value in values], pa.string())


def _storable(text: str) -> str:
    """Text cut in the middle of a character cannot be stored as it is."""
    return text.encode(errors="replace").decode()
