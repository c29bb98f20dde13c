"""Changing a row's evidence: select words in a passage, or search the corpus for other passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit.curation.excerpts import Excerpt, label_on
from evalkit.datasets.labels import ANSWERS, GRADES, Label
from evalkit.store.datasets import Dataset
from evalkit.ui.curate import cards
from evalkit.ui.curate.desk import Desk
from evalkit.ui.curate.notices import show_notice
from evalkit.ui.curate.selection import selectable
from evalkit.ui.curate.undo import undo_button, undo_offer
from evalkit.ui.text import literal
from evalkit.workspace import passages
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.review import Shown
from evalkit.workspace.search import search

_RESULTS = 5
_LABELS_LISTED = 30


def evidence_editor(desk: Desk, shown: Shown) -> None:
    row = shown.row
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Done", "done", on_click=partial(desk.enter, "review"), shortcut="Esc", type="primary"
        )
        undo_button(desk.sitting.ws, desk.sitting.dataset, desk.undone)
        show_notice("Select the words that answer the query, or grade a whole passage.")
    undo_offer(desk.sitting.ws, desk.sitting.dataset, desk.undone)
    left, right = st.columns([2, 3])
    with left:
        st.html(cards.row_card(row, shown.dataset.name, shown.flags))
        _labels(desk, shown)
    with right:
        key = f"{shown.dataset.id}_{row.query_id}"
        found = find_passages(desk.sitting.ws, shown.dataset, shown.excerpts, row.query_text, key)
        for excerpt in found:
            _passage(desk, shown, excerpt)


def find_passages(
    ws: OpenWorkspace, dataset: Dataset, own: Sequence[Excerpt], otherwise: str, key: str
) -> list[Excerpt]:
    """A search box. Left empty, it gives `own` and then the passages that match `otherwise`."""
    if dataset.corpus_id is None:
        st.info("This dataset has no corpus to search. Choose one under Manage, above.")
        return []
    typed = st.text_input(
        "Search the corpus",
        key=f"find_{key}",
        type="search",
        placeholder="Search the corpus",
        label_visibility="collapsed",
    ).strip()
    with st.spinner("Searching"):
        hits = search(ws, dataset.corpus_id, typed or otherwise, _RESULTS)
    found: dict[str, Excerpt] = {}
    for excerpt in (*(() if typed else own), *map(Excerpt, hits)):
        found.setdefault(place_key(excerpt), excerpt)
    if typed and not found:
        st.caption("No passage has these words.")
    return list(found.values())


def place_key(excerpt: Excerpt) -> str:
    return f"{excerpt.passage.document_id}_{excerpt.passage.start}"


def _labels(desk: Desk, shown: Shown) -> None:
    row, editor = shown.row, desk.sitting.editor
    for label in row.labels[:_LABELS_LISTED]:
        excerpt = passages.of_label(desk.sitting.ws, label)
        place = excerpt.passage.source if excerpt else f"id {label.outside_id}"
        grade = f"Grade {label.grade}" if label.origin == "imported" else GRADES.get(label.grade)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(
                cards.quiet(f"{grade} · {place}{' · stale' if label.stale else ''}")
                + cards.quiet(f"“{label.quote[:160]}”" if label.quote else "")
            )
            st.button(
                "Remove",
                desk.key(f"remove_{label.target}"),
                on_click=_saving(desk, partial(editor.remove_label, row.query_id, label)),
                type="tertiary",
            )
    if len(row.labels) > _LABELS_LISTED:
        st.caption(f"And {len(row.labels) - _LABELS_LISTED:,} more labels.")


def _passage(desk: Desk, shown: Shown, excerpt: Excerpt) -> None:
    row, editor, place = shown.row, desk.sitting.editor, place_key(excerpt)
    turn, where, span = st.session_state.get("selected_evidence", (None, None, None))
    span = span if (turn, where) == (desk.turn, place) else None
    label = label_on(excerpt.passage, span)

    def select(chosen: tuple[int, int]) -> None:
        st.session_state.selected_evidence = (desk.turn, place, chosen)

    def button(text: str, save: Callable[[str, Label], None], saved: Label) -> None:
        on_click = _saving(desk, partial(save, row.query_id, saved))
        st.button(text, desk.key(f"{text}_{place}"), on_click=on_click, size="small")

    with st.container(border=True):
        with passage_heading(excerpt):
            if span:
                button("Make this the evidence", editor.replace_evidence, label)
                button("Add it to the evidence", editor.set_label, label)
            for grade, text in () if span else GRADES.items():
                button(text, editor.set_label, replace(label, grade=grade, pooled=grade < ANSWERS))
        highlights = [span] if span else excerpt.highlights(row.evidence)
        selectable(excerpt.passage.text, highlights, f"passage_{place}", select)


def passage_heading(excerpt: Excerpt) -> DeltaGenerator:
    """A line that names the passage's place, with room for its buttons."""
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    line.caption(literal(excerpt.place))
    return line


def _saving(desk: Desk, save: Callable[[], None]) -> Callable[[], None]:
    def action() -> None:
        save()
        desk.saved("Saved.")

    return desk.act(action)
