"""Which labels count, completing them, and how far their judge can be trusted."""

from collections.abc import Sequence

import streamlit as st

from evalkit.llm.choice import LOCAL
from evalkit.store.runs import Run
from evalkit.ui import shell
from evalkit.ui.jobs import cap_input, watch
from evalkit.ui.models import model_badge, settings_link
from evalkit.ui.text import literal
from evalkit.workspace import completion
from evalkit.workspace.caveats import judge_agreement
from evalkit.workspace.comparison import Comparison, in_words
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.models import chosen_model

_COMPLETED, _SOURCE_ONLY = "Completed labels", "Source only"
_EMBEDDED, _LLM = "The embedded judge", "A language model"


def wants_source_only() -> bool:
    return st.query_params.get("labels") == "source"


def complete_if_due(ws: OpenWorkspace, dataset: str, runs: Sequence[Run]) -> None:
    """Once for a visitor and these runs, so that a job they cancel stays cancelled."""
    if ws.read_only or not all(run.finished for run in runs):
        return
    labels = completion.status(ws, dataset, runs)
    tried: set[object] = st.session_state.setdefault("completion_tried", set())
    these = frozenset((run.id, run.revision) for run in runs)
    if labels.job and labels.job.state == "cancelled":
        tried.add(these)
    if labels.due and labels.job is None and these not in tried:
        tried.add(these)
        watch(completion.start(ws, dataset, runs))


def label_controls(comparison: Comparison) -> None:
    labels = comparison.labels
    if comparison.source_only or labels.provisional or comparison.has_pooled_labels:
        _switch(comparison.source_only)
    if comparison.ws.read_only or (labels.job and labels.job.state == "running"):
        return
    title = "Complete the labels"
    if not (labels.provisional or comparison.awaits_labels):
        title = "Judge again" if labels.judges and not labels.unjudged else "Judge more results"
    if st.button(title, type="primary" if labels.provisional else "secondary", key="judge"):
        st.dialog(title)(_offer)(comparison)


def judge_line(comparison: Comparison) -> None:
    if not comparison.labels.judges or comparison.source_only:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        judges = ", ".join(comparison.labels.judges)
        st.caption(literal(f"Results were judged by {judges}. {judge_agreement(comparison)}"))
        runs = [run.name for run in comparison.runs]
        queue: dict[str, str | list[str]] = {"dataset": comparison.dataset.name, "runs": runs}
        shell.link("curate", "Review the labels that matter most", queue | {"view": "Labels"})


def _switch(source_only: bool) -> None:
    def switched() -> None:
        if st.session_state.compare_labels == _SOURCE_ONLY:
            st.query_params["labels"] = "source"
        else:
            st.query_params.pop("labels", None)

    st.caption(
        "Labels",
        help=f"**{_COMPLETED}** also count the good results that a judge found. **{_SOURCE_ONLY}** "
        "counts just each query's own evidence, which can name the wrong winner.",
        width="content",
    )
    st.session_state.compare_labels = _SOURCE_ONLY if source_only else _COMPLETED
    st.segmented_control(
        "Labels",
        [_COMPLETED, _SOURCE_ONLY],
        required=True,
        key="compare_labels",
        on_change=switched,
        label_visibility="collapsed",
    )


@shell.errors_shown()
def _offer(comparison: Comparison) -> None:
    ws, labels, dataset = comparison.ws, comparison.labels, comparison.dataset.name
    st.caption(
        f"A judge reads each run's top {labels.depth} results, so that a good one is not counted "
        "as wrong just because nobody labelled it."
    )
    needs_llm = not labels.due and (bool(labels.judges) or not labels.judge_knows_language)
    by_llm = (
        st.radio(
            "Judge",
            [_EMBEDDED, _LLM],
            index=int(needs_llm),
            captions=[
                "Free, on this machine. English only.",
                "Any language. Takes over the embedded judge's labels.",
            ],
        )
        == _LLM
    )
    judge = chosen_model(ws, labels.llm_judge if by_llm else LOCAL)
    if by_llm and judge.is_local:
        st.caption("The embedded language model is too small to judge.")
        settings_link()
        return
    imported = bool(labels.imported_rows) and st.checkbox(
        "Add to imported labels too",
        help="They stay as they are. Only unlabelled results are judged.",
    )
    if by_llm and not model_badge(ws, judge, "judge"):
        return
    estimate = completion.estimate(ws, dataset, comparison.runs, judge, imported)
    st.markdown(literal(in_words(estimate)) if estimate.pairs else "There is nothing to judge.")
    cap = cap_input() if by_llm else None
    if st.button("Start judging", type="primary", disabled=not estimate.pairs):
        watch(completion.start(ws, dataset, comparison.runs, judge, imported, cap))
