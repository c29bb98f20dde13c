"""How a corpus is cut: the settings, the sizes that they give, and the borders in the text."""

import html
from collections.abc import Sequence

import streamlit as st

from evalkit.documents.chunking import DEFAULT, ChunkingConfig
from evalkit.documents.document import Chunk
from evalkit.reports.chunk_sizes import sizes_figure
from evalkit.reports.style import CONFIG, GRID, PALETTE
from evalkit.store.corpora import Corpus
from evalkit.store.files import File
from evalkit.ui.text import literal, marked
from evalkit.wording import count
from evalkit.workspace import shelf
from evalkit.workspace.folder import OpenWorkspace

_CHUNKS_A_PAGE = 20
_LONGEST_SHOWN = 20_000


def chunking_panel(ws: OpenWorkspace, corpus: Corpus) -> ChunkingConfig:
    panel = st.container(border=True)
    line = panel.container(horizontal=True, vertical_alignment="center", gap="medium")
    config = DEFAULT
    with line:
        if corpus.ready_made < corpus.document_count:
            config = _settings()
        else:
            st.caption("These chunks came ready-made, so they keep their borders and their ids.")
    sizes = shelf.chunk_sizes(ws, corpus, config)
    if not sizes.total:
        return config
    total, tip = f"{sizes.total:,}", None
    if sizes.estimated:
        total = f"≈ {round(sizes.total, 3 - len(str(sizes.total))):,}"
        tip = "From a sample of the documents."
    line.metric("Chunks", total, help=tip, width="content")
    line.metric(
        "Median size", f"{sizes.median:,}", help="About 4 characters make a token.", width="content"
    )
    # Off at first, since a browser takes longer over its first chart than over the whole page.
    if line.toggle("Chart the sizes", key="chart", bind="query-params"):
        panel.plotly_chart(sizes_figure(sizes), config=CONFIG, alt="How many chunks have each size")
    return config


def _settings() -> ChunkingConfig:
    size = st.slider(
        "Chunk size",
        *(100, 4000, DEFAULT.size, 100),
        key="size",
        bind="query-params",
        help="The most characters in a chunk. This is a preview: labels hold for any size, and "
        "Evaluate can compare several.",
    )
    share = st.slider(
        "Overlap",
        *(0, 50, 0, 5),
        format="%d%%",
        key="overlap",
        bind="query-params",
        help="How much of a chunk is repeated at the start of the next. It is highlighted below.",
    )
    return ChunkingConfig(size, size * share // 100)


def borders_view(ws: OpenWorkspace, corpus: Corpus, file: File, config: ChunkingConfig) -> None:
    key = f"chunks_{corpus.id}_{corpus.version}_{file.name}_{config}"
    first = (st.session_state.get(key, 1) - 1) * _CHUNKS_A_PAGE
    chunks, total = shelf.file_chunks(ws, corpus, file, config, first, _CHUNKS_A_PAGE)
    noun = "row" if file.documents > 1 and not file.ready_made else "chunk"
    with st.container(horizontal=True, vertical_alignment="center"):
        name = literal(file.name.rpartition("/")[2])
        st.markdown(f"**{name}** &nbsp; :gray[{count(total, noun)}]", width="stretch")
        if total > _CHUNKS_A_PAGE:
            st.pagination(-(-total // _CHUNKS_A_PAGE), max_visible_pages=5, key=key)
    with st.container(height=520, key=f"text_{abs(hash((key, first)))}"):
        st.html(_cards(chunks, first, file.ready_made))


def _cards(chunks: Sequence[Chunk], first: int, ready_made: bool) -> str:
    cards = []
    for index, chunk in enumerate(chunks):
        before = chunks[index - 1] if index else None
        repeated = (
            before.end - chunk.start if before and before.document_id == chunk.document_id else 0
        )
        facts = [
            f"id {chunk.id}" if ready_made else f"Chunk {first + index + 1:,}",
            count(len(chunk.text), "character"),
            f"page {chunk.page}" if chunk.page else "",
            " › ".join(chunk.headings),
        ]
        text = chunk.text[:_LONGEST_SHOWN] + "…" * (len(chunk.text) > _LONGEST_SHOWN)
        cards.append(
            f'<section style="border-left:3px solid {PALETTE[index % 2 * 4]};padding:.3rem .8rem '
            f'.7rem;border-bottom:1px solid {GRID};margin-bottom:.5rem">'
            '<div style="font-size:.8rem;opacity:.65;margin-bottom:.3rem;overflow-wrap:anywhere">'
            f"{html.escape(' · '.join(filter(None, facts)))}</div>"
            f"{marked(text, [(0, repeated)])}</section>"
        )
    return "".join(cards)
