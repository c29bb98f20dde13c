"""Asking for a provider's key or a connection's secrets."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalkit.llm.endpoint import Endpoint
from evalkit.retrievers.connection import Connection
from evalkit.retrievers.secrets import find_secret, origin, typed_key, variable
from evalkit.ui.text import literal
from evalkit.workspace import connections
from evalkit.workspace.folder import OpenWorkspace


def key_prompt(ws: OpenWorkspace, endpoint: Endpoint, key: str) -> None:
    """Take a key for this address alone."""

    def keep(typed: str) -> None:
        if typed.strip():
            ws.keys[endpoint.key_name] = typed.strip()

    field = f"key_{key}_{endpoint.key_name}"
    _ask(f"API key for {literal(endpoint.url)}", field, keep, "Paste a key and press Enter")


def secrets_prompt(
    ws: OpenWorkspace, connection: Connection, key: str, *, always: bool = False
) -> bool:
    """Ask for the secrets that are missing, or for all. True if the connection has them all."""
    ready = True
    for name in connection.secret_names:
        known = find_secret(connection, name, ws.keys) is not None
        ready &= known
        if always or not known:
            _ask(
                f"Secret {literal(name)} for {literal(origin(connection.url))}",
                f"secret_{key}_{connection.name}_{typed_key(connection, name)}",
                partial(connections.keep_secret, ws, connection, name),
                "Set. Paste another to replace it" if known else "Paste it and press Enter",
                f" To share one, start evalkit with `{variable(name)}` and "
                f"`{variable(name)}_URL` set.",
            )
    return ready


def _ask(
    label: str, field: str, keep: Callable[[str], None], placeholder: str, more_help: str = ""
) -> None:
    """The field is emptied at once, so that no other address can get what was typed."""

    def typed() -> None:
        keep(st.session_state[field])
        st.session_state[field] = ""

    st.text_input(
        label,
        type="password",
        key=field,
        on_change=typed,
        autocomplete="off",
        placeholder=placeholder,
        help=f"It is yours alone: held in memory for this browser tab, and never saved.{more_help}",
    )
