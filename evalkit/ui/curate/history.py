"""History: every change with its Undo, and versions to name, compare and restore."""

from functools import partial

import pandas as pd
import streamlit as st

from evalkit import wording
from evalkit.curation.changes import field_changes
from evalkit.store.datasets import Dataset
from evalkit.store.edits import Entry
from evalkit.ui.curate.notices import refusals_told, reviewer, show_notice, tell
from evalkit.ui.curate.undo import ago, describe, undo_entry
from evalkit.ui.text import literal
from evalkit.workspace import history
from evalkit.workspace.datasets import FOLLOWING
from evalkit.workspace.folder import OpenWorkspace

_HINT = (
    "Undoing a change leaves any later ones as they are. "
    "A version is a named point in the history, and restoring one can be undone."
)
_PAGE = 10
_NOW = "Now"


def history_view(ws: OpenWorkspace, dataset: Dataset) -> None:
    show_notice(_HINT)
    changes, versions = st.columns(2, gap="large")
    with changes:
        st.subheader("Changes", anchor=False)
        _changes(ws, dataset)
    with versions:
        st.subheader("Versions", anchor=False)
        _versions(ws, dataset)


def _changes(ws: OpenWorkspace, dataset: Dataset) -> None:
    listed = st.container(gap="xxsmall")
    pages = -(-history.length(ws, dataset.name) // _PAGE)
    if not pages:
        st.caption("Nothing has been changed yet.")
    number = st.pagination(pages, key=f"history_page_{dataset.id}") if pages > 1 else 1
    for entry in history.entries(ws, dataset.name, _PAGE, (number - 1) * _PAGE):
        with listed.container(horizontal=True, vertical_alignment="center", wrap=False):
            text = literal(describe(entry))
            who = " · you" if entry.reviewer == reviewer() else ""
            st.markdown(
                f"{f'~~{text}~~' if entry.undone else text} :gray[· {ago(entry.made_at)}{who}]",
                width="stretch",
            )
            if st.button("Show", f"show_{entry.number}", type="tertiary"):
                _entry_dialog(ws, dataset, entry)
            st.button(
                "Undo",
                f"undo_{dataset.id}_{entry.number}",
                on_click=partial(undo_entry, ws, dataset.name, entry),
                disabled=ws.read_only or entry.undone or entry.action == FOLLOWING,
                size="small",
            )


@st.dialog("What changed", width="large")
def _entry_dialog(ws: OpenWorkspace, dataset: Dataset, entry: Entry) -> None:
    overlap = ", with any changes made while it ran" if entry.revision > entry.number else ""
    st.caption(f"{literal(describe(entry))}{overlap}")
    _difference(ws, dataset, entry.number - 1, entry.revision)


def _versions(ws: OpenWorkspace, dataset: Dataset) -> None:
    def name() -> None:
        with refusals_told():
            history.name_version(ws, dataset.name, st.session_state.version_name)
            tell("The version is saved.")

    def restore(version: str) -> None:
        with refusals_told():
            changed = history.restore(ws, dataset.name, version, reviewer())
            tell(f"Restored '{version}', which changed {wording.count(changed, 'row')}.")

    with (
        st.form("version", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Name the present state", key="version_name", placeholder="First review")
        st.form_submit_button("Save version", on_click=name, disabled=ws.read_only)
    versions = history.list_versions(ws, dataset.name)
    for version in versions:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"{literal(version.name)} :gray[· {ago(version.made_at)}]", width="stretch")
            key = f"{dataset.id}_{version.name}"
            if st.button("Compare", f"compare_{key}", type="tertiary"):
                _compare_dialog(ws, dataset, version.name)
            on_click = partial(restore, version.name)
            st.button(
                "Restore", f"restore_{key}", on_click=on_click, disabled=ws.read_only, size="small"
            )


@st.dialog("Compare versions", width="large")
def _compare_dialog(ws: OpenWorkspace, dataset: Dataset, name: str) -> None:
    points = {f"“{v.name}”": v.revision for v in history.list_versions(ws, dataset.name)}
    points[_NOW] = dataset.revision
    names = list(points)
    with st.container(horizontal=True):
        old = st.selectbox("From", names, names.index(f"“{name}”"))
        new = st.selectbox("To", names, names.index(_NOW))
    _difference(ws, dataset, points[old], points[new])


def _difference(ws: OpenWorkspace, dataset: Dataset, old: int, new: int) -> None:
    found = history.difference(ws, dataset.name, old, new)
    if not found.rows:
        st.markdown("The rows are the same.")
        return
    st.markdown(f"{found.changed:,} changed, {found.added:,} added, {found.removed:,} removed")
    changes = [change for was, now in found.rows for change in field_changes(was, now)]
    st.dataframe(
        pd.DataFrame(changes, columns=["Id", "What", "Before", "After"]),
        hide_index=True,
        column_config={"Before": {"width": "large"}, "After": {"width": "large"}},
    )
    if found.changed + found.added + found.removed > len(found.rows):
        st.caption(f"These are the first {len(found.rows)} rows.")
