"""Making runs, bringing them up to date, and looking after the saved ones."""

import hashlib
import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from evalkit.arguments import one_or_more
from evalkit.datasets.formats.run_file import parse_run
from evalkit.documents.decoding import file_bytes, naming
from evalkit.errors import ConflictError, InputError
from evalkit.evaluation.retrieval import TIMEOUT
from evalkit.metrics import Metric, parse_metrics
from evalkit.retrievers.file import FileRetriever
from evalkit.retrievers.python import PythonRetriever, load_object
from evalkit.store import runs as store
from evalkit.store.datasets import Dataset, get_dataset
from evalkit.store.jobs import unfinished_job
from evalkit.store.rows import counted_queries
from evalkit.store.runs import DEPTH, Run
from evalkit.workspace import connections, jobs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.names import clean_name
from evalkit.workspace.run_job import RunParams, RunWork, Target
from evalkit.workspace.run_scores import RunSummary, queries_of, summaries
from evalkit.workspace.setups import Reranking, Setup, corpus_now, labels, setup_of, sweep

Existing = Literal["refuse", "replace", "update"]
"""What to do about a run that already has the name. `update` retrieves only what it lacks."""

Handed = dict[str, object]
"""Files' and Python retrievers, by their setups' fingerprints."""

# A Python retriever is held until its job is done. Otherwise another could get its address, and
# carry on its run.
_unfinished: dict[int, tuple[str, object]] = {}


def run_retrievers(
    ws: OpenWorkspace,
    dataset: str,
    retrievers: object,
    *,
    name: str | None = None,
    metrics: Sequence[Metric | str] = (),
    chunk_sizes: Sequence[int] | int = (),
    overlap: int = 0,
    embedders: Sequence[str] | str = (),
    rerank: Reranking | bool = "off",
    depth: int | None = None,
    accepted_only: bool = False,
    existing: Existing = "refuse",
    timeout: float = TIMEOUT,
    max_cost: float | None = None,
    on_progress: jobs.OnProgress | None = None,
) -> list[RunSummary]:
    """Run one retriever or a list of them, each a SPEC or a Python object, and score the runs.

    This imports the code and opens the files that it is told to, so no page may call it.
    """
    ws.require_writable()
    wanted = parse_metrics(metrics or None)
    deepest = max(wanted, key=lambda metric: metric.depth)
    if metrics and depth and depth < deepest.depth and deepest.depth == deepest.k:
        raise InputError(
            f"{deepest.name} needs {deepest.depth:,} results a query, and the depth is {depth:,}."
        )
    if not timeout > 0:
        raise InputError(f"The timeout is {timeout:g} seconds; it must be above 0.")
    if existing not in get_args(Existing):
        raise InputError(f"`existing` is one of {', '.join(get_args(Existing))}, not {existing!r}.")
    with ws.read() as db:
        found = get_dataset(db, dataset)
    handed: Handed = {}
    # Not `one_or_more`: a retriever may itself be iterable, as LangChain's are.
    listed = retrievers if isinstance(retrievers, list | tuple) else [retrievers]
    setups = sweep(
        ws,
        found,
        [_resolved(ws, found, each, handed) for each in listed],
        chunk_sizes=one_or_more(chunk_sizes),
        overlap=overlap,
        embedders=one_or_more(embedders),
        rerank=rerank,
        depth=max(DEPTH, deepest.depth) if depth is None else depth,
        accepted_only=accepted_only,
    )
    params = _params(ws, found, setups, name, existing)
    if (chunk_sizes or overlap) and not any(setup.chunking for setup in setups):
        raise InputError("Only bm25, dense and hybrid take a chunk size or an overlap.")
    if embedders and not any(setup.embedder for setup in setups):
        raise InputError("Only dense and hybrid take an embedder.")
    work = RunWork(ws, params, handed, timeout)
    given = set(map(id, listed))
    _unfinished.update({id(each): (key, each) for key, each in handed.items() if id(each) in given})
    job = jobs.run(work, max_cost=max_cost, on_progress=on_progress)
    for address in given:
        _unfinished.pop(address, None)
    return summaries(ws, work.runs(job.id), wanted)


def start_runs(
    ws: OpenWorkspace,
    dataset: Dataset,
    setups: Sequence[Setup],
    *,
    name: str | None = None,
    handed: Handed | None = None,
    complete: bool = True,
    max_cost: float | None = None,
) -> int:
    """Start one job for all of a sweep's setups, and give its id."""
    params = _params(ws, dataset, setups, name, "refuse", complete)
    return jobs.start(RunWork(ws, params, handed), max_cost=max_cost)


def results_file(
    ws: OpenWorkspace, dataset: Dataset, name: str, data: bytes, handed: Handed
) -> Setup:
    """The setup for a file of rankings, which is added to `handed`."""
    with ws.read() as db:
        queries = dict(zip(*counted_queries(db, dataset.id), strict=True))
    fingerprint = hashlib.sha256(data).hexdigest()[:32]
    with naming(name):
        handed[fingerprint] = FileRetriever(parse_run(name, data), queries)
    return Setup(kind="file", source=" ".join(name.split()), fingerprint=fingerprint)


def start_update(ws: OpenWorkspace, runs: Sequence[Run], *, max_cost: float | None = None) -> int:
    """Retrieve the queries that failed, are new or were edited, and no others."""
    targets = [Target(setup=setup_of(run), name=run.name, run_id=run.id) for run in runs[::-1]]
    params = RunParams(dataset_id=runs[0].dataset_id, targets=targets, complete=True)
    return jobs.start(RunWork(ws, params), max_cost=max_cost)


def start_repeat(
    ws: OpenWorkspace, dataset: Dataset, run: Run, *, max_cost: float | None = None
) -> int:
    """A new run like this one, whose name is numbered on from it."""
    name = re.sub(r"-\d$", "", run.name)
    params = RunParams(
        dataset_id=dataset.id,
        targets=[Target(setup=as_of_now(ws, dataset, run), name=name)],
        complete=True,
    )
    return jobs.start(RunWork(ws, params), max_cost=max_cost)


def as_of_now(ws: OpenWorkspace, dataset: Dataset, run: Run) -> Setup:
    """The run's setup, with the documents and the connection as they are now."""
    old = setup_of(run)
    connection = old.connection and connections.saved(ws).get(old.source, old.connection)
    return old.model_copy(update={"connection": connection, **corpus_now(ws, dataset)})


def edit_run(ws: OpenWorkspace, run: Run, name: str, note: str) -> None:
    with ws.write() as db:
        store.rename_run(db, run.id, clean_name(name, "run"))
        store.annotate_run(db, run.id, note.strip())


def delete_run(ws: OpenWorkspace, run: Run) -> None:
    """An unfinished job that would add to it is dismissed, lest it bring back part of the run."""
    with ws.write() as db:
        for job in jobs.recent(ws, [RunWork.kind]):
            targets = RunParams.model_validate_json(job.params).targets
            adds = job.id == run.settings["job"][0] or run.id in [t.run_id for t in targets]
            if adds and job.state != "done":
                jobs.dismiss(ws, job.id)
        store.delete_run(db, run.id)


def _resolved(
    ws: OpenWorkspace, dataset: Dataset, retriever: object, handed: Handed
) -> str | Setup:
    if not isinstance(retriever, str):
        source = getattr(retriever, "__name__", type(retriever).__name__).strip("<>")
        fingerprint, _ = _unfinished.get(id(retriever), (uuid.uuid4().hex, retriever))
    elif retriever.startswith("file:"):
        path = Path(retriever.removeprefix("file:")).expanduser()
        with naming(path.name):
            data = file_bytes(path)
        return results_file(ws, dataset, path.name, data, handed)
    elif retriever.startswith("python:"):
        source = fingerprint = retriever.removeprefix("python:")
        retriever = load_object(source)
    else:
        return retriever
    PythonRetriever(retriever)  # Refuses what is no retriever, before there is a job.
    handed[fingerprint] = retriever
    return Setup(kind="python", source=source, fingerprint=fingerprint)


def _params(
    ws: OpenWorkspace,
    dataset: Dataset,
    setups: Sequence[Setup],
    name: str | None,
    existing: Existing,
    complete: bool = False,
) -> RunParams:
    if not setups:
        raise InputError("Choose at least one retriever.")
    names = [""] * len(setups)
    if name is not None:
        names = [name] if len(setups) == 1 else [f"{name}-{label}" for label in labels(setups)]
        names = [clean_name(each, "run") for each in names]
    elif existing != "refuse":
        raise InputError(f"Name the run to {existing}.")
    targets = [Target(setup=s, name=n) for s, n in zip(setups, names, strict=True)]
    params = RunParams(
        dataset_id=dataset.id, targets=targets, replace=existing == "replace", complete=complete
    )
    with ws.read() as db:
        if not queries_of(db, dataset.id, setups[0].accepted_only):
            which = "accepted rows" if setups[0].accepted_only else "rows to run"
            raise InputError(f"The dataset '{dataset.name}' has no {which}.")
        if existing == "update" or not unfinished_job(db, RunWork.kind, params.model_dump_json()):
            for target in params.targets:
                if run := store.find_run(db, target.name):
                    _take_over(run, dataset, target, existing)
    return params


def _take_over(run: Run, dataset: Dataset, target: Target, existing: Existing) -> None:
    taken = f"There is already a run named '{run.name}'"
    if run.dataset_id != dataset.id:
        raise ConflictError(f"{taken}, on another dataset. Choose another name.")
    if existing == "replace":
        return
    if existing == "refuse":
        raise ConflictError(
            f"{taken}. Choose another name. A command also takes --existing replace or update."
        )
    # A Python object is another object in another process, so there the caller's word counts.
    loose = {"corpus_id", "corpus_version", "connection"} | (
        {"fingerprint"} if target.setup.kind == "python" else set()
    )
    old = setup_of(run)
    if old.model_dump(exclude=loose) != target.setup.model_dump(exclude=loose):
        raise ConflictError(
            f"{taken}, made with other settings. Replace it, or choose another name."
        )
    target.setup = old.model_copy(update={"fingerprint": target.setup.fingerprint})
    target.run_id = run.id
