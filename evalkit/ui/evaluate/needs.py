"""What some runs need before they start: their models, their secrets and their cost."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit import wording
from evalkit.store.datasets import Dataset
from evalkit.ui.jobs import cap_input
from evalkit.ui.keys import secrets_prompt
from evalkit.ui.models import model_badge
from evalkit.ui.text import literal
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.setups import Setup, embedding_costs


def show_needs(
    ws: OpenWorkspace, dataset: Dataset, setups: Sequence[Setup], line: DeltaGenerator, key: str
) -> tuple[bool, float | None]:
    """The models go on `line`, beside the button. Gives whether all is ready, and the cap."""
    costs = embedding_costs(ws, dataset, setups)
    with line:
        ready = [model_badge(ws, model, f"{key}_{model.name}") for model in costs]
    remotes = {setup.source: setup.connection for setup in setups if setup.connection}
    ready += [secrets_prompt(ws, connection, key) for connection in remotes.values()]
    cap = None
    if paid := [cost for model, cost in costs.items() if not model.is_local]:
        known = [cost for cost in paid if cost is not None]
        estimate = wording.money(sum(known) if len(known) == len(paid) else None)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            cap = cap_input(key=f"{key}_cap", width=170)
            st.caption(f"Embedding: {literal(estimate)}, less whatever was embedded before.")
    return all(ready), cap
