"""The model in use, shown beside the button that calls it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from evalkit.errors import EvalkitError
from evalkit.llm.choice import ModelChoice
from evalkit.llm.embedded import Progress
from evalkit.llm.endpoint import find_endpoint
from evalkit.ui import shell
from evalkit.ui.keys import key_prompt
from evalkit.ui.text import literal
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.models import chosen_model

_MODELS_TAB = {"part": "Models"}


def model_badge(ws: OpenWorkspace, choice: ModelChoice | None = None, key: str = "model") -> bool:
    """Name the model, and ask for its key if that is missing. True if it can be called.

    Give each badge on one page a `key` of its own.
    """
    try:
        choice = choice or chosen_model(ws)
        endpoint = None if choice.is_local else find_endpoint(choice, ws.keys)
    except EvalkitError as error:
        st.warning(literal(error), icon=":material/warning:")
        settings_link()
        return False
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        name = "local: embedded, free" if endpoint is None else choice.name
        if endpoint and endpoint.url != endpoint.provider.base_url:
            name += f" at {endpoint.url}"
        st.caption(f":material/smart_toy: {literal(name)}", width="content")
        if not ws.read_only:
            st.page_link("pages/settings.py", label=":small[Change]", query_params=_MODELS_TAB)
    if endpoint and endpoint.lacks_key and not ws.read_only:
        key_prompt(ws, endpoint, key)
        return False
    return not ws.read_only


def settings_link() -> None:
    shell.link("settings", "Choose a model in Settings", _MODELS_TAB)


@contextmanager
def working(label: str) -> Iterator[Progress]:
    """A spinner around a call to a model, with a bar for its download if one is needed."""
    bar = st.empty()

    def show(step: str, fraction: float | None) -> None:
        bar.progress(fraction or 0.0, literal(step))

    try:
        with st.spinner(label, show_time=True):
            yield show
    finally:
        bar.empty()
