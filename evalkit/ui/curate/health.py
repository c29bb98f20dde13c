"""Health: what the dataset is made of, and one click to fill what it lacks."""

import statistics

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit import wording
from evalkit.curation.flags import TITLES
from evalkit.curation.health import thin_values
from evalkit.generation.writer import Estimate
from evalkit.reports.health import counts_figure, documents_figure, lengths_figure, overlaps_figure
from evalkit.reports.style import CONFIG
from evalkit.store.datasets import Dataset
from evalkit.ui import shell
from evalkit.ui.curate.empty import no_rows
from evalkit.ui.curate.notices import show_notice
from evalkit.ui.jobs import cap_input, watch
from evalkit.ui.models import model_badge
from evalkit.ui.text import literal
from evalkit.workspace import generation, health, synthesis
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation_job import GenerateParams
from evalkit.workspace.health import ROWS_FOR_A_GAP, Health
from evalkit.workspace.models import chosen_model

_DOCUMENTS_LISTED = 500
_GAPS_OFFERED = 3


def health_view(ws: OpenWorkspace, dataset: Dataset) -> None:
    found = health.health(ws, dataset.name)
    statuses = ", ".join(f"{count:,} {status}" for status, count in found.statuses.items() if count)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{wording.count(found.counted, 'row')} counted**", width="content")
        show_notice(statuses)
    if not found.counted:
        no_rows(dataset.name, "There is nothing to chart. Rejected and dropped rows are left out.")
        return
    sampled = f" From a sample of {health.SAMPLE:,}." if found.counted > health.SAMPLE else ""
    with st.grid(2):
        if any(found.categories) or dataset.corpus_id:
            _categories(ws, found)
        if found.documents:
            _documents(ws, found)
        length = statistics.median(found.lengths)
        with st.card("Query length", caption=f"The median is {length:g} words.{sampled}"):
            _chart(lengths_figure(found.lengths), "lengths")
        if found.overlaps:
            median = statistics.median(found.overlaps)
            caption = f"The median is {median:.0%}. High overlap flatters keyword search.{sampled}"
            with st.card("Word overlap with the source", caption=caption):
                _chart(overlaps_figure(found.overlaps), "overlaps")
        if found.dimensions:
            _dimensions(ws, found)
        if found.flags:
            with st.card(
                "Flags", caption="On rows that nobody has reviewed. Review has them first."
            ):
                _chart(counts_figure({TITLES[name]: n for name, n in found.flags.items()}), "flags")


def _categories(ws: OpenWorkspace, found: Health) -> None:
    with st.card("Categories"), shell.errors_shown():
        params = None if ws.read_only else health.more_for_categories(ws, found)
        thin = list(params.settings.categories or ()) if params else []
        counts = {name or "(none)": count for name, count in found.categories.items()}
        _chart(counts_figure(dict.fromkeys(thin, 0) | counts, thin), "categories")
        _offer(ws, params, "in the thin categories")


def _documents(ws: OpenWorkspace, found: Health) -> None:
    total, missed = len(found.documents), len(found.missed)
    caption = f"{total - missed:,} of {total:,} have a query. The least covered come first."
    with st.card("Documents", caption=caption), shell.errors_shown():
        _chart(documents_figure(total - missed, missed), "coverage")
        listed = [(rows, name) for _, name, rows in found.documents[:_DOCUMENTS_LISTED]]
        bars = st.column_config.ProgressColumn(
            format="%d", width=110, max_value=max(found.documents[-1][2], 1)
        )
        st.dataframe(
            pd.DataFrame(listed, columns=["Rows", "Document"]),
            column_config={"Rows": bars},
            hide_index=True,
            height=180,
            row_height=28,
        )
        if not ws.read_only:
            _offer(ws, health.more_for_documents(ws, found), "on missed documents")


def _offer(ws: OpenWorkspace, params: GenerateParams | None, where: str) -> None:
    if params is None or not (forecast := generation.forecast(ws, params)).rows:
        return
    line, ready, cap = _spending(ws, where)
    label = f"Generate {wording.count(forecast.rows, 'row')} {where}"
    if line.button(label, f"more {where}", disabled=not ready):
        watch(generation.start(ws, params, cap))
    line.caption(_takes(forecast.estimate), width="content")


def _takes(estimate: Estimate) -> str:
    cost = "" if estimate.usage.cost == 0 else f"{wording.money(estimate.usage.cost)}, "
    return literal(f"{cost}about {wording.duration(estimate.seconds)}")


def _spending(ws: OpenWorkspace, key: str) -> tuple[DeltaGenerator, bool, float | None]:
    """A line for buttons that call the model, whether it can be called, and the spending cap."""
    free = chosen_model(ws).is_local
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = None if free else cap_input(width=170, **shell.kept(f"cap {key}"))
        line = st.container(horizontal=True, vertical_alignment="center")
    return line, model_badge(ws, key=key), cap


def _dimensions(ws: OpenWorkspace, found: Health) -> None:
    dataset = found.dataset.name
    with st.card("Dimensions"), shell.errors_shown():
        kept = shell.kept(f"health_dimension_{found.dataset.id}")
        name = st.selectbox("Dimension", [*found.dimensions], label_visibility="collapsed", **kept)
        counts = found.dimensions[name]
        thin = thin_values(counts, counts)
        _chart(counts_figure(counts, thin), "dimensions")
        offered = [v for v in thin[:_GAPS_OFFERED] if synthesis.can_add(ws, dataset, name, v)]
        if not offered or ws.read_only:
            return
        line, ready, cap = _spending(ws, "dimension")
        for value in offered:
            label = f"Generate {ROWS_FOR_A_GAP} rows for {literal(value)}"
            if line.button(label, disabled=not ready):
                watch(synthesis.more_for(ws, dataset, {name: value}, ROWS_FOR_A_GAP, cap))
        if ready:
            line.caption(
                _takes(synthesis.estimate_more(ws, dataset, ROWS_FOR_A_GAP)), width="content"
            )


def _chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, config=CONFIG, key=f"health_{key}")
