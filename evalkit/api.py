"""`Workspace`: each command as a method, and the workspace's tables as pandas frames."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from evalkit.arguments import one_or_more
from evalkit.datasets.dataset import EvaluationDataset
from evalkit.evaluation.results import EvaluationResults
from evalkit.evaluation.run_files import score_files
from evalkit.metrics import Metric
from evalkit.reports.report import write_report
from evalkit.store.corpora import Corpus
from evalkit.store.jobs import Job
from evalkit.workspace import (
    backups,
    completion,
    connections,
    exporting,
    findings,
    frames,
    gate,
    generation,
    importing,
    ingest,
    sample,
    synthesis,
)
from evalkit.workspace.comparison import METRIC, Labelling
from evalkit.workspace.exporting import Exported
from evalkit.workspace.findings import Findings
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.gate import GateResult
from evalkit.workspace.importing import Imported
from evalkit.workspace.ingest import Ingested
from evalkit.workspace.jobs import OnProgress
from evalkit.workspace.runs import run_retrievers
from evalkit.workspace.serving import server_command
from evalkit.workspace.synthesis import Synthesized

File = str | os.PathLike[str]
Metrics = Metric | str | Sequence[Metric | str] | None


class Workspace(OpenWorkspace):
    """The folder `path`, by default `EVALKIT_HOME`. The dashboard may have it open too."""

    def app(
        self, port: int | None = None, *, host: str = "127.0.0.1", read_only: bool = False
    ) -> subprocess.Popen[bytes]:
        """Serve the dashboard in the background. Call `terminate()` on the result to end it."""
        arguments, environment = server_command(self, host, port, read_only)
        return subprocess.Popen(arguments, env=environment)

    def ingest(
        self, paths: File | Iterable[File], corpus: str, *, on_progress: OnProgress | None = None
    ) -> Ingested:
        """Read files and folders into a corpus. The result's `unread` names those that failed."""
        return ingest.ingest(self, paths, corpus, on_progress=on_progress)

    def generate(
        self,
        corpus: str,
        dataset: str,
        count: int = generation.DEFAULT_COUNT,
        *,
        llm: str | None = None,
        max_cost: float | None = None,
        on_progress: OnProgress | None = None,
        **steering: Any,
    ) -> Job:
        """Add `count` rows. The result's `done` is how many were added, and `message` says why.

        `steering` is any of `categories`, `instructions`, `example_queries`, `documents`,
        `examples_per_chunk` and `seed`.
        """
        params = generation.request(self, corpus, dataset, count, llm=llm, **steering)
        return generation.generate(self, params, max_cost, on_progress)

    def synthesize(
        self,
        dimensions_file: File,
        dataset: str,
        corpus: str | None = None,
        count: int | None = None,
        **options: Any,
    ) -> Synthesized:
        """Write queries that cover a definition. `options`: `llm`, `max_cost`, `on_progress`."""
        return synthesis.synthesize(self, dimensions_file, dataset, corpus, count, **options)

    def import_(
        self, path: File, dataset: str, corpus: str | None = None, **options: Any
    ) -> Imported:
        """Add a file's rows to a dataset. `options`: `columns`, `queries`, `split`."""
        return importing.import_dataset(self, path, dataset, corpus, **options)

    def export(
        self, dataset: str, output: File, format: str | None = None, *, rows: str = "kept"
    ) -> Exported:
        """Write the `kept`, `accepted` or `all` rows, by default as the file's name implies."""
        return exporting.export_dataset(self, dataset, output, format, rows=rows)

    def run(
        self,
        dataset: str,
        retriever: object,
        name: str | None = None,
        metrics: Metrics = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Run a SPEC, a Python retriever or a list of them, and give a line for each saved run.

        `options`: `chunk_sizes`, `overlap`, `embedders`, `rerank`, `depth`, `accepted_only`,
        `existing`, `timeout`, `max_cost`, `on_progress`.
        """
        wanted = _listed(metrics) or ()
        made = run_retrievers(self, dataset, retriever, name=name, metrics=wanted, **options)
        labels = completion.status(self, dataset, [each.run for each in made])
        return frames.summaries(made).assign(provisional=labels.provisional)

    def score(self, qrels: File, run_file: File, metrics: Metrics = None) -> EvaluationResults:
        """Score a run file as trec_eval does. Nothing is saved."""
        return score_files(qrels, run_file, _listed(metrics))

    def compare(
        self, *runs: str | Iterable[str], metrics: Metrics = None, **labelling: Unpack[Labelling]
    ) -> Findings:
        """The `verdict`, `leaderboard` and `differences`. The first metric decides."""
        return findings.compare(self, _names(runs), _listed(metrics), **labelling)

    def gate(
        self,
        baseline: str,
        candidate: str,
        metrics: Metrics = None,
        *,
        floors: Mapping[str, float] | float | None = None,
        tolerance: float = 0.0,
        **labelling: Unpack[Labelling],
    ) -> GateResult:
        """True unless the candidate really regressed, missed a floor or could not be judged.

        `floors` are by metric, or one score for the first metric.
        """
        wanted = _listed(metrics)
        return gate.gate(
            self, baseline, candidate, wanted, floors=floors, tolerance=tolerance, **labelling
        )

    def report(
        self,
        *runs: str | Iterable[str],
        output: File,
        metric: Metric | str = METRIC,
        baseline: str | None = None,
        **labelling: Unpack[Labelling],
    ) -> Findings:
        """Write one HTML file that opens offline."""
        return write_report(self, _names(runs), output, metric, baseline=baseline, **labelling)

    def backup(self, output: File | None = None) -> Path:
        return backups.backup(self, output)

    def restore(self, file: File) -> Path:
        """Go back to a backup, and give the file that keeps what the workspace held until now."""
        return backups.restore(self, file)

    def load_sample(self) -> str:
        """Add the sample and its keyword runs, and give its dataset's name."""
        return sample.load(self).name

    def connect(self, name: str, kind: str = "http", **settings: Any) -> None:
        """Save an HTTP endpoint or an engine, whose name is then a SPEC."""
        connections.save(self, {"name": name, "kind": kind, **settings})

    def sample(self, connection: str, corpus: str, count: int = connections.SAMPLE_SIZE) -> Corpus:
        """Copy chunks from all over an engine's collection into a corpus, with their own ids."""
        return connections.sample_corpus(self, connection, corpus, count)

    def dataset(self, name: str, rows: str = "kept") -> EvaluationDataset:
        """A stored dataset with its documents, for the plain `Evaluator`."""
        return exporting.evaluation_dataset(self, name, rows)

    def corpora(self) -> pd.DataFrame:
        return frames.corpora(self)

    def datasets(self) -> pd.DataFrame:
        return frames.datasets(self)

    def rows(self, dataset: str) -> pd.DataFrame:
        """Every row, rejected and dropped ones too."""
        return frames.rows(self, dataset)

    def runs(self, dataset: str | None = None) -> pd.DataFrame:
        return frames.runs(self, dataset)

    def scores(self, *runs: str | Iterable[str], metrics: Metrics = None) -> pd.DataFrame:
        """A line for each run and query, on the rows that the runs share."""
        return frames.scores(self, _names(runs), _listed(metrics))

    def jobs(self) -> pd.DataFrame:
        return frames.recent_jobs(self)


def _listed(metrics: Metrics) -> Sequence[Metric | str] | None:
    return None if metrics is None else one_or_more(metrics)


def _names(runs: Iterable[str | Iterable[str]]) -> list[str]:
    """Runs may be named one by one, or as a list or a frame's column."""
    return [name for each in runs for name in one_or_more(each)]
