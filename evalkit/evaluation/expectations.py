"""What the rows of a plain dataset expect, as the columns that scoring reads."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.dataset import DocumentExample, EvaluationDataset, place_of
from evalkit.datasets.label_set import LABEL_COLUMNS
from evalkit.datasets.labels import ANSWERS
from evalkit.datasets.matching import Matcher, as_texts
from evalkit.datasets.rankings import Results, fingerprint, positions
from evalkit.datasets.rows import QueryExample
from evalkit.datasets.spans import WHOLE, Bools, Ints, SpanIndex
from evalkit.errors import InputError

_FIELDS = attrgetter(*LABEL_COLUMNS.names[1:])


def with_contexts(dataset: EvaluationDataset) -> EvaluationDataset:
    """With no documents, the contexts of the rows that have one id stand for its text."""
    if dataset.documents:
        return dataset
    contexts: dict[str, dict[str, None]] = {}
    for row in dataset.queries:
        if row.expected_context and len(row.expected_doc_ids) == 1:
            contexts.setdefault(str(row.expected_doc_ids[0]), {})[row.expected_context] = None
    documents = [DocumentExample(name, "\n\n".join(texts)) for name, texts in contexts.items()]
    return replace(dataset, documents=documents)


def matcher_of(dataset: EvaluationDataset) -> Matcher:
    records = ((str(d.doc_id), *place_of(d), fingerprint(d.text), "") for d in dataset.documents)
    return Matcher(Results.of(records), dataset.sources)


def label_table(rows: Sequence[QueryExample], matcher: Matcher, *, pooled: bool) -> pa.Table:
    """The rows' labels, and one for each expected id that they do not account for."""
    records = [
        (number, *_FIELDS(label))
        for number, row in enumerate(rows)
        for label in row.labels
        if not label.stale and (pooled or not label.pooled)
    ]
    labels = pa.Table.from_struct_array(pa.array(records, pa.struct(LABEL_COLUMNS)))
    expected = _expected(rows, matcher)
    if not records:
        return expected
    # Without its document, a label gives way to the ids that the row has for it.
    lost = positions(labels["document_id"], matcher.chunks.document_ids) < 0
    lost &= labels["document_id"].is_valid().to_numpy()
    labels = labels.filter(~(lost & np.isin(labels["row"], expected["row"])))
    return pa.concat_tables([labels, expected.filter(~_covered(expected, labels))])


def answer_labels(rows: Ints) -> pa.Table:
    """A label on nothing for each expected answer. A judge says which results hit it."""
    nothing = pa.nulls(len(rows))
    return _table(rows, nothing, nothing, nothing, nothing)


def _expected(rows: Sequence[QueryExample], matcher: Matcher) -> pa.Table:
    """An id stands for a chunk, else for the whole of the file of that name, else for itself."""
    chunks = matcher.chunks
    lists = [row.expected_doc_ids for row in rows]
    if str in set(map(type, lists)):
        raise InputError("A row's expected_doc_ids must be a list of ids, not one text.")
    ids = as_texts(list(chain.from_iterable(lists)))
    owners = np.repeat(np.arange(len(rows)), np.fromiter(map(len, lists), np.int64, len(rows)))
    chunk = positions(ids, chunks.ids)
    known = chunks.table.select(["document_id", "start", "end"]).take(
        pa.array(chunk, mask=chunk < 0)
    )
    documents, starts, ends = known.columns
    if len(chunks) and documents.null_count:
        files = pa.array(map(matcher.named.get, ids.to_pylist()), pa.string())
        documents = pc.coalesce(documents, files)
    return _table(owners, documents, starts, ends, ids)


def _table(rows: Ints, *target: pa.Array) -> pa.Table:
    count = len(rows)
    rest = [np.full(count, ANSWERS), pa.repeat("imported", count), np.zeros(count, bool)]
    return pa.table([rows, *target, *rest], schema=LABEL_COLUMNS)


def _covered(expected: pa.Table, labels: pa.Table) -> Bools:
    """Which expected chunks overlap a label of the same row."""
    own = labels.filter(pc.invert(labels["pooled"]))
    both = pa.concat_tables([expected, own])
    documents = positions(both["document_id"], both["document_id"].unique())
    _, keys = np.unique(
        both["row"].to_numpy().astype(np.int64) << 32 | documents, return_inverse=True
    )
    starts, ends = both["start"].fill_null(0).to_numpy(), both["end"].fill_null(WHOLE).to_numpy()
    count = len(expected)
    index = SpanIndex(keys[count:], starts[count:], ends[count:])
    touched, _ = index.overlapping(keys[:count], starts[:count], ends[:count])
    covered = np.bincount(touched, minlength=count) > 0
    placed = covered & expected["document_id"].is_valid().to_numpy()
    # An id that is labelled as an outside id is accounted for too, and keeps that label's grade.
    names = positions(both["outside_id"], both["outside_id"].unique())
    pairs = both["row"].to_numpy().astype(np.int64) << 32 | names
    return np.asarray(placed | np.isin(pairs[:count], pairs[count:]))
