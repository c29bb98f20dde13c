"""Start, follow, cancel and resume jobs. A job runs in the process that started it."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from evalkit import wording
from evalkit.errors import ConflictError, EvalkitError, InputError, StopError
from evalkit.llm.budget import check_cap
from evalkit.store import jobs as store
from evalkit.store.database import Database
from evalkit.store.jobs import Job
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.runner import Runner
from evalkit.workspace.work import Work

KINDS = {
    "ingest": "evalkit.workspace.ingest:IngestWork",
    "generate": "evalkit.workspace.generation_job:GenerateWork",
    "synthesize": "evalkit.workspace.dimensions.job:SynthesizeWork",
    "run": "evalkit.workspace.run_job:RunWork",
    "complete": "evalkit.workspace.completion:CompleteWork",
}

OnProgress = Callable[[Job], None]

_POLL_SECONDS = 0.25


def start(work: Work[Any, Any], *, max_cost: float | None = None) -> int:
    """Run the work in the background, and give the job's id.

    An unfinished job with the same params is resumed instead, or joined if it is running.
    """
    return _start(work, max_cost)[0]


def run(
    work: Work[Any, Any], *, max_cost: float | None = None, on_progress: OnProgress | None = None
) -> Job:
    """Like `start`, but wait for the end, and raise what stopped the job if anything did.

    Ctrl-C cancels it, once the items under way are saved.
    """
    job_id, runner = _start(work, max_cost)
    if runner is None:
        return wait(work.ws, job_id, on_progress)
    try:
        while runner.is_alive():
            runner.join(_POLL_SECONDS)
            if on_progress:
                on_progress(get(work.ws, job_id))
    except KeyboardInterrupt:
        cancel(work.ws, job_id)
        # Not `join`: one that was interrupted may take the thread for ended.
        while _is_running(work.ws, job_id):
            time.sleep(_POLL_SECONDS / 5)
        raise
    if runner.error:
        raise runner.error
    return get(work.ws, job_id)


def wait(ws: OpenWorkspace, job_id: int, on_progress: OnProgress | None = None) -> Job:
    """Follow a job, in whichever process it runs, and raise unless it ends done."""
    while (job := get(ws, job_id)).state == "running":
        if on_progress:
            on_progress(job)
        time.sleep(_POLL_SECONDS)
    if job.state == "stopped":
        raise StopError(job.message)
    if job.state != "done":
        raise StopError(f"The job was {job.state}. Start it again to resume it.")
    return job


def resume(
    ws: OpenWorkspace, job_id: int, *, max_cost: float | None = None, retry_failed: bool = False
) -> None:
    """Carry on in the background, with this user's keys. Without `max_cost`, the old cap holds."""
    check_cap(max_cost)
    job = get(ws, job_id)
    if job.dismissed:
        raise InputError("That job was dismissed. Start a new one.")
    kind: type[Work[Any, Any]] = resolve_name(KINDS[job.kind])
    work = kind(ws, kind.params_type.model_validate_json(job.params))
    _launch(work, lambda: job_id, job.max_cost if max_cost is None else max_cost, retry_failed)


def cancel(ws: OpenWorkspace, job_id: int) -> None:
    """Ask the job to end after the items under way. What is done stays done."""
    ws.require_writable()
    _cancel_file(ws, job_id).touch()


def dismiss(ws: OpenWorkspace, job_id: int) -> None:
    """Take a job that is not running off the lists. What it saved stays."""
    with ws.write() as db:
        if (job := get(ws, job_id)).state == "running":
            raise ConflictError(f"The job “{job.title}” is still running. Cancel it first.")
        store.dismiss_job(db, job_id)


def forget(ws: OpenWorkspace, subject: str) -> None:
    """Dismiss every job on a subject, in the transaction that deletes or renames the subject."""
    with ws.write():
        for job in recent(ws, subject=subject):
            dismiss(ws, job.id)


def get(ws: OpenWorkspace, job_id: int) -> Job:
    with ws.read() as db:
        return _as_it_is(ws, store.get_job(db, job_id))


def recent(ws: OpenWorkspace, kinds: Collection[str] = (), subject: str | None = None) -> list[Job]:
    """The jobs that nobody has dismissed, newest first."""
    with ws.read() as db:
        return [
            _as_it_is(ws, job)
            for job in store.list_jobs(db)
            if (not kinds or job.kind in kinds) and subject in (None, job.subject)
        ]


def running(
    ws: OpenWorkspace, kinds: Collection[str] = (), subject: str | None = None
) -> list[Job]:
    return [job for job in recent(ws, kinds, subject) if job.state == "running"]


def any_running(database: Database) -> bool:
    """Whether any process runs a job. It needs no connection."""
    return any(_is_held(FileLock(path)) for path in database.locks.glob("job-*.lock"))


def failures(ws: OpenWorkspace, job_id: int) -> dict[str, str]:
    """Why each failed item failed, by its key."""
    with ws.read() as db:
        return store.failures(db, job_id)


def status_line(job: Job) -> str:
    """How far the job is, what it has cost and how long it has left."""
    # A step with progress of its own, such as a download, has its own count in the message.
    parts = [f"{job.done:,} of {job.total:,}"] if job.total and job.fraction is None else []
    if job.failed:
        parts.append(f"{job.failed:,} failed")
    if job.calls:
        parts.append(wording.money(job.cost) + (" so far" if job.cost else ""))
    if job.seconds_left and job.fraction is None:
        parts.append(f"about {wording.duration(job.seconds_left)} left")
    return " · ".join(parts)


def _start(work: Work[Any, Any], max_cost: float | None) -> tuple[int, Runner | None]:
    check_cap(max_cost)
    params = work.params.model_dump_json()

    def find_or_create() -> int:
        with work.ws.write() as db:
            return store.unfinished_job(db, work.kind, params) or store.create_job(
                db, work.kind, params, work.title, work.subject
            )

    return _launch(work, find_or_create, max_cost, retry_failed=True)


def _launch(
    work: Work[Any, Any], find: Callable[[], int], max_cost: float | None, retry_failed: bool
) -> tuple[int, Runner | None]:
    """Take the job's lock while holding the database, so that nobody sees it as interrupted."""
    ws = work.ws
    with ws.read():
        job_id = find()
        lock = _lock(ws, job_id)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return job_id, None
        try:
            with ws.write() as db:
                if retry_failed:
                    store.reopen_failures(db, job_id)
                store.update_job(db, job_id, state="running", message="", max_cost=max_cost)
                job = store.get_job(db, job_id)
        except EvalkitError:
            lock.release()
            raise
        _cancel_file(ws, job_id).unlink(missing_ok=True)
        runner = Runner(work, job, lock, _cancel_file(ws, job_id))
        runner.start()
    return job_id, runner


def _as_it_is(ws: OpenWorkspace, job: Job) -> Job:
    if job.state == "running" and not _is_running(ws, job.id):
        return replace(job, state="interrupted", message="", fraction=None, seconds_left=None)
    return job


def _is_running(ws: OpenWorkspace, job_id: int) -> bool:
    return _is_held(_lock(ws, job_id))


def _is_held(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(ws: OpenWorkspace, job_id: int) -> BaseFileLock:
    return FileLock(ws.database.locks / f"job-{job_id}.lock", thread_local=False)


def _cancel_file(ws: OpenWorkspace, job_id: int) -> Path:
    return ws.database.locks / f"job-{job_id}.cancel"
