import streamlit as st

from evalkit import wording
from evalkit.ui import shell
from evalkit.ui.generate import form, rows
from evalkit.ui.jobs import jobs_panel, watch
from evalkit.ui.models import model_badge, working
from evalkit.ui.pickers import pick_corpus, select
from evalkit.workspace import generation
from evalkit.workspace.models import chosen_model

ws = shell.page("Generate", "Write test queries from your documents, each with its evidence.")

choices = st.container(horizontal=True)
with choices:
    corpus = pick_corpus(ws)
if corpus is None:
    shell.empty_state(
        "Queries are written from documents, and there are none yet.",
        documents="Upload documents",
        dimensions="Start from dimensions instead",
    )
datasets = generation.datasets_of(ws, corpus)
with choices:
    dataset = form.dataset_name(corpus, datasets)
    count = form.row_count()

request_area = st.container()
busy = jobs_panel(
    ws, ["generate"], live=lambda job: rows.show_latest(ws, job.subject.partition(":")[2])
)

params = None
with request_area, shell.errors_shown():
    model = chosen_model(ws)
    params, cap = form.steered(ws, corpus, dataset, count, model)
    expected = form.forecast(ws, corpus, params)
    actions = st.container(horizontal=True, vertical_alignment="center")
    buttons = actions.container(horizontal=True, width="content")
    with actions:
        off = not model_badge(ws, model) or not expected.rows or generation.is_running(ws, dataset)
    label = f"Generate {wording.count(count, 'more row' if dataset in datasets else 'row')}"
    # Should someone change the model meanwhile, a click meant for the old one is not heard.
    shown = f"{model.name} {model.base_url}"
    wants_rows = buttons.button(label, type="primary", disabled=off, key=f"generate {shown}")
    wants_preview = buttons.button("Preview", disabled=off, key=f"preview {shown}")
    if expected.caveat:
        st.info(expected.caveat, icon=":material/info:")
    if wants_rows:
        st.session_state.pop("generate_preview", None)
        job_id = generation.start(ws, params, cap)
        select("dataset", dataset)
        watch(job_id)
    if wants_preview:
        with working("Writing the first rows") as progress:
            st.session_state.generate_preview = (
                params,
                generation.preview(ws, params, progress, cap),
            )

previewed, preview = st.session_state.get("generate_preview", (None, None))
if preview and previewed == params:
    rows.show_preview(preview)
if dataset in datasets and not busy:
    rows.show_dataset(ws, dataset, datasets[dataset])
