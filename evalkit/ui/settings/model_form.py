"""Pick a model, give its key and test it, on the Settings page."""

import streamlit as st

from evalkit.errors import EvalkitError
from evalkit.llm.choice import LOCAL, ModelChoice, choose
from evalkit.llm.embedded import EMBEDDER, INSTRUCTION_MODEL, is_downloaded
from evalkit.llm.endpoint import find_endpoint
from evalkit.llm.pricing import price
from evalkit.llm.providers import PROVIDERS
from evalkit.ui.keys import key_prompt
from evalkit.ui.models import working
from evalkit.ui.shell import errors_shown, show_error
from evalkit.ui.text import literal
from evalkit.workspace import models
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation import EMBEDDED_CAVEAT
from evalkit.workspace.models import Role

# Small enough to stay below the size at which some models' prices step up.
_SAMPLE_TOKENS = 1000


def model_form(ws: OpenWorkspace, role: Role) -> None:
    try:
        current = models.chosen_model(ws) if role == "model" else models.chosen_embedder(ws)
        st.markdown(f"In use: **{literal(current.name)}**")
    except EvalkitError as error:
        # The environment names no model that exists, and a choice here is the way out.
        show_error(error)
        current = choose(LOCAL)
    if ws.read_only:
        return
    with errors_shown():
        if choice := _choice(role, current):
            _actions(ws, role, choice, current)


def _choice(role: Role, current: ModelChoice) -> ModelChoice | None:
    """Each provider's fields have keys of their own, so that an address never changes hands."""
    names = [LOCAL, *(n for n, p in PROVIDERS.items() if role == "model" or p.has_embeddings)]
    in_use = current.name.partition("/")[0]
    name = st.selectbox(
        "Provider",
        names,
        names.index(in_use),
        format_func=lambda n: PROVIDERS[n].label if n in PROVIDERS else "Embedded: free, no key",
        key=f"{role}_provider_{in_use}",
    )
    if name == LOCAL:
        _about_embedded(role)
        return choose(LOCAL)
    provider, own = PROVIDERS[name], current if name == in_use else None
    usual = provider.chat_models if role == "model" else provider.embedding_models
    key = f"{role}_{name}"
    model = st.text_input(
        "Deployment" if name == "azure" else "Model",
        own.model if own else next(iter(usual), ""),
        help=f"Any that the provider serves, such as {' or '.join(usual)}." if usual else None,
        key=f"{key}_model",
    )
    hosted = provider.base_url is not None and provider.needs_key
    address_area = None if hosted else st.container()
    with st.expander("Address and price" if hosted else "Price"):
        url = (address_area or st).text_input(
            "Address",
            (own and own.base_url) or "",
            placeholder=provider.base_url or provider.example_url,
            help=f"Leave it empty to use {provider.url_variable}, or the provider's usual address.",
            key=f"{key}_url",
        )
        st.caption("US dollars a million tokens. Leave them empty to use the built-in price list.")
        left, right = st.columns(2)
        read = left.number_input(
            "Input price",
            0.0,
            value=own.input_price if own else None,
            format="%.3f",
            key=f"{key}_input",
        )
        written = own.output_price if own else None
        if role == "model":
            written = right.number_input(
                "Output price", 0.0, value=written, format="%.3f", key=f"{key}_output"
            )
    if not model.strip():
        st.caption("Name the model to go on.")
        return None
    return choose(f"{name}/{model}", url, read, written)


def _about_embedded(role: Role) -> None:
    files = INSTRUCTION_MODEL if role == "model" else EMBEDDER
    state = (
        "is on this machine"
        if is_downloaded(files)
        else f"downloads on first use ({files.megabytes} MB)"
    )
    caveat = EMBEDDED_CAVEAT if role == "model" else "It is an English model."
    st.caption(f"{literal(files.repository)} {state}. No text leaves the machine. {caveat}")


def _actions(ws: OpenWorkspace, role: Role, choice: ModelChoice, current: ModelChoice) -> None:
    if not choice.is_local:
        _key(ws, role, choice)
        st.caption(literal(_price_line(role, choice)))
    with st.container(horizontal=True):
        if st.button(
            "Use this model", type="primary", disabled=choice == current, key=f"{role}_use"
        ):
            models.save_choice(ws, role, choice)
            st.rerun()
        wants_test = st.button("Test", key=f"{role}_test")
        if models.saved_choice(ws, role) and st.button(
            "Back to the default", type="tertiary", key=f"{role}_default"
        ):
            models.save_choice(ws, role, None)
            st.rerun()
    if wants_test:
        with working("Testing") as progress:
            outcome = models.try_out(ws, role, choice, progress)
        st.success(literal(outcome), icon=":material/check_circle:")


def _key(ws: OpenWorkspace, role: Role, choice: ModelChoice) -> None:
    endpoint = find_endpoint(choice, ws.keys)
    key_prompt(ws, endpoint, role)
    if endpoint.key_variable:
        st.caption(f"Using the key in {literal(endpoint.key_variable)}, unless you enter your own.")
    elif endpoint.key:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(":material/key: Using the key that you entered.", width="content")
            if st.button("Forget it", type="tertiary", key=f"{role}_forget"):
                del ws.keys[endpoint.key_name]
                st.rerun()
    elif not endpoint.configured:
        st.caption("A key from the environment is never sent to an address that is typed here.")


def _price_line(role: Role, choice: ModelChoice) -> str:
    read, written = price(choice, _SAMPLE_TOKENS, 0), price(choice, 0, _SAMPLE_TOKENS)
    if read is None or written is None:
        return "Its price is unknown. Enter it above to get estimates and spending caps."
    if not read and not written:
        return "Calls to it are counted as free."
    read, written = (dollars * 1e6 / _SAMPLE_TOKENS for dollars in (read, written))
    output = f" to read, and ${written:.2f} to write" if role == "model" else ""
    return f"A million tokens cost ${read:.2f}{output}."
