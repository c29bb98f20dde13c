import streamlit as st

from evalkit.ui import shell
from evalkit.ui.settings.backup import backup_panel
from evalkit.ui.settings.connections import connections_panel
from evalkit.ui.settings.model_form import model_form

ws = shell.page("Settings", "Models, keys, connections and backups.")

models, connections, backup = st.tabs(
    ["Models", "Connections", "Backup"], key="part", on_change="rerun", bind="query-params"
)
left, right = models.columns(2, border=True)
with left.container(gap="xsmall"):
    st.subheader("Model", anchor=False)
    st.caption("Writes queries, and judges results when you ask it to.")
    model_form(ws, "model")
with right.container(gap="xsmall"):
    st.subheader("Embeddings", anchor=False)
    st.caption("For dense and hybrid retrieval. It is chosen apart from the model.")
    model_form(ws, "embedder")
with connections, shell.errors_shown():
    st.caption("Your own search service or engine, to run beside the built-in retrievers.")
    connections_panel(ws)
with backup:
    backup_panel(ws)
