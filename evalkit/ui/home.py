"""The Home page's parts: the ways to start, and what there is with its next step."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit.ui import shell
from evalkit.ui.sample import sample_button
from evalkit.ui.text import literal
from evalkit.wording import count
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.overview import DatasetOverview, Overview

_SHOWN = 12

_STEPS = {
    "Documents": "Upload the files that your users search.",
    "Generate": "A model writes test queries, each with its evidence.",
    "Curate": "Accept, fix or reject them, a key press each.",
    "Evaluate": "Run built-in retrievers, or your own.",
    "Compare": "See which wins, how surely, and take a report away.",
}


def ways_to_start(ws: OpenWorkspace, *, first_visit: bool) -> None:
    tour, documents, dimensions = st.columns(3, border=True)
    with tour:
        _card(
            "See a finished comparison",
            "An invented handbook, its test queries and three retrievers. "
            "It needs no key and no download.",
        )
        sample_button(ws, primary=first_visit)
    with documents:
        _card(
            "Start from documents",
            "Upload PDFs, Office files, web pages or Markdown, "
            "and have test queries written from them.",
        )
        shell.link("documents", "Upload documents", {"add": "corpus"})
    with dimensions:
        _card(
            "Start from your users",
            "Describe who asks and about what, and get queries that cover it. "
            "Or bring queries that you have.",
        )
        with st.container(horizontal=True):
            shell.link("dimensions", "Define dimensions")
            shell.link("curate", "Import", {"view": "Import"})


def the_way_through() -> None:
    for number, (column, step) in enumerate(zip(st.columns(len(_STEPS)), _STEPS, strict=True), 1):
        column.markdown(f":gray-badge[{number}] **{step}**  \n:gray[{_STEPS[step]}]")


def work_so_far(ws: OpenWorkspace, found: Overview) -> None:
    for corpus in found.unused_corpora[:_SHOWN]:
        with _line(corpus.name, f"{count(corpus.document_count, 'document')} · no queries yet"):
            step = (
                ("documents", "See the documents")
                if ws.read_only
                else ("generate", "Next: generate queries")
            )
            shell.link(*step, {"corpus": corpus.name})
    for dataset in found.datasets[:_SHOWN]:
        with _line(dataset.name, _facts(dataset)):
            for page, label in _next_steps(dataset, ws.read_only):
                shell.link(page, label, {"dataset": dataset.name})
    if len(found.datasets) > _SHOWN:
        st.caption(
            f"{count(len(found.datasets) - _SHOWN, 'older dataset')}: choose them on Curate."
        )


def _card(title: str, text: str) -> None:
    st.subheader(title, anchor=False)
    st.markdown(text)


def _line(name: str, facts: str) -> DeltaGenerator:
    line = st.container(border=True, horizontal=True, vertical_alignment="center")
    line.markdown(f"**{literal(name)}**  \n:gray[{literal(facts)}]", width="stretch")
    return line


def _facts(dataset: DatasetOverview) -> str:
    facts = [
        count(dataset.rows, "query"),
        f"{dataset.accepted:,} accepted",
        count(dataset.runs, "run"),
    ]
    return " · ".join([*facts, f"documents: {dataset.corpus}"] if dataset.corpus else facts)


def _next_steps(dataset: DatasetOverview, read_only: bool) -> list[tuple[str, str]]:
    """Links, the likeliest last."""
    if read_only:
        return [("curate", "See the queries"), ("compare", "See the results")][
            : 1 + bool(dataset.runs)
        ]
    if not dataset.rows:
        return [("curate", "Next: add queries")]
    if dataset.runs < 2:
        label = "Next: run another retriever" if dataset.runs else "Next: run retrievers"
        return [("curate", "Curate"), ("evaluate", label)]
    return [("curate", "Curate"), ("evaluate", "Evaluate"), ("compare", "See the verdict")]
