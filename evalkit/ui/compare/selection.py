"""What is compared. Every choice stands in the URL, defaults too, so a link keeps its meaning."""

from collections.abc import Sequence

import streamlit as st

from evalkit.errors import InputError
from evalkit.metrics import METRICS, Judged, Metric, parse_metric
from evalkit.store.runs import Run
from evalkit.wording import count
from evalkit.workspace.comparison import METRIC, Comparison, cut_offs
from evalkit.workspace.phrases import family_title

_NEWEST = 12


def pick_runs(runs: Sequence[Run]) -> list[Run]:
    """Oldest first. By default the newest that are finished."""
    names = [run.name for run in runs]
    # A choice outlasts a visit to another page, until there are other runs to choose from.
    last = f"compared_{[(run.id, run.finished) for run in runs]}"
    wanted = st.query_params.get_all("runs") or st.session_state.get(last, [])
    chosen = [name for name in names if name in wanted]
    # Until this visitor chooses for themselves, runs that finish meanwhile join in.
    if wanted == st.session_state.get("default_runs") or (not chosen and wanted != [""]):
        chosen = ([run.name for run in runs if run.finished] or names)[-_NEWEST:]
        st.session_state.default_runs = chosen
    _to_url("runs", chosen or [""])

    def changed() -> None:
        st.session_state.default_runs = None
        _to_url("runs", st.session_state.compare_runs or [""])

    st.session_state.compare_runs = st.session_state[last] = chosen
    with st.popover(f"{len(chosen)} of {count(len(names), 'run')}", key="runs_menu"):
        st.multiselect("Runs", names, key="compare_runs", on_change=changed, width=520)
    return [run for run in runs if run.name in chosen]


def pick_metric(depth: int) -> Metric:
    """A family, and a cut-off that runs of this depth can bear."""
    last = st.session_state.get("compared_on", METRIC)
    try:
        metric = parse_metric(st.query_params.get("metric", last))
    except InputError:
        metric = parse_metric(METRIC)
    in_characters = metric.family == "budget_recall"
    if not in_characters:
        metric = type(metric)(min(metric.k, depth))
    _to_url("metric", [metric.name])
    st.session_state.compared_on = metric.name

    def changed() -> None:
        family = st.session_state.compare_family
        keeps_k = cut_offs(family) == cut_offs(metric.family)
        _to_url("metric", [f"{family}@{st.session_state.compare_k}" if keeps_k else family])

    st.session_state.compare_family, st.session_state.compare_k = metric.family, metric.k
    st.selectbox(
        "Metric",
        [family for family in METRICS if family != Judged.family or family == metric.family],
        format_func=lambda family: family_title(METRICS[family]),
        key="compare_family",
        on_change=changed,
        width=250,
    )
    ks = {k for k in cut_offs(metric.family) if in_characters or k <= depth}
    st.selectbox(
        "Characters" if in_characters else "Top results",
        sorted({*ks, metric.k}),
        key="compare_k",
        on_change=changed,
        help="How much of each ranking counts. Choose what your system passes on.",
        width=110,
    )
    return metric


def pick_baseline(comparison: Comparison) -> int:
    """By default the oldest run, which is usually the one in use."""
    names = [run.name for run in comparison.runs]
    return names.index(choose("Baseline", "baseline", names))


def baseline_of(comparison: Comparison) -> int:
    """What `pick_baseline` gives, with no widget."""
    names = [run.name for run in comparison.runs]
    return names.index(_chosen("baseline", names))


def choose(label: str, parameter: str, options: Sequence[str]) -> str:
    """A select box that follows the URL, else this visitor's last choice, else its first option."""
    key = f"compare_{parameter}"

    def changed() -> None:
        st.session_state[f"compared_{parameter}"] = st.session_state[key]
        _to_url(parameter, [st.session_state[key]])

    chosen = st.session_state[key] = _chosen(parameter, options)
    _to_url(parameter, [chosen])
    st.selectbox(label, options, key=key, on_change=changed, width=230)
    return chosen


def _chosen(parameter: str, options: Sequence[str]) -> str:
    wanted = st.query_params.get(parameter) or st.session_state.get(f"compared_{parameter}", "")
    return wanted if wanted in options else options[0]


def _to_url(parameter: str, values: list[str]) -> None:
    if st.query_params.get_all(parameter) != values:
        st.query_params[parameter] = values
