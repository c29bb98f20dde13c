"""Reviewing one row at a time: which row comes next, and all that is shown with it."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evalkit.curation.excerpts import Excerpt
from evalkit.curation.flags import Flag
from evalkit.datasets.rows import QueryExample, Status
from evalkit.store.browse import count_matching, matching_ids
from evalkit.store.database import Connection
from evalkit.store.datasets import Dataset, get_dataset
from evalkit.store.filters import RowFilter
from evalkit.store.flags import changed_rows, flagged_at, flags_of
from evalkit.store.rows import find_row
from evalkit.workspace import passages
from evalkit.workspace.curation import Editor
from evalkit.workspace.flags import refresh_flags_soon, refresh_row_flags
from evalkit.workspace.folder import OpenWorkspace

_FETCHED_AHEAD = 100
_HELD_SECONDS = 60
_DUPLICATES_SECONDS = 0.1

# Who has which row open, so that two people who share a queue are given different rows.
_open_rows: dict[tuple[str, str], dict[str, tuple[str, float]]] = {}


@dataclass(frozen=True, slots=True)
class Shown:
    """A row as it stood at `dataset.revision`."""

    dataset: Dataset
    row: QueryExample
    flags: Sequence[Flag]
    excerpts: Sequence[Excerpt]
    flagged_at: tuple[int, int]


@dataclass
class Sitting:
    """One reviewer's way through the unreviewed rows that match a filter, the doubtful first.

    The queue is fetched ahead and the progress is counted along, so that going to the next row
    costs the same in a dataset of any size.
    """

    ws: OpenWorkspace
    dataset: str
    reviewer: str
    wanted: RowFilter = field(default_factory=RowFilter)
    shown: Shown | None = None
    """None when no row is left."""
    left: int = 0
    total: int = 0
    skipped: set[str] = field(default_factory=set)
    _ahead: deque[str] = field(default_factory=deque)
    _behind: list[str] = field(default_factory=list)
    _returning: list[str] = field(default_factory=list)
    _ready: Shown | None = None

    @property
    def editor(self) -> Editor:
        seen = self.shown.dataset.revision if self.shown else None
        return Editor(self.ws, self.dataset, self.reviewer, seen)

    @property
    def likely_next(self) -> Shown | None:
        """The row that was read ahead, unless another is known to come first."""
        ready = self._ready
        taken = ready and ready.row.query_id in self.skipped | self._open_elsewhere()
        return None if taken or self._returning else ready

    def catch_up(self) -> None:
        """Take in what changed elsewhere. The open row stays open, as it is now."""
        with self.ws.read() as db:
            self._fetch(db, get_dataset(db, self.dataset))
        self.reload()

    def reload(self) -> bool:
        """Read the open row again. If it is gone, go on to the next, and return False."""
        if self.shown and self._show(self.shown.row.query_id):
            return True
        self.shown = None
        self._advance()
        return False

    def rule(self, status: Status) -> None:
        """Accept or reject the open row, and go on."""
        if self.shown:
            row = self.shown.row
            changed, ready = self.editor.rule(row.query_id, status), self._ready
            if changed and ready and ready.row.query_id != row.query_id:
                # It still holds at the next revision only if that revision is this verdict.
                after = replace(ready.dataset, revision=ready.dataset.revision + 1)
                self._ready = replace(ready, dataset=after)
            self.skipped.discard(row.query_id)
            self.left = max(self.left - (row.status == "unreviewed"), 0)
            self._advance()

    def read_ahead(self) -> None:
        """Read the likely next row while the reviewer looks at this one."""
        if self._ahead:
            self._ready = self._read(self._ahead[0])

    def skip(self) -> None:
        if self.shown and self.shown.row.status == "unreviewed":
            self.skipped.add(self.shown.row.query_id)
        self._advance()

    def back(self) -> None:
        leaving = self.shown
        while self._behind:
            if self._show(self._behind.pop()):
                self._returning += [leaving.row.query_id] if leaving else []
                return

    def open(self, query_id: str) -> bool:
        """Turn aside to any row, if it exists. The one that was open comes next."""
        leaving = self.shown
        if not self._show(query_id):
            return False
        if leaving and leaving.row.query_id != query_id:
            self._returning.append(leaving.row.query_id)
        if self._behind[-1:] == [query_id]:
            self._behind.pop()
        return True

    def after_edit(self) -> None:
        """Show the open row as it was just saved, with its new flags."""
        if self.shown:
            refresh_row_flags(self.ws, self.shown.dataset, self.shown.row.query_id)
            refresh_flags_soon(self.ws, self.dataset, _DUPLICATES_SECONDS)
        self.reload()

    def after_undo(self, query_ids: Sequence[str]) -> None:
        """Show the row that went back, where it was just one."""
        if len(query_ids) == 1 and self.open(query_ids[0]) and self.shown:
            with self.ws.read() as db:
                outdated = changed_rows(db, self.shown.dataset.id, self.shown.dataset.revision - 1)
            if outdated:
                self.after_edit()
        self.catch_up()

    def revisit_skipped(self) -> None:
        self.skipped.clear()
        self.catch_up()

    def _advance(self) -> None:
        leaving = self.shown.row.query_id if self.shown else None
        self._behind += [leaving] if leaving else []
        while self._returning:
            query_id = self._returning.pop()
            if query_id != leaving and self._show(query_id):
                return
        taken = self._open_elsewhere() if leaving else set()
        if self._show_next(taken):
            return
        # A row that someone else has open is offered only when no other is left.
        for avoided in [taken, set()] if taken else [taken]:
            with self.ws.read() as db:
                self._fetch(db, get_dataset(db, self.dataset))
            if self._show_next(avoided):
                return
        self.shown = None

    def _show_next(self, taken: set[str]) -> bool:
        while self._ahead:
            query_id = self._ahead.popleft()
            if query_id in self.skipped or query_id in taken:
                continue
            if self._show(query_id, only="unreviewed"):
                return True
        return False

    def _fetch(self, db: Connection, dataset: Dataset) -> None:
        waiting = self.wanted.with_statuses("unreviewed")
        reviewable = self.wanted.with_statuses("unreviewed", "accepted", "rejected")
        self.left = count_matching(db, dataset.id, waiting)
        self.total = count_matching(db, dataset.id, reviewable)
        self._ahead = deque(
            matching_ids(
                db, dataset.id, waiting, "Doubtful first", _FETCHED_AHEAD, without=[*self.skipped]
            )
        )

    def _show(self, query_id: str, only: Status | None = None) -> bool:
        found = self._read(query_id)
        if found is None or only not in (None, found.row.status):
            return False
        self.shown = found
        self._reviewers()[self.reviewer] = (query_id, time.monotonic())
        return True

    def _read(self, query_id: str) -> Shown | None:
        ready, self._ready = self._ready, None
        with self.ws.read() as db:
            dataset = get_dataset(db, self.dataset)
            flagged = flagged_at(db, dataset.id)
            now = (query_id, dataset, flagged)
            if ready and (ready.row.query_id, ready.dataset, ready.flagged_at) == now:
                return ready
            if (row := find_row(db, dataset.id, query_id)) is None:
                return None
            flags = flags_of(db, dataset.id, query_id)
        return Shown(dataset, row, flags, passages.of_row(self.ws, row), flagged)

    def _reviewers(self) -> dict[str, tuple[str, float]]:
        return _open_rows.setdefault((str(self.ws.path), self.dataset), {})

    def _open_elsewhere(self) -> set[str]:
        return {
            query_id
            for reviewer, (query_id, since) in self._reviewers().copy().items()
            if reviewer != self.reviewer and time.monotonic() - since < _HELD_SECONDS
        }
