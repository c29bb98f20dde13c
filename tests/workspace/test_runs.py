import gc
import json
import weakref
from dataclasses import replace

import pytest

from evalkit.datasets.results import RetrievalResult
from evalkit.datasets.rows import QueryExample
from evalkit.documents.document import SourceDocument
from evalkit.errors import ConflictError, EvalkitError, InputError, ReadOnlyError, StopError
from evalkit.evaluation import retrieval
from evalkit.store.corpora import add_documents
from evalkit.store.datasets import create_dataset
from evalkit.store.rows import add_rows, get_row, update_rows
from evalkit.store.runs import get_run, list_runs
from evalkit.workspace import connections, jobs, runs
from evalkit.workspace import retrievers as built
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.run_scores import failure_reasons, lacking, summaries
from evalkit.workspace.runs import run_retrievers
from evalkit.workspace.search import search
from tests import desks
from tests.endpoint import Endpoint, Reply
from tests.standin import EMBEDDINGS

KEY = "s3cret-key-value"


@pytest.fixture(autouse=True)
def dataset(ws, monkeypatch):
    monkeypatch.setattr(retrieval, "_FIRST_PAUSE", 0)
    return desks.fill(ws)


@pytest.fixture
def server(ws):
    with Endpoint(lambda request: desks.answer(request.body["query"])) as endpoint:
        connections.save(ws, {"name": "mine", "url": endpoint.url})
        yield endpoint


def saved(ws, name=None):
    with ws.read() as db:
        return get_run(db, name) if name else [run.name for run in list_runs(db)][::-1]


def asked(server):
    queries = [request.body["query"] for request in server.requests]
    server.requests.clear()
    return queries


def test_a_sweep_is_one_job_that_indexes_and_embeds_each_thing_once(ws, standin, monkeypatch):
    indexed, index = [], built.BM25Retriever
    monkeypatch.setattr(built, "BM25Retriever", lambda chunks: indexed.append(1) or index(chunks))
    options = {"chunk_sizes": [100, 1000], "embedders": [EMBEDDINGS]}

    made = run_retrievers(ws, "desks", ["bm25", "dense", "hybrid"], **options)

    embedded = [text for request in standin.requests for text in request.body["input"]]
    assert len(made) == 6
    assert len(jobs.recent(ws)) == 1
    assert len(indexed) == 2
    assert len(embedded) == len(set(embedded))
    assert {s.run.name: s.means["ndcg@10"] for s in made[::3]} == {"bm25-100": 1, "bm25-1000": 1}

    calls = len(standin.requests)
    run_retrievers(ws, "desks", "dense", **options)
    assert len(standin.requests) == calls


def test_cached_embeddings_do_not_make_a_run_look_quick(ws, standin):
    standin.latency = 0.4
    made = run_retrievers(ws, "desks", ["dense", "hybrid"], embedders=[EMBEDDINGS])

    assert all(summary.run.latency_p50 >= 0.4 / 40 for summary in made)


@pytest.mark.embedded
def test_reranking_is_a_run_of_its_own_and_works_on_outside_results(ws):
    def second_best(query):
        return [{"id": "kitchen", "text": desks.FILLER[:71]}, *desks.answer(query)]

    made = run_retrievers(ws, "desks", second_best, rerank="both", accepted_only=True)

    assert [(s.run.name, s.means["mrr@10"], s.counts.scored) for s in made] == [
        ("second_best", 0.5, 5),
        ("second_best-reranked", 1, 5),
    ]


def test_failures_score_zero_and_are_retried_alone(ws, server):
    healthy = server.respond
    server.respond = lambda r: Reply("down", 500) if "team7 " in r.body["query"] else healthy(r)
    (first,) = run_retrievers(ws, "desks", "mine")
    assert (first.run.failed, first.means["hit_rate@10"]) == (1, 39 / 40)
    assert failure_reasons(ws, first.run) == [(f"{server.url} answered 500: down", 1)]

    server.respond = healthy
    asked(server)
    jobs.wait(ws, runs.start_update(ws, [first.run]))

    assert asked(server) == [desks.query(7)]
    assert summaries(ws, [first.run])[0].means["hit_rate@10"] == 1


def test_only_an_edited_query_is_retrieved_again(ws, dataset, server):
    (first,) = run_retrievers(ws, "desks", "mine", name="v1")
    with ws.write() as db:
        edited = replace(get_row(db, dataset.id, "q3"), query_text="Find team3 please")
        update_rows(db, dataset.id, [edited], "Edit")
    assert lacking(ws, first.run) == 1
    asked(server)

    (updated,) = run_retrievers(ws, "desks", "mine", name="v1", existing="update")

    assert asked(server) == ["Find team3 please"]
    assert (updated.run.id, updated.counts.scored, lacking(ws, updated.run)) == (
        first.run.id,
        40,
        0,
    )


def test_an_outage_stops_the_job_and_the_same_call_resumes_it(ws, server):
    desks.fill(ws, 100, "more")
    healthy = server.respond
    server.respond = lambda r: healthy(r) if len(server.requests) <= 32 else Reply("", 503)
    with pytest.raises(StopError, match=r"mine failed on 32 queries in a row.*503"):
        run_retrievers(ws, "more", "mine", name="v1")
    assert not saved(ws, "v1").finished

    server.respond = healthy
    asked(server)
    (resumed,) = run_retrievers(ws, "more", "mine", name="v1")

    assert sorted(asked(server)) == sorted(map(desks.query, range(32, 100)))
    assert (resumed.run.finished, resumed.means["ndcg@10"], saved(ws)) == (True, 1, ["v1"])


def test_a_retriever_that_never_answers_leaves_no_run_and_resumes_once_mended(ws, server):
    server.respond = lambda _: Reply("no such page", 404)

    with pytest.raises(StopError, match="404: no such page"):
        run_retrievers(ws, "desks", "mine", name="v1")

    assert saved(ws) == []

    with Endpoint(lambda request: desks.answer(request.body["query"])) as right:
        connections.save(ws, {"name": "mine", "url": right.url})
        jobs.resume(ws, job_id := jobs.recent(ws)[0].id)
        jobs.wait(ws, job_id)
    assert runs.setup_of(saved(ws, "v1")).connection.url == right.url


def test_results_that_match_nothing_are_an_error_not_a_zero(ws):
    with pytest.raises(InputError, match="Nothing can be matched"):
        run_retrievers(ws, "desks", lambda query: ["unknown-id"])


def test_a_name_is_not_taken_over_unless_asked(ws):
    (first,) = run_retrievers(ws, "desks", "bm25", name="v1")
    with pytest.raises(ConflictError, match="already a run named 'v1'"):
        run_retrievers(ws, "desks", desks.answer, name="v1")
    with pytest.raises(ConflictError, match="other settings"):
        run_retrievers(ws, "desks", desks.answer, name="v1", existing="update")

    (second,) = run_retrievers(ws, "desks", desks.answer, name="v1", existing="replace")

    assert (saved(ws), second.run.id > first.run.id) == (["v1"], True)


def test_a_results_file_is_read_by_id_or_text_and_missing_queries_score_zero(ws, tmp_path):
    path = tmp_path / "theirs.json"
    path.write_text(
        json.dumps({"q0": {"1.md": 1, "0.md": 2}, desks.query(1): {"0.md": 2, "1.md": 1}})
    )

    (made,) = run_retrievers(ws, "desks", f"file:{path}")

    assert (made.means["mrr@10"], made.run.latency_p50) == (1.5 / 40, None)
    path.write_text(json.dumps({"301": {"0.md": 1}}))
    with pytest.raises(InputError, match=r"theirs\.json.*'301'.*'q0'"):
        run_retrievers(ws, "desks", f"file:{path}")


def test_stored_settings_never_run_python_code(ws, dataset):
    def stopping(query):
        raise StopError("not now")

    (made,) = run_retrievers(ws, "desks", "python:tests.desks:answer")
    with pytest.raises(StopError):
        run_retrievers(ws, "desks", stopping)

    for from_the_page in (
        lambda: jobs.resume(ws, jobs.recent(ws)[0].id),
        lambda: runs.start_repeat(ws, dataset, made.run),
        lambda: runs.start_update(ws, [made.run]),
        lambda: runs.sweep(ws, dataset, ["python:tests.desks:answer"]),
    ):
        with pytest.raises(InputError):
            from_the_page()


def test_a_repeat_searches_the_documents_as_they_are_now(ws, dataset):
    (first,) = run_retrievers(ws, "desks", "bm25", chunk_sizes=[200])
    assert search(ws, "desks", "zebra", 3) == []
    with ws.write() as db:
        add_documents(db, "desks", [SourceDocument("new.md", "A zebra.")])

    jobs.wait(ws, runs.start_repeat(ws, dataset, first.run))

    again = saved(ws, "bm25-200-2")
    assert (again.corpus_version, again.chunking) == (
        first.run.corpus_version + 1,
        first.run.chunking,
    )
    assert [chunk.source for chunk in search(ws, "desks", "zebra", 3)] == ["new.md"]


def test_a_secret_is_sent_and_never_stored(ws, home, server):
    settings = {"name": "mine", "url": server.url, "headers": {"X-Key": "{{secret.KEY}}"}}
    connections.keep_secret(ws, connections.save(ws, settings), "KEY", KEY)
    healthy = server.respond
    server.respond = lambda r: Reply(r.headers, 400) if "team7 " in r.body["query"] else healthy(r)

    (made,) = run_retrievers(ws, "desks", "mine")
    with pytest.raises(InputError, match="holds one of your secrets"):
        connections.save(ws, settings | {"headers": {"X-Team": KEY}})

    assert (server.requests[0].headers["x-key"], made.run.failed) == (KEY, 1)
    ws.close()
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_read_only_workspace_reaches_out_to_nothing(home, server):
    visitor = OpenWorkspace(home, read_only=True)

    with pytest.raises(ReadOnlyError):
        run_retrievers(visitor, "desks", "mine")
    with pytest.raises(ReadOnlyError):
        connections.try_out(visitor, connections.get(visitor, "mine"), "q")

    assert server.requests == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"retrievers": "bm52"}, "no retriever 'bm52'. Use bm25"),
        ({"retrievers": 7}, "int is not a retriever"),
        ({"retrievers": []}, "at least one"),
        ({"retrievers": "file:absent.trec"}, "absent.trec"),
        ({"depth": 0}, "at least 1"),
        ({"chunk_sizes": [5]}, "chunk size is 5"),
        ({"metrics": ["recall@50"], "depth": 10}, "recall@50 needs"),
    ],
)
def test_bad_options_are_refused_before_there_is_a_job(ws, options, message):
    with pytest.raises(EvalkitError, match=message):
        run_retrievers(ws, "desks", **{"retrievers": "bm25"} | options)

    assert jobs.recent(ws) == []


def test_rows_with_only_answers_are_scored(ws, dataset):
    with ws.write() as db:
        answers = create_dataset(db, "answers", dataset.corpus_id)
        add_rows(db, answers.id, [QueryExample("", desks.query(3), [desks.fact(3)])], "Import")

    (made,) = run_retrievers(ws, "answers", "bm25")

    assert (made.means["mrr@10"], made.counts.scored) == (1, 1)


def test_rows_with_only_answers_do_not_score_zero_when_the_sweep_stops_later(ws, dataset):
    with ws.write() as db:
        answers = create_dataset(db, "answers", dataset.corpus_id)
        add_rows(db, answers.id, [QueryExample("", desks.query(3), [desks.fact(3)])], "Import")

    with pytest.raises(StopError):
        run_retrievers(ws, "answers", ["bm25", lambda query, k: 1 / 0])

    assert summaries(ws, [saved(ws, "bm25")])[0].means["mrr@10"] == 1


@pytest.mark.embedded
def test_label_completion_follows_a_run_from_the_page_on_generated_rows(ws, dataset):
    with ws.write() as db:
        row = get_row(db, dataset.id, "q3")
        row = replace(row, labels=(replace(row.labels[0], origin="generated"),))
        generated = create_dataset(db, "generated", dataset.corpus_id)
        add_rows(
            db,
            generated.id,
            [replace(row, query_text="Where does the team3 group sit, and on which floor?")],
            "Generate",
        )

    jobs.wait(ws, runs.start_runs(ws, generated, runs.sweep(ws, generated, ["bm25"])))

    (completion,) = jobs.recent(ws, ["complete"])
    assert jobs.wait(ws, completion.id).done > 0


@pytest.mark.parametrize(
    ("retriever", "options", "cause"),
    [
        ("bm25", {"existing": "overwrite"}, "refuse, replace, update"),
        ("bm25", {"rerank": "yes"}, "off, on, both"),
        ("bm25", {"embedders": [EMBEDDINGS]}, "Only dense and hybrid"),
        ("mine", {"chunk_sizes": [300]}, "take a chunk size"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(ws, server, retriever, options, cause):
    with pytest.raises(InputError, match=cause):
        run_retrievers(ws, "desks", retriever, name="v1", **options)
    assert saved(ws) == []


def test_an_unfinished_runs_retriever_keeps_its_address_until_the_run_is_done(ws):
    class Flaky:
        down = True

        def retrieve(self, query, k):
            if Flaky.down:
                raise StopError("Down.")
            return [RetrievalResult("theirs", 1, {"text": desks.fact(0)})]

    retriever = Flaky()
    kept = weakref.ref(retriever)
    with pytest.raises(StopError):
        run_retrievers(ws, "desks", retriever, name="v1")
    del retriever
    gc.collect()
    Flaky.down = False
    run_retrievers(ws, "desks", kept(), name="v1")
    assert [job.state for job in jobs.recent(ws)] == ["done"]


def test_one_chunk_size_or_embedder_needs_no_list(ws, standin):
    (made,) = run_retrievers(ws, "desks", "dense", chunk_sizes=300, embedders=EMBEDDINGS)
    assert (made.run.chunking.size, EMBEDDINGS in made.run.retriever) == (300, True)
