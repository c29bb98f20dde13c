"""The rules that exclude impossible combinations from the tuples."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalkit import wording
from evalkit.ui.dimensions.desk import Desk, attempt
from evalkit.ui.text import literal
from evalkit.workspace.dimensions import fields

_RULES_SHOWN = 50


def rules_panel(desk: Desk) -> None:
    definition = desk.saved.definition
    values = [(name, value) for name, options in definition.options.items() for value in options]
    key = desk.key("new_rule")

    def add() -> None:
        fields.add_rule(desk.ws, desk.saved.id, st.session_state[key])
        st.session_state[key] = []

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            "Exclude impossible combinations",
            values,
            format_func=lambda pair: f"{pair[0]}: {pair[1]}",
            placeholder="Pick values that cannot go together",
            select_all=False,
            key=key,
            disabled=desk.ws.read_only,
            width=562,
        )
        st.button("Add rule", on_click=attempt, args=(add,), disabled=not chosen)
    for place, rule in enumerate(definition.exclude[-_RULES_SHOWN:]):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            idle = "" if definition.in_force(rule) else " :gray-badge[its options are gone]"
            st.markdown(f"Never {_in_words(rule)}{idle}", width="content")
            st.button(
                "Remove",
                type="tertiary",
                icon=":material/close:",
                key=desk.key(f"rule_{place}_{hash(str(rule))}"),
                **desk.action(fields.remove_rule, rule),
            )
    if (more := len(definition.exclude) - _RULES_SHOWN) > 0:
        st.caption(f"The exported file also lists the {wording.count(more, 'earlier rule')}.")


def _in_words(rule: Mapping[str, Sequence[str]]) -> str:
    return " with ".join(
        f"{literal(name)} " + " or ".join(f"**{literal(value)}**" for value in values)
        for name, values in rule.items()
    )
