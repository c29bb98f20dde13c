"""Step 2: each field's options, one a line."""

import streamlit as st

from evalkit import limits
from evalkit.dimensions.definition import FieldDefinition
from evalkit.ui.dimensions.desk import Desk, needs, step_button
from evalkit.ui.text import literal
from evalkit.workspace.dimensions import bases, fields

_COLUMNS = 3


def options_step(desk: Desk) -> None:
    definition = desk.saved.definition
    if not definition.fields:
        needs("fields", "Options are the values of fields, and there are no fields yet.")
        return
    outdated = bases.outdated_options(desk.saved)
    wanted = [each.name for each in definition.fields if not each.choices or each.name in outdated]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Options per field", 1, limits.OPTIONS, width=150, **desk.setting("options_per_field")
        )
        buttons = st.container(horizontal=True, width="content")
        ready = desk.model_ready()
    with buttons:
        label = "Update options" if outdated else "Propose options"
        if wanted and st.button(label, type="primary", disabled=not ready):
            desk.start("options", fields=wanted)
        if definition.complete:
            step_button("tuples", primary=not wanted)
    st.caption(
        "One option a line. Add, reword or delete freely: regenerating keeps what you typed."
    )
    for first in range(0, len(definition.fields), _COLUMNS):
        row = definition.fields[first : first + _COLUMNS]
        for column, field in zip(st.columns(_COLUMNS), row, strict=False):
            with column.container(border=True, height="stretch"):
                _card(desk, field, field.name in outdated, ready)


def _card(desk: Desk, field: FieldDefinition, outdated: bool, ready: bool) -> None:
    ws, saved = desk.ws, desk.saved
    number = saved.notes.fields[field.name].number
    badge = ":gray-badge[fixed]" if field.fixed else ":orange-badge[outdated]" if outdated else ""
    st.text_area(
        f"**{literal(field.name)}** {badge}",
        height=190,
        help=literal(field.description) or None,
        placeholder="Type options here, or have them proposed",
        **desk.bound(
            f"options_{number}",
            "\n".join(field.choices),
            lambda text: fields.set_options(ws, saved.id, number, text.splitlines(), field.choices),
        ),
    )
    if field.fixed or not field.options:
        return
    with st.container(horizontal=True):
        key = desk.key(f"regenerate_{number}")
        if st.button("Regenerate", icon=":material/refresh:", key=key, disabled=not ready):
            desk.start("options", fields=[field.name])
        if outdated:
            key = desk.key(f"keep_{number}")
            st.button("Keep these", key=key, **desk.action(fields.keep_options, number))
