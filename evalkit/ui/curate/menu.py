"""What is done to a dataset as a whole: make one, give it a corpus, delete it."""

from functools import partial

import streamlit as st

from evalkit import wording
from evalkit.store.corpora import list_corpora
from evalkit.store.datasets import Dataset
from evalkit.ui import pickers, shell
from evalkit.ui.curate.importing import import_panel
from evalkit.ui.text import literal
from evalkit.workspace import datasets
from evalkit.workspace.folder import OpenWorkspace


def dataset_menu(ws: OpenWorkspace, dataset: Dataset) -> None:
    dialogs = {
        "New dataset": partial(_create, ws),
        "Choose its corpus": partial(_attach, ws, dataset),
        "Delete this dataset": partial(_delete, ws, dataset),
    }
    if dataset.corpus_id is not None:
        del dialogs["Choose its corpus"]
    if chosen := st.menu_button("Manage", list(dialogs), disabled=ws.read_only):
        dialogs[chosen]()


def no_dataset_yet(ws: OpenWorkspace) -> None:
    with st.container(border=True):
        st.markdown("There is no dataset yet. Make one, or import the queries that you have.")
        with st.container(horizontal=True, vertical_alignment="center"):
            shell.link("generate", "Generate from documents")
            shell.link("dimensions", "Start from dimensions")
            icon = ":material/edit:"
            if st.button("Write rows yourself", type="tertiary", icon=icon, disabled=ws.read_only):
                _create(ws)
    import_panel(ws)


@st.dialog("New dataset")
def _create(ws: OpenWorkspace) -> None:
    with st.form("new_dataset", border=False):
        name = st.text_input("Name")
        corpus = st.selectbox("Corpus", _corpora(ws), help="The documents that it asks about.")
        if st.form_submit_button("Create", type="primary"):
            with shell.errors_shown():
                pickers.select("dataset", datasets.create(ws, name, corpus).name)
                st.rerun()


@st.dialog("Choose its corpus")
def _attach(ws: OpenWorkspace, dataset: Dataset) -> None:
    corpus = st.selectbox("Corpus", _corpora(ws), placeholder="Add documents first")
    if st.button("Use this corpus", type="primary", disabled=not corpus) and corpus:
        datasets.attach_corpus(ws, dataset.name, corpus)
        st.rerun()


@st.dialog("Delete this dataset?")
def _delete(ws: OpenWorkspace, dataset: Dataset) -> None:
    found = datasets.dependents(ws, dataset.name)
    lost = [f"{wording.count(found.rows, 'row')} ({found.reviewed:,} reviewed), and their history"]
    for noun, names in (
        ("version", found.versions),
        ("run", found.runs),
        ("unfinished job", found.jobs),
    ):
        if names:
            lost.append(f"{wording.count(len(names), noun)}: {literal(wording.some(names))}")
    st.markdown("\n- ".join([f"This deletes **{literal(dataset.name)}**, with:\n", *lost]))
    st.caption("This cannot be undone. The documents stay. To keep the rows, export them first.")
    if st.button("Delete for good", type="primary"):
        with shell.errors_shown():
            datasets.delete(ws, dataset.name)
            st.rerun()


def _corpora(ws: OpenWorkspace) -> list[str]:
    with ws.read() as db:
        return [corpus.name for corpus in list_corpora(db)]
