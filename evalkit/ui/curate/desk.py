"""What a visitor has open in Review, and the rule that a press acts only on what was shown."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Literal

import streamlit as st

from evalkit.datasets.rows import Status
from evalkit.errors import ConflictError, describe
from evalkit.store.datasets import Dataset
from evalkit.store.edits import Undone
from evalkit.store.filters import RowFilter
from evalkit.ui.curate.notices import dismiss, refusals_told, reviewer, tell, warn
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.review import Shown, Sitting

Mode = Literal["review", "edit", "evidence", "write"]

# Saving would keep the interpreter from drawing the next row, and then the processor from sending
# it: a browser that gets its messages one by one goes over the whole page once for each.
_DRAWING_SECONDS, _SENDING_SECONDS = 0.1, 0.025
_SAVING = ThreadPoolExecutor(thread_name_prefix="verdict")


class Desk:
    def __init__(self, sitting: Sitting, turn: int) -> None:
        self.dataset = sitting.dataset
        self.mode: Mode = "review"
        self.turn = turn
        """Rises whenever something else comes on screen. It is part of each button's key."""
        self.coming: Shown | None = None
        """The row that is likely next, for as long as a verdict is being saved."""
        self._sitting = sitting
        self._verdict: Future[str] | None = None
        self._drawn = Event()

    @property
    def sitting(self) -> Sitting:
        self.await_verdict()
        return self._sitting

    def rule(self, turn: int, status: Status) -> None:
        """Save a verdict beside the script, which Streamlit may stop at any moment."""
        if turn == self.turn:
            self.turn += 1
            self.coming = self._sitting.likely_next
            self._drawn.clear()
            self._verdict = _SAVING.submit(self._save, status)

    def await_verdict(self) -> None:
        """Wait until the last verdict is saved, and tell what came of it."""
        if verdict := self._verdict:
            self._drawn.set()
            if error := verdict.exception():
                warn(describe(error))
            else:
                tell(verdict.result())
            # Only now: a script that is stopped as it tells leaves the telling to the next one.
            self._verdict = self.coming = None

    def act(self, action: Callable[[], object]) -> Callable[[], None]:
        """A callback that does nothing once the screen for which it was drawn is gone."""
        turn = self.turn

        def callback() -> None:
            if turn == self.turn:
                with refusals_told(), self._conflicts_shown():
                    action()
                self.turn += 1

        return callback

    def key(self, name: str) -> str:
        return f"{name}_{self.turn}"

    def enter(self, mode: Mode) -> None:
        self.mode = mode
        self.turn += 1
        if mode == "review":  # What a form refused is no news once it is closed.
            dismiss()

    def undone(self, undone: Undone) -> None:
        self.turn += 1
        self.sitting.after_undo(undone.query_ids)

    def saved(self, message: str) -> None:
        self.sitting.after_edit()
        tell(message)

    def _save(self, status: Status) -> str:
        self._drawn.wait(_DRAWING_SECONDS)
        time.sleep(_SENDING_SECONDS)
        if (shown := self._sitting.shown) is None:
            return ""
        with self._conflicts_shown():
            self._sitting.rule(status)
        return f"{status.capitalize()} {shown.row.query_id}: {shown.row.query_text}"

    @contextmanager
    def _conflicts_shown(self) -> Iterator[None]:
        """After a conflict, the open row is the one that the other person left."""
        try:
            yield
        except ConflictError as error:
            if not self._sitting.reload():
                self.mode = "review"
                raise
            raise ConflictError(f"{error} Look at the row as it is now, then try again.") from error


def desk_for(ws: OpenWorkspace, dataset: Dataset, wanted: RowFilter | None = None) -> Desk:
    """The visitor's desk for this dataset. Giving a filter starts a new sitting on its rows."""
    key = f"desk_{dataset.id}"
    before: Desk | None = st.session_state.get(key)
    if before is None or wanted is not None:
        # A desk's turns start past any other's, so that no key of an old button is used again.
        st.session_state.desks = number = st.session_state.get("desks", 0) + 1
        sitting = Sitting(ws, dataset.name, reviewer(), wanted or RowFilter())
        st.session_state[key] = before = Desk(sitting, turn=number << 32)
    return before
