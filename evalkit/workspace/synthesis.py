"""Have a model work on a definition: one step from the page, or all of them from a file."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalkit import wording
from evalkit.dimensions.config import DEFAULT_CONFIG
from evalkit.dimensions.definition_file import read_definition, write_definition
from evalkit.dimensions.tuples import TupleStrategy, check_count
from evalkit.dimensions.writer import QueryBrief, Setting
from evalkit.dimensions.writers import writer_for
from evalkit.documents.decoding import file_bytes, naming
from evalkit.errors import ConflictError, InputError
from evalkit.generation.writer import Estimate
from evalkit.llm.cache import cache_key
from evalkit.llm.choice import ModelChoice
from evalkit.llm.gateway import open_model
from evalkit.store.datasets import counted, find_dataset, require_corpus, status_counts
from evalkit.store.definitions import SavedDefinition, definition_behind, definition_from
from evalkit.store.jobs import Job
from evalkit.workspace import corpora, jobs
from evalkit.workspace.dimensions import definitions, queries, tuples
from evalkit.workspace.dimensions.job import SynthesizeParams, SynthesizeWork, Task
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation import in_words
from evalkit.workspace.models import chosen_embedder, chosen_model
from evalkit.workspace.names import clean_name


@dataclass(frozen=True, slots=True)
class Synthesized:
    job: Job
    dataset: str
    model: str
    rows: int
    """All that the dataset now has."""
    gaps: list[dict[str, str]]
    """The tuples that the corpus cannot answer."""
    failed: list[tuple[dict[str, str], str]]


def start(
    ws: OpenWorkspace,
    definition_id: int,
    task: Task,
    *,
    max_cost: float | None = None,
    **scope: Any,
) -> int:
    """Run one step in the background, and give the job's id. `scope` is of `SynthesizeParams`."""
    if task == "fields":
        saved = definitions.get(ws, definition_id)
        if saved.corpus_id is None and not saved.definition.about.strip():
            raise InputError("Choose a corpus, or say what is being searched, to get suggestions.")
    return jobs.start(_work(ws, definition_id, task, None, scope), max_cost=max_cost)


def synthesize(
    ws: OpenWorkspace,
    path: str | os.PathLike[str],
    dataset: str,
    corpus: str | None = None,
    count: int | None = None,
    *,
    llm: ModelChoice | str | None = None,
    max_cost: float | None = None,
    on_estimate: Callable[[str], None] | None = None,
    on_progress: jobs.OnProgress | None = None,
) -> Synthesized:
    """Run a definition's file into a dataset. Given again, it does only what is left to do."""
    check_count(count or 0)
    if count == 0:
        raise InputError("Ask for at least one query.")
    path = Path(path).expanduser()
    dataset, model = clean_name(dataset, "dataset"), chosen_model(ws, llm)
    with naming(path.name):
        data = file_bytes(path)
    file = read_definition(path.name, data)
    with ws.write() as db:
        corpus_id = corpora.get(ws, corpus).id if corpus else None
        require_corpus(find_dataset(db, dataset), corpus_id)
        origin = cache_key(write_definition(file), dataset, corpus_id)
        id_ = (
            definition_from(db, origin) or definitions.create(ws, dataset, file, corpus, origin).id
        )
        if count is not None:
            definitions.change(ws, id_, count=count)
    saved = definitions.get(ws, id_)
    if on_estimate and (due := _likely_queries(ws, saved)):
        takes = in_words(estimate(ws, saved, due, model))
        on_estimate(f"About {wording.count(due, 'query')} by {model.name}: {takes}.")
    scope = {"dataset": dataset, "count": count or file.definition.count}
    job = jobs.run(_work(ws, id_, "all", model, scope), max_cost=max_cost, on_progress=on_progress)
    saved = definitions.get(ws, id_)
    with ws.read() as db:
        target = find_dataset(db, dataset)
        rows = counted(status_counts(db, target.id)) if target else 0
    return Synthesized(
        job,
        dataset,
        model.name,
        rows,
        [each.values for each, _ in queries.listed(ws, saved, ["gap"])],
        [(each.values, each.note) for each, _ in queries.listed(ws, saved, ["failed"])],
    )


def estimate(
    ws: OpenWorkspace, saved: SavedDefinition, count: int, model: ModelChoice | None = None
) -> Estimate:
    """What writing this many queries would take. No model is called."""
    definition = saved.definition
    chunks = corpora.chunks(ws, saved.corpus_id) if saved.corpus_id else ()
    typical = chunks[:: len(chunks) // 50 + 1]
    middle = sorted(typical, key=lambda chunk: len(chunk.text))[len(typical) // 2 :]
    goals = definition.goal_spec.active[: None if definition.goal_mode == "full" else 1]
    values = {name: "".join(options[:1]) for name, options in definition.options.items()}
    setting = Setting(definition.dimensions, definition.about + definition.instructions)
    writer = writer_for(open_model(chosen_model(ws, model)), lambda _: None)
    return writer.estimate(
        setting, QueryBrief(values, tuple(goals), middle[: writer.passages_shown]), count
    )


def is_running(ws: OpenWorkspace, definition_id: int) -> bool:
    return any(job.state == "running" for job in definitions.unfinished_jobs(ws, definition_id))


def can_add(ws: OpenWorkspace, dataset: str, field: str, value: str) -> bool:
    """Whether the dataset came from a definition that still has this option."""
    saved = _behind(ws, dataset)
    return bool(
        saved and saved.definition.complete and value in saved.definition.options.get(field, ())
    )


def estimate_more(ws: OpenWorkspace, dataset: str, count: int) -> Estimate:
    """What `more_for` would take."""
    return estimate(ws, _required_behind(ws, dataset), count)


def more_for(
    ws: OpenWorkspace,
    dataset: str,
    values: Mapping[str, str],
    count: int,
    max_cost: float | None = None,
) -> int:
    """Start adding rows that have these values to a dataset, and give the job's id."""
    saved = _required_behind(ws, dataset)
    _refuse_if_running(ws, saved.id)
    added = tuples.add_tuples(ws, saved.id, count, values)
    return start(ws, saved.id, "queries", max_cost=max_cost, tuple_ids=added, dataset=dataset)


def _likely_queries(ws: OpenWorkspace, saved: SavedDefinition) -> int:
    """Before there are options. All pairs take at least those of the two largest fields."""
    definition, tally = saved.definition, queries.tally(ws, saved)
    sizes = sorted(len(each.choices) or definition.options_per_field for each in definition.fields)
    by_model = definition.strategy is TupleStrategy.AI
    usual = DEFAULT_CONFIG.tuples_count if by_model else math.prod(sizes[-2:])
    return tally.to_write + max(min(definition.count or usual, math.prod(sizes)) - tally.tuples, 0)


def _behind(ws: OpenWorkspace, dataset: str) -> SavedDefinition | None:
    with ws.read() as db:
        found = find_dataset(db, dataset)
        definition_id = definition_behind(db, found.id) if found else None
        return definitions.get(ws, definition_id) if definition_id else None


def _required_behind(ws: OpenWorkspace, dataset: str) -> SavedDefinition:
    if (saved := _behind(ws, dataset)) is None:
        raise InputError(f"The dataset '{dataset}' was not made from dimensions.")
    return saved


def _work(
    ws: OpenWorkspace,
    definition_id: int,
    task: Task,
    model: ModelChoice | None,
    scope: Mapping[str, Any],
) -> SynthesizeWork:
    """The work, once no other job is on the definition. It replaces unfinished ones of its kind."""
    ws.require_writable()
    params = SynthesizeParams(
        definition_id=definition_id,
        task=task,
        model=chosen_model(ws, model),
        embedder=chosen_embedder(ws),
        **scope,
    )
    unfinished = definitions.unfinished_jobs(ws, definition_id)
    others = [job for job in unfinished if job.params != params.model_dump_json()]
    if any(job.state == "running" for job in others):
        _refuse_if_running(ws, definition_id)
    for job in others:
        if SynthesizeParams.model_validate_json(job.params).task == task:
            jobs.dismiss(ws, job.id)
    return SynthesizeWork(ws, params)


def _refuse_if_running(ws: OpenWorkspace, definition_id: int) -> None:
    if is_running(ws, definition_id):
        raise ConflictError("A model is at work on this definition. Wait for it, or cancel it.")
