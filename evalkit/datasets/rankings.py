"""What a retriever returned for many queries, as columns."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.spans import Bools, Floats, Ints, SpanIndex
from evalkit.documents.document import Chunk

NOTHING = -1
"""Fills a ranking that is shorter than the others."""

RESULT_COLUMNS = pa.schema(
    [
        ("id", pa.string()),
        ("document_id", pa.string()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("fingerprint", pa.int64()),
        ("text", pa.large_string()),
    ]
)
Record = tuple[str, str | None, int, int, int, str]
"""One result, in the order of `RESULT_COLUMNS`."""


def fingerprint(text: str) -> int:
    """A number that copies of a text share. It is 0 for no text, which is a copy of nothing."""
    if not text or text.isspace():
        return 0
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], signed=True)


class Results:
    """Distinct results, or the chunks that could be results.

    One that lies in the corpus has a document and a span. An outside result has no document, keeps
    its text, and spans that text.
    """

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.ids: pa.Array = table["id"].combine_chunks()
        self.document_ids: pa.Array = table["document_id"].combine_chunks()
        self.texts: pa.Array = table["text"].combine_chunks()
        self.starts: Ints = table["start"].to_numpy()
        self.ends: Ints = table["end"].to_numpy()
        self.fingerprints: Ints = table["fingerprint"].to_numpy()

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Results":
        columns = pa.array(list(records), pa.struct(RESULT_COLUMNS)).flatten()
        return cls(pa.Table.from_arrays(columns, schema=RESULT_COLUMNS))

    @classmethod
    def of_chunks(cls, chunks: Iterable[Chunk]) -> "Results":
        return cls.of(
            (c.id, c.document_id, c.start, c.end, fingerprint(c.text), "") for c in chunks
        )

    @classmethod
    def of_ids(cls, ids: Sequence[str]) -> "Results":
        """Outside results of which nothing but the id is known."""
        zeros = np.zeros(len(ids), np.int32)
        columns = [ids, pa.nulls(len(ids)), zeros, zeros, zeros, pa.repeat("", len(ids))]
        return cls(pa.table(columns, schema=RESULT_COLUMNS))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def placed(self) -> Ints:
        """The positions of those that lie in the corpus."""
        return np.flatnonzero(self.document_ids.is_valid().to_numpy(zero_copy_only=False))

    @cached_property
    def documents(self) -> pa.DictionaryArray:
        """The documents of those that are `placed`, numbered."""
        return self.document_ids.drop_null().dictionary_encode()

    def overlapping(self, document_ids: pa.Array, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Every overlap, as the position of the span asked for and that of the result."""
        documents = positions(document_ids, self.documents.dictionary)
        asked, found = self._index.overlapping(documents, starts, ends)
        return asked, self.placed[found]

    @cached_property
    def _index(self) -> SpanIndex:
        starts, ends = self.starts[self.placed], self.ends[self.placed]
        return SpanIndex(self.documents.indices.to_numpy(), starts, ends)


@dataclass(frozen=True, eq=False)
class Rankings:
    """One entry for each query text."""

    queries: pa.Array
    ranked: Ints
    """Queries by ranks: positions in `results`, in the order that the retriever gave."""
    results: Results
    top_scores: Floats
    """Signed so that more is better. NaN with no score, minus infinity with no result."""
    seconds: Floats
    errors: pa.Array
    """Empty text for a query that did not fail."""

    @cached_property
    def failed(self) -> Bools:
        return np.asarray(pc.not_equal(self.errors, ""))


def positions(wanted: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Ints:
    """Where each wanted text first stands among the others, or -1."""
    if not len(among):
        return np.full(len(wanted), -1, np.int32)
    if isinstance(wanted, pa.DictionaryArray):
        return np.asarray(positions(wanted.dictionary, among)[wanted.indices.to_numpy()])
    found: Ints = pc.index_in(wanted, among).fill_null(-1).to_numpy()
    return found


def padded(flat: Ints, lengths: Ints) -> Ints:
    """Rankings that were laid end to end, as one matrix."""
    depth = int(lengths.max(initial=0))
    if len(flat) == len(lengths) * depth:
        return flat.reshape(len(lengths), depth)
    matrix = np.full((len(lengths), depth), NOTHING, np.int32)
    matrix[np.arange(depth) < lengths[:, None]] = flat
    return matrix
