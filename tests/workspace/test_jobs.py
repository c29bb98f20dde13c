import threading
from dataclasses import replace

import pytest
from pydantic import BaseModel

from evalkit.errors import ConflictError, InputError, StopError
from evalkit.llm.usage import ModelError, Usage
from evalkit.store.jobs import Item, update_job
from evalkit.store.settings import set_setting
from evalkit.workspace import backups, jobs
from evalkit.workspace.work import Done, Work

A_CENT = Usage(calls=1, cost=0.01)


class Params(BaseModel):
    count: int = 10


class Squares(Work):
    kind, params_type, title, subject = "squares", Params, "Squares", "dataset:squares"
    before = staticmethod(lambda number: None)

    def plan(self, round_):
        return [Item(str(number), number) for number in range(self.params.count)]

    def do(self, item):
        self.before(item.payload)
        return Done(item.payload**2, A_CENT)

    def save(self, db, results):
        for item, square in results:
            db.execute("INSERT INTO settings VALUES (?, ?)", [item.key, str(square)])

    def finish(self):
        return "Squared."


def squares(ws, before, concurrency=1):
    work = Squares(ws, Params())
    work.before, work.concurrency = before, concurrency
    return work


def saved(ws):
    with ws.read() as db:
        return sorted(int(name) for (name,) in db.execute("SELECT name FROM settings").fetchall())


def raising(error, at):
    def before(number):
        if number == at:
            raise error

    return before


@pytest.fixture(autouse=True)
def resumable(monkeypatch):
    monkeypatch.setitem(jobs.KINDS, "squares", f"{__name__}:Squares")


def test_a_failed_item_is_paid_for_loses_no_other_and_can_be_retried_alone(ws):
    job = jobs.run(squares(ws, raising(ModelError("No reply.", A_CENT), at=3), concurrency=4))
    assert (job.state, job.done, job.failed, job.calls) == ("done", 9, 1, 10)
    assert jobs.failures(ws, job.id) == {"3": "No reply."}
    jobs.resume(ws, job.id, retry_failed=True)
    job = jobs.wait(ws, job.id)
    assert (job.done, job.failed, job.calls, saved(ws)) == (10, 0, 11, list(range(10)))


def test_a_step_with_its_own_count_hides_the_count_of_the_job(ws):
    job = jobs.run(squares(ws, lambda _: None))
    assert "10 of 10" in jobs.status_line(job)
    assert "10 of 10" not in jobs.status_line(replace(job, fraction=0.5))


def test_the_same_work_again_resumes_where_it_stopped(ws):
    with pytest.raises(StopError, match="Bad key"):
        jobs.run(squares(ws, raising(StopError("Bad key."), at=6)))
    (stopped,) = jobs.recent(ws)
    assert (stopped.state, stopped.message, stopped.done) == ("stopped", "Bad key.", 6)
    repeated = []
    job = jobs.run(squares(ws, repeated.append))
    assert (job.id, repeated, job.cost) == (stopped.id, [6, 7, 8, 9], pytest.approx(0.10))


def test_a_cancel_saves_the_items_under_way_and_starts_no_more(ws):
    under_way = threading.Barrier(4)
    work = squares(ws, lambda _: (under_way.wait(60), work.job.stopping.wait(60)), concurrency=3)
    job_id = jobs.start(work)
    under_way.wait(60)
    assert jobs.start(squares(ws, None)) == job_id
    with pytest.raises(ConflictError, match="still running"):
        jobs.forget(ws, "dataset:squares")
    with pytest.raises(ConflictError, match="job is running"):
        backups.restore(ws, backups.backup(ws))
    jobs.cancel(ws, job_id)
    with pytest.raises(StopError, match="cancelled"):
        jobs.wait(ws, job_id)
    assert saved(ws) == [0, 1, 2]
    jobs.resume(ws, job_id)
    assert jobs.wait(ws, job_id).done == 10


def test_a_result_that_cannot_be_saved_leaves_its_item_pending(ws):
    with ws.write() as db:
        set_setting(db, "2", "in the way")
    with pytest.raises(Exception, match="Duplicate key"):
        jobs.run(Squares(ws, Params()))
    with ws.write() as db:
        set_setting(db, "2", None)
    assert jobs.run(Squares(ws, Params())).done == 10
    assert saved(ws) == list(range(10))


def test_a_running_job_with_no_process_shows_as_interrupted(ws):
    job = jobs.run(Squares(ws, Params()))
    with ws.write() as db:
        update_job(db, job.id, state="running")
    assert jobs.get(ws, job.id).state == "interrupted"


def test_a_typed_key_stays_out_of_a_stored_error(ws):
    ws.keys["provider"] = "sk-typed-secret"
    with pytest.raises(RuntimeError):
        jobs.run(squares(ws, raising(RuntimeError("refused sk-typed-secret"), at=0)))
    assert jobs.recent(ws)[0].message.endswith("(RuntimeError: refused [hidden]).")


@pytest.mark.parametrize("cap", [-1, float("nan")])
def test_a_senseless_cap_is_refused(ws, cap):
    with pytest.raises(InputError, match="spending cap"):
        jobs.start(Squares(ws, Params()), max_cost=cap)
