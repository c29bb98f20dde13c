import streamlit as st

from evalkit.ui import shell
from evalkit.ui.evaluate.choose import choose_and_run
from evalkit.ui.evaluate.results import results_panel
from evalkit.ui.evaluate.saved import saved_runs_panel
from evalkit.ui.jobs import jobs_panel
from evalkit.ui.pickers import pick_dataset
from evalkit.workspace.run_scores import runs_of

ws = shell.page("Evaluate", "Choose retrievers, and run them on a dataset's queries.")

dataset = pick_dataset(ws)
if dataset is None:
    shell.empty_state(
        "There is no dataset to evaluate on yet.",
        generate="Generate queries from documents",
        curate="Import queries",
    )

if not ws.read_only:
    choose_and_run(ws, dataset)
jobs_panel(ws, ["run", "complete"], f"dataset:{dataset.name}")

if runs := runs_of(ws, dataset):
    with shell.errors_shown():
        results_panel(ws, dataset, runs)
    if not ws.read_only:
        saved_runs_panel(ws, dataset, runs)
elif ws.read_only:
    st.caption("This dataset has no runs.")
