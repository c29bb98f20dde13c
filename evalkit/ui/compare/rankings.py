"""One query with two rankings side by side, where a label can be corrected."""

import html

import streamlit as st

from evalkit.datasets.labels import ANSWERS, GRADES, IRRELEVANT, RELATED
from evalkit.reports.style import run_style
from evalkit.ui import shell
from evalkit.ui.curate.notices import reviewer
from evalkit.ui.text import literal, marked
from evalkit.workspace import examples, history
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.examples import Example, Side
from evalkit.workspace.phrases import score
from evalkit.workspace.rankings import Hit

_FIRST_SHOWN = 5
_MOST_SHOWN = 20
_GLIMPSE = 360
_COLOURS = {ANSWERS: "blue", RELATED: "violet", IRRELEVANT: "orange"}
_ORIGINS = {
    "generated": "the query's own evidence",
    "imported": "imported label",
    "judged": "judged by a model",
    "person": "set by a person",
}


def rankings_panel(comparison: Comparison, column: int, runs: tuple[int, int]) -> None:
    example = examples.example(comparison, column, runs)
    row, dataset = example.row, comparison.dataset.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.subheader(literal(row.query_text), anchor=False)
            facts = [f"Expected answer: {answer}" for answer in row.expected_answers[:1]]
            facts += filter(None, [row.category, *map(": ".join, row.dimensions.items())])
            st.caption(literal(" · ".join(facts)))
        _undo_button(comparison)
        shell.link("curate", "Open in Curate", {"dataset": dataset, "row": row.query_id})
    if comparison.source_only and not comparison.ws.read_only:
        st.caption("To correct a label, switch to the completed labels.")

    shown = _MOST_SHOWN if st.session_state.get("more_results") else _FIRST_SHOWN
    for place, side in zip(st.columns(2), example.sides, strict=True):
        with place, st.container(key=f"side_{runs.index(side.run)}"):
            _heading(comparison, example, side)
            hits = side.hits[:shown]
            if (answer := side.first_answer) and answer.rank > shown:
                hits = [*hits, answer]
            for hit in hits:
                _result(comparison, example, side, hit)
    if example.depth > _FIRST_SHOWN:
        st.toggle(f"Show the top {min(example.depth, _MOST_SHOWN)}", key="more_results")


def _heading(comparison: Comparison, example: Example, side: Side) -> None:
    run = comparison.runs[side.run]
    st.html(
        f'<div style="border-bottom:3px solid {run_style(run.id).colour};padding-bottom:4px">'
        f"<b>{html.escape(run.name)}</b> · {score(side.score)} · {side.outcome(example.depth)}"
        "</div>"
    )
    if side.error:
        st.text(side.error)


def _result(comparison: Comparison, example: Example, side: Side, hit: Hit) -> None:
    grade = examples.grade_of(hit)
    with st.container(border=True, gap="xsmall"):
        badge = ":gray-badge[Not judged]"
        if grade is not None:
            badge = f":{_COLOURS[grade]}-badge[{GRADES[grade]}]"
        facts = [hit.source or hit.result_id, *(_ORIGINS[each.origin] for each in hit.labels[:1])]
        if grade and not hit.gain:
            facts.append("a repeat, so it earns nothing")
        st.markdown(f"**{hit.rank}.** {badge} :small[:gray[{literal(' · '.join(facts))}]]")
        if hit.text:
            st.html(_text(hit.text, examples.evidence_in(hit, example.row)))
        if not comparison.ws.read_only and not comparison.source_only:
            _grade_buttons(comparison, example, side, hit, grade)


def _text(text: str, spans: list[tuple[int, int]]) -> str:
    """The part around the evidence, with the whole a click away."""
    before, evidence, after = examples.glimpse(text, spans, _GLIMPSE)
    part = marked(before + evidence + after, [(len(before), len(before) + len(evidence))])
    if len(text) <= _GLIMPSE and len(spans) < 2:
        return part
    summary = '<summary style="cursor:pointer;opacity:.65;font-size:.875em">Whole passage</summary>'
    return f"{part}<details>{summary}{marked(text, spans)}</details>"


def _grade_buttons(
    comparison: Comparison, example: Example, side: Side, hit: Hit, grade: int | None
) -> None:
    query_id = example.row.query_id
    key = (
        f"grade_{query_id}_{comparison.runs[side.run].id}_{hit.rank}_{comparison.dataset.revision}"
    )

    def correct() -> None:
        # Choosing the grade that it has clears the control, which confirms that grade.
        chosen = grade if st.session_state[key] is None else st.session_state[key]
        if chosen is None:
            return
        # The query may now leave the list that it was picked from.
        st.query_params["query"] = query_id
        examples.correct(comparison, example.row, hit, chosen, reviewer())
        st.toast(f"Saved as “{GRADES[chosen]}”. Every run is scored again.")

    st.segmented_control(
        f"Grade of result {hit.rank}",
        list(GRADES),
        format_func=lambda each: f":small[{GRADES[each]}]",
        default=grade,
        key=key,
        on_change=correct,
        label_visibility="collapsed",
    )


def _undo_button(comparison: Comparison) -> None:
    ws, dataset = comparison.ws, comparison.dataset.name
    change = None if ws.read_only else history.last_change(ws, dataset, reviewer())
    if change and st.button(
        "Undo", icon=":material/undo:", help=literal(change.action), key=f"undo_{change.number}"
    ):
        history.undo(ws, dataset, change.number, reviewer())
        st.rerun()
