"""Complete a dataset's labels: judge the top results of its runs that have no label yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow.compute as pc
from pydantic import BaseModel

from evalkit.errors import InputError
from evalkit.evaluation.completion import DEPTH
from evalkit.evaluation.graders import EmbeddedGrader, Grader, ModelGrader
from evalkit.llm.cache import cache_key
from evalkit.llm.choice import LOCAL, ModelChoice
from evalkit.llm.embedded import CROSS_ENCODER, EMBEDDER, download
from evalkit.llm.gateway import open_model
from evalkit.llm.remote import RemoteModel
from evalkit.llm.usage import NO_USAGE
from evalkit.retrievers.terms import language_of
from evalkit.store.database import Connection
from evalkit.store.datasets import dataset_by_id, get_dataset
from evalkit.store.jobs import Item, Job, item_sizes
from evalkit.store.labels import JudgedLabel, add_judged, judges_of
from evalkit.store.runs import Run, list_runs
from evalkit.store.settings import get_setting, set_setting
from evalkit.wording import count
from evalkit.workspace import corpora, jobs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.memo import Memo
from evalkit.workspace.models import chosen_model, open_for_job
from evalkit.workspace.pooling import Pair, Pooled, pooled
from evalkit.workspace.revision import labels_with_judges
from evalkit.workspace.work import Done, Work

_TELLING_LENGTH = 300

Judge = ModelChoice | str
"""An LLM, or `local` for the embedded cross-encoder."""


@dataclass(frozen=True, slots=True)
class Status:
    by_default: bool
    """Whether these runs' scores wait for completed labels."""
    unjudged: int
    """Pairs, leaving out those of `imported_rows`."""
    language: str | None
    relative_to_pool: int
    """Rows with no label of their own, whose recall is of what some run has found."""
    imported_rows: int
    """Rows that are left alone unless the user asks."""
    judges: tuple[str, ...]
    job: Job | None = None
    """The newest completion job of the dataset, unless it is done."""
    depth: int = DEPTH

    @property
    def provisional(self) -> bool:
        return self.by_default and self.unjudged > 0

    @property
    def judge_knows_language(self) -> bool:
        return self.language in (None, CROSS_ENCODER.language)

    @property
    def llm_judge(self) -> str | None:
        """The LLM that has judged here before. It should judge later runs too, by one standard."""
        return next((j for j in self.judges if "/" in j and j != EmbeddedGrader.name), None)

    @property
    def due(self) -> bool:
        """Whether the embedded judge should start without being asked."""
        return self.provisional and self.judge_knows_language and not self.llm_judge


@dataclass(frozen=True, slots=True)
class Estimate:
    pairs: int
    seconds: float
    cost: float | None


_statuses: Memo[Status] = Memo(4, lambda _: 0)


def status(ws: OpenWorkspace, dataset: str, runs: Sequence[Run]) -> Status:
    with ws.read() as db:
        found = get_dataset(db, dataset)
        current = {run.id: run.revision for run in list_runs(db, found.id)}
        corpus = found.corpus_id and corpora.get(ws, found.corpus_id).version
        key = ws.stamp, found, corpus, tuple((run.id, current.get(run.id)) for run in runs)
        automatic = get_setting(db, _switch(found.id)) is None
        newest = next(iter(jobs.recent(ws, [CompleteWork.kind], f"dataset:{found.name}")), None)
    known = _statuses.fetch(key, lambda: _status(ws, pooled(ws, runs)))
    job = newest if newest and newest.state != "done" else None
    return replace(known, by_default=known.by_default and automatic, job=job)


def _status(ws: OpenWorkspace, found: Pooled) -> Status:
    revision, rows = found.revision, found.rows()
    language = language_of([chunk.text for chunk in found.passages])
    queries = revision.texts.to_pylist()
    # A few keywords are too little to tell a language from.
    if language in (None, CROSS_ENCODER.language) and sum(map(len, queries)) >= _TELLING_LENGTH:
        language = language_of(queries) or language
    with ws.read() as db:
        judges = judges_of(db, revision.dataset.id)
    return Status(
        by_default=bool(rows.any()),
        unjudged=len(found.open(rows)) if rows.any() else 0,
        language=language,
        relative_to_pool=int((rows & ~revision.labelled(own=True)).sum()),
        imported_rows=int(found.imported.sum()),
        judges=judges,
    )


def needs_completion(ws: OpenWorkspace, runs: Sequence[Run]) -> bool:
    """Whether to start the embedded judge now that these runs are made."""
    with ws.read() as db:
        dataset = dataset_by_id(db, runs[0].dataset_id).name
    return status(ws, dataset, runs).due


def set_automatic(ws: OpenWorkspace, dataset: str, on: bool) -> None:
    """Turn it off for a dataset that is fully labelled: its scores then wait for nothing."""
    with ws.write() as db:
        set_setting(db, _switch(get_dataset(db, dataset).id), None if on else "off")


def _switch(dataset_id: int) -> str:
    return f"completion:{dataset_id}"


def estimate(
    ws: OpenWorkspace,
    dataset: str,
    runs: Sequence[Run],
    judge: Judge = LOCAL,
    include_imported: bool = False,
) -> Estimate:
    """At most this much: verdicts that are in the cache take nothing."""
    work = _work(ws, dataset, runs, judge, include_imported)
    grader = _grader(ws, open_model(work.params.judge, keys=ws.keys))
    pairs = [pair.texts for pair in work.waiting()]
    return Estimate(len(pairs), *grader.estimate(pairs))


def start(
    ws: OpenWorkspace,
    dataset: str,
    runs: Sequence[Run],
    judge: Judge = LOCAL,
    include_imported: bool = False,
    max_cost: float | None = None,
) -> int:
    """Start the job, or resume or join the same one, and give its id."""
    return jobs.start(_work(ws, dataset, runs, judge, include_imported), max_cost=max_cost)


def complete(
    ws: OpenWorkspace,
    dataset: str,
    runs: Sequence[Run],
    judge: Judge = LOCAL,
    include_imported: bool = False,
    max_cost: float | None = None,
    on_progress: jobs.OnProgress | None = None,
) -> Job:
    """Like `start`, but wait for the end."""
    work = _work(ws, dataset, runs, judge, include_imported)
    return jobs.run(work, max_cost=max_cost, on_progress=on_progress)


def _work(
    ws: OpenWorkspace, dataset: str, runs: Sequence[Run], judge: Judge, include_imported: bool
) -> "CompleteWork":
    with ws.read() as db:
        found = get_dataset(db, dataset)
    if not runs or any(run.dataset_id != found.id for run in runs):
        raise InputError(f"Choose one or more runs of the dataset '{found.name}'.")
    params = CompleteParams(
        dataset_id=found.id,
        run_ids=sorted({run.id for run in runs}),
        judge=chosen_model(ws, judge),
        include_imported=include_imported,
    )
    return CompleteWork(ws, params)


def _grader(ws: OpenWorkspace, model: object) -> Grader:
    return ModelGrader(model) if isinstance(model, RemoteModel) else EmbeddedGrader(ws.cache)


class CompleteParams(BaseModel):
    dataset_id: int
    run_ids: list[int]
    judge: ModelChoice
    include_imported: bool


class CompleteWork(Work[CompleteParams, list[JudgedLabel]]):
    kind = "complete"
    params_type = CompleteParams

    def __init__(self, ws: OpenWorkspace, params: CompleteParams) -> None:
        super().__init__(ws, params)
        with ws.read() as db:
            self._dataset = dataset_by_id(db, params.dataset_id).name
        self._waiting: dict[str, Pair] = {}

    @property
    def title(self) -> str:
        return f"Completing the labels of {self._dataset}"

    @property
    def subject(self) -> str:
        return f"dataset:{self._dataset}"

    def waiting(self) -> list[Pair]:
        """The pairs to judge now. An LLM also takes over those that another model has judged."""
        with self.ws.read() as db:
            runs = list_runs(db, self.params.dataset_id)
            runs = [run for run in runs if run.id in self.params.run_ids]
            if not runs:
                return []
            found, labels = pooled(self.ws, runs), None
            if not self.params.judge.is_local:
                labels = labels_with_judges(self.ws, found.revision)
                labels = labels.filter(pc.field("judge").isin(["", self.params.judge.name]))
        rows = found.rows(include_imported=self.params.include_imported)
        return found.pairs(found.open(rows, labels))

    def prepare(self) -> None:
        judge = self.params.judge
        model = None if judge.is_local else open_for_job(self.ws, self.job, judge)
        self._grader = _grader(self.ws, model)
        self.concurrency = self._grader.concurrency
        self._refresh()

    def _refresh(self) -> None:
        self._waiting = {_key(pair): pair for pair in self.waiting()}
        if self._waiting and self.params.judge.is_local:
            download(CROSS_ENCODER, self.job.note)
            download(EMBEDDER, self.job.note)

    def plan(self, round_: int) -> Sequence[Item]:
        """Later rounds take up the rows that were added or edited meanwhile."""
        if round_:
            self._refresh()
        keys, size = list(self._waiting), self._grader.batch_size
        batches = [keys[first : first + size] for first in range(0, len(keys), size)]
        return [Item(cache_key(batch), batch, len(batch)) for batch in batches]

    def do(self, item: Item) -> Done[list[JudgedLabel]]:
        # Since the plan was stored, a person or another job may have settled some of its pairs.
        pairs = [self._waiting[key] for key in item.payload if key in self._waiting]
        verdicts = self._grader.grade([pair.texts for pair in pairs])
        judged = [
            JudgedLabel(
                pair.query_id,
                pair.query_text,
                replace(pair.label, grade=each.grade, judge=self._grader.name, score=each.score),
            )
            for pair, each in zip(pairs, verdicts, strict=True)
        ]
        return Done(judged, sum((verdict.usage for verdict in verdicts), NO_USAGE))

    def save(self, db: Connection, results: Sequence[tuple[Item, list[JudgedLabel]]]) -> None:
        add_judged(db, self.params.dataset_id, [label for _, some in results for label in some])

    def finish(self) -> str:
        with self.ws.read() as db:
            sizes = item_sizes(db, self.job.id)
        said = f"Judged {count(sizes['done'], 'result')} with {self._grader.name}."
        if failed := sizes["failed"]:
            said += f" {count(failed, 'result')} got no verdict: complete the labels again."
        return said


def _key(pair: Pair) -> str:
    return cache_key(pair.query_id, pair.query_text, pair.label.target)[:16]
