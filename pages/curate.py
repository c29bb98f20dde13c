import streamlit as st

from evalkit.ui import pickers, shell
from evalkit.ui.curate.desk import desk_for
from evalkit.ui.curate.exporting import export_panel
from evalkit.ui.curate.flags import keep_flags_fresh
from evalkit.ui.curate.health import health_view
from evalkit.ui.curate.history import history_view
from evalkit.ui.curate.importing import import_panel
from evalkit.ui.curate.labels import labels_view
from evalkit.ui.curate.menu import dataset_menu, no_dataset_yet
from evalkit.ui.curate.notices import keep_notice_within
from evalkit.ui.curate.review import review_view
from evalkit.ui.curate.table import table_view
from evalkit.ui.jobs import jobs_panel

VIEWS = {
    "Review": review_view,
    "Table": table_view,
    "Labels": labels_view,
    "Health": health_view,
    "History": history_view,
    "Import": import_panel,
    "Export": export_panel,
}

with st.container(horizontal=True, vertical_alignment="bottom"):
    ws = shell.page("Curate", "Accept, edit or reject rows beside their evidence.")
    if dataset := pickers.pick_dataset(ws):
        dataset_menu(ws, dataset)
if dataset is None:
    no_dataset_yet(ws)
    st.stop()

# One container, so that the tabs keep their place, and any open cell, as jobs come and go.
with st.container():
    jobs_panel(ws, subject=f"dataset:{dataset.name}")
    keep_flags_fresh(ws, dataset.name)

tabs = st.tabs(list(VIEWS), key="view", on_change="rerun", bind="query-params")
for tab, view in zip(tabs, VIEWS.values(), strict=True):
    if tab.open:
        keep_notice_within((dataset.id, view))
        # A verdict given on the way out of Review counts here, or is told as refused.
        desk_for(ws, dataset).await_verdict()
        with tab:
            view(ws, dataset)
