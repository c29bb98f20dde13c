"""The ways on from a dataset that has nothing to show."""

import streamlit as st

from evalkit.ui import shell


def no_rows(dataset: str, message: str) -> None:
    with st.container(border=True):
        st.markdown(message)
        with st.container(horizontal=True):
            shell.link("generate", "Generate rows", {"dataset": dataset})
            shell.link("curate", "Import a file", {"dataset": dataset, "view": "Import"})
