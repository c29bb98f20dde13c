import streamlit as st

from evalkit.ui import pickers, shell
from evalkit.ui.compare import charts, labels, selection
from evalkit.ui.compare.queries import queries_view
from evalkit.ui.compare.verdict import report_button, verdict_panel
from evalkit.ui.jobs import jobs_panel
from evalkit.ui.sample import sample_note
from evalkit.workspace.comparison import as_it_stands, require_rows
from evalkit.workspace.run_scores import runs_of

heading = st.container(horizontal=True, vertical_alignment="bottom")
with heading:
    ws = shell.page("Compare", "See which run wins, by how much, and on which queries.")

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    dataset = pickers.pick_dataset(ws)
if dataset is None:
    shell.empty_state("There is nothing to compare yet.", home="Load the sample, or add documents")

available = runs_of(ws, dataset)[::-1]
with controls:
    runs = selection.pick_runs(available) if available else []
with st.container():
    jobs_panel(ws, ["run", "complete"], f"dataset:{dataset.name}")
if not runs:
    missing = "Choose the runs to compare, above." if available else "This dataset has no runs yet."
    shell.empty_state(missing, evaluate="Run some retrievers")

with controls:
    metric = selection.pick_metric(min(run.depth for run in runs))
source_only = labels.wants_source_only()
with st.spinner("Scoring the runs"):
    if not source_only:
        labels.complete_if_due(ws, dataset.name, runs)
    comparison = as_it_stands(ws, runs, [metric], source_only=source_only)

if not comparison.standings.rows:
    labels.label_controls(comparison)
    if comparison.awaits_labels:
        shell.empty_state(
            "These rows have no labels yet. Their scores come once results are judged."
        )
    require_rows(comparison)

with heading:
    report_button(comparison)
verdict_panel(comparison)
with st.container():
    sample_note(ws, dataset)

views = {"Differences": charts.differences_view, "Queries": queries_view} if len(runs) > 1 else {}
views |= {
    "Slices": charts.slices_view,
    "Cut-offs": charts.cut_offs_view,
    "Speed": charts.speed_view,
    "History": charts.history_view,
    "All figures": charts.figures_view,
}
tabs = st.tabs(list(views), key="tab", on_change="rerun", bind="query-params")
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            view(comparison)
