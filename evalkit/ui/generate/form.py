"""What to generate, and what that will take."""

from collections.abc import Collection

import streamlit as st

from evalkit import limits, wording
from evalkit.datasets.rows import CATEGORIES
from evalkit.generation.prompts import CATEGORIES as MEANINGS
from evalkit.generation.settings import EXAMPLES_PER_CHUNK, MOST_PER_CHUNK
from evalkit.llm.choice import ModelChoice
from evalkit.store.corpora import Corpus
from evalkit.ui.jobs import cap_input
from evalkit.ui.pickers import select
from evalkit.ui.shell import kept, remembered
from evalkit.workspace import corpora, generation
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation import Forecast
from evalkit.workspace.generation_job import GenerateParams

_DOCUMENTS_LISTED = 5000


def dataset_name(corpus: Corpus, existing: Collection[str]) -> str:
    """An existing dataset of the corpus, to add to, or a new name."""
    linked = st.query_params.get("dataset")
    first = linked if linked in existing else f"{corpus.name} queries"[: limits.NAME_LENGTH]
    key = f"generate_dataset_{corpus.id}"
    typed = st.text_input(
        "Dataset",
        st.session_state.setdefault(f"{key}_first", first),
        key=key,
        help="A new name makes a dataset. The name of an existing one adds rows to it.",
        width=340,
    )
    name = " ".join((typed or "").split())
    st.session_state[f"{key}_first"] = name
    if name in existing:
        select("dataset", name)
    return name


def row_count() -> int:
    usual = generation.DEFAULT_COUNT
    return int(
        st.number_input("Rows", 1, limits.ROWS, usual, 50, width=160, **kept("generate_count"))
    )


def steered(
    ws: OpenWorkspace, corpus: Corpus, dataset: str, count: int, model: ModelChoice
) -> tuple[GenerateParams, float | None]:
    """The request with the user's steering, and the spending cap."""
    with st.expander("Steer the queries, or cap the cost"):
        left, right = st.columns(2)
        instructions = left.text_area(
            "Instructions",
            placeholder="Write as a new employee would, in a hurry.",
            **kept("generate_instructions"),
        )
        examples = right.text_area(
            "Examples of real queries, one a line",
            placeholder="how do i get my laptop replaced\nparental leave contractors",
            **kept("generate_examples"),
        )
        mix = _mix(generation.usual_mix(model))
        sources = _sources(ws, corpus)
        with st.container(horizontal=True):
            per_chunk = st.number_input(
                "Most rows from one chunk",
                1,
                MOST_PER_CHUNK,
                EXAMPLES_PER_CHUNK,
                help="No chunk gives a second row until every chunk has given one.",
                **kept("generate_per_chunk"),
                width=200,
            )
            seed = st.number_input(
                "Seed",
                0,
                help="Another seed picks other chunks.",
                width=200,
                **kept("generate_seed"),
            )
            cap = cap_input(disabled=model.is_local, width=200, **kept("generate_cap"))
    params = generation.request(
        ws,
        corpus.name,
        dataset,
        count,
        llm=model,
        examples_per_chunk=per_chunk,
        categories=mix,
        instructions=instructions,
        example_queries=examples.splitlines(),
        documents=sources,
        seed=seed,
    )
    return params, cap


def forecast(ws: OpenWorkspace, corpus: Corpus, params: GenerateParams) -> Forecast:
    """Show the estimate, which is worked out again only when the request changes."""
    asked = (ws.stamp, corpus.version, params)
    with st.spinner("Estimating"):
        expected = remembered("generate_forecast", asked, lambda: generation.forecast(ws, params))
    usage = expected.estimate.usage
    if not expected.rows:
        st.warning("These documents hold nothing to ask about.", icon=":material/warning:")
        return expected
    with st.container(horizontal=True, gap="large"):
        figures = {
            "Estimated cost": wording.money(usage.cost).capitalize(),
            "Time": wording.duration(expected.estimate.seconds),
            "Calls": f"{usage.calls:,}",
            "Tokens": f"{usage.tokens:,}",
            "Chunks": f"{expected.chunks:,}",
            "Documents": f"{expected.documents:,} of {corpus.document_count:,}",
        }
        for label, figure in figures.items():
            st.metric(label, figure, width="content")
    if expected.rows < (params.settings.count or 0):
        st.warning(
            f"These chunks can give at most {wording.count(expected.rows, 'row')}. "
            "Add documents, or allow more rows from one chunk.",
            icon=":material/warning:",
        )
    return expected


def _mix(usual: dict[str, float]) -> dict[str, float]:
    st.caption("The mix of categories, as weights. A weight of 0 leaves a category out.")
    mix = {}
    for column, name in zip(st.columns(len(CATEGORIES)), CATEGORIES, strict=True):
        meaning = MEANINGS[name].partition(", with")[0]
        mix[name] = column.number_input(
            name.replace("_", " ").capitalize(),
            0,
            100,
            int(usual.get(name, 0)),
            help=f"{meaning.capitalize()}." if name in usual else "This model cannot write these.",
            disabled=name not in usual,
            **kept(f"generate_{name}_{usual.get(name)}"),
        )
    return dict(mix)


def _sources(ws: OpenWorkspace, corpus: Corpus) -> list[str]:
    if corpus.document_count > _DOCUMENTS_LISTED:
        return []
    sources = sorted({document.source for document in corpora.documents(ws, corpus)})
    return st.multiselect(
        "Only these documents",
        sources,
        placeholder="All documents",
        **kept(f"generate_documents_{corpus.id}"),
    )
