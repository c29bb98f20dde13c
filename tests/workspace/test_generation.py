import json
import subprocess
import sys
import threading
from collections import Counter

import pytest

from evalkit import SourceDocument
from evalkit.errors import ConflictError, InputError, ReadOnlyError, StopError
from evalkit.generation.tally import Outcome
from evalkit.llm.choice import choose
from evalkit.llm.endpoint import keys_for
from evalkit.store import migrate
from evalkit.store.corpora import add_documents
from evalkit.store.datasets import find_dataset
from evalkit.store.generation import load_outcomes
from evalkit.store.rows import ALL_STATUSES, load_rows
from evalkit.workspace import generation, jobs, models
from evalkit.workspace.folder import OpenWorkspace
from tests import standin as faults
from tests.generation.corpus import documents
from tests.standin import KEY, MODEL

SOURCES = documents(150, 40, 9, 1)


@pytest.fixture(autouse=True)
def corpus(ws):
    with ws.write() as db:
        add_documents(db, "depot", SOURCES)


def request(ws, count, **options):
    return generation.request(ws, "depot", "rules", count, **options)


def stored(ws, statuses=("unreviewed",)):
    with ws.read() as db:
        dataset = find_dataset(db, "rules")
        return load_rows(db, dataset.id, statuses) if dataset else []


def distinct(rows):
    return len({row.query_text for row in rows})


def holding_back(standin, after):
    """Answer some requests, then hold the rest until the second event is set."""
    reached, released = threading.Event(), threading.Event()

    def hold(request, sound):
        reached.set()
        released.wait(120)
        return sound

    standin.fail(*[None] * after)
    standin.fault = hold
    return reached, released


def test_a_thousand_rows_survive_every_fault_at_once(ws, standin):
    standin.fail_randomly(
        {
            faults.rate_limited: 0.10,
            faults.server_error: 0.05,
            faults.malformed: 0.05,
            faults.dropped: 0.05,
        }
    )
    job = generation.generate(ws, request(ws, 1000))
    rows = stored(ws)
    assert (job.state, job.done, len(rows), distinct(rows)) == ("done", 1000, 1000, 1000)
    assert {200, 429, 500} <= {request.status for request in standin.requests}
    texts = {source.id: source.text for source in SOURCES}
    for label in (label for row in rows for label in row.labels):
        assert texts[label.document_id][label.start : label.end] == label.quote
    assert max(Counter(row.category for row in rows).values()) <= 170
    assert {row.provenance.model for row in rows} == {MODEL}


def test_dropped_rows_are_stored_with_reasons_and_the_rest_are_flagged(ws, standin):
    standin.fail(faults.rewritten(lambda text: text.replace('"quote": "', '"quote": "", "x": "')))
    job = generation.generate(ws, request(ws, 3, categories=["direct_fact"]))
    assert [row.drop_reason for row in stored(ws, ["dropped"])] == ["The model quoted no evidence."]
    assert all("copied_wording" in row.flags for row in stored(ws))
    assert job.message.startswith("Added 3 rows to rules. Dropped on the way: 1 draft.")


def test_a_preview_stores_no_row_and_is_not_paid_for_twice(ws, standin):
    params = request(ws, 20)
    assert (generation.forecast(ws, params).documents, standin.requests) == (4, [])
    previewed = [row for _, rows in generation.preview(ws, params).chunks for row in rows]
    assert (len({row.category for row in previewed}), stored(ws)) == (6, [])
    generation.generate(ws, params)
    assert len(standin.requests) == 20
    assert {row.query_text for row in previewed} < {row.query_text for row in stored(ws)}


def test_a_gap_is_filled_without_repeats(ws, standin):
    for document in (SOURCES[3].id, "3.md"):
        gap = request(ws, 3, categories=["paraphrase"], documents=[document])
        job = generation.generate(ws, gap)
    rows = stored(ws)
    assert (distinct(rows), stored(ws, ["dropped"])) == (6, [])
    assert {(row.category, row.provenance.document_id) for row in rows} == {
        ("paraphrase", SOURCES[3].id)
    }
    assert "which now has 6" in job.message


def test_a_shortfall_is_foreseen_and_explained(ws, standin):
    params = request(ws, 10, documents=["3.md"])
    assert generation.forecast(ws, params).rows == 6
    message = generation.generate(ws, params).message
    assert "6 rows of the 10 asked for" in message
    assert "each gives at most 6 rows" in message


@pytest.mark.parametrize("fault", [faults.bad_key, faults.unknown_model, faults.no_credit])
def test_a_stopped_job_resumes_and_pays_for_nothing_twice(ws, standin, fault):
    standin.fail(*[None] * 5)
    standin.fault = fault
    with pytest.raises(StopError):
        generation.generate(ws, request(ws, 40))
    [stopped] = jobs.recent(ws)
    assert (stopped.state, stopped.done) == ("stopped", 5)
    standin.fault = None
    jobs.resume(ws, stopped.id)
    job = jobs.wait(ws, stopped.id)
    assert job.calls == distinct(stored(ws)) == sum(r.status == 200 for r in standin.requests) == 40


def test_a_mistyped_model_leaves_no_dataset_and_no_stale_job(ws, standin):
    standin.fault = faults.unknown_model
    with pytest.raises(StopError, match="does not know the model 'gpt-typo'"):
        generation.generate(ws, request(ws, 2, llm="openai/gpt-typo"))
    assert generation.datasets_of(ws, "depot") == {}
    standin.fault = None
    generation.generate(ws, request(ws, 2))
    assert [job.state for job in jobs.recent(ws)] == ["done"]


def test_the_cap_holds_across_resumes(ws, standin):
    params = request(ws, 40)
    for cap in (0.004, 0.004, 0.008):
        with pytest.raises(StopError, match="spending cap"):
            generation.generate(ws, params, max_cost=cap)
        assert 0 < jobs.recent(ws)[0].cost <= cap
    assert generation.generate(ws, params, max_cost=1).calls == len(standin.requests) == 40


def test_calls_whose_replies_were_lost_count_against_the_cap_after_a_resume(ws, standin):
    standin.fault = faults.dropped
    for _ in range(2):
        with pytest.raises(StopError, match="spending cap"):
            generation.generate(ws, request(ws, 1), max_cost=0.002)
    assert len(standin.requests) == 1


def test_a_job_stopped_for_want_of_a_price_resumes_once_it_is_given(ws, standin):
    models.save_choice(ws, "model", choose("openai/ours"))
    with pytest.raises(StopError, match="price is unknown"):
        generation.generate(ws, request(ws, 2), max_cost=1)
    models.save_choice(ws, "model", choose("openai/ours", None, 1, 2))
    jobs.resume(ws, jobs.recent(ws)[0].id)
    assert jobs.wait(ws, jobs.recent(ws)[0].id).cost > 0


def test_a_cancelled_job_keeps_its_rows_and_follows_a_changed_document(ws, standin):
    reached, released = holding_back(standin, after=3)
    job_id = generation.start(ws, request(ws, 150))
    assert reached.wait(120)
    with pytest.raises(ConflictError, match="already"):
        generation.start(ws, request(ws, 5))
    with ws.write() as db:
        changed = SourceDocument(
            "0.md", "A new first line for this document.\n\n" + SOURCES[0].text
        )
        add_documents(db, "depot", [changed])
    jobs.cancel(ws, job_id)
    threading.Timer(0.6, released.set).start()
    with pytest.raises(StopError, match="cancelled"):
        jobs.wait(ws, job_id)
    assert len(stored(ws)) == len(standin.requests) < 150
    jobs.resume(ws, job_id)
    assert jobs.wait(ws, job_id).done == distinct(stored(ws)) == 150
    assert SOURCES[0].id not in {label.document_id for row in stored(ws) for label in row.labels}


def test_after_a_kill_the_same_command_repeats_only_the_calls_in_flight(ws, standin, evalkit):
    command = ["generate", "--corpus", "depot", "--dataset", "rules", "--count", "150", "--json"]
    ws.close()
    reached, released = holding_back(standin, after=70)
    with subprocess.Popen([sys.executable, "-m", "evalkit", *command]) as process:
        reached.wait(120)
        process.kill()
    released.set()
    [job] = jobs.recent(ws)
    assert job.state == "interrupted"
    assert 0 < job.done == len(stored(ws)) < 150
    result = json.loads(evalkit(*command).stdout)
    assert (result["rows"], result["model"]) == (150, MODEL)
    assert len(stored(ws, ALL_STATUSES)) == distinct(stored(ws)) == 150
    assert len(standin.requests) <= 150 + 64


def test_the_command_estimates_steers_and_explains(ws, standin, evalkit, tmp_path):
    (tmp_path / "real.txt").write_text("wo ist das Büro\r\n\r\nlog late\r\n", "utf-16")
    command = ["generate", "--corpus", "depot", "--dataset", "rules", "--count", 4]
    estimate = json.loads(evalkit(*command, "--estimate", "--json").stdout)
    assert (estimate["rows"], estimate["cost"] > 0, standin.requests) == (4, True, [])
    assert "spending cap" in evalkit(*command, "--max-cost", 0, exits=2).stderr
    done = evalkit(*command, "--category", "paraphrase=2", "--examples", "real.txt")
    assert MODEL in done.stderr
    assert done.stdout.startswith("Added 4 rows to rules.")
    assert "- wo ist das Büro\n- log late" in standin.requests[0].prompt


def test_no_key_reaches_the_workspace(home, standin):
    typed = "sk-typed-0123456789"
    with OpenWorkspace(home, keys=keys_for(choose(MODEL), typed)) as visitor:
        standin.fail(faults.error(402, f"No credit on {typed}"))
        with pytest.raises(StopError):
            generation.generate(visitor, request(visitor, 1))
    with OpenWorkspace(home) as other:
        standin.fail(faults.rewritten(lambda text: text.replace("What is", f"{KEY} is")))
        generation.generate(other, request(other, 1))
    sent = [request.headers["authorization"] for request in standin.requests]
    assert sent == [f"Bearer {typed}", f"Bearer {KEY}"]
    files = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert typed.encode() not in files
    assert KEY.encode() not in files


def test_a_read_only_workspace_makes_no_call(home, standin):
    with OpenWorkspace(home, read_only=True) as ws:
        params = request(ws, 5)
        for paid in (
            lambda: generation.start(ws, params),
            lambda: generation.preview(ws, params),
            lambda: models.try_out(ws, "model", params.model),
            lambda: models.embedder_now(ws, choose(faults.EMBEDDINGS)),
            lambda: models.save_choice(ws, "model", params.model),
        ):
            with pytest.raises(ReadOnlyError):
                paid()
    assert not standin.requests


def test_a_request_that_cannot_work_is_refused_before_any_job(ws, standin):
    generation.generate(ws, request(ws, 1))
    with ws.write() as db:
        add_documents(db, "other", documents(1))
    with pytest.raises(InputError, match="belongs to another corpus"):
        generation.request(ws, "other", "rules")
    with pytest.raises(InputError, match="no document 'gone'"):
        request(ws, 1, documents=["gone"])


def test_the_embedded_model_warns_of_another_language_before_it_starts(ws):
    german = "Dienstreisen müssen vor der Buchung von der Abteilungsleitung genehmigt werden."
    with ws.write() as db:
        add_documents(db, "reisen", [SourceDocument("reisen.md", german)])
    expected = generation.forecast(ws, generation.request(ws, "reisen", "fragen", 1))
    assert "drafts" in expected.caveat
    assert "These documents are in German" in expected.caveat
    assert expected.estimate.usage.cost == 0


def test_a_workspace_of_format_8_keeps_what_its_jobs_asked_for(tmp_path, monkeypatch):
    home = tmp_path / "old"
    early = {number: sql for number, sql in migrate.migrations().items() if number <= 8}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: early)
        with OpenWorkspace(home) as old, old.write() as db:
            db.execute("INSERT INTO generation_outcomes VALUES (1, 2, 'c', 3, ['k'], ['d'], '')")
    with OpenWorkspace(home) as ws, ws.read() as db:
        assert load_outcomes(db, 1) == [(2, Outcome("c", ("", "", ""), ("k",), ("d",)))]


def test_one_example_or_document_needs_no_list(ws):
    params = request(ws, 5, example_queries="vpn reset", documents=SOURCES[0].source)
    assert params.settings.example_queries == ("vpn reset",)
    assert params.documents == (SOURCES[0].source,)
