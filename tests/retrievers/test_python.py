import asyncio

import numpy as np
import pytest

from evalkit.datasets.results import RetrievalResult
from evalkit.errors import InputError
from evalkit.retrievers.failures import RetrieverError
from evalkit.retrievers.python import PythonRetriever, load_object


def found(target, k=2):
    results = PythonRetriever(target).retrieve("q", k)
    return [(r.doc_id, r.score, r.metadata.get("text")) for r in results]


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (["a", "b", "c"], [("a", None, None), ("b", None, None)]),
        (np.array([7]), [("7", None, None)]),
        (iter([("a", np.float32(0.5))]), [("a", 0.5, None)]),
        ([RetrievalResult(0, 1, {"text": "t"})], [("0", 1.0, "t")]),
        ([{"doc_id": "a", "score": 2, "metadata": {"text": "t"}}], [("a", 2, "t")]),
        ([{"id": "007", "content": "t", "score": float("nan")}], [("007", None, "t")]),
    ],
)
def test_results_come_in_any_usual_shape(returned, expected):
    assert found(lambda query, k: returned) == expected


def test_text_alone_gets_the_same_id_each_time():
    first, second, third = found(lambda q: [{"text": "one"}, {"text": "two"}, {"text": "one"}], 3)

    assert first == third
    assert first[0] != second[0]


@pytest.mark.parametrize("returned", [None, "a", {"results": []}, [object()], [{"title": "x"}]])
def test_an_unreadable_return_is_a_failure_that_is_not_retried(returned):
    with pytest.raises(RetrieverError) as raised:
        found(lambda query: returned)

    assert raised.value.wait is None


async def waiting(query, k):
    await asyncio.sleep(0)
    return [k]


@pytest.mark.parametrize(
    "target",
    [
        lambda query, depth: [depth],
        lambda query, depth=10: [depth],
        lambda query, filters=None, top_k=10: [top_k],
        lambda query, filters=None, num_results=10: [num_results],
        lambda query, top_n=None: [top_n],
        lambda query, limit=10, top_n=3: [limit],
        lambda query, count=10, max_results=1000: [count],
        lambda query, *, k: [k],
        waiting,
    ],
)
def test_the_depth_reaches_the_function_however_it_is_declared(target):
    assert found(target, 7)[0][0] == "7"


def test_code_is_named_by_module_or_file_and_a_class_is_built(tmp_path, monkeypatch):
    code = "class Search:\n    def retrieve(self, query, k):\n        return ['a']\n"
    (tmp_path / "named_search.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")

    for reference in ("named_search:Search", f"{tmp_path}/named_search.py:Search"):
        assert found(load_object(reference)) == [("a", None, None)]
    with pytest.raises(InputError, match="no attribute 'missing'"):
        load_object("named_search:missing")


@pytest.mark.engine
def test_a_langchain_retriever():
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
    store.add_texts(["other", "q"], ids=["a", "b"])

    assert found(store.as_retriever(), 1) == [("b", None, "q")]
    assert found(store.similarity_search_with_score, 1) == [("b", pytest.approx(1), "q")]

    shallow = store.as_retriever(search_kwargs={"k": 1})
    assert (len(found(shallow, 2)), shallow.search_kwargs) == (2, {"k": 1})
    with pytest.warns(UserWarning, match="keeps its own depth"):
        assert len(found(shallow | list, 2)) == 1


@pytest.mark.engine
def test_a_llamaindex_retriever():
    from llama_index.core import MockEmbedding, VectorStoreIndex
    from llama_index.core.schema import TextNode

    index = VectorStoreIndex([TextNode(id_="a", text="t")], embed_model=MockEmbedding(embed_dim=4))

    assert found(index.as_retriever()) == [("a", pytest.approx(1), "t")]

    index.insert_nodes([TextNode(text=f"t{n}") for n in range(9)])
    shallow = index.as_retriever()
    assert (len(found(shallow, 7)), shallow.similarity_top_k) == (7, 2)


def test_a_retriever_whose_depth_is_a_setting_is_searched_to_the_depth_asked():
    class Keywords:
        def __init__(self):
            self.k = 4

        def invoke(self, query):
            return list(range(self.k))

    retriever = Keywords()
    assert (len(found(retriever, 10)), retriever.k) == (10, 4)


def test_a_chunks_number_or_file_in_its_metadata_is_not_its_text():
    returned = [
        {"id": "a", "metadata": {"chunk": 0}},
        {"id": "b", "metadata": {"document": "b.md"}},
    ]
    results = PythonRetriever(lambda query: returned).retrieve("q", 5)
    assert [result.metadata for result in results] == [{}, {}]
