"""Import: rows from a file, with a preview and a column mapping."""

import io
from collections.abc import Hashable, Sequence
from typing import BinaryIO

import streamlit as st

from evalkit.datasets.formats.columns import FIELDS, REPEATABLE
from evalkit.datasets.formats.contents import Contents
from evalkit.datasets.rows import QueryExample
from evalkit.store.corpora import list_corpora
from evalkit.store.datasets import Dataset, find_dataset
from evalkit.ui import pickers, shell
from evalkit.ui.curate.notices import show_notice
from evalkit.ui.text import literal
from evalkit.wording import count
from evalkit.workspace import importing
from evalkit.workspace.folder import OpenWorkspace

_SOURCES = (
    "A table (CSV, TSV, Excel, JSON, Parquet), a plain list of queries, an edited export, or a "
    "file from Ragas, DeepEval, evret, LlamaIndex, SQuAD, BEIR (zipped) or TREC."
)
_WIDTHS = {name: st.column_config.Column(width=300) for name in ("Query", "Answers", "Evidence")}
_PREVIEWED = 50
_COLUMNS_SHOWN = 30


def import_panel(ws: OpenWorkspace, dataset: Dataset | None = None) -> None:
    """Show what a file would add or change, and then do it."""
    if ws.read_only:
        st.caption("Nothing can be imported into a read-only workspace.")
        return
    with st.container():
        if done := st.session_state.pop("imported", None):
            st.success(literal(f"Imported: {done.summary}"), icon=":material/check_circle:")
            _show_notes(done.notes)
    files, upload = _files()
    if not files:
        for name in ("import_contents", "import_plan"):
            st.session_state.pop(name, None)
        return
    with shell.errors_shown():
        chosen: dict[str, str] = shell.remembered("import_columns", upload, dict)
        reading = upload, tuple(chosen.items())
        with st.spinner("Reading"):
            contents = shell.remembered(
                "import_contents", reading, lambda: importing.read_upload(files, chosen)
            )
        if len(contents.columns) > 1:
            _mapping(contents, chosen)
        _preview(ws, dataset, contents, files[0][0], reading)


def _files() -> tuple[list[tuple[str, BinaryIO]], Hashable]:
    """What was uploaded or pasted, and a key that changes with it."""
    turn = st.session_state.setdefault("import_turn", 0)
    show_notice(_SOURCES)
    uploaded = st.file_uploader(
        "File to import",
        accept_multiple_files=True,
        key=f"import_{turn}",
        label_visibility="collapsed",
    )
    if uploaded:
        return [(file.name, file) for file in uploaded], tuple(file.file_id for file in uploaded)
    pasted = st.text_area("Or paste queries, one on each line", key=f"import_text_{turn}")
    return [("pasted.txt", io.BytesIO(pasted.encode()))] if pasted.strip() else [], pasted


def _mapping(contents: Contents, chosen: dict[str, str]) -> None:
    def choose(column: str, key: str) -> None:
        field = st.session_state[key]
        for other in [name for name in chosen if chosen[name] == field and field not in REPEATABLE]:
            chosen[other] = "metadata"
        chosen[column] = field

    unsure = contents.format == "table" or bool(contents.problem or chosen)
    with st.expander("What each column holds", expanded=unsure), st.container(horizontal=True):
        for index, (column, field) in enumerate(list(contents.columns.items())[:_COLUMNS_SHOWN]):
            key = f"import_column_{index}"
            st.session_state[key] = field
            st.selectbox(
                literal(column[:40]),
                list(FIELDS),
                format_func=FIELDS.__getitem__,
                key=key,
                on_change=choose,
                args=(column, key),
                width=190,
            )


def _preview(
    ws: OpenWorkspace, dataset: Dataset | None, contents: Contents, file: str, reading: Hashable
) -> None:
    if contents.problem and contents.table:
        st.warning(literal(f"{contents.problem} Say above what each column holds."))
        table = contents.table
        rows = [[str(cell) for cell in row] for row in table.rows[:_PREVIEWED]]
        st.dataframe([dict(zip(table.columns, row, strict=True)) for row in rows], height=250)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suggested = dataset.name if dataset and not contents.documents else file.rpartition(".")[0]
        name = st.text_input("Into dataset", suggested, help="A new name makes one.", width=280)
        corpus, state = _corpus(ws, name, contents)
    with st.spinner("Looking for the passages"):
        plan = shell.remembered(
            "import_plan",
            (reading, name, corpus, state),
            lambda: importing.plan_import(ws, contents, file, name, corpus),
        )
    st.markdown(f"Read as **{literal(contents.format)}**. Preview: {literal(plan.outcome.summary)}")
    _show_notes(plan.outcome.notes)
    shown = [*plan.rows.changed[:_PREVIEWED], *plan.rows.added[:_PREVIEWED]]
    if shown:
        changed = min(len(plan.rows.changed), _PREVIEWED)
        lines = [_line(row, "Changed" if n < changed else "New") for n, row in enumerate(shown)]
        st.dataframe(lines, column_config=_WIDTHS, height=min(290, 35 * len(lines) + 38))
    total = plan.outcome.added + plan.outcome.changed
    if st.button(f"Import {count(total, 'row')}", type="primary", disabled=not total):
        done = importing.apply_import(ws, plan)
        if dataset:
            st.session_state.imported = done
        else:  # The page is about to open on the new rows, without this panel.
            st.toast(literal(f"Imported: {done.summary}"))
        st.session_state.import_turn += 1
        pickers.select("dataset", done.dataset)
        st.rerun()


def _corpus(ws: OpenWorkspace, dataset: str, contents: Contents) -> tuple[str | None, Hashable]:
    """The corpus to import against, and a key that changes when it or the dataset does."""
    with ws.read() as db:
        found, corpora = find_dataset(db, " ".join(dataset.split())), list_corpora(db)
    state = found, tuple(corpora)
    if (found and found.corpus_id) or not corpora:
        return None, state
    names = [corpus.name for corpus in corpora]
    none = "The documents in the file" if contents.documents else "None"
    options: Sequence[str | None] = [None, *names] if contents.documents else [*names, None]
    corpus = st.selectbox(
        "Corpus",
        range(len(options)),
        format_func=lambda index: options[index] or none,
        help="The documents in which to find the file's passages.",
        width=280,
    )
    return options[corpus], state


def _line(row: QueryExample, change: str) -> dict[str, object]:
    return {
        "Row": f"{change} {row.query_id}",
        "Query": row.query_text[:300],
        "Answers": " | ".join(row.expected_answers)[:300],
        "Evidence": " | ".join(filter(None, (label.quote for label in row.evidence)))[:300],
        "Labels": len(row.evidence),
        "Status": row.status,
    }


def _show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.info("\n\n".join(map(literal, notes)), icon=":material/info:")
