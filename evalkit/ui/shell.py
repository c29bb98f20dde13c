"""What surrounds every page: its frame, the visitor's workspace, errors and empty states."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import streamlit as st

from evalkit.errors import EvalkitError, describe
from evalkit.ui import access
from evalkit.ui.text import literal
from evalkit.workspace.folder import OpenWorkspace

T = TypeVar("T")

log = logging.getLogger(__name__)

_ICON = str(Path(__file__).with_name("icon.svg"))
# A chart that is being drawn just as the theme changes keeps the old theme's text colour.
_CHART_TEXT = (
    ".main-svg :is(.cartesianlayer, .infolayer) text:not(.bartext-inside) "
    "{fill: currentColor !important}"
)

# Streamlit prints a page's traceback before `show_error` can take the keys out of it.
logging.getLogger("streamlit.error_util").addFilter(lambda _: bool(os.environ.get("EVALKIT_DEBUG")))


def frame() -> None:
    st.set_page_config(page_icon=_ICON, layout="wide")
    st.logo(_ICON)
    st.html(f"<style>{_CHART_TEXT}</style>")


def workspace() -> OpenWorkspace:
    """This visitor's hold on the workspace, with the keys that they typed."""
    access.require_admitted()
    if "workspace" not in st.session_state:
        read_only = os.environ.get("EVALKIT_READ_ONLY", "") not in ("", "0")
        st.session_state.workspace = OpenWorkspace(read_only=read_only)
    ws: OpenWorkspace = st.session_state.workspace
    return ws


def remembered(name: str, key: object, make: Callable[[], T]) -> T:
    """This visitor's last result, for as long as its key stays the same."""
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state[name] = key, make()
    result: T = st.session_state[name][1]
    return result


def kept(key: str) -> dict[str, Any]:
    """The arguments of a field that keeps its value while the visitor is on another page."""
    return {"key": key, "persist_state": "session"}


def page(title: str, purpose: str) -> OpenWorkspace:
    """Open a page with its title and what it is for, and give the workspace."""
    ws = workspace()
    st.session_state.page_title = title
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)
        if ws.read_only:
            st.badge("Read-only", icon=":material/lock:", color="gray")
    return ws


def link(name: str, label: str, query: Mapping[str, str | list[str]] | None = None) -> None:
    """A link to another page, such as "curate", with its selections."""
    icon = ":material/arrow_forward:"
    st.page_link(f"pages/{name}.py", label=label, icon=icon, query_params=query)


def empty_state(message: str, **next_steps: str) -> NoReturn:
    """Say what is missing, link to the pages that mend it, and end the page.

    For example `empty_state("No documents yet.", documents="Upload documents")`.
    """
    with st.container(border=True):
        st.markdown(message)
        with st.container(horizontal=True):
            for name, label in next_steps.items():
                link(name, label)
    st.stop()


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show the block's error where it stands, and carry on with the page."""
    try:
        yield
    except EvalkitError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    """Show any error as a message. True tells Streamlit to leave its traceback out."""
    ws = st.session_state.get("workspace")
    message = describe(error, secrets=ws.keys.values() if ws else ())
    if not isinstance(error, EvalkitError):
        log.error(message)
    st.error(literal(message), icon=":material/error:")
    return True
