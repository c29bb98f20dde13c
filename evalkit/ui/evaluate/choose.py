"""Choosing the retrievers of a sweep, and starting it."""

from dataclasses import dataclass

import streamlit as st

from evalkit import limits, wording
from evalkit.documents.chunking import DEFAULT
from evalkit.errors import InputError
from evalkit.llm.providers import PROVIDERS
from evalkit.retrievers.reranked import CANDIDATES
from evalkit.store.corpora import Corpus
from evalkit.store.datasets import Dataset, counted
from evalkit.store.runs import DEPTH
from evalkit.ui import shell
from evalkit.ui.evaluate.needs import show_needs
from evalkit.ui.jobs import watch
from evalkit.ui.text import literal
from evalkit.workspace import connections, corpora, runs, table
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.models import chosen_embedder
from evalkit.workspace.setups import TITLES, Reranking, Setup, sweep

_BUILT_IN = {
    "bm25": "Finds the chunks that share the query's words. It needs no model.",
    "dense": "Finds the chunks whose embeddings are nearest to the query's.",
    "hybrid": "Fuses the rankings of those two.",
}
_RERANKING: tuple[Reranking, ...] = ("off", "on", "both")
_SIZES = ["250", "500", "1000", "2000", "4000"]
_FILE_TYPES = "TREC, CSV or JSON, with each query's id or text, and its results in order."


@dataclass(frozen=True)
class _Options:
    sizes: list[str]
    overlap: int
    embedders: list[str]
    rerank: Reranking
    depth: int
    accepted_only: bool
    name: str


def choose_and_run(ws: OpenWorkspace, dataset: Dataset) -> None:
    corpus = None if dataset.corpus_id is None else corpora.get(ws, dataset.corpus_id)
    statuses = table.status_counts(ws, dataset.name)
    if not counted(statuses):
        with st.container(border=True):
            st.markdown("This dataset has no rows to run.")
            shell.link("curate", "Import or restore rows", {"dataset": dataset.name})
        return
    with st.container(border=True):
        ticked = _tick(ws, corpus)
        options = _options(ws, corpus, statuses["accepted"])
        with st.expander("Your own retriever", expanded=corpus is None):
            upload = st.file_uploader(
                "A file of results", help=_FILE_TYPES, key=f"results_{dataset.id}"
            )
            shell.link("settings", "Connect an HTTP endpoint or an engine", {"part": "Connections"})
            st.caption("Python code, LangChain and LlamaIndex run from the command line:")
            st.code("evalkit run --dataset NAME --retriever python:module:name", "shell")
        with shell.errors_shown():
            # The file is read only when the run starts: this stands for it until then.
            pending = [Setup(kind="file")] if upload else []
            setups = _sweep(ws, dataset, [*ticked, *pending], options)
            rows = statuses["accepted"] if options.accepted_only else counted(statuses)
            line = st.container(horizontal=True, vertical_alignment="center")
            button = line.empty()
            line.caption(
                f"{wording.count(len(setups), 'run')} of {wording.count(rows, 'row')}",
                width="content",
            )
            ready, cap = show_needs(ws, dataset, setups, line, "sweep")
            if button.button("Run", type="primary", disabled=not (ready and setups)):
                handed: runs.Handed = {}
                if upload:
                    file = runs.results_file(ws, dataset, upload.name, upload.getvalue(), handed)
                    setups = _sweep(ws, dataset, [*ticked, file], options)
                name = options.name.strip() or None
                watch(runs.start_runs(ws, dataset, setups, name=name, handed=handed, max_cost=cap))


def _tick(ws: OpenWorkspace, corpus: Corpus | None) -> list[str]:
    ticked = []
    with st.container(horizontal=True, gap="medium"):
        for kind, tip in _BUILT_IN.items() if corpus else ():
            if st.checkbox(TITLES[kind], True, help=tip, **shell.kept(f"tick_{kind}")):
                ticked.append(kind)
        for name in connections.saved(ws):
            if st.checkbox(literal(name), **shell.kept(f"tick_connection_{name}")):
                ticked.append(name)
    if corpus is None:
        st.caption("This dataset has no corpus, so it can only evaluate a retriever of your own.")
    return ticked


def _options(ws: OpenWorkspace, corpus: Corpus | None, accepted: int) -> _Options:
    sizes: list[str] = []
    overlap = 0
    with st.expander("Sweep chunk sizes, models and reranking"):
        with st.container(horizontal=True):
            if corpus and corpus.ready_made < corpus.document_count:
                sizes = st.multiselect(
                    "Chunk sizes",
                    _SIZES,
                    str(DEFAULT.size),
                    accept_new_options=True,
                    help="In characters. You can type any other. The same labels score them all.",
                    **shell.kept("sweep_sizes"),
                )
                overlap = st.number_input(
                    "Overlap",
                    0,
                    step=50,
                    help="In characters.",
                    width=130,
                    **shell.kept("sweep_overlap"),
                )
            usual = chosen_embedder(ws).name
            known = [
                f"{name}/{model}"
                for name, each in PROVIDERS.items()
                for model in each.embedding_models
            ]
            embedders = st.multiselect(
                "Embedding models",
                list(dict.fromkeys([usual, "local", *known])),
                usual,
                accept_new_options=True,
                help="`local` is MiniLM, an English model. You can type any `provider/model`.",
                **shell.kept(f"sweep_embedders_{usual}"),
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            rerank = st.segmented_control(
                "Reranking",
                _RERANKING,
                default=_RERANKING[0],
                required=True,
                format_func=str.capitalize,
                help=f"An embedded English cross-encoder reorders the top {CANDIDATES}.",
                **shell.kept("sweep_rerank"),
            )
            depth = st.number_input(
                "Results a query",
                1,
                limits.DEPTH,
                DEPTH,
                10,
                width=150,
                **shell.kept("sweep_depth"),
            )
            name = st.text_input("Name", placeholder="After its settings", key="sweep_name")
            only = st.toggle(
                f"Accepted rows only ({accepted:,})",
                disabled=not accepted,
                **shell.kept("sweep_accepted"),
            )
    return _Options(sizes, overlap, embedders, rerank, depth, only and accepted > 0, name)


def _sweep(
    ws: OpenWorkspace, dataset: Dataset, retrievers: list[str | Setup], options: _Options
) -> list[Setup]:
    for size in options.sizes:
        if not size.strip().isdecimal():
            raise InputError(f"A chunk size is a whole number of characters, not {size!r}.")
    return sweep(
        ws,
        dataset,
        retrievers,
        chunk_sizes=sorted(map(int, options.sizes)),
        overlap=options.overlap,
        embedders=options.embedders,
        rerank=options.rerank,
        depth=options.depth,
        accepted_only=options.accepted_only,
    )
