"""A dataset's rows and labels at one revision, as the columns that scoring reads."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.label_set import LABEL_COLUMNS
from evalkit.datasets.rankings import positions
from evalkit.datasets.spans import Bools, Ints
from evalkit.documents.chunking import DEFAULT
from evalkit.evaluation.coverage import unanswerable_rows
from evalkit.store.corpora import document_sources
from evalkit.store.database import Connection
from evalkit.store.datasets import Dataset, dataset_by_id
from evalkit.store.labels import label_table
from evalkit.store.rows import row_table
from evalkit.store.scores import Digests, row_digests
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Revision:
    dataset: Dataset
    pooled: bool
    rows: pa.Table
    """`row_table`, and the `document` that each row is about."""
    labels: pa.Table
    """Those in force, as `LABEL_COLUMNS`."""
    digests: Digests

    @cached_property
    def texts(self) -> pa.Array:
        return self.rows["query_text"].combine_chunks()

    @cached_property
    def unanswerable(self) -> Bools:
        return unanswerable_rows(self.rows["answerable"], self.rows["category"])

    @cached_property
    def answers_only(self) -> Bools:
        """The answerable rows that have expected answers, and no label of their own."""
        answered = pc.list_value_length(self.rows["expected_answers"]).to_numpy() > 0
        return np.asarray(answered & ~self.labelled(own=True) & ~self.unanswerable)

    def labelled(self, *, own: bool = False) -> Bools:
        rows = self.labels["row"].to_numpy()
        rows = rows[~self.labels["pooled"].to_numpy()] if own else rows
        return np.bincount(rows, minlength=len(self.rows)) > 0

    def labels_of(self, rows: Ints) -> pa.Table:
        """The labels of these rows, with the rows numbered afresh."""
        numbers = np.full(len(self.rows), -1, np.int32)
        numbers[rows] = np.arange(len(rows))
        renumbered = numbers[self.labels["row"].to_numpy()]
        return self.labels.set_column(0, "row", [renumbered]).filter(renumbered >= 0)

    def frame(self, rows: Ints) -> "pd.DataFrame":
        """What these rows can be sliced and clustered by."""
        chosen = self.rows.take(rows)
        frame: pd.DataFrame = chosen.select(
            ["query_id", "query_text", "category", "document"]
        ).to_pandas()
        dimensions = chosen["dimensions"].combine_chunks()
        pairs = list(zip(dimensions.keys.to_pylist(), dimensions.items.to_pylist(), strict=True))
        borders = dimensions.offsets.to_pylist()
        return frame.assign(
            dimensions=np.array([dict(pairs[a:b]) for a, b in pairwise(borders)], object),
            cluster=self._clusters(rows),
            own_labels=self.labelled(own=True)[rows],
        )

    def _clusters(self, rows: Ints) -> Ints:
        """By source chunk, else by the stretch that the first own label is on, else by query."""
        own = self.labels.filter(pc.invert(self.labels["pooled"]))
        first = own.take(pc.index_in(pa.array(rows, pa.int32()), own["row"]))
        stretch = pc.divide(first["start"].fill_null(0), DEFAULT.size).cast(pa.string())
        target = pc.coalesce(first["document_id"], first["outside_id"])
        chunk = self.rows["chunk_id"].take(rows)
        keys = pc.coalesce(
            pc.if_else(pc.equal(chunk, ""), None, chunk),
            pc.binary_join_element_wise(target, stretch, " "),
            self.texts.take(rows),
        )
        return positions(keys, keys.unique()).astype(np.intp)


_revisions: Memo[Revision] = Memo(128, lambda kept: kept.rows.nbytes + kept.labels.nbytes)


def current_revision(ws: OpenWorkspace, dataset_id: int, *, pooled: bool) -> Revision:
    """With `pooled` false, the labels are only the rows' own. Stale ones never count."""
    with ws.read() as db:
        dataset = dataset_by_id(db, dataset_id)
        return _revisions.fetch((ws.stamp, dataset, pooled), lambda: _load(db, dataset, pooled))


def _load(db: Connection, dataset: Dataset, pooled: bool) -> Revision:
    rows = row_table(db, dataset.id)
    rows = rows.append_column("document", document_sources(db, rows["document_id"]))
    labels = _labels_on(db, dataset, rows).select(LABEL_COLUMNS.names).cast(LABEL_COLUMNS)
    if not pooled:
        labels = labels.filter(pc.invert(labels["pooled"]))
    return Revision(dataset, pooled, rows, labels, row_digests(db, rows["query_text"], labels))


def labels_with_judges(ws: OpenWorkspace, revision: Revision) -> pa.Table:
    """The revision's labels, with each one's judge and score. Call it in the same `ws.read()`."""
    with ws.read() as db:
        return _labels_on(db, revision.dataset, revision.rows)


def _labels_on(db: Connection, dataset: Dataset, rows: pa.Table) -> pa.Table:
    labels = label_table(db, dataset.id)
    numbers = rows["position"].to_numpy().searchsorted(labels["position"].to_numpy())
    return labels.append_column("row", [numbers.astype(np.int32)])
