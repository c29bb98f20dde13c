"""Jobs on a page: progress while they run, and a way on when they stop."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from evalkit.store.jobs import Job
from evalkit.ui.text import literal
from evalkit.workspace import jobs
from evalkit.workspace.folder import OpenWorkspace

_ENDINGS = {
    "cancelled": "Cancelled. What was done is saved.",
    "interrupted": "Interrupted when evalkit stopped. What was done is saved.",
}
_POLL_SECONDS = 0.5
_FAILURES_SHOWN = 20
_WATCHED = "watched_jobs"


def jobs_panel(
    ws: OpenWorkspace,
    kinds: Collection[str] = (),
    subject: str | None = None,
    live: Callable[[Job], None] | None = None,
) -> bool:
    """Show the unfinished jobs, and how those that this visitor watched ended.

    The whole page is drawn again when a job ends. `live` draws more under a running job, at each
    look. Returns whether any is running.
    """
    running = {job.id for job in jobs.running(ws, kinds, subject)}
    watched: set[int] = st.session_state.setdefault(_WATCHED, set())
    watched |= running

    @st.fragment(run_every=_POLL_SECONDS if running else None)
    def panel() -> None:
        listed = jobs.recent(ws, kinds, subject)
        if running != {job.id for job in listed if job.state == "running"}:
            st.rerun()
        ended = next((job for job in listed if job.state == "done" and job.id in watched), None)
        for job in listed:
            if job.state == "running":
                _running(ws, job, live)
            elif job.state != "done":
                _unfinished(ws, job)
            elif job is ended and _ended_here(job):
                _done(ws, job)

    panel()
    return bool(running)


def watch(job_id: int) -> None:
    """Follow a job that this visitor has just started, so that even a quick one shows its end."""
    st.session_state.setdefault(_WATCHED, set()).add(job_id)
    st.rerun()


def stop_watching() -> None:
    """Show no more how this visitor's earlier jobs ended."""
    st.session_state.pop(_WATCHED, None)


def cap_input(
    label: str = "Spending cap (USD)", cap: float | None = None, **options: Any
) -> float | None:
    tip = "The job stops, ready to resume, before any call that could pass it."
    typed: float | None = st.number_input(
        label, 0.0, value=cap, step=0.5, placeholder="None", help=tip, **options
    )
    return typed


def _ended_here(job: Job) -> bool:
    """How a job ended is told on the first page that sees it, and is no news on the others."""
    page = st.session_state.page_title
    return bool(st.session_state.setdefault(f"ending_{job.id}", page) == page)


def _running(ws: OpenWorkspace, job: Job, live: Callable[[Job], None] | None) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            details = " · ".join(filter(None, [job.message, jobs.status_line(job)]))
            st.progress(
                job.progress, f"**{literal(job.title)}** · {literal(details or 'Starting')}"
            )
            if not ws.read_only and st.button("Cancel", key=f"cancel_job_{job.id}"):
                jobs.cancel(ws, job.id)
                st.toast("Cancelling, once the work under way is saved.")
        if live:
            live(job)


def _unfinished(ws: OpenWorkspace, job: Job) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(
            f":orange-badge[:material/pause_circle: Stopped] **{literal(job.title)}** &nbsp; "
            f":gray[{literal(jobs.status_line(job))}]  \n"
            f"{literal(_ENDINGS.get(job.state, job.message))}",
            width="stretch",
        )
        if ws.read_only:
            return
        with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
            cap = job.max_cost
            if cap is not None:
                cap = cap_input(cap=cap, key=f"cap_job_{job.id}", width=170)
            if st.button("Resume", type="primary", key=f"resume_job_{job.id}"):
                jobs.resume(ws, job.id, max_cost=cap)
                watch(job.id)
            if st.button("Dismiss", key=f"dismiss_job_{job.id}"):
                jobs.dismiss(ws, job.id)
                st.rerun()


def _done(ws: OpenWorkspace, job: Job) -> None:
    if job.done >= job.total:
        st.success(literal(job.message or job.title), icon=":material/check_circle:")
        return
    st.warning(literal(job.message or job.title), icon=":material/warning:")
    if not job.failed:
        return
    with st.expander("What failed"):
        for reason in list(dict.fromkeys(jobs.failures(ws, job.id).values()))[:_FAILURES_SHOWN]:
            st.text(reason)
        if not ws.read_only and st.button("Try these again", key=f"retry_job_{job.id}"):
            jobs.resume(ws, job.id, retry_failed=True)
            watch(job.id)
