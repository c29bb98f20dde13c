"""Setting up, testing and sampling connections to the user's own retrievers."""

import json
import re
from collections.abc import Callable

import streamlit as st

from evalkit import wording
from evalkit.errors import EvalkitError, InputError
from evalkit.retrievers.connection import Connection, EngineConnection, parse_connection
from evalkit.retrievers.engines.catalogue import ENGINES
from evalkit.ui import shell
from evalkit.ui.keys import secrets_prompt
from evalkit.ui.models import model_badge
from evalkit.ui.settings.connection_form import Form, engine_fields, http_fields, parse_headers
from evalkit.ui.text import literal
from evalkit.workspace import connections
from evalkit.workspace.folder import OpenWorkspace

_KINDS = {"http": "HTTP endpoint"} | {kind: engine.title for kind, engine in ENGINES.items()}
_REPLY_SHOWN = 5000


def connections_panel(ws: OpenWorkspace) -> None:
    saved = connections.saved(ws)
    if ws.read_only:
        for name, connection in saved.items():
            st.text(f"{name}: {_KINDS[connection.kind]}")
        return
    if "connection_to_show" in st.session_state:
        st.session_state.connection_shown = st.session_state.pop("connection_to_show")
    shown = None
    if saved:
        line = st.container(horizontal=True, vertical_alignment="bottom")
        shown = line.selectbox(
            "Connection",
            list(saved),
            None,
            key="connection_shown",
            placeholder="Add a new one",
            width=340,
        )
        if shown and line.button("Add another", icon=":material/add:"):
            _show(None, "")
    if message := st.session_state.pop("connection_message", ""):
        st.success(literal(message), icon=":material/check_circle:")
    with st.container(border=True):
        _editor(ws, saved.get(shown or ""))
    if isinstance(engine := saved.get(shown or ""), EngineConnection):
        _sampler(ws, engine)


def _editor(ws: OpenWorkspace, saved: Connection | None) -> None:
    values = saved.model_dump() if saved else {}
    key = f"connection_{st.session_state.get('connection_edits', 0)}_{saved.name if saved else ''}"
    with st.container(horizontal=True):
        name = st.text_input(
            "Name", values.get("name", ""), key=f"{key}_name", placeholder="production"
        )
        kind = st.selectbox(
            "Kind",
            list(_KINDS),
            list(_KINDS).index(values.get("kind", "http")),
            format_func=_KINDS.__getitem__,
            key=f"{key}_kind",
            disabled=saved is not None,
        )
    form, headers = Form(f"{key}_{kind}", values), None
    if kind in ENGINES:
        engine_fields(form, kind)
        guarded = st.toggle(
            "It needs a key or a password", bool(values.get("secret")), key=f"{key}_guarded"
        )
        usual = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_0123456789")[:60] or kind.upper()
        form.settings["secret"] = (values.get("secret") or usual) if guarded else ""
    else:
        headers = http_fields(form, values.get("headers", {}), key)

    def typed() -> Connection:
        extra = {} if headers is None else {"headers": parse_headers(headers)}
        return parse_connection(form.settings | extra | {"name": name, "kind": kind})

    _credentials(ws, typed)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input(
            "Test query", key="connection_query", placeholder="A query that it should answer"
        )
        test, save = st.button("Test connection"), st.button("Save connection", type="primary")
        if saved:
            with st.popover("Delete"):
                st.caption("Runs made with it stay.")
                if st.button("Delete connection"):
                    connections.delete(ws, saved.name)
                    _show(None, f"Deleted {saved.name}.")
    with shell.errors_shown():
        if test:
            if not query.strip():
                raise InputError("Type a test query first.")
            with st.spinner("Searching", show_time=True):
                trial = connections.try_out(ws, typed(), query)
            _trial(trial)
        if save:
            kept = connections.save(ws, typed().model_dump(), was=saved.name if saved else "")
            _show(kept.name, f"Saved {kept.name}. Tick it on the Evaluate page to run it.")


def _credentials(ws: OpenWorkspace, typed: Callable[[], Connection]) -> None:
    try:
        connection = typed()
        model = connections.embedding_model(ws, connection)
    except EvalkitError:
        return  # Testing or saving says what is wrong; a form half filled in need not.
    secrets_prompt(ws, connection, "editor", always=True)
    if model:
        model_badge(ws, model, key="connection_model")


def _show(name: str | None, message: str) -> None:
    st.session_state.connection_to_show = name
    st.session_state.connection_message = message
    st.session_state.connection_edits = st.session_state.get("connection_edits", 0) + 1
    st.rerun()


def _trial(trial: connections.Trial) -> None:
    found = f"{wording.count(len(trial.results), 'result')} in {trial.seconds * 1000:,.0f} ms."
    if trial.error:
        st.error(literal(trial.error), icon=":material/error:")
    elif not trial.results:
        st.warning(f"It answered with {found}", icon=":material/warning:")
    else:
        st.success(found, icon=":material/check_circle:")
        rows = [
            {"Id": r.doc_id, "Score": r.score, "Text": r.metadata.get("text")}
            for r in trial.results
        ]
        st.dataframe(rows, column_config={"Text": st.column_config.TextColumn(width="large")})
        if not any(row["Text"] for row in rows):
            st.caption(
                "No text was found, so these ids must be the ones that your corpus or labels use."
            )
    if trial.reply is not None:
        with st.expander("The reply as it came", expanded=bool(trial.error)):
            st.code(json.dumps(trial.reply, indent=2, ensure_ascii=False)[:_REPLY_SHOWN], "json")


def _sampler(ws: OpenWorkspace, connection: EngineConnection) -> None:
    with st.container(border=True):
        st.markdown("**Sample its chunks into a corpus**")
        st.caption("Generate queries from the sample. Runs then search the whole collection.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            corpus = st.text_input("Corpus", connection.name, key=f"sample_into_{connection.name}")
            count = st.number_input(
                "Chunks", 1, connections.LARGEST_SAMPLE, connections.SAMPLE_SIZE, 500
            )
            asked = st.button("Sample")
        if asked:
            with shell.errors_shown():
                with st.spinner("Sampling", show_time=True):
                    filled = connections.sample_corpus(ws, connection.name, corpus, count)
                held = wording.count(filled.document_count, "chunk")
                st.success(
                    literal(f"{filled.name} now holds {held}."), icon=":material/check_circle:"
                )
                shell.link("generate", "Generate queries from it", {"corpus": filled.name})
