"""Choosing, starting, exporting and deleting a definition, and moving between its steps."""

from functools import partial

import streamlit as st

from evalkit import wording
from evalkit.dimensions.definition import Definition
from evalkit.dimensions.definition_file import DefinitionFile, read_definition
from evalkit.dimensions.templates import TEMPLATES
from evalkit.store.definitions import SavedDefinition
from evalkit.ui import shell
from evalkit.ui.dimensions.desk import CAP, STEPS, Desk, attempt, go_to
from evalkit.ui.jobs import cap_input
from evalkit.ui.pickers import pick, select
from evalkit.workspace import corpora
from evalkit.workspace.dimensions import bases, definitions
from evalkit.workspace.folder import OpenWorkspace

_BLANK, _FILE = "No fields yet", "A definition's file"


def first_definition(ws: OpenWorkspace) -> None:
    with st.container(border=True):
        st.markdown(
            "Name the ways in which queries differ, such as **topic**, **persona** and "
            "**difficulty**, and get a set of queries that covers every pair of their values."
        )
        if ws.read_only:
            st.caption("This workspace has no definition.")
        else:
            _new_definition(ws)


def pick_definition(ws: OpenWorkspace, names: dict[str, int]) -> SavedDefinition:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        saved = definitions.get(ws, names[pick("definition", list(names))])
        if not ws.read_only:
            with st.popover(
                "New", icon=":material/add:", key=f"new_definition_{max(names.values())}"
            ):
                _new_definition(ws)
        st.download_button(
            "Export",
            partial(definitions.export, ws, saved.id),
            "dimensions.yaml",
            "application/yaml",
            help="The definition as a file, to load here or to run with `evalkit synthesize`.",
            icon=":material/download:",
            on_click="ignore",
        )
        if not ws.read_only:
            with st.popover("More", key=f"more_definition_{saved.id}"):
                _more(ws, saved)
    return saved


def pick_step(desk: Desk) -> str:
    """The steps as buttons, each with its size, and a mark where an earlier change outdates it."""
    definition, standing = desk.saved.definition, desk.tally.standing
    sizes = {
        "fields": len(definition.fields),
        "options": sum(map(len, definition.options.values())),
        "tuples": desk.tally.tuples,
        "queries": standing["written"] + standing["outdated"],
    }
    outdated = {
        "options": bases.outdated_options(desk.saved),
        "tuples": bases.tuples_outdated(desk.saved) or standing["misfit"],
        "queries": standing["outdated"],
    }
    last = desk.key("last_step")
    asked = st.query_params.get("step") or st.session_state.get(last, "")
    current = st.session_state[last] = asked if asked in STEPS else STEPS[0]
    if asked and "step" not in st.query_params:
        st.query_params["step"] = current
    for number, (step, column) in enumerate(zip(STEPS, st.columns(len(STEPS)), strict=True), 1):
        size = f" · {sizes[step]:,}" if sizes[step] else ""
        column.button(
            f"{number}\\. {step.capitalize()}{size}{' · outdated' if outdated.get(step) else ''}",
            key=f"step_{step}",
            type="primary" if step == current else "secondary",
            icon=":material/history:" if outdated.get(step) else None,
            on_click=go_to,
            args=(step,),
            width="stretch",
        )
    return current


def corpus_choices(ws: OpenWorkspace) -> dict[int, str]:
    """The corpora by id, newest first, and then 0 for none."""
    return {corpus.id: corpus.name for corpus in corpora.listed(ws)} | {0: "No corpus"}


def _new_definition(ws: OpenWorkspace) -> None:
    choices = corpus_choices(ws)
    with st.container(horizontal=True):
        start = st.selectbox("Start from", [*TEMPLATES, _BLANK, _FILE], width=230)
        corpus = st.selectbox("Corpus", list(choices), format_func=choices.__getitem__, width=230)
        name = st.text_input("Name", placeholder="dimensions", width=230)
    upload = st.file_uploader("Definition", ["yaml", "yml", "json"]) if start == _FILE else None
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.button("Create", type="primary", disabled=start == _FILE and upload is None)
        if len(choices) == 1:
            shell.link("documents", "Upload documents first, to get queries that can be scored")
    if not wanted:
        return
    with shell.errors_shown():
        template = DefinitionFile(TEMPLATES.get(start, Definition()))
        file = read_definition(upload.name, upload.getvalue()) if upload else template
        saved = definitions.create(ws, name.strip() or "dimensions", file, corpus or None)
        select("definition", saved.name)
        go_to(STEPS[0])
        st.rerun()


def _more(ws: OpenWorkspace, saved: SavedDefinition) -> None:
    key = f"definition_name_{saved.id}"

    def rename() -> None:
        select("definition", definitions.rename(ws, saved.id, st.session_state[key]))

    st.text_input("Rename", saved.name, key=key, on_change=attempt, args=(rename,))
    cap_input("Spending cap for each step (USD)", **shell.kept(CAP))
    fields = wording.count(len(saved.definition.fields), "field")
    sure = st.checkbox(
        f"Delete its {fields}, tuples and queries. Saved datasets stay.", key=f"delete_{saved.id}"
    )
    st.button(
        "Delete", disabled=not sure, on_click=attempt, args=(definitions.delete, ws, saved.id)
    )
