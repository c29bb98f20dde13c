"""What the page opens on: the verdict, the leaderboard, and the report to take away."""

import streamlit as st

from evalkit.reports import captions
from evalkit.reports.intervals import leaderboard_figure
from evalkit.reports.style import CONFIG
from evalkit.ui import shell
from evalkit.ui.compare.labels import judge_line, label_controls
from evalkit.ui.compare.selection import baseline_of
from evalkit.ui.text import file_stem, literal
from evalkit.workspace.caveats import caveats
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.verdict import Kind, verdict_of

_ICONS: dict[Kind, str] = {
    "winner": ":primary[:material/trophy:]",
    "undecided": ":gray[:material/balance:]",
    "provisional": ":orange[:material/hourglass_top:]",
    "single": ":gray[:material/straighten:]",
}


def verdict_panel(comparison: Comparison) -> None:
    verdict = verdict_of(comparison)
    with st.container(border=True, key="verdict"):
        words, chart = st.columns([5, 6], gap="medium")
        with words:
            st.header(f"{_ICONS[verdict.kind]} {literal(verdict.headline)}", anchor=False)
            st.markdown(
                "\n\n".join([f"**{literal(verdict.advice)}**", *map(literal, verdict.reasons)])
            )
            if len(comparison.runs) == 1 and not comparison.ws.read_only:
                shell.link("evaluate", "Run another retriever")
        with chart:
            st.plotly_chart(
                leaderboard_figure(comparison),
                config=CONFIG,
                key="leaderboard",
                alt="Each run's score with its likely range",
            )
            st.caption(_legend(comparison))
        if notes := [
            f":orange[:material/warning:] {literal(note)}" for note in caveats(comparison)
        ]:
            st.markdown("  \n".join(f":small[{note}]" for note in notes))
        with st.container(horizontal=True, vertical_alignment="center"):
            rests_on = f"Same rows and labels for every run ({comparison.basis})."
            st.caption(literal(f"{comparison.scores.counts}. {rests_on}"))
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                label_controls(comparison)
        judge_line(comparison)


def _legend(comparison: Comparison) -> str:
    """What the score is, and what the two runs are that the verdict speaks of."""
    lines = [f"**Score:** {literal(comparison.metric.explanation)} {captions.LEADERBOARD}"]
    for place in comparison.standings.order[:2]:
        run = comparison.runs[place]
        chunks = f", on chunks of up to {run.chunking.size:,} characters" if run.chunking else ""
        lines.append(f"**{literal(run.name)}:** {literal(run.retriever)}{chunks}.")
    return "  \n".join(lines)


def report_button(comparison: Comparison) -> None:
    """The report is only made on a click."""
    baseline = baseline_of(comparison)

    def page() -> str:
        from evalkit.reports.report import report_html

        return report_html(comparison, baseline)

    st.download_button(
        "Download report",
        page,
        f"{file_stem(comparison.dataset.name)}-report.html",
        "text/html",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
