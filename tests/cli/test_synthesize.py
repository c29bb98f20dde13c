"""Paid options, tuples and queries survive faults, a cap, a cancel and a kill."""

import json
import subprocess
import sys
import threading
from collections import Counter

import pytest

from evalkit.errors import LimitError, StopError
from evalkit.store.datasets import get_dataset
from evalkit.store.rows import load_rows
from evalkit.workspace import jobs
from evalkit.workspace.synthesis import synthesize
from tests import standin as faults

DEFINITION = "fields: [topic, who, tone]\noptions_per_field: 8\ngoals: Ask dates and ask sums\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "d.yaml").write_text(DEFINITION)
    return tmp_path / "d.yaml"


def queries_in(ws):
    with ws.read() as db:
        return [row.query_text for row in load_rows(db, get_dataset(db, "set").id)]


def paid_twice(standin):
    prompts = Counter(request.prompt for request in standin.requests if request.usage)
    return prompts.total() - len(prompts)


def test_the_command_covers_all_pairs_and_does_nothing_twice(evalkit, standin, file, ws):
    done = evalkit("synthesize", file, "--dataset", "set", "--json")
    assert done.stderr.startswith(f"About 64 queries by {faults.MODEL}: about 64 calls")
    result = json.loads(done.stdout)
    assert (result["rows"], result["model"], result["calls"]) == (64, faults.MODEL, 3 + 1 + 64)
    assert synthesize(ws, file, "set").job.calls == 0
    more = synthesize(ws, file, "set", count=70)
    assert (more.rows, more.job.calls) == (70, 6)


def test_too_many_tuples_are_refused_before_anything_is_paid(ws, standin, file):
    with pytest.raises(LimitError, match="Too many tuples"):
        synthesize(ws, file, "set", count=10**9)
    assert standin.requests == []


def test_mixed_faults_lose_no_row(ws, standin, file):
    rates = {faults.rate_limited: 0.1, faults.server_error: 0.05, faults.malformed: 0.05}
    standin.fail_randomly(rates | {faults.dropped: 0.02})
    assert synthesize(ws, file, "set", count=100).rows == len(set(queries_in(ws))) == 100


def test_a_cap_stops_the_job_and_a_higher_one_resumes_it(ws, standin, file):
    with pytest.raises(StopError, match="spending cap"):
        synthesize(ws, file, "set", max_cost=0.004)
    [stopped] = jobs.recent(ws)
    assert 0 < stopped.cost <= 0.004
    assert 0 < len(queries_in(ws)) < 64
    made = synthesize(ws, file, "set", max_cost=1)
    assert (made.job.id, made.rows, made.job.calls) == (stopped.id, 64, len(standin.requests))
    assert paid_twice(standin) == 0


def test_a_field_with_no_options_stops_the_job_before_any_query(ws, standin, file):
    standin.fault = lambda r, sound: (
        faults.malformed(r, sound) if "dimension:\nwho" in r.prompt else sound
    )
    with pytest.raises(StopError, match="no usable reply"):
        synthesize(ws, file, "set", count=2)
    assert {request.schema["title"] for request in standin.requests} == {"FieldOptions"}
    standin.fault = None
    assert synthesize(ws, file, "set", count=2).rows == 2


def test_a_cancel_keeps_what_was_paid_for(ws, standin, file):
    standin.latency = 0.2

    def cancel_midway(job):
        if job.done > 10 and job.state == "running":
            jobs.cancel(ws, job.id)

    with pytest.raises(StopError):
        synthesize(ws, file, "set", count=500, on_progress=cancel_midway)
    assert jobs.recent(ws)[0].state == "cancelled"
    assert len(queries_in(ws)) == sum(r.schema["title"] == "TupleQuery" for r in standin.requests)


def test_a_kill_at_each_step_repeats_only_the_calls_in_flight(ws, standin, file):
    file.write_text(f"{DEFINITION}strategy: ai\ncount: 60\n")
    command = [sys.executable, "-m", "evalkit", "synthesize", file, "--dataset", "set"]
    saved = []
    for step, answered in [("FieldOptions", 2), ("Combinations", 1), ("TupleQuery", 30)]:
        left, reached = iter(range(answered)), threading.Event()

        def hold(request, sound, step=step, left=left, reached=reached):
            if request.schema["title"] != step:
                return sound
            if next(left, None) is not None:
                saved.append(request.prompt)
                return sound
            reached.set()
            return faults.slow(600)(request, sound)

        standin.fault, calls = hold, sum(job.calls for job in jobs.recent(ws))
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                assert reached.wait(120)
                while sum(job.calls for job in jobs.recent(ws)) < calls + answered:
                    with pytest.raises(subprocess.TimeoutExpired):
                        process.wait(0.3)
            finally:
                process.kill()
        assert jobs.recent(ws)[0].state == "interrupted"
    standin.fault = None
    assert synthesize(ws, file, "set").rows == len(set(queries_in(ws))) == 60
    asked = Counter(request.prompt for request in standin.requests)
    assert max(asked.values()) == 2
    assert [asked[prompt] for prompt in saved] == [1] * 33
