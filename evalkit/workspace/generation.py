"""Generate rows into a dataset: the request, its estimate and preview, and starting it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from evalkit import wording
from evalkit.arguments import one_or_more
from evalkit.datasets.rows import QueryExample, Status
from evalkit.documents.document import Chunk
from evalkit.errors import ConflictError, InputError, NotFoundError
from evalkit.generation.generator import writer_for
from evalkit.generation.pipeline import Order
from evalkit.generation.prompts import LANGUAGES
from evalkit.generation.settings import EXAMPLES_PER_CHUNK, GenerationSettings, Mix, weights
from evalkit.generation.writer import Estimate, Steering
from evalkit.llm.choice import ModelChoice
from evalkit.llm.embedded import CROSS_ENCODER, INSTRUCTION_MODEL, Progress, download, is_downloaded
from evalkit.llm.gateway import open_model
from evalkit.llm.usage import NO_USAGE, ModelError, Usage
from evalkit.retrievers.terms import language_of
from evalkit.store import generation as store
from evalkit.store.datasets import (
    find_dataset,
    list_datasets,
    require_corpus,
    status_counts,
)
from evalkit.store.jobs import Job
from evalkit.workspace import corpora, jobs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation_job import GenerateParams, GenerateWork, open_pipeline
from evalkit.workspace.models import chosen_model, open_now
from evalkit.workspace.names import clean_name

DEFAULT_COUNT = 100
EMBEDDED_CAVEAT = (
    "The embedded model is small and knows only English. Its questions are drafts: review them."
)

_PREVIEWED_CHUNKS = 3
_PREVIEWED_ROWS = 6


@dataclass(frozen=True, slots=True)
class Forecast:
    rows: int
    """Fewer than were asked for when the chunks cannot give that many."""
    chunks: int
    documents: int
    estimate: Estimate
    caveat: str
    """What the user should know about the model before starting, if anything."""


@dataclass(frozen=True, slots=True)
class Preview:
    chunks: list[tuple[Chunk, list[QueryExample]]]
    usage: Usage


def request(
    ws: OpenWorkspace,
    corpus: str,
    dataset: str,
    count: int = DEFAULT_COUNT,
    *,
    llm: ModelChoice | str | None = None,
    examples_per_chunk: int = EXAMPLES_PER_CHUNK,
    categories: Mix | None = None,
    instructions: str = "",
    example_queries: Sequence[str] = (),
    documents: Sequence[str] = (),
    seed: int = 0,
) -> GenerateParams:
    """Check what is asked for: `count` new rows, in a dataset that is made if it is new."""
    found, dataset = corpora.get(ws, corpus), clean_name(dataset, "dataset")
    with ws.read() as db:
        require_corpus(find_dataset(db, dataset), found.id)
    documents, example_queries = tuple(one_or_more(documents)), tuple(one_or_more(example_queries))
    if documents:
        known = {name for each in corpora.documents(ws, found) for name in (each.id, each.source)}
        if unknown := [name for name in documents if name not in known]:
            raise NotFoundError(f"The corpus '{found.name}' has no document '{unknown[0]}'.")
    settings = GenerationSettings(
        count, examples_per_chunk, weights(categories), instructions, example_queries, seed
    )
    model = chosen_model(ws, llm)
    settings.mix(writer_for(open_model(model), settings.steering))
    return GenerateParams(
        corpus=found.name, dataset=dataset, model=model, settings=settings, documents=documents
    )


def writable_categories(model: ModelChoice) -> tuple[str, ...]:
    return tuple(usual_mix(model))


def usual_mix(model: ModelChoice) -> dict[str, float]:
    """The weight of each category that the model can write, unless the user says otherwise."""
    return GenerationSettings().mix(writer_for(open_model(model), Steering()))


def forecast(ws: OpenWorkspace, params: GenerateParams) -> Forecast:
    """What the job would do and take. No model is called."""
    # The rows so far decide only which chunks come first, so they need not be loaded.
    pipeline = open_pipeline(ws, params, open_model(params.model), afresh=True)
    batches = pipeline.plan()
    orders = [order for batch in batches for order in batch]
    chunks = [pipeline.chunks[order.chunk_id] for order in orders]
    return Forecast(
        sum(len(order.categories) for order in orders),
        len(chunks),
        len({chunk.document_id for chunk in chunks}),
        pipeline.estimate(batches),
        _caveat([chunk.text for chunk in chunks]) if params.model.is_local else "",
    )


def in_words(estimate: Estimate) -> str:
    """Such as "about 12 calls, 9,000 tokens and 20 seconds; $0.01"."""
    usage = estimate.usage
    return (
        f"about {wording.count(usage.calls, 'call')}, {wording.count(usage.tokens, 'token')} and "
        f"{wording.duration(estimate.seconds)}; {wording.money(usage.cost)}"
    )


def preview(
    ws: OpenWorkspace,
    params: GenerateParams,
    progress: Progress | None = None,
    max_cost: float | None = None,
) -> Preview:
    """The job's own first requests. Their replies are cached, so it will not pay for them again."""
    pipeline = open_pipeline(ws, params, open_now(ws, params.model, progress, max_cost))
    if params.model.is_local:
        download(CROSS_ENCODER, progress)
    orders: list[Order] = []
    for order in (order for batch in pipeline.plan() for order in batch):
        rows = sum(len(each.categories) for each in orders)
        if len(orders) >= _PREVIEWED_CHUNKS and rows >= _PREVIEWED_ROWS:
            break
        orders.append(order)
    if not orders:
        raise InputError(pipeline.shortfall())
    with ThreadPoolExecutor(pipeline.writer.concurrency) as pool:
        results = list(pool.map(pipeline.write, pipeline.batched(orders)))
    answers = [answer for batch, _ in results for answer in batch]
    if all(answer.failure for answer in answers):
        raise ModelError(answers[0].failure)
    return Preview(
        [
            (pipeline.chunks[a.order.chunk_id], pipeline.accept(a)[0])
            for a in answers
            if not a.failure
        ],
        sum((usage for _, usage in results), NO_USAGE),
    )


def start(ws: OpenWorkspace, params: GenerateParams, max_cost: float | None = None) -> int:
    """Generate in the background, and give the job's id."""
    return jobs.start(_cleared(ws, params), max_cost=max_cost)


def generate(
    ws: OpenWorkspace,
    params: GenerateParams,
    max_cost: float | None = None,
    on_progress: jobs.OnProgress | None = None,
) -> Job:
    """Generate, and wait. The job's `done` is the rows that it added, and `message` its account."""
    return jobs.run(_cleared(ws, params), max_cost=max_cost, on_progress=on_progress)


def datasets_of(ws: OpenWorkspace, corpus: corpora.CorpusKey) -> dict[str, dict[Status, int]]:
    """The corpus's datasets, newest first, with their number of rows of each status."""
    corpus_id = corpora.get(ws, corpus).id
    with ws.read() as db:
        return {each.name: status_counts(db, each.id) for each in list_datasets(db, corpus_id)}


def is_running(ws: OpenWorkspace, dataset: str) -> bool:
    return bool(jobs.running(ws, [GenerateWork.kind], f"dataset:{dataset}"))


def latest_rows(ws: OpenWorkspace, dataset: str, number: int) -> list[QueryExample]:
    with ws.read() as db:
        found = find_dataset(db, dataset)
        return store.latest_rows(db, found.id, number) if found else []


def _caveat(texts: Sequence[str]) -> str:
    parts = [EMBEDDED_CAVEAT]
    if (language := language_of(texts)) not in (None, INSTRUCTION_MODEL.language):
        name = LANGUAGES.get(language or "", "another language").partition(",")[0]
        parts.append(f"These documents are in {name}, so choose a hosted model or Ollama.")
    models = (INSTRUCTION_MODEL, CROSS_ENCODER)
    if size := sum(files.megabytes for files in models if not is_downloaded(files)):
        parts.append(f"Its first use downloads {size} MB.")
    return " ".join(parts)


def _cleared(ws: OpenWorkspace, params: GenerateParams) -> GenerateWork:
    """The work, once no other job is writing the same rows."""
    ws.require_writable()
    work = GenerateWork(ws, params)
    for job in jobs.recent(ws, [work.kind], work.subject):
        if job.params == params.model_dump_json() or job.state == "done":
            continue
        if job.state == "running":
            raise ConflictError(
                f"Rows are being generated for '{params.dataset}' already. "
                "Wait for that job, or cancel it."
            )
        if not job.done:
            # It stopped before its first row, as with a mistyped model, and this one replaces it.
            jobs.dismiss(ws, job.id)
    return work
