"""Labels: a person's grade for the model-judged labels that matter most to the verdict."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from evalkit import wording
from evalkit.datasets.labels import GRADES
from evalkit.errors import ConflictError
from evalkit.store.datasets import Dataset
from evalkit.store.edits import Undone
from evalkit.ui import shell
from evalkit.ui.curate import cards
from evalkit.ui.curate.notices import refusals_told, reviewer, show_notice, tell, warn
from evalkit.ui.curate.undo import undo_button, undo_offer
from evalkit.ui.text import marked
from evalkit.workspace import label_review
from evalkit.workspace.curation import Editor
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.label_review import Doubt

_HINT = "The judge's grade is shown once you have given yours."
_UNREAD = -1


@dataclass
class _Queue:
    """It lasts through redraws, for as long as only its own grades change the dataset."""

    editor: Editor
    runs: list[str]
    revision: int = _UNREAD
    """The dataset's, if nothing else has changed it."""
    waiting: list[Doubt] = field(default_factory=list)
    graded: list[Doubt] = field(default_factory=list)


def labels_view(ws: OpenWorkspace, dataset: Dataset) -> None:
    runs = st.query_params.get_all("runs")
    editor = Editor(ws, dataset.name, reviewer(), dataset.revision)
    queue = shell.remembered("label_queue", (dataset.id, runs), partial(_Queue, editor, runs))
    with st.spinner("Finding the labels that matter most"):
        if queue.revision != dataset.revision:
            queue.waiting = label_review.review_queue(ws, dataset.name, runs)
            queue.editor, queue.revision, queue.graded = editor, dataset.revision, []
    _one_by_one(queue)


@st.fragment
def _one_by_one(queue: _Queue) -> None:
    ws, dataset = queue.editor.ws, queue.editor.dataset
    toolbar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    show_notice(_HINT if queue.waiting else "")
    undo_offer(ws, dataset, partial(_undone, queue))
    # The passage is sent before its buttons, so no key can grade one that is not on screen yet.
    if queue.waiting:
        _show(queue.waiting[0], len(queue.waiting))
    else:
        _none_waiting(queue)
    with toolbar:
        if queue.waiting:
            _buttons(queue, queue.waiting[0])
        found = label_review.agreement(ws, dataset)
        if queue.waiting or found.reviewed:
            undo_button(ws, dataset, partial(_undone, queue))
        if found.reviewed:
            st.space("stretch")
            st.markdown(
                f"The judge agrees with you on **{found.agreed:,} of "
                f"{wording.count(found.reviewed, 'label')}** ({found.agreed / found.reviewed:.0%})",
                help="These are its most doubtful labels, so it does better on the rest.",
                width="content",
            )


def _show(doubt: Doubt, left: int) -> None:
    task = "How well does this passage serve the query?"
    asked = cards.panel(
        cards.quiet(f"{doubt.query_id} · {task} · {left} left"),
        cards.query(doubt.query_text),
        cards.quiet(doubt.reason),
    )
    st.html(cards.side_by_side(asked, cards.panel(cards.quiet(doubt.source), marked(doubt.text))))


def _buttons(queue: _Queue, doubt: Doubt) -> None:
    for grade, name in GRADES.items():
        st.button(
            name,
            f"grade_{grade}_{doubt.query_id}_{doubt.label.target}",
            on_click=partial(_grade, queue, doubt, grade),
            shortcut=str(grade),
            disabled=queue.editor.ws.read_only,
        )
    st.button("Skip", "skip_label", on_click=partial(_skip, queue, doubt), shortcut="S")


def _grade(queue: _Queue, doubt: Doubt, grade: int) -> None:
    if queue.waiting[:1] != [doubt]:
        return
    with refusals_told():
        try:
            queue.editor.set_label(doubt.query_id, replace(doubt.label, grade=grade))
        except ConflictError as error:
            warn(str(error))
            st.rerun()
        queue.graded.append(queue.waiting.pop(0))
        queue.revision += 1
        judged = GRADES[doubt.label.grade]
        verdict = (
            "So did the judge." if grade == doubt.label.grade else f"The judge said: {judged}."
        )
        tell(f"You said: {GRADES[grade]}. {verdict}")


def _skip(queue: _Queue, doubt: Doubt) -> None:
    if queue.waiting[:1] == [doubt]:
        queue.waiting.append(queue.waiting.pop(0))


def _undone(queue: _Queue, undone: Undone) -> None:
    if queue.graded and undone.query_ids == [queue.graded[-1].query_id]:
        queue.waiting.insert(0, queue.graded.pop())
        queue.revision += 1
    else:
        st.rerun()


def _none_waiting(queue: _Queue) -> None:
    selection: dict[str, str | list[str]] = {"dataset": queue.editor.dataset, "runs": queue.runs}
    with st.container(border=True):
        if queue.graded:
            given = wording.count(len(queue.graded), "grade")
            st.markdown(f"**Done.** The scores now use your {given}.")
            if st.button("Look for more labels"):
                queue.revision = _UNREAD
                st.rerun()
        else:
            st.markdown(
                "No model-judged label is waiting. When you compare runs, a model grades the "
                "passages that they found, and the grades that matter most come here for a look."
            )
        shell.link("compare", "Compare runs", selection)
