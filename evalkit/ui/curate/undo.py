"""The Undo button. It takes back the visitor's own changes, and asks before anyone else's."""

import time
from collections.abc import Callable

import streamlit as st

from evalkit import wording
from evalkit.store.edits import Entry, Undone
from evalkit.ui.curate.notices import refusals_told, reviewer, tell, warn
from evalkit.ui.text import literal
from evalkit.workspace import history
from evalkit.workspace.folder import OpenWorkspace

Then = Callable[[Undone], None]


def undo_button(
    ws: OpenWorkspace,
    dataset: str,
    then: Then,
    shortcut: str | None = "U",
    first: Callable[[], None] = lambda: None,
) -> None:
    def undo_last() -> None:
        first()
        if own := history.last_change(ws, dataset, reviewer()):
            undo_entry(ws, dataset, own, then)
        elif other := history.last_change(ws, dataset, None):
            st.session_state.undo_offer = other
        else:
            tell("There is nothing to undo.")

    st.button("Undo", "undo", on_click=undo_last, shortcut=shortcut, disabled=ws.read_only)


def undo_offer(ws: OpenWorkspace, dataset: str, then: Then) -> None:
    """After a restart or a reload, the last change may be the visitor's own, or a colleague's."""
    place = st.empty()
    if entry := st.session_state.pop("undo_offer", None):
        with place.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"The last change, {ago(entry.made_at)}, may be someone else's: "
                f"**{literal(describe(entry))}**"
            )
            st.button("Undo it", on_click=undo_entry, args=(ws, dataset, entry, then))
            st.button("Leave it", type="tertiary")


def undo_entry(ws: OpenWorkspace, dataset: str, entry: Entry, then: Then | None = None) -> None:
    with refusals_told():
        undone = history.undo(ws, dataset, entry.number, reviewer())
        if undone.kept:
            warn(
                f"Undone: {entry.action}, but for later changes to "
                f"{wording.count(undone.kept, 'row')}, which were kept."
            )
        else:
            tell(f"Undone: {describe(entry)}.")
        if then:
            then(undone)


def describe(entry: Entry) -> str:
    rows = f" ({wording.count(entry.row_count, 'row')})" if entry.row_count != 1 else ""
    return entry.action + rows


def ago(moment: float) -> str:
    seconds = time.time() - moment
    if seconds > 36 * 3600:
        return f"{round(seconds / 86400)} days ago"
    return "just now" if seconds < 10 else f"{wording.duration(seconds)} ago"
