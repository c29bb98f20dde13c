"""Review: one row at a time beside its evidence, from the keyboard."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit.datasets.rows import Status
from evalkit.store.datasets import Dataset
from evalkit.store.filters import RowFilter
from evalkit.ui import shell
from evalkit.ui.curate import cards
from evalkit.ui.curate.desk import Desk, Mode, desk_for
from evalkit.ui.curate.empty import no_rows
from evalkit.ui.curate.evidence import evidence_editor
from evalkit.ui.curate.notices import take_notice, warn
from evalkit.ui.curate.row_form import edit_form, write_form
from evalkit.ui.curate.undo import undo_button, undo_offer
from evalkit.wording import count
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.review import Shown, Sitting

_HINT = "Doubtful rows come first. Every change is saved at once."
_VERDICTS: list[tuple[str, Status, str]] = [
    ("Accept", "accepted", "A"),
    ("Reject", "rejected", "X"),
]
_MODES: list[tuple[str, Mode, str]] = [
    ("Edit", "edit", "E"),
    ("Evidence", "evidence", "V"),
    ("New row", "write", "N"),
]


def review_view(ws: OpenWorkspace, dataset: Dataset) -> None:
    desk, linked = desk_for(ws, dataset), st.query_params.pop("row", None)
    sitting = desk.sitting
    before = sitting.shown and sitting.shown.row
    # An open form keeps the revision that it was filled from, so that a conflict is noticed.
    if desk.mode != "edit":
        sitting.catch_up()
    if linked:
        desk.mode = "review"
        if not sitting.open(linked):
            warn(f"The dataset has no row with the id '{linked}'.")
    if before != (sitting.shown and sitting.shown.row):
        desk.turn += 1
    if sitting.wanted != RowFilter():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Only the rows that you chose are in the queue.", width="content")
            if st.button("Review all rows", type="tertiary"):
                desk_for(ws, dataset, RowFilter())
                st.rerun()
    _desk(desk, dataset)


@st.fragment
def _desk(desk: Desk, dataset: Dataset) -> None:
    shown = desk.sitting.shown
    if desk.mode == "write":
        write_form(desk, dataset)
    elif desk.mode == "edit" and shown:
        edit_form(desk, shown)
    elif desk.mode == "evidence" and shown:
        evidence_editor(desk, shown)
    else:
        desk.mode = "review"
        _review(desk)


def _review(desk: Desk) -> None:
    """Buttons that decide nothing about a row stand outside its fragment, to keep that quick."""
    sitting, read_only = desk.sitting, desk.sitting.ws.read_only
    with st.container(horizontal=True, gap="xsmall"):
        verdicts = st.container(horizontal=True, width="content", gap="xsmall")
        st.button("Skip", "skip", on_click=partial(_move, desk, Sitting.skip), shortcut="S")
        st.button("Back", "back", on_click=partial(_move, desk, Sitting.back), shortcut="B")
        undo_button(sitting.ws, sitting.dataset, desk.undone, first=desk.await_verdict)
        st.space("stretch")
        for label, mode, key in _MODES:
            st.button(
                label, mode, on_click=partial(desk.enter, mode), shortcut=key, disabled=read_only
            )
    undo_offer(sitting.ws, sitting.dataset, desk.undone)
    _row(desk, verdicts, st.container())


@st.fragment(key="open_row")
def _row(desk: Desk, verdicts: DeltaGenerator, progress: DeltaGenerator) -> None:
    """The next row is drawn while a verdict is saved. The word that it was saved comes after."""
    drawn = _cards(desk.dataset, desk.coming or desk.sitting.shown)
    # The row is sent before its buttons, so no key can rule on a row that is not on screen yet.
    place = st.html(drawn)
    sitting = desk.sitting
    shown = sitting.shown
    if (actual := _cards(desk.dataset, shown)) != drawn:
        place.html(actual)
    reviewed = sitting.total - sitting.left
    progress.html(cards.status_line(*take_notice(_HINT), reviewed, sitting.total))
    for label, status, key in _VERDICTS:
        verdicts.button(
            label,
            desk.key(status),
            on_click=partial(desk.rule, desk.turn, status),
            shortcut=key,
            type="primary" if status == "accepted" else "secondary",
            disabled=shown is None or sitting.ws.read_only,
        )
    if shown is None:
        _finished(desk)
    sitting.read_ahead()


def _cards(dataset: str, shown: Shown | None) -> str:
    if shown is None:
        return "<div></div>"
    row = cards.row_card(shown.row, dataset, shown.flags)
    return cards.side_by_side(row, cards.evidence_cards(shown.row, shown.excerpts))


def _move(desk: Desk, step: Callable[[Sitting], None]) -> None:
    desk.act(partial(step, desk.sitting))()
    st.rerun("open_row")


def _finished(desk: Desk) -> None:
    sitting = desk.sitting
    if not sitting.total:
        no_rows(sitting.dataset, "**There are no rows to review.** Write one with New row, or:")
        return
    with st.container(border=True):
        if sitting.left:
            skipped = count(sitting.left, "row")
            st.markdown(f"**That is the end of the queue.** You skipped {skipped}.")
            st.button("Review the skipped rows", on_click=desk.act(sitting.revisit_skipped))
        else:
            st.markdown(f"**All done:** {count(sitting.total, 'row')} reviewed.")
            shell.link("evaluate", "Run retrievers on this dataset", {"dataset": sitting.dataset})
