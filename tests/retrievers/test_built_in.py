import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.datasets.dataset import DocumentExample
from evalkit.datasets.results import RetrievalResult
from evalkit.documents.document import Chunk
from evalkit.retrievers import BM25Retriever, DenseRetriever, HybridRetriever, RerankedRetriever
from evalkit.retrievers.base import BatchRetriever, best_chunks
from evalkit.retrievers.python import PythonRetriever
from evalkit.retrievers.terms import Terms
from tests.retrievers.engines.collection import WordEmbedder


def chunks(*texts):
    return [Chunk(str(n), "d", "d.md", 0, len(text), text) for n, text in enumerate(texts)]


def ids(results):
    return [result.doc_id for result in results]


def fixed(*ranking):
    return PythonRetriever(lambda query, k: [{"id": each, "text": each} for each in ranking])


def test_bm25_scores_follow_lucenes_formula():
    retriever = BM25Retriever(chunks("cat cat dog", "dog", "bird fish"), k1=1.2, b=0.5)

    idf = math.log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    (result,) = retriever.retrieve("cat", 10)
    assert result.score == pytest.approx(idf * 2 / (2 + 1.2 * (0.5 + 0.5 * 3 / 2)))


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (
            ["The office is shut, and you have the day off.", "They are travelling with the team."],
            "travels",
        ),
        (
            [
                "Das Büro ist am Freitag für alle geschlossen.",
                "Die Häuser der Stadt sind sehr alt.",
            ],
            "Haus",
        ),
        (["办公室周五关闭。", "员工每年有二十天带薪年假。"], "年假有几天"),
    ],
)
def test_bm25_fits_the_language_with_no_setting(texts, query):
    assert ids(BM25Retriever(chunks(*texts)).retrieve(query, 5)) == ["1"]


@given(st.text("aB1 _-'.\né²İΣ年假ก\u00a0"))
def test_a_text_has_the_same_terms_as_a_chunk_and_as_a_query(text):
    terms = Terms("en", stemming=True)

    assert terms.add(text) == terms.known(text)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("vitamin C", ["1", "0"]),
        ("vitamin d", ["0", "1"]),
        ("plan B", ["3", "2"]),
        ("I'd say it’s mine, i.e. e.g. Bo's", []),
        ("reimbursement", ["5"]),
    ],
)
def test_bm25_counts_a_lone_letter_only_where_it_is_a_word(query, found):
    texts = [
        "Vitamin D.",
        "Vitamin C.",
        "Plan E",
        "Plan B",
        "I read Al's, e.g.",
        "reim\xadbursement",
    ]
    assert ids(BM25Retriever(chunks(*texts), language="en").retrieve(query, 5)) == found


def test_bm25_without_stemming_needs_the_same_form():
    assert (
        BM25Retriever(chunks("travelling"), stemming=False, language="en").retrieve("travels", 5)
        == []
    )


@pytest.mark.parametrize("texts", [(), ("", "..."), ("some words",)])
def test_bm25_returns_nothing_when_no_word_matches(texts):
    assert BM25Retriever(chunks(*texts)).batch_retrieve(["", "?", "zebra"], 5) == [[], [], []]


@given(st.lists(st.integers(0, 3), min_size=40, max_size=90), st.integers(1, 5) | st.just(100))
def test_the_top_k_is_a_prefix_of_the_whole_ranking_ties_included(scores, k):
    whole = sorted(range(len(scores)), key=lambda n: -scores[n])

    top = best_chunks(chunks(*"x" * len(scores)), np.array(scores, np.float32), k)

    assert ids(top) == [str(n) for n in whole[:k]]


def test_dense_ranks_by_cosine():
    retriever = DenseRetriever(chunks("red fox", "blue whale", "blue fox"), WordEmbedder())

    results = retriever.retrieve("whale blue", 2)

    assert ids(results) == ["1", "2"]
    assert results[0].score == pytest.approx(1)


def test_hybrid_sums_reciprocal_ranks():
    results = HybridRetriever([fixed("a", "b"), fixed("c", "b")]).retrieve("q", 2)

    assert [(r.doc_id, r.score) for r in results] == [("b", 2 / 62), ("a", 1 / 61)]


class ByLength:
    def score(self, pairs):
        return np.array([len(text) for _, text in pairs], np.float32)


def test_reranking_reorders_the_candidates_and_keeps_the_rest_in_place():
    retriever = RerankedRetriever(fixed("a", "bbb", "cc", "dddd"), ByLength(), candidates=3)

    assert ids(retriever.retrieve("q", 4)) == ["bbb", "cc", "a", "dddd"]
    assert ids(retriever.retrieve("q", 1)) == ["bbb"]


@pytest.mark.embedded
def test_the_embedded_models_find_a_paraphrase():
    texts = chunks("Laptops are replaced every three years.", "Staff get 25 days of annual leave.")

    for retriever in (DenseRetriever(texts), RerankedRetriever(DenseRetriever(texts))):
        assert ids(retriever.retrieve("how much vacation do I have", 1)) == ["1"]


def test_a_datasets_documents_can_be_indexed():
    documents = [DocumentExample("a", "cat"), DocumentExample("b", "dog")]
    assert ids(BM25Retriever(documents).retrieve("dog", 5)) == ["b"]


def test_fusion_takes_a_plain_function_and_counts_its_repeats_once():
    hybrid = HybridRetriever([lambda query, k: ["a", "b", "b", "b"], fixed("a")], constant=0)
    assert [(r.doc_id, r.score) for r in hybrid.retrieve("q", 5)] == [("a", 2), ("b", 0.5)]


def test_fusion_takes_a_number_and_its_text_for_one_id():
    class Numbered(BatchRetriever):
        def batch_retrieve(self, queries, k):
            return [[RetrievalResult(1), RetrievalResult(2)] for _ in queries]

    assert ids(HybridRetriever([Numbered(), fixed("3", "2")]).retrieve("q", 5)) == ["2", "1", "3"]
