"""The list of a corpus's files, and taking files or the whole corpus away."""

import streamlit as st

from evalkit.store.corpora import Corpus
from evalkit.store.files import File
from evalkit.ui import pickers, shell
from evalkit.ui.text import literal
from evalkit.wording import count, some
from evalkit.workspace import shelf
from evalkit.workspace.folder import OpenWorkspace

_LISTED = 500


def file_list(ws: OpenWorkspace, corpus: Corpus) -> File | None:
    """Gives the file to look at, which stands in the URL."""
    tools = st.container(horizontal=True)
    search = tools.text_input(
        "Find a file",
        placeholder="Find a file",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    files, matching = shelf.find_files(ws, corpus, search, _LISTED)
    if not files:
        st.caption("No file has that in its name.")
        return None
    # Selections are by position, so the key changes whenever the list can.
    key = f"files_{corpus.id}_{corpus.version}_{search}"

    def show_clicked() -> None:
        if cells := st.session_state[key].selection.cells:
            pickers.select("file", files[cells[0][0]].name)

    paths = [file.name.rpartition("/") for file in files]
    columns: dict[str, list[str] | list[int]] = {
        "File": [path[2] for path in paths],
        "Characters": [f.characters for f in files],
    }
    if any(path[0] for path in paths):
        columns["Folder"] = [path[0] for path in paths]
    ticked = st.dataframe(
        columns,
        column_config={
            "File": st.column_config.TextColumn(width=210),
            "Characters": st.column_config.NumberColumn(format="localized", width=85),
        },
        hide_index=True,
        height=min(470, 35 * len(files) + 38),
        key=key,
        on_select=show_clicked,
        selection_mode=["single-cell"] if ws.read_only else ["multi-row", "single-cell"],
    ).selection.rows
    listed = f"The first {len(files):,} of " * (matching > len(files)) + count(matching, "file")
    st.caption(f"{listed}. Click one to read it.")
    if ticked and tools.button(f"Remove {count(len(ticked), 'file')}", icon=":material/delete:"):
        _remove(ws, corpus, [files[row].name for row in ticked])
    wanted = st.query_params.get("file", "")
    named = (
        files if search or not wanted else files + shelf.find_files(ws, corpus, wanted, _LISTED)[0]
    )
    return next((file for file in named if file.name == wanted), files[0])


@st.dialog("Remove from the corpus?")
def _remove(ws: OpenWorkspace, corpus: Corpus, names: list[str]) -> None:
    st.text(some(names))
    for dataset, rows in shelf.rows_on_files(ws, corpus, names).items():
        st.warning(
            f"In **{literal(dataset)}**, the evidence of {count(rows, 'row')} will be flagged as "
            "stale until the files are added again."
        )
    st.caption("Your own copies stay where they are.")
    if st.button("Remove", type="primary"):
        with shell.errors_shown():
            shelf.remove_files(ws, corpus.name, names)
            st.rerun()


@st.dialog("Delete this corpus?")
def delete_dialog(ws: OpenWorkspace, corpus: Corpus) -> None:
    resting = shelf.dependents(ws, corpus)
    datasets, runs = resting.datasets, resting.runs
    lost = [f"{count(corpus.document_count, 'document')}, with every earlier version"]
    for name, found in datasets.items():
        parts = [f"{count(found.rows, 'row')} ({found.reviewed:,} reviewed)"]
        parts += [f"{count(len(found.runs), 'run')} ({literal(some(found.runs))})"] * bool(
            found.runs
        )
        lost.append(f"the dataset **{literal(name)}**: {', '.join(parts)}")
    if runs:
        lost.append(f"{count(len(runs), 'run')} that searched it: {literal(some(runs))}")
    st.markdown("\n- ".join([f"With **{literal(corpus.name)}** go:\n", *lost]))
    if resting.definitions:
        st.markdown(
            "These definitions under Dimensions stay, but their queries lose their evidence: "
            f"{literal(some(resting.definitions))}."
        )
    st.caption("This cannot be undone." + " To keep a dataset, export it first." * bool(datasets))
    agreed = not datasets or st.checkbox(f"Delete {count(len(datasets), 'dataset')} too")
    if st.button("Delete for good", type="primary", disabled=not agreed):
        with shell.errors_shown():
            # Only those that were on screen when the box was ticked.
            shelf.delete_corpus(ws, corpus, st.session_state.datasets_warned_of)
            st.rerun()
    st.session_state.datasets_warned_of = list(datasets)
