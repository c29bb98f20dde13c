"""Step 1: the fields, and what is being searched."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from evalkit.dimensions.definition import FieldDefinition, FieldType
from evalkit.ui.dimensions.chooser import corpus_choices
from evalkit.ui.dimensions.desk import Desk, step_button
from evalkit.workspace.dimensions import definitions, fields

_WIDTHS = (2.6, 5, 2.2, 6, 2, 0.6)
_HEADINGS = (
    ("Name", None),
    ("Description", "The model reads this when it proposes options and writes queries."),
    ("Type", None),
    ("Fixed values", "Give these to use exactly them. Otherwise the model proposes options."),
    ("Subject", "Says what a query is about, not who asks or how. It picks the passages."),
)


def fields_step(desk: Desk) -> None:
    ws, saved = desk.ws, desk.saved
    corpora = corpus_choices(ws)
    about, corpus = st.columns([2, 1])
    about.text_input(
        "What is being searched?", placeholder="a bank's help centre", **desk.setting("about")
    )
    corpus.selectbox(
        "Corpus",
        list(corpora),
        format_func=corpora.__getitem__,
        help="With a corpus, options come from its content and each query arrives with evidence.",
        **desk.bound(
            "corpus",
            saved.corpus_id or 0,
            lambda id_: definitions.set_corpus(ws, saved.id, id_ or None),
        ),
    )
    with st.container(border=True, gap="xsmall"):
        if saved.definition.fields:
            for column, (heading, meaning) in zip(st.columns(_WIDTHS), _HEADINGS, strict=False):
                column.caption(heading, help=meaning)
        else:
            st.markdown(
                "A field is one way in which queries differ. Add some, or have them suggested."
            )
        for field in saved.definition.fields:
            _field(desk, field)
    with st.container(horizontal=True, vertical_alignment="center"):
        if saved.definition.fields:
            step_button("options")
        st.button("Add a field", icon=":material/add:", **desk.action(fields.add_field))
        suggest = st.container(width="content")
        label = "Suggest fields from the documents" if saved.corpus_id else "Suggest fields"
        if suggest.button(label, icon=":material/auto_awesome:", disabled=not desk.model_ready()):
            desk.start("fields")


def _field(desk: Desk, field: FieldDefinition) -> None:
    number = desk.saved.notes.fields[field.name].number
    change = partial(fields.change_field, desk.ws, desk.saved.id, number)

    def part(name: str, stored: object) -> dict[str, Any]:
        bound = desk.bound(f"field_{number}_{name}", stored, lambda new: change(**{name: new}))
        return bound | {"label_visibility": "collapsed"}

    name, description, kind, values, subject, remove = st.columns(
        _WIDTHS, vertical_alignment="center"
    )
    name.text_input("Field name", **part("name", field.name))
    description.text_input("Field description", **part("description", field.description))
    kind.selectbox("Field type", get_args(FieldType), **part("type", field.type))
    values.multiselect(
        "Fixed values",
        field.values,
        accept_new_options=True,
        placeholder="yes, no" if field.type == "yes/no" else "None: the model proposes them",
        wrap=True,
        **part("values", list(field.values)),
    )
    subject.checkbox("Subject", **part("subject", field.subject))
    remove.button(
        "",
        icon=":material/delete:",
        type="tertiary",
        help="Remove this field",
        key=desk.key(f"remove_field_{number}"),
        **desk.action(fields.remove_field, number),
    )
