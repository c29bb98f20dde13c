"""Who is making changes, and telling them what came of each."""

import uuid
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import streamlit as st

from evalkit.errors import EvalkitError
from evalkit.ui import shell
from evalkit.ui.text import literal


def reviewer() -> str:
    """Names this browser tab in the edit log."""
    return str(st.session_state.setdefault("reviewer", uuid.uuid4().hex))


def tell(message: str) -> None:
    """Leave a message for `show_notice`. Callbacks run before the page is drawn."""
    st.session_state.curate_notice = (message, False)


def warn(message: str) -> None:
    """A warning outlasts every redraw, until the next message or `dismiss`."""
    st.session_state.curate_notice = (message, True)


def dismiss() -> None:
    st.session_state.pop("curate_notice", None)


def keep_notice_within(place: Hashable) -> None:
    """A notice does not follow the visitor to another dataset or view."""
    shell.remembered("curate_place", place, dismiss)


@contextmanager
def refusals_told() -> Iterator[None]:
    try:
        yield
    except EvalkitError as error:
        warn(str(error))


def take_notice(otherwise: str) -> tuple[str, bool]:
    """The message that was left, and whether it is a warning."""
    message, grave = st.session_state.get("curate_notice", (otherwise, False))
    if not grave:
        dismiss()
    return message, grave


def show_notice(otherwise: str = "") -> None:
    """Always takes up one place, so that what follows is neither moved nor drawn anew."""
    message, grave = take_notice(otherwise)
    if grave:
        st.warning(literal(message), icon=":material/warning:")
    else:
        st.caption(literal(message) or "&nbsp;")
