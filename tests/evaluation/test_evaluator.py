import json
import math
from dataclasses import replace

import pytest

from evalkit import (
    ERR,
    MRR,
    NDCG,
    RBP,
    DocumentExample,
    EvaluationDataset,
    Evaluator,
    HitRate,
    Label,
    QueryExample,
    Recall,
    RetrievalResult,
    SourceDocument,
)
from evalkit.errors import InputError, StopError
from evalkit.evaluation.coverage import RowCounts, UnmatchedError

TEXTS = {
    "a": "Flights above 500 dollars require manager approval before booking.",
    "b": "Hotel stays are repaid up to 180 dollars a night, with a receipt.",
    "c": "Meals with clients need a list of all the guests who came.",
}
DOCUMENTS = [DocumentExample(*pair) for pair in TEXTS.items()]
ROWS = [QueryExample(f"q-{name}", name, expected_doc_ids=[name]) for name in "ab"]
DATASET = EvaluationDataset(ROWS, DOCUMENTS)
PETS = QueryExample("pets", "pets", category="out_of_context")


class Table:
    def __init__(self, **returned):
        self.returned = returned

    def retrieve(self, query, k):
        found = self.returned.get(query, [])
        if isinstance(found, Exception):
            raise found
        return found


def mrr(retriever, dataset=DATASET):
    return Evaluator(retriever, [MRR(5)]).evaluate(dataset).values["mrr@5"].tolist()


def test_a_perfect_retriever_scores_one_despite_unanswerable_rows():
    metrics = [HitRate(k=5), Recall(k=5), MRR(k=5), NDCG(k=5)]
    dataset = EvaluationDataset([*ROWS, PETS], DOCUMENTS)
    results = Evaluator(Table(a=["a"], b=["b", "c"], pets=["c"]), metrics).evaluate(dataset)
    assert results.summary() == {"hit_rate@5": 1, "recall@5": 1, "mrr@5": 1, "ndcg@5": 1}
    assert results.counts == RowCounts(scored=2, unanswerable=1)


def test_failed_and_empty_queries_stay_in_the_mean_and_unlabelled_rows_stay_out():
    rows = [
        *ROWS,
        replace(ROWS[0], query_id="q-c", query_text="c"),
        QueryExample("new", "new"),
        PETS,
    ]
    rows.append(replace(ROWS[0], query_id="gone", status="rejected"))
    evaluator = Evaluator(Table(a=["a"], b=OSError("down")), [HitRate(1)], attempts=1)
    with pytest.warns(UserWarning, match="1 of 5 queries failed.*down"):
        results = evaluator.evaluate(EvaluationDataset(rows, DOCUMENTS))
    assert results.summary() == {"hit_rate@1": pytest.approx(1 / 3)}
    assert results.failures == {"q-b": "OSError: down"}
    frame = results.to_frame()
    assert frame["state"].tolist() == ["scored", "failed", "scored", "unlabelled", "unanswerable"]
    assert frame["hit_rate@1"].tolist() == pytest.approx([1, 0, 0, math.nan, math.nan], nan_ok=True)
    assert json.loads(json.dumps(results.to_dict(), allow_nan=False))["rows"]["unlabelled"] == 1


def test_a_retriever_that_always_fails_is_an_error():
    with pytest.raises(StopError, match="down"):
        Evaluator(Table(a=OSError("down"), b=OSError("down")), attempts=1).evaluate(DATASET)


def test_a_retriever_that_finds_nothing_scores_zero():
    assert set(Evaluator(Table()).evaluate(DATASET).summary().values()) == {0}


def test_an_empty_ranking_leaves_nothing_unjudged():
    results = Evaluator(Table(a=["a", "c"]), ["judged@5"]).evaluate(DATASET)
    assert results.values["judged@5"].tolist() == [0.5, 1]


def test_the_order_is_kept_whatever_the_scores():
    assert mrr(Table(a=[("b", 0.1), ("a", 0.9)], b=[("b", 0.1), ("a", 0.9)])) == [0.5, 1]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_top_score_tells_unanswerable_rows_as_a_similarity_or_a_distance(sign):
    tops = {"a": 9, "b": 5, "pets": 3}
    retriever = Table(**{q: [("a", sign * top), ("b", sign * 1)] for q, top in tops.items()})
    dataset = EvaluationDataset([*ROWS, PETS], DOCUMENTS)
    assert Evaluator(retriever).evaluate(dataset).separation == 1
    assert Evaluator(retriever, [HitRate(1)]).evaluate(dataset).separation == 1
    retriever.fused = True
    assert Evaluator(retriever).evaluate(dataset).separation is None


def test_results_without_scores_have_no_figure_for_unanswerable_rows():
    dataset = EvaluationDataset([*ROWS, PETS], DOCUMENTS)
    assert Evaluator(Table(a=["a"], b=["b"])).evaluate(dataset).separation is None


@pytest.mark.parametrize("key", ["text", "page_content", "content"])
def test_the_right_text_under_other_ids_is_matched(key):
    def theirs(name):
        return RetrievalResult(f"their-{name}", 1.0, {key: TEXTS[name].upper().replace(" ", "\n")})

    retriever = Table(a=[theirs("a")], b=[theirs("c"), RetrievalResult("?"), theirs("b")])
    assert mrr(retriever) == [1, 1 / 3]
    rows = [replace(row, expected_context=TEXTS[row.query_text]) for row in ROWS]
    assert mrr(retriever, EvaluationDataset(rows)) == [1, 1 / 3]


def test_a_file_name_as_the_id_is_narrowed_by_the_text():
    document = SourceDocument("policy.md", "\n\n".join(TEXTS.values()))
    start = document.text.index("180 dollars")
    row = QueryExample("q", "b", labels=(Label(document.id, start, start + 11),))
    dataset = EvaluationDataset.from_rows([row], [document])
    parts = [RetrievalResult("policy.md", 1, {"text": text}) for text in TEXTS.values()]
    assert mrr(Table(b=parts), dataset) == [0.5]
    assert mrr(Table(b=["policy.md"]), dataset) == [1]


def test_ids_are_text_and_keep_their_case():
    dataset = EvaluationDataset([QueryExample("q", "a", expected_doc_ids=[42, "Doc", "Doc"])])
    retriever = Table(a=[RetrievalResult("doc"), RetrievalResult(42), RetrievalResult("42")])
    summary = Evaluator(retriever, ["recall@3", "precision@3", "mrr@3"]).evaluate(dataset).summary()
    assert summary == {"recall@3": 0.5, "precision@3": pytest.approx(1 / 3), "mrr@3": 0.5}


def test_ids_alone_score_the_same_with_and_without_documents():
    rows = [*ROWS, QueryExample("q-7", "n", expected_doc_ids=[7, "c"]), PETS]
    returned = {"a": ["b", "x", "a", "a"], "b": ["a"], "n": ["c", "y", 7]}
    lists = {q: [RetrievalResult(name, 1.0) for name in ids] for q, ids in returned.items()}
    evaluator = Evaluator(Table(**lists), ["recall@4", "ndcg@4", "precision@4", "judged@4"])
    alone = evaluator.evaluate(EvaluationDataset(rows))
    matched = evaluator.evaluate(EvaluationDataset(rows, DOCUMENTS))
    assert alone.values["recall@4"][:3].tolist() == [1, 0, 1]
    assert alone.values["judged@4"][:3].tolist() == [2 / 4, 0, 2 / 3]
    assert (alone.summary(), alone.separation) == (matched.summary(), matched.separation)


def test_half_a_character_in_a_result_does_no_harm():
    broken = RetrievalResult("x\ud83d", 1, {"text": "cut in the middle of \ud83d"})
    assert mrr(Table(a=[broken, RetrievalResult("a")])) == [0.5, 0]


def test_labels_without_their_documents_fall_back_on_the_ids():
    rows = [replace(row, labels=(Label("elsewhere", 0, 9),)) for row in ROWS]
    assert mrr(Table(a=["a"], b=["a", "b"]), EvaluationDataset(rows)) == [1, 0.5]


def test_an_id_added_by_hand_counts_beside_the_labels():
    sources = [SourceDocument(f"{name}.md", text) for name, text in TEXTS.items()]
    row = QueryExample("q", "a", labels=(Label(sources[0].id, 0, 7),))
    dataset = EvaluationDataset.from_rows([row], sources)
    dataset.queries[0].expected_doc_ids.append(dataset.documents[1].doc_id)
    results = Evaluator(Table(a=[dataset.documents[1].doc_id]), ["recall@1"]).evaluate(dataset)
    assert results.summary() == {"recall@1": 0.5}


def test_answers_are_judged_on_the_documents_text_and_each_counts_once():
    row = QueryExample(
        "q", "a", ["above 500 dollars", "manager approval", "a list of all the guests"]
    )
    evaluator = Evaluator(Table(a=["a", "b"]), ["recall@2", "precision@2", "ndcg@1"])
    summary = evaluator.evaluate(EvaluationDataset([row, ROWS[1]], DOCUMENTS)).summary()
    assert summary == pytest.approx({"recall@2": 1 / 3, "precision@2": 0.25, "ndcg@1": 0.5})


@pytest.mark.parametrize(
    ("dataset", "result", "cause"),
    [
        (DATASET, RetrievalResult("x-1"), "'x-1'.*no text"),
        (
            DATASET,
            RetrievalResult("x-1", 1, {"text": "Some other corpus entirely."}),
            "not in the corpus",
        ),
        (
            EvaluationDataset(ROWS),
            RetrievalResult("doc_a"),
            "'doc_a'.*labelled ids, such as 'a', 'b'",
        ),
        (
            EvaluationDataset([QueryExample("q", "a", ["500"])]),
            RetrievalResult("x"),
            "no text to look",
        ),
    ],
)
def test_when_nothing_can_be_matched_the_error_names_the_cause(dataset, result, cause):
    with pytest.raises(UnmatchedError, match=cause):
        mrr(Table(a=[result]), dataset)


def test_wrong_results_of_the_right_corpus_score_zero():
    assert mrr(Table(a=["c"], b=["c"])) == [0, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no rows"),
        ([PETS, QueryExample("q", "a")], "No row can be scored"),
        ([QueryExample("q", "a", expected_doc_ids="ab")], "must be a list"),
    ],
)
def test_a_dataset_that_cannot_be_scored_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        mrr(Table(), EvaluationDataset(rows))


def test_err_and_rbp_take_their_settings():
    results = Evaluator(Table(a=["c", "a"], b=["c", "b"]), [ERR(2, max_grade=2), RBP(2, p=0.5)])
    assert results.evaluate(DATASET).summary() == {"err@2": 3 / 4 / 2, "rbp@2": 0.25}


def test_outside_results_that_share_a_text_are_still_told_apart_by_id():
    found = [RetrievalResult(name, 1, {"text": "Travel policy"}) for name in "ba"]
    assert mrr(Table(a=found, b=found), EvaluationDataset(ROWS)) == [0.5, 1]


def test_a_file_name_as_the_expected_id_is_hit_by_any_of_its_chunks():
    sources = [SourceDocument(f"{name}.md", text) for name, text in TEXTS.items()]
    rows = [
        QueryExample("q-a", "a", expected_doc_ids=["a.md"]),
        QueryExample("q-b", "b", labels=(Label(sources[1].id, 0, 7),)),
    ]
    dataset = EvaluationDataset.from_rows(rows, sources)
    a, b, _ = (chunk.doc_id for chunk in dataset.documents)
    assert mrr(Table(a=[b, a], b=[b]), dataset) == [0.5, 1]
    assert mrr(Table(a=["a.md"], b=["a.md"]), dataset) == [1, 0]


def test_rows_that_share_an_id_each_keep_their_context():
    rows = [QueryExample(name, name, [], ["policy"], TEXTS[name]) for name in "ab"]
    found = {name: [RetrievalResult(f"their-{name}", 1, {"text": TEXTS[name]})] for name in "ab"}
    assert mrr(Table(**found), EvaluationDataset(rows)) == [1, 1]
