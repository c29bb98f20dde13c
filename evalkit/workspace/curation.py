"""A person's changes to rows. Each is saved at once, as one edit that can be undone.

`reviewer` names the sitting, so that its undo takes back its own changes. `seen` is the revision
that was on screen: a row that someone else has changed since is refused with a ConflictError.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from evalkit.curation import editing
from evalkit.curation.editing import Fields
from evalkit.datasets.labels import Label
from evalkit.datasets.rows import QueryExample, Status
from evalkit.errors import InputError, NotFoundError
from evalkit.store import bulk
from evalkit.store.datasets import get_dataset
from evalkit.store.edits import Cause
from evalkit.store.filters import RowFilter
from evalkit.store.rows import ALL_STATUSES, add_rows, load_rows, refuse_if_changed, update_rows
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.names import clean_name

VERBS: dict[Status, str] = {"accepted": "Accept", "rejected": "Reject", "unreviewed": "Restore"}


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of a change to many rows."""

    changed: int
    spared: int
    """Rows that match but were left alone, as someone else added or changed them meanwhile."""


@dataclass(frozen=True, slots=True)
class Editor:
    """Changes a dataset for one reviewer, from the state of it that they have in front of them."""

    ws: OpenWorkspace
    dataset: str
    reviewer: str = ""
    seen: int | None = None

    def rule(self, query_id: str, status: Status) -> bool:
        """Accept or reject one row, and say whether that changed it.

        This is a key press, so the row stays in the database.
        """
        with self.ws.write() as db:
            dataset = get_dataset(db, self.dataset)
            if self.seen is not None and self.seen != dataset.revision:
                refuse_if_changed(db, dataset.id, [query_id], self.seen, self.reviewer)
            cause = Cause(f"{VERBS[status]} {query_id}", self.reviewer)
            row = RowFilter(query_ids=(query_id,))
            return bulk.change_matching(db, dataset, row, bulk.to_status(status), cause) > 0

    def edit(self, changes: Mapping[str, Fields]) -> bool:
        """Change fields of rows, by their ids. True if that had consequences for other fields."""
        action = f"Edit {next(iter(changes))}" if len(changes) == 1 else "Edit rows"
        edits = {each: partial(editing.edited, **changes[each]) for each in changes}
        return any(
            now != replace(was, **changes[was.query_id]) for was, now in self._change(action, edits)
        )

    def set_label(self, query_id: str, label: Label) -> None:
        """Give a row a person's label, which wins over any other on the same target."""
        change = partial(editing.with_label, label=label)
        self._change(f"Label a passage for {query_id}", {query_id: change})

    def remove_label(self, query_id: str, label: Label) -> None:
        change = partial(editing.without_label, label=label)
        self._change(f"Remove a label of {query_id}", {query_id: change})

    def replace_evidence(self, query_id: str, label: Label) -> None:
        change = partial(editing.with_only_evidence, label=label)
        self._change(f"Change the evidence of {query_id}", {query_id: change})

    def add(self, row: QueryExample) -> str:
        """Returns the row's id."""
        with self.ws.write() as db:
            dataset_id = get_dataset(db, self.dataset).id
            return add_rows(db, dataset_id, [row], "Write a row", reviewer=self.reviewer)[0]

    def set_status(self, wanted: RowFilter, status: Status) -> Outcome:
        return self._change_all(f"{VERBS[status]} rows", wanted, bulk.to_status(status))

    def tag(self, wanted: RowFilter, tag: str) -> Outcome:
        if not tag.strip():
            raise InputError("Type or choose a tag first.")
        tag = clean_name(tag, "tag")
        return self._change_all(f"Tag rows '{tag}'", wanted, bulk.with_tag(tag))

    def untag(self, wanted: RowFilter, tag: str) -> Outcome:
        return self._change_all(f"Untag rows '{tag}'", wanted, bulk.without_tag(tag))

    def delete(self, wanted: RowFilter) -> Outcome:
        return self._change_all("Delete rows", wanted, bulk.removal())

    def _change_all(self, action: str, wanted: RowFilter, change: bulk.Change) -> Outcome:
        with self.ws.write() as db:
            dataset, cause = get_dataset(db, self.dataset), Cause(action, self.reviewer)
            concerned = bulk.count_concerned(db, dataset, wanted, change)
            changed = bulk.change_matching(db, dataset, wanted, change, cause, self.seen)
        return Outcome(changed, concerned - changed)

    def _change(
        self, action: str, changes: Mapping[str, Callable[[QueryExample], QueryExample]]
    ) -> list[tuple[QueryExample, QueryExample]]:
        """Returns each row as it was and as it is."""
        with self.ws.write() as db:
            dataset_id = get_dataset(db, self.dataset).id
            if self.seen is not None:
                refuse_if_changed(db, dataset_id, list(changes), self.seen, self.reviewer)
            rows = load_rows(db, dataset_id, ALL_STATUSES, query_ids=list(changes), judged=False)
            if missing := changes.keys() - {row.query_id for row in rows}:
                raise NotFoundError(f"The dataset has no row with the id '{min(missing)}'.")
            changed = [changes[row.query_id](row) for row in rows]
            update_rows(db, dataset_id, changed, action, reviewer=self.reviewer)
        return list(zip(rows, changed, strict=True))
