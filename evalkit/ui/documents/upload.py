"""Adding documents, and being told which could not be read."""

import streamlit as st

from evalkit.store.corpora import Corpus, find_corpus
from evalkit.ui import pickers, shell
from evalkit.ui.jobs import watch
from evalkit.ui.text import literal
from evalkit.wording import count, some
from evalkit.workspace import corpora, ingest, jobs, sample, shelf
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.names import clean_name, unused_name

_FORMATS = (
    "PDF, Word, PowerPoint, Excel, HTML, EPUB, Markdown and text. Already have chunks? "
    "A CSV or JSON Lines file with `id` and `text` keeps your chunks and your ids."
)
_CAUSES_SHOWN = 8


def upload_form(ws: OpenWorkspace, corpus: Corpus | None) -> None:
    st.caption(_FORMATS)
    what = st.segmented_control(
        "What to add",
        ["Files", "A folder"],
        default="Files",
        required=True,
        label_visibility="collapsed",
    )
    # A new key empties the uploader, which also frees the files from memory.
    turn = st.session_state.setdefault("upload_turn", 0)
    files = st.file_uploader(
        "Documents",
        accept_multiple_files=True if what == "Files" else "directory",
        key=f"upload_{what}_{turn}",
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Add to corpus",
            _usual_name(ws, corpus),
            help="A corpus is a set of documents that are searched together. A new name starts a "
            "new one. A file with the same name as one in the corpus replaces it.",
            width=340,
        )
        pressed = st.button("Read documents", type="primary", disabled=not files)
    if pressed:
        with shell.errors_shown():
            job_id = ingest.start_upload(ws, name, [(file.name, file) for file in files])
            st.session_state.upload_turn += 1
            st.session_state.awaited_corpus = clean_name(name, "corpus"), job_id
            watch(job_id)


def _usual_name(ws: OpenWorkspace, corpus: Corpus | None) -> str:
    """The user's files are kept out of the sample, unless they name it."""
    loaded = sample.find(ws)
    if corpus and not (loaded and loaded.corpus_id == corpus.id):
        return corpus.name
    return unused_name("documents", " ", {each.name for each in corpora.listed(ws)})


def awaited_corpus(ws: OpenWorkspace) -> str | None:
    """Turn to the corpus of this visitor's upload once it exists. Until then, give its name."""
    if "awaited_corpus" not in st.session_state:
        return None
    name, job_id = st.session_state.awaited_corpus
    with ws.read() as db:
        corpus = find_corpus(db, name)
    if corpus:
        pickers.select("corpus", corpus.name)
        del st.session_state.awaited_corpus
        return None
    if any(job.id == job_id and job.state == "done" for job in jobs.recent(ws, ["ingest"])):
        jobs.dismiss(ws, job_id)  # Nothing was read, and the list of problems says why.
    return str(name)


def problems_panel(ws: OpenWorkspace, corpus: str) -> None:
    found = shelf.problems(ws, corpus)
    if not found:
        return
    skipped = [each.file for each in found if each.outcome == "skipped"]
    causes = [f"{each.file}: {each.note}" for each in found if each.outcome != "skipped"]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            title = f"**Problems with {count(len(found), 'file')}**"
            st.markdown(f":orange[:material/warning:] {title}", width="stretch")
            if not ws.read_only and st.button("Dismiss", key=f"problems_{corpus}", type="tertiary"):
                shelf.dismiss_problems(ws, corpus)
                st.rerun()
        if causes:
            with st.container(
                height=220 if len(causes) > _CAUSES_SHOWN else "content", border=False
            ):
                st.text("\n".join(causes))
        if skipped:
            st.caption(literal(f"Not documents that evalkit reads: {some(skipped)}"))
