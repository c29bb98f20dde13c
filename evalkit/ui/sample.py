"""The sample on the pages: loading it, and the ways on from its comparison."""

import streamlit as st

from evalkit.llm.embedded import EMBEDDER, is_downloaded
from evalkit.store.datasets import Dataset
from evalkit.ui import shell
from evalkit.ui.jobs import watch
from evalkit.workspace import jobs, sample
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.runs import start_runs


def sample_button(ws: OpenWorkspace, *, primary: bool) -> None:
    label = "Open the sample" if sample.find(ws) else "Load the sample"
    if st.button(label, type="primary" if primary else "secondary", icon=":material/science:"):
        with shell.errors_shown():
            with st.spinner("Reading the handbook and running three retrievers"):
                dataset = sample.load(ws)
            st.switch_page("pages/compare.py", query_params={"dataset": dataset.name})


def sample_note(ws: OpenWorkspace, dataset: Dataset) -> None:
    """Under the sample's verdict: what this is, and what to try next. Others get nothing."""
    found = sample.find(ws)
    if found is None or found.id != dataset.id:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            "This is the sample: an invented company's handbook. A model wrote its pages, queries "
            "and labels. The scores were computed on this machine.",
        )
        if ws.read_only:
            return
        if not jobs.running(ws, ["run"]) and (setups := sample.dense_setups(ws, dataset)):
            size = "" if is_downloaded(EMBEDDER) else f" ({EMBEDDER.megabytes} MB download)"
            if st.button(f"Add search by meaning{size}", icon=":material/add:"):
                watch(start_runs(ws, dataset, setups))
        shell.link("documents", "Do this with your own files", {"add": "corpus"})
