"""Generation from Python, with no workspace."""

import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from evalkit.arguments import one_or_more
from evalkit.datasets.rows import QueryExample
from evalkit.documents.chunking import DEFAULT, ChunkingConfig, chunk_documents
from evalkit.documents.document import Documents, SourceDocument, as_documents
from evalkit.errors import InputError, StopError
from evalkit.generation.generated import GeneratedDataset
from evalkit.generation.pipeline import Answer, Order, Pipeline
from evalkit.generation.remote_writer import TEMPERATURE, RemoteWriter
from evalkit.generation.settings import EXAMPLES_PER_CHUNK, GenerationSettings, Mix, weights
from evalkit.generation.writer import Estimate, Steering, Writer
from evalkit.llm.budget import Budget
from evalkit.llm.cache import Cache, MemoryCache
from evalkit.llm.choice import ModelChoice, choose, choose_from
from evalkit.llm.connection import Patience
from evalkit.llm.endpoint import keys_for
from evalkit.llm.gateway import open_model
from evalkit.llm.remote import RemoteModel
from evalkit.llm.usage import NO_USAGE, Usage

if TYPE_CHECKING:
    from evalkit.llm.embedded import EmbeddedModel


class DatasetGenerator:
    """Writes queries about documents, each with its evidence located in the source.

    Replies are kept in memory, so calling `generate` again after a failure pays only for the rest.
    """

    def __init__(
        self,
        llm: ModelChoice | str | Writer | None = None,
        *,
        examples_per_chunk: int = EXAMPLES_PER_CHUNK,
        chunking_config: ChunkingConfig | None = None,
        categories: Mix | None = None,
        instructions: str = "",
        example_queries: Sequence[str] = (),
        seed: int = 0,
        api_key: str | None = None,
        temperature: float | None = TEMPERATURE,
        max_cost: float | None = None,
        max_retries: int = Patience().retries,
        timeout: float | None = None,
        cache: Cache | None = None,
    ) -> None:
        """`llm` is "provider/model" or "local". `max_cost` caps all its spending, in US dollars."""
        examples = tuple(one_or_more(example_queries))
        self.settings = GenerationSettings(
            None, examples_per_chunk, weights(categories), instructions, examples, seed
        )
        self.chunking_config = chunking_config or DEFAULT
        self._stopping = threading.Event()
        if isinstance(llm, ModelChoice | str | None):
            choice = choose(llm)
            model = open_model(
                choice,
                keys=keys_for(choice, api_key),
                cache=MemoryCache() if cache is None else cache,
                budget=Budget(max_cost),
                patience=Patience(timeout, max_retries),
                cancelled=self._stopping.is_set,
            )
            llm = writer_for(model, self.settings.steering, temperature)
        self.writer = llm

    @classmethod
    def from_provider(
        cls, provider: str, model: str | None = None, *, base_url: str | None = None, **options: Any
    ) -> Self:
        """Name the provider and the model apart. The options are the constructor's."""
        return cls(choose_from(provider, model, base_url), **options)

    def estimate(self, documents: Documents, count: int | None = None) -> Estimate:
        """The calls, tokens, cost and time that `generate` would take. It calls no model."""
        pipeline = self._pipeline(as_documents(documents), count, ())
        return pipeline.estimate(pipeline.plan())

    def generate(
        self,
        documents: Documents,
        count: int | None = None,
        *,
        existing: Sequence[QueryExample] = (),
    ) -> GeneratedDataset:
        """Write `count` new rows, or without it up to `examples_per_chunk` for every chunk.

        None repeats a row of `existing`. With fewer rows than asked for, the result's `shortfall`
        says why, and so does a warning. A failure is raised only if nothing was paid for.
        """
        sources = as_documents(documents)
        pipeline = self._pipeline(sources, count, existing)
        rows: list[QueryExample] = []
        usage, stop = NO_USAGE, None
        self._stopping.clear()
        while stop is None and (batches := pipeline.plan()):
            for result in self._written(pipeline, batches):
                if isinstance(result, StopError):
                    stop = stop or result
                    usage += getattr(result, "usage", NO_USAGE)
                else:
                    rows += [row for answer in result[0] for row in pipeline.accept(answer)[0]]
                    usage += result[1]
        if stop and not rows:
            raise stop
        shortfall = str(stop) if stop else pipeline.shortfall()
        if shortfall:
            asked = f" of {count:,}" if count else ""
            warnings.warn(
                f"Generated {pipeline.tally.kept:,}{asked} rows. {shortfall}", stacklevel=2
            )
        chunks = list(pipeline.chunks.values())
        return GeneratedDataset.assemble(rows, sources, chunks, existing, usage, shortfall)

    def _pipeline(
        self, documents: list[SourceDocument], count: int | None, existing: Sequence[QueryExample]
    ) -> Pipeline:
        if not documents:
            raise InputError("There are no documents to generate from.")
        chunks = chunk_documents(documents, self.chunking_config)
        settings = replace(self.settings, count=count)
        return Pipeline(self.writer, settings, documents, chunks, existing)

    def _written(
        self, pipeline: Pipeline, batches: list[list[Order]]
    ) -> list[tuple[list[Answer], Usage] | StopError]:
        """In the plan's order, so that the rows do not depend on which reply came first."""

        def write(batch: list[Order]) -> tuple[list[Answer], Usage] | StopError:
            if self._stopping.is_set():
                return [], NO_USAGE
            try:
                return pipeline.write(batch)
            except StopError as error:
                first = not self._stopping.is_set()
                self._stopping.set()
                return error if first else ([], getattr(error, "usage", NO_USAGE))

        with ThreadPoolExecutor(self.writer.concurrency) as pool:
            try:
                return list(pool.map(write, batches))
            except BaseException:
                self._stopping.set()
                raise


def writer_for(
    model: "RemoteModel | EmbeddedModel",
    steering: Steering,
    temperature: float | None = TEMPERATURE,
) -> Writer:
    if isinstance(model, RemoteModel):
        return RemoteWriter(model, steering, temperature)
    from evalkit.generation.embedded_writer import EmbeddedWriter

    return EmbeddedWriter(model, steering)
