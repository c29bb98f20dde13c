"""The vectorised scoring beside trec_eval, pytrec_eval and a plain reading of the span rules."""

import json

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit import EvaluationDataset, Evaluator, Label, QueryExample, SourceDocument
from evalkit.datasets.formats.qrels import read_qrels
from evalkit.documents.document import Chunk
from evalkit.evaluation.run_files import score_files
from evalkit.metrics import METRICS
from tests.metrics import reference

TREC_NAMES = {
    "ndcg": "ndcg_cut",
    "recall": "recall",
    "precision": "P",
    "average_precision": "map_cut",
    "hit_rate": "success",
}


def assert_equal_to_pytrec_eval(results, qrels, run, cuts):
    measures = {f"{name}.{k}" for name in TREC_NAMES.values() for k in cuts} | {"recip_rank"}
    expected = pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(run)
    frame = results.to_frame().set_index("query_id")
    assert expected
    for query, values in expected.items():
        assert frame.at[query, "mrr@1000"] == pytest.approx(values["recip_rank"])
        for k in cuts:
            for ours, theirs in TREC_NAMES.items():
                assert frame.at[query, f"{ours}@{k}"] == pytest.approx(values[f"{theirs}_{k}"])


def names(cuts):
    return [f"{family}@{k}" for family in TREC_NAMES for k in cuts] + ["mrr@1000"]


def test_every_query_has_the_values_that_trec_eval_printed(shared_data):
    folder = shared_data / "trec"
    printed = {"map": "average_precision@1000", "recip_rank": "mrr@1000", "ndcg": "ndcg@1000"}
    for family, name in TREC_NAMES.items():
        printed |= {
            f"{name}_{k}": f"{family}@{k}" for k in (1, 5, 10, 15, 20, 30, 100, 200, 500, 1000)
        }
    results = score_files(folder / "qrels.test", folder / "results.test", printed.values())
    ours = results.to_frame().set_index("query_id").to_dict("index") | {"all": results.summary()}
    lines = [line.split() for line in (folder / "out.test.aq").read_text().splitlines()]
    compared = [(printed[name], query, value) for name, query, value in lines if name in printed]
    assert len(compared) > 160
    for metric, query, value in compared:
        assert f"{ours[query][metric]:.4f}" == value, (metric, query)


def test_graded_trec_labels_score_as_in_pytrec_eval(shared_data):
    folder = shared_data / "trec"
    results = score_files(folder / "qrels.rel_level", folder / "results.test", names([10, 100]))
    with (folder / "results.test").open() as lines:
        run = pytrec_eval.parse_run(lines)
    assert_equal_to_pytrec_eval(results, read_qrels(folder / "qrels.rel_level"), run, [10, 100])


documents = st.sampled_from(["a", "b", "B", "c", "d1", "d10", "d2", "e", "7", "007"])
queries = st.tuples(
    st.dictionaries(documents, st.integers(0, 4), min_size=1),
    st.dictionaries(documents, st.sampled_from([-1.0, 0.0, 0.5, 2.0]), min_size=1),
)


@given(st.lists(queries, min_size=1, max_size=5), st.integers(1, 12))
def test_ids_score_as_in_pytrec_eval_with_ties(tmp_path_factory, drawn, k):
    drawn = [*drawn, ({"a": 1}, {"a": 1.0})]
    qrels, run = ({f"q{n}": pair[side] for n, pair in enumerate(drawn)} for side in (0, 1))
    folder = tmp_path_factory.mktemp("trec")
    (folder / "qrels.json").write_text(json.dumps(qrels))
    lines = [
        f"{q} Q0 {d} 1 {score} run\n" for q, found in run.items() for d, score in found.items()
    ]
    (folder / "run").write_text("".join(lines))
    results = score_files(folder / "qrels.json", folder / "run", names([k]))
    assert_equal_to_pytrec_eval(results, qrels, run, [k])


# No character comes twice, so no chunk is a copy of another.
CORPUS = [
    SourceDocument(name, "".join(map(chr, range(n, n + 12)))) for name, n in [("x", 65), ("y", 97)]
]
spans = st.tuples(
    st.sampled_from([CORPUS[0], CORPUS[0], CORPUS[1]]), st.integers(0, 11), st.integers(1, 8)
).map(lambda drawn: (drawn[0], drawn[1], min(drawn[1] + drawn[2], 12)))


@st.composite
def cases(draw):
    cut = draw(st.sets(spans, min_size=1, max_size=5)) | {(CORPUS[1], 0, 4)}
    cut = sorted(cut, key=lambda span: (span[0].source, *span[1:]))
    chunks = [Chunk(f"c{n}", d.id, d.source, a, b, d.text[a:b]) for n, (d, a, b) in enumerate(cut)]
    rows = []
    for _ in range(draw(st.integers(1, 3))):
        labels = [
            Label(
                d.id,
                a,
                b,
                grade=draw(st.integers(0, 3)),
                origin=draw(st.sampled_from(["imported", "person"])),
            )
            for d, a, b in draw(st.lists(spans, min_size=1, max_size=5, unique=True))
        ]
        rows.append((labels, draw(st.lists(st.sampled_from(chunks), max_size=6))))
    return chunks, rows


@settings(max_examples=300)
@given(cases(), st.integers(1, 6), st.integers(1, 20))
def test_spans_score_as_the_rules_read(case, k, budget):
    chunks, rows = case
    examples = [QueryExample(f"q{n}", str(n), labels=tuple(row[0])) for n, row in enumerate(rows)]
    dataset = EvaluationDataset(examples, EvaluationDataset.from_rows([], CORPUS, chunks).documents)
    metrics = [f"{family}@{budget if family == 'budget_recall' else k}" for family in METRICS]
    evaluator = Evaluator(
        lambda q, k: [c.id for c in rows[int(q)][1]], [*metrics, "mrr@9"], timeout=None
    )
    values = evaluator.evaluate(dataset).values
    for number, (labels, ranking) in enumerate(rows):
        expected = reference.score(ranking, chunks, labels, k, budget)
        ours = {name: values[name][number] for name in expected}
        assert ours == pytest.approx(expected, nan_ok=True)
