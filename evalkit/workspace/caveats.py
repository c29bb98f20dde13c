"""What a reader must know before trusting a comparison: its caveats, and how its rows were made."""

from collections.abc import Iterator

import pyarrow as pa

from evalkit.evaluation.graders import EmbeddedGrader
from evalkit.metrics import BudgetRecall
from evalkit.store.corpora import corpus_by_id
from evalkit.wording import count, some
from evalkit.workspace import label_review
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.phrases import listed
from evalkit.workspace.setups import setup_of

_ORIGINS = {
    "generated": "written with their query",
    "imported": "imported",
    "judged": "judged by a model",
    "person": "set by a person",
}


def caveats(comparison: Comparison) -> list[str]:
    """Whatever, in this comparison, may tilt the verdict."""
    return [*_of_labels(comparison), *_of_runs(comparison)]


def judge_agreement(comparison: Comparison) -> str:
    agreement = label_review.agreement(comparison.ws, comparison.dataset.name)
    if not agreement.reviewed:
        return "Nobody has checked the judge's labels yet."
    return (
        f"The judge agreed with the reviewer on {agreement.agreed:,} of "
        f"{count(agreement.reviewed, 'checked label')}."
    )


def making(comparison: Comparison) -> dict[str, str]:
    """How the dataset was made, by heading."""
    ws, dataset = comparison.ws, comparison.dataset
    revision = comparison.revision
    rows, facts = revision.rows, {}
    if dataset.corpus_id is not None:
        with ws.read() as db:
            corpus = corpus_by_id(db, dataset.corpus_id)
        facts["Documents"] = f"{count(corpus.document_count, 'document')} in “{corpus.name}”."

    models, files = _counted(rows["model"]), _counted(rows["file"])
    sources = [f"{number:,} written by a model ({model})" for model, number in models.items()]
    sources += [f"{number:,} imported from {file}" for file, number in files.items()]
    facts["Queries"] = f"{len(rows):,} in all" + (f": {', '.join(sources)}." if sources else ".")
    if categories := _counted(rows["category"]):
        mix = some([f"{number:,} {name}" for name, number in categories.items()])
        facts["Categories"] = f"{mix}."
    accepted = _counted(rows["status"]).get("accepted", 0)
    facts["Review"] = f"{accepted:,} accepted by a reviewer, {len(rows) - accepted:,} not reviewed."

    origins = _counted(revision.labels["origin"])
    labels = ", ".join(f"{number:,} {_ORIGINS[origin]}" for origin, number in origins.items())
    facts["Labels"] = f"{labels}."
    if comparison.labels.judges and not comparison.source_only:
        facts["Judge"] = (
            f"{', '.join(comparison.labels.judges)} graded each run's top "
            f"{comparison.labels.depth} results as answering the query, related to it, or neither. "
            f"{judge_agreement(comparison)}"
        )
    facts["Scored"] = f"{comparison.scores.counts}. Every run has the same rows and labels."
    return facts


def limits(comparison: Comparison) -> list[str]:
    """What no comparison of this kind can tell."""
    found = [
        "This measures whether the right passages are found, not the answers written from them.",
        "The ranges allow for the luck of which queries were asked. They do not allow for wrong "
        "labels, or for queries unlike those that users ask.",
    ]
    if _counted(comparison.revision.rows["model"]):
        found.append(
            "Queries written by a model tend to borrow their passage's words. Expect lower scores "
            "from real users, and trust the order of the runs more than the scores."
        )
    return found


def _of_labels(comparison: Comparison) -> Iterator[str]:
    labels, metric = comparison.labels, comparison.metric
    if comparison.source_only:
        if labels.judges or labels.provisional:
            yield (
                "Only each query's own source counts here, so other good answers count as wrong. "
                "That tends to favour keyword search: decide on the completed labels."
            )
        return
    for judge in labels.judges:
        if favoured := [run.name for run in comparison.runs if run.reranker == judge]:
            yield (
                f"The reranker of {listed(favoured)} is also the judge ({judge}), so it marks its "
                "own work. Check the source-only figures, or judge with another model."
            )
    if pooled_only := int((~comparison.scores.rows["own_labels"]).sum()):
        yield (
            f"For {count(pooled_only, 'query')} with no known answer, recall is relative to the "
            "pool: an answer that no run found is not counted as missed."
        )
    if EmbeddedGrader.name in labels.judges and not labels.judge_knows_language:
        yield "The embedded judge knows English only, so its labels on this text are unreliable."
    if EmbeddedGrader.name in labels.judges and metric.family in ("ndcg", "err"):
        yield from _of_shared_embedder(comparison)
    if labels.judges and metric.family != "budget_recall" and metric.k > labels.depth:
        yield (
            f"Only each run's top {labels.depth} results were judged. Below that, a good result "
            "may be counted as wrong."
        )


def _of_shared_embedder(comparison: Comparison) -> Iterator[str]:
    """Against keyword search the judge is known to agree with people. Against others it is not."""
    setups = {run.name: setup_of(run) for run in comparison.runs if "setup" in run.settings}
    favoured = [
        name for name, setup in setups.items() if setup.embedder and setup.embedder.is_local
    ]
    if favoured and any(s.kind != "bm25" for name, s in setups.items() if name not in favoured):
        yield (
            f"The judge grades related passages with the embedding model of {listed(favoured)}, "
            "which tilts this metric that way. Check hit rate or MRR, which it does not touch."
        )


def _of_runs(comparison: Comparison) -> Iterator[str]:
    runs, counts = comparison.runs, comparison.scores.counts
    for run, failed in zip(runs, comparison.scores.failed.sum(axis=1).tolist(), strict=True):
        if failed:
            yield f"{listed([run.name])} failed on {count(failed, 'query')}, scored as zero."
    if counts.not_retrieved:
        yield (
            f"Left out for every run: {count(counts.not_retrieved, 'row')} that some run has not "
            "searched for. Rows added or reworded since a run need it run again."
        )
    if counts.unlabelled:
        yield f"Left out for every run: {count(counts.unlabelled, 'row')} with no labels yet."
    if len({run.corpus_version for run in runs} - {None}) > 1:
        yield "The documents changed between these runs, which may explain part of the difference."
    if len({run.chunking.size for run in runs if run.chunking}) > 1:
        yield from _of_chunk_sizes(comparison)


def _of_chunk_sizes(comparison: Comparison) -> Iterator[str]:
    """Larger chunks hold an answer more often by size alone. Say so where that decides the lead."""
    if isinstance(comparison.metric, BudgetRecall):
        return
    warning = "Chunk sizes differ, and larger chunks hold an answer more often by size alone."
    budget = BudgetRecall()
    fair = comparison.also([budget]).get(budget)
    if fair is None:
        yield warning
    elif fair.means[comparison.standings.leader].value < fair.means[fair.leader].value:
        yield (
            f"{warning} When every run is read for {budget.k:,} characters "
            f"(“{budget.title}”), {listed([comparison.runs[fair.leader].name])} scores highest."
        )


def _counted(column: pa.ChunkedArray) -> dict[str, int]:
    """The commonest first, without the empty one."""
    found = sorted(column.value_counts().to_pylist(), key=lambda each: -each["counts"])
    return {each["values"]: each["counts"] for each in found if each["values"]}
