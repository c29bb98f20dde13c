import streamlit as st

from evalkit.ui import shell
from evalkit.ui.dimensions import chooser
from evalkit.ui.dimensions.desk import PROBLEM, Desk
from evalkit.ui.dimensions.fields import fields_step
from evalkit.ui.dimensions.options import options_step
from evalkit.ui.dimensions.queries import latest_queries, queries_step
from evalkit.ui.dimensions.tuples import tuples_step
from evalkit.ui.jobs import jobs_panel
from evalkit.workspace import synthesis
from evalkit.workspace.dimensions import definitions, queries

ws = shell.page("Dimensions", "Describe how your users' queries differ, and cover it all.")

names = definitions.names(ws)
if not names:
    chooser.first_definition(ws)
    st.stop()

saved = chooser.pick_definition(ws, names)
desk = Desk(ws, saved, queries.tally(ws, saved), synthesis.is_running(ws, saved.id))
step = chooser.pick_step(desk)

with st.container():
    live = step == "queries" and desk.busy
    jobs_panel(ws, ["synthesize"], live=(lambda _: latest_queries(desk)) if live else None)
    if problem := st.session_state.pop(PROBLEM, None):
        shell.show_error(problem)

steps = {
    "fields": fields_step,
    "options": options_step,
    "tuples": tuples_step,
    "queries": queries_step,
}
with st.container(key=f"step_body_{step}"):
    steps[step](desk)
