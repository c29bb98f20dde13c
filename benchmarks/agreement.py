"""Does a generated dataset put retrievers in the order that people's queries do?

Twelve retrievers are ranked by nDCG@10 on Cranfield, CISI and SciFact, once by the collection's
human queries and labels, and once by 100 rows that the embedded model writes with the default
settings, their labels completed by the embedded judge. Kendall's tau compares the two orders, over
three seeds. Generation sees only the documents.

Each collection is also scored with the pool depth, grading and category mix that did best on the
other two, which is the figure held to the target: the shipped settings were chosen with all three
in view. Other mixes are made by weighting the rows.

The first run takes about an hour of one core. Model work is kept by content in
`benchmarks/.cache`, so later runs take minutes. Name collections to fill their caches side by side.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import kendalltau

from benchmarks.figures import Figure, show
from benchmarks.twelve_retrievers import twelve_retrievers
from evalkit.datasets.results import Retriever
from evalkit.datasets.spans import Floats
from evalkit.evaluation.completion import DEPTH
from evalkit.evaluation.graders import GRADING, EmbeddedGrader, Grading
from evalkit.generation.settings import GenerationSettings
from evalkit.llm.choice import choose
from evalkit.llm.embedding import open_embedder
from evalkit.store.labels import JudgedLabel, add_judged
from evalkit.store.runs import Run
from evalkit.workspace import completion, corpora
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.generation import GenerateParams, generate
from evalkit.workspace.importing import import_dataset
from evalkit.workspace.pooling import pooled
from evalkit.workspace.runs import run_retrievers
from evalkit.workspace.scores import score_runs

DATA = Path(__file__).parents[2] / "shared" / "data"
CACHE = Path(__file__).parent / ".cache" / "agreement"
COLLECTIONS = ("cranfield", "cisi", "scifact")
SEEDS = (1, 2, 3)
ROWS = 100
METRIC = "ndcg@10"

DEPTHS = (5, DEPTH)
GRADINGS = [
    replace(GRADING, related=related, kinship=kinship)
    for related, kinship in product((-2.0, -4.0, -6.0, -8.0), (0.0, 20.0, 40.0, 80.0))
]
MIXES = ("default", "even", "broad only")


@dataclass(frozen=True)
class Setting:
    depth: int = DEPTH
    grading: Grading = GRADING
    mix: str = "default"

    def __str__(self) -> str:
        grading = f"related from {self.grading.related:g}, kinship {self.grading.kinship:g}"
        return f"depth {self.depth}, {grading}, {self.mix} mix"


Means = Mapping[Setting | None, Floats]
"""Each retriever's mean score by setting. None stands for source-only labels."""


@dataclass(frozen=True)
class Collection:
    name: str
    retrievers: Sequence[str]
    human: Floats
    seeds: Sequence[Means]

    def taus(self, setting: Setting | None) -> list[float]:
        return [kendalltau(self.human, means[setting]).statistic for means in self.seeds]

    def places(self, setting: Setting | None) -> list[int]:
        """Where each seed puts the humans' best retriever."""
        best = self.human.argmax()
        return [1 + int((means[setting] > means[setting][best]).sum()) for means in self.seeds]


def measure(names: Sequence[str] = COLLECTIONS) -> Iterable[Figure]:
    if not DATA.is_dir():
        print(f"Skipped: this needs the collections as BEIR folders in {DATA}.", file=sys.stderr)
        return
    collections = [study(name) for name in names]
    yield from _figures("source-only labels", collections, [None] * len(collections))
    yield from _figures("shipped settings", collections, [Setting()] * len(collections))
    no_kinship = Setting(grading=replace(GRADING, kinship=0.0))
    yield _mean("the cross-encoder alone", collections, [no_kinship] * len(collections))
    if len(collections) > 1:
        chosen = [_best([other for other in collections if other is not c]) for c in collections]
        yield from _figures("settings chosen on the others", collections, chosen, targets=True)


def study(name: str) -> Collection:
    """A fresh workspace, which borrows the cache of a lasting one."""
    with (
        TemporaryDirectory() as home,
        OpenWorkspace(home) as ws,
        OpenWorkspace(CACHE / name) as kept,
    ):
        ws.cache = kept.cache
        import_dataset(ws, DATA / name, name)
        lines = (DATA / name / "corpus.jsonl").read_bytes().splitlines()
        titles = {record["_id"]: record["title"] for record in map(json.loads, lines)}
        retrievers = twelve_retrievers(
            corpora.chunks(ws, name), titles, open_embedder(cache=ws.cache)
        )
        human = score_runs(ws, _runs(ws, name, retrievers), [METRIC]).values[METRIC].mean(axis=1)
        seeds = [_generated(ws, name, seed, retrievers) for seed in SEEDS]
    return Collection(name, list(retrievers), human, seeds)


def _runs(ws: OpenWorkspace, dataset: str, retrievers: Mapping[str, Retriever]) -> list[Run]:
    return [
        run_retrievers(ws, dataset, retriever, name=f"{dataset} {name}", depth=DEPTH)[0].run
        for name, retriever in retrievers.items()
    ]


def _generated(
    ws: OpenWorkspace, corpus: str, seed: int, retrievers: Mapping[str, Retriever]
) -> Means:
    dataset = f"{corpus}-{seed}"
    settings = GenerationSettings(count=ROWS, seed=seed)
    params = GenerateParams(
        corpus=corpus, dataset=dataset, model=choose("local"), settings=settings
    )
    print(f"{dataset}: {generate(ws, params).message}", file=sys.stderr)
    runs = _runs(ws, dataset, retrievers)
    found = pooled(ws, runs)
    pairs = found.pairs(found.open(found.rows()))
    print(f"{dataset}: {completion.complete(ws, dataset, runs).message}", file=sys.stderr)

    def scored(mix: str = "default", *, with_pool: bool = True) -> Floats:
        scores = score_runs(ws, runs, [METRIC], pooled=with_pool)
        weights = _weights(list(scores.rows["category"]), mix)
        return np.average(scores.values[METRIC], axis=1, weights=weights)

    shipped: dict[Setting | None, Floats] = {None: scored(with_pool=False), Setting(): scored()}
    readings = EmbeddedGrader(ws.cache).readings([pair.texts for pair in pairs])
    means: dict[Setting | None, Floats] = {}
    for depth, grading in product(DEPTHS, GRADINGS):
        verdicts = [
            JudgedLabel(
                pair.query_id,
                pair.query_text,
                replace(
                    pair.label, grade=grading.grade(grading.score(*read)) * (pair.rank <= depth)
                ),
            )
            for pair, read in zip(pairs, readings, strict=True)
        ]
        with ws.write() as db:
            add_judged(db, runs[0].dataset_id, verdicts)
        means |= {Setting(depth, grading, mix): scored(mix) for mix in MIXES}
    return means | shipped


def _weights(categories: Sequence[str], mix: str) -> list[float]:
    sizes = Counter(categories)
    if mix == "even":
        return [1 / sizes[category] for category in categories]
    return [float(mix == "default" or category == "broad_summary") for category in categories]


def _best(collections: Sequence[Collection]) -> Setting:
    settings = [setting for setting in collections[0].seeds[0] if setting]
    return max(settings, key=lambda setting: np.mean([c.taus(setting) for c in collections]))


def _figures(
    title: str,
    collections: Sequence[Collection],
    settings: Sequence[Setting | None],
    *,
    targets: bool = False,
) -> Iterable[Figure]:
    places = []
    for collection, setting in zip(collections, settings, strict=True):
        taus = collection.taus(setting)
        detail = f"seeds: {', '.join(f'{tau:.2f}' for tau in taus)}"
        detail += f"; {setting}" if targets else ""
        yield Figure(f"Tau on {collection.name}, {title}", float(np.mean(taus)), "", detail=detail)
        places.append(collection.places(setting))
    yield replace(_mean(title, collections, settings), at_least=0.8 if targets else None)
    yield Figure(
        f"Lowest place of the humans' best, {title}",
        max(map(max, places)),
        "",
        at_most=2 if targets else None,
        detail="; ".join(
            f"{c.name} ({c.retrievers[c.human.argmax()]}): {', '.join(map(str, each))}"
            for c, each in zip(collections, places, strict=True)
        ),
    )


def _mean(
    title: str, collections: Sequence[Collection], settings: Sequence[Setting | None]
) -> Figure:
    taus = [c.taus(setting) for c, setting in zip(collections, settings, strict=True)]
    return Figure(f"Mean tau, {title}", float(np.mean(taus)), "")


if __name__ == "__main__":
    show(measure(sys.argv[1:] or COLLECTIONS))
