import streamlit as st

from evalkit.ui import pickers, shell
from evalkit.ui.documents.chunks import borders_view, chunking_panel
from evalkit.ui.documents.files import delete_dialog, file_list
from evalkit.ui.documents.upload import awaited_corpus, problems_panel, upload_form
from evalkit.ui.jobs import jobs_panel
from evalkit.ui.sample import sample_button

ws = shell.page("Documents", "Add your files, and see how they were read and chunked.")
awaited = awaited_corpus(ws)
new = st.query_params.pop("add", None) == "corpus"

with st.container(horizontal=True, vertical_alignment="bottom"):
    corpus = pickers.pick_corpus(ws)
    if corpus and not ws.read_only:
        if corpus.document_count and (st.button("Add documents", icon=":material/add:") or new):
            st.dialog("Add documents", width="medium")(upload_form)(ws, None if new else corpus)
        if st.button("Delete corpus", icon=":material/delete:", type="tertiary"):
            delete_dialog(ws, corpus)
    if corpus and corpus.document_count:
        st.space("stretch")
        shell.link("generate", "Generate queries", {"corpus": corpus.name})

with st.container():
    reading = jobs_panel(ws, ["ingest"])
    for name in filter(None, [awaited, corpus.name if corpus else None]):
        problems_panel(ws, name)

if corpus is None or not corpus.document_count:
    if ws.read_only:
        shell.empty_state("There are no documents here.")
    if not reading:
        with st.container(border=True):
            st.subheader("Start with your documents", anchor=False)
            upload_form(ws, corpus)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("No files at hand?", width="content")
            sample_button(ws, primary=False)
    st.stop()

config = chunking_panel(ws, corpus)
left, right = st.columns([2, 3], gap="medium")
with left:
    file = file_list(ws, corpus)
if file:
    with right:
        borders_view(ws, corpus, file, config)
