"""The fields of a connection. Each function draws them and gives the settings as typed."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalkit.errors import InputError
from evalkit.retrievers.connection import EngineConnection, HttpConnection
from evalkit.retrievers.engines.catalogue import ENGINES, EngineKind

_GUESSED = "Guessed if empty"


class Form:
    """Widgets keyed by `key`, that start from a saved connection's values or the defaults."""

    def __init__(self, key: str, saved: Mapping[str, Any]) -> None:
        self._key = key
        self._saved = saved
        self.settings: dict[str, Any] = {}

    def field(self, widget: Any, name: str, label: str, **options: Any) -> Any:
        self.settings[name] = widget(
            label, value=self._start(name), key=f"{self._key}_{name}", **options
        )
        return self.settings[name]

    def text(self, name: str, label: str, **options: Any) -> None:
        self.field(st.text_input, name, label, **options)

    def choice(self, name: str, label: str, options: tuple[str, ...]) -> str:
        start = self._saved.get(name)
        index = options.index(start) if start in options else 0
        chosen = st.selectbox(label, options, index, key=f"{self._key}_{name}", width=160)
        self.settings[name] = chosen
        return chosen

    def _start(self, name: str) -> Any:
        field = (HttpConnection.model_fields | EngineConnection.model_fields)[name]
        return self._saved.get(name, "" if field.is_required() else field.default)


def http_fields(form: Form, saved_headers: Mapping[str, str], key: str) -> str:
    """Gives the headers as typed, for `parse_headers`."""
    with st.container(horizontal=True):
        method = form.choice("method", "Method", ("POST", "GET"))
        example = "http://localhost:8000/search" + (
            "?q={{query}}&k={{k}}" if method == "GET" else ""
        )
        form.text("url", "Address", placeholder=example)
    with st.container(horizontal=True):
        if method == "POST":
            tip = "JSON. `{{query}}` is sent as text whatever it holds, and `{{k}}` is the depth."
            form.field(st.text_area, "body", "Body", help=tip)
        headers = st.text_area(
            "Headers",
            "\n".join(f"{name}: {value}" for name, value in saved_headers.items()),
            key=f"{key}_headers",
            placeholder="Authorization: Bearer {{secret.API_KEY}}",
            help="One a line. Write `{{secret.NAME}}` for a key, and you are asked for it below.",
        )
    with st.container(horizontal=True):
        tip = "A JMESPath path into the reply, such as `data.hits`."
        form.text("results_path", "Path to the results", placeholder=_GUESSED, help=tip)
        for name in ("id", "text", "score"):
            form.text(f"{name}_path", f"Path to a result's {name}", placeholder=_GUESSED)
    with st.expander("More settings"):
        _patience(form)
    return headers


def parse_headers(typed: str) -> dict[str, str]:
    lines = [line.partition(":") for line in typed.splitlines() if line.strip()]
    if not all(colon for _, colon, _ in lines):
        raise InputError("Write each header as Name: value.")
    return {name.strip(): value.strip() for name, _, value in lines}


def engine_fields(form: Form, kind: EngineKind) -> None:
    engine = ENGINES[kind]
    with st.container(horizontal=True):
        form.text("url", "Address", placeholder=engine.example_url)
        form.text("collection", engine.collection_word.capitalize())
        form.text("text_field", "Text field")
    with st.container(horizontal=True):
        by_vector = form.choice("mode", "Search by", engine.modes) != "keyword"
        if by_vector:
            form.text(
                "embedding_model",
                "Embedding model",
                placeholder="The server's own"
                if engine.embeds
                else "openai/text-embedding-3-small",
                help="The model that made the stored vectors. `local` is all-MiniLM-L6-v2.",
            )
        if "vector_field" in engine.settings and (by_vector or kind == "milvus"):
            form.text(
                "vector_field", "Vector field", placeholder=engine.vector_field or "The only one"
            )
        if "distance" in engine.settings:
            form.choice("distance", "Distance", ("cosine", "l2", "inner_product"))
    with st.expander("More settings"):
        with st.container(horizontal=True):
            form.text(
                "id_field",
                "Id field",
                placeholder="id" if kind == "pgvector" else "The engine's own ids",
            )
            if "username" in engine.settings:
                form.text("username", "User name", placeholder="None, with an API key")
            if by_vector:
                form.text("query_prefix", "Query prefix", placeholder="Such as query: for E5")
            if "grpc_port" in engine.settings:
                form.field(
                    st.number_input,
                    "grpc_port",
                    "gRPC port",
                    min_value=1,
                    max_value=65535,
                    placeholder="50051",
                )
        if "query_template" in engine.settings:
            example = (
                '{"query": {"multi_match": {"query": "{{query}}", "fields": ["title^2", "text"]}}}'
            )
            tip = (
                "Sent in place of the usual search. It takes `{{query}}`, `{{k}}` and `{{vector}}`."
            )
            form.field(st.text_area, "query_template", "Search body", placeholder=example, help=tip)
        _patience(form)


def _patience(form: Form) -> None:
    with st.container(horizontal=True):
        form.field(
            st.number_input,
            "timeout",
            "Timeout (seconds)",
            min_value=0.01,
            max_value=600.0,
            step=5.0,
            format="%g",
        )
        form.field(st.number_input, "concurrency", "Queries at once", min_value=1, max_value=64)
