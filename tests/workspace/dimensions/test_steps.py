"""Editing a saved definition: what is outdated, what is kept, and what reaches the dataset."""

import threading
from dataclasses import replace

import pytest

from evalkit.dimensions.definition_file import read_definition
from evalkit.errors import ConflictError, InputError, ReadOnlyError, StopError
from evalkit.llm.choice import choose
from evalkit.store.corpora import add_documents
from evalkit.store.datasets import get_dataset
from evalkit.store.rows import ALL_STATUSES, load_rows, update_rows
from evalkit.workspace import corpora, jobs, shelf, synthesis
from evalkit.workspace.dimensions import bases, definitions, fields, queries, tuples
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.models import save_choice
from tests import standin as faults
from tests.dimensions.handbook import DOCUMENTS
from tests.responders.dimensions import tuple_query

FIELDS = "fields: {topic: [leave, travel], who: [intern, boss]}"
TOPIC, WHO = 1, 2


class Open:
    """A definition, with short ways to act on it and to look at it."""

    def __init__(self, ws, text=FIELDS, corpus=None):
        self.ws = ws
        self.id = definitions.create(ws, "d", read_definition("d.yaml", text.encode()), corpus).id

    def __call__(self, use_case, *arguments, **named):
        return use_case(self.ws, self.id, *arguments, **named)

    def ask(self, task, **scope):
        return jobs.wait(self.ws, self(synthesis.start, task, **scope))

    def written(self):
        self(tuples.cover)
        self.ask("queries")
        return self

    @property
    def saved(self):
        return self(definitions.get)

    @property
    def tuples(self):
        return [each for each, _ in queries.listed(self.ws, self.saved)]

    @property
    def standing(self):
        return dict(queries.tally(self.ws, self.saved).standing)

    def edit(self, place, text):
        each = self.tuples[place]
        self(queries.edit_query, each.id, text, each.version)

    def rows(self, name="set"):
        with self.ws.read() as db:
            return load_rows(db, get_dataset(db, name).id, ALL_STATUSES)


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(jobs, "_POLL_SECONDS", 0.02)


def test_regenerating_a_field_keeps_typed_options_and_brings_back_no_deleted_one(ws, standin):
    d = Open(ws, "fields: [topic, who]\noptions_per_field: 3")
    d.ask("options")
    d(fields.set_options, TOPIC, ["topic 1", "topic 3"], d.saved.definition.options["topic"])
    d(fields.set_options, TOPIC, ["topic 1", "topic 3", "mine"], ["topic 1", "topic 3"])
    d.ask("options", fields=["topic"])
    assert d.saved.definition.options == {
        "topic": ("mine", "topic 4", "topic 5"),
        "who": ("who 1", "who 2", "who 3"),
    }
    d(fields.change_field, WHO, description="the asker's job")
    assert bases.outdated_options(d.saved) == ["who"]
    d(fields.keep_options, WHO)
    assert bases.outdated_options(d.saved) == []


def test_an_update_keeps_edited_tuples_and_brings_back_no_deleted_one(ws):
    d = Open(ws, "fields: {topic: [a, b, c], who: [x, y]}")
    d(tuples.cover)
    first, second, *_ = d.tuples
    d(tuples.change_tuple, first.id, first.values)
    d(tuples.remove_tuples, [second.id])
    d(fields.add_rule, first.values.items())
    assert bases.tuples_outdated(d.saved)
    d(tuples.cover)
    assert (d.tuples[0].id, d.tuples[0].problem) == (first.id, "A rule excludes it.")
    assert second.values not in [each.values for each in d.tuples]
    assert d.standing == {"misfit": 1, "unwritten": 4}
    assert not bases.tuples_outdated(d.saved)


def test_a_rule_that_leaves_nothing_is_refused(ws):
    d = Open(ws)
    with pytest.raises(InputError, match="leave no tuple"):
        d(fields.add_rule, [("who", "intern"), ("who", "boss")])
    assert d.saved.definition.exclude == ()


def test_tuples_rules_and_queries_follow_new_names(ws, standin):
    d = Open(
        ws,
        f"{FIELDS}\nexclude: [{{who: intern, topic: travel}}]",
    )
    d.written()
    d(fields.change_field, WHO, name="role")
    assert d.standing == {"written": 3}
    d(fields.set_options, WHO, ["trainee", "boss"], ["intern", "boss"])
    assert d.saved.definition.rules == [{"role": ["trainee"], "topic": ["travel"]}]
    assert d.standing == {"written": 2, "outdated": 1}


def test_a_change_outdates_queries_and_rewriting_spares_the_edited_one(ws, standin):
    d = Open(ws).written()
    d.edit(0, "my own words")
    d(fields.add_field)
    d(fields.change_field, 3, name="tone", values=["calm", "rude"])
    assert d.standing == {"misfit": 3, "outdated": 1}
    d(tuples.cover)
    assert d.standing["outdated"] == 4
    d.ask("queries")
    edited, *others = d.tuples
    assert edited.row.query_text == "my own words"
    assert all(each.values["tone"] in each.row.query_text for each in others)
    assert tuples.coverage(ws, d.saved).share == 1


def test_regenerating_one_row_asks_for_that_row_alone_and_a_failure_keeps_it(ws, standin):
    d = Open(ws).written()
    before, standin.requests = d.tuples, []
    d.ask("queries", tuple_ids=[before[1].id])
    assert [a.row == b.row for a, b in zip(before, d.tuples, strict=True)] == [
        True,
        False,
        True,
        True,
    ]
    assert len(standin.requests) == 1
    standin.fault = faults.malformed
    assert "1 tuple failed" in d.ask("queries", tuple_ids=[before[0].id]).message
    assert d.tuples[0].row == before[0].row


def test_an_edit_made_while_the_model_writes_wins(ws, standin):
    d, asked, edited = Open(ws), threading.Event(), threading.Event()
    standin.responders["TupleQuery"] = lambda r: (asked.set(), edited.wait(60), tuple_query(r))[-1]
    d(tuples.cover)
    seen, job = d.tuples[1], d(synthesis.start, "queries")
    asked.wait(60)
    d.edit(0, "mine")
    edited.set()
    jobs.wait(ws, job)
    assert d.tuples[0].row.query_text == "mine"
    with pytest.raises(ConflictError, match="“late” was not saved"):
        d(queries.edit_query, seen.id, "late", seen.version)


def test_saving_again_updates_rows_but_none_that_was_curated(ws, standin):
    d = Open(ws).written()
    assert d(queries.save_dataset, "set") == "Added 4 rows to set."
    with ws.write() as db:
        curated = replace(d.rows()[1], query_text="curated")
        update_rows(db, get_dataset(db, "set").id, [curated], "Edit")
    d.edit(0, "first")
    d.edit(1, "second")
    assert d(queries.save_dataset, "set") == "Added 1 row to set and updated 1."
    texts = [row.query_text for row in d.rows()]
    assert (texts[:2], texts[4:]) == (["first", "curated"], ["second"])
    assert queries.unsaved(ws, d.saved, "set") == 0
    assert d.rows()[0].dimensions == d.tuples[0].values


def test_free_text_becomes_goals_beside_the_users_own(ws, standin):
    d = Open(ws)
    d(definitions.change, goals=[{"text": "Be brief"}], goals_text="Ask dates", goal_mode="cycle")
    d.written()
    assert [each.row.provenance.goal for each in d.tuples] == ["Be brief", "dates"] * 2
    d(definitions.change, goals_text="Ask sums")
    d.ask("goals")
    assert [goal.text for goal in d.saved.definition.goals] == ["Be brief", "Ask sums"]
    assert d.standing == {"outdated": 4}


def test_the_models_tuples_replace_the_old_only_once_they_come(ws, standin):
    d = Open(ws, "fields: {topic: [a, b, c, d, e], who: [v, w, x, y, z]}")
    d(tuples.cover)
    d(definitions.change, strategy="ai", count=6)
    standin.fault = faults.no_credit
    with pytest.raises(StopError):
        d.ask("tuples")
    assert len(d.tuples) == 25
    standin.fault = None
    d.ask("tuples")
    assert [each.origin for each in d.tuples] == ["listed"] * 6


def test_a_corpus_gives_fields_evidence_and_gaps(ws, standin):
    with ws.write() as db:
        add_documents(db, "handbook", DOCUMENTS)
        add_documents(db, "other", DOCUMENTS[:1])
    save_choice(ws, "embedder", choose(faults.EMBEDDINGS))
    d = Open(ws, "fields: {topic: [leave, pensions]}\noptions_per_field: 1", "handbook")
    d.ask("fields")
    d.ask("options")
    assert list(d.saved.definition.options) == ["topic", "seniority"]
    assert d.written().standing == {"written": 1, "gap": 1}
    d(queries.save_dataset, "set")
    [row] = d.rows()
    assert "leave" in row.labels[0].quote
    d(definitions.set_corpus, "other")
    d(queries.save_dataset, "elsewhere")
    assert d.rows("elsewhere")[0].labels == ()


def test_more_rows_for_one_value(ws, standin):
    d = Open(ws, "fields: {topic: [a, b, c], who: [x, y, z]}\ncount: 3").written()
    d(queries.save_dataset, "set")
    assert synthesis.can_add(ws, "set", "topic", "b")
    expected = synthesis.estimate_more(ws, "set", 2)
    job = jobs.wait(ws, synthesis.more_for(ws, "set", {"topic": "b"}, 2))
    assert expected.usage.calls == job.calls == 2
    assert [row.dimensions["topic"] for row in d.rows()[3:]] == ["b", "b"]
    with pytest.raises(StopError, match="cap"):
        jobs.wait(ws, synthesis.more_for(ws, "set", {"topic": "c"}, 1, max_cost=0.0))


def test_an_exported_definition_gives_the_same_tuples(ws):
    d = Open(ws)
    d(tuples.cover)
    d(tuples.remove_tuples, [d.tuples[0].id])
    loaded = Open(ws, d(definitions.export))
    assert [each.values for each in loaded.tuples] == [each.values for each in d.tuples]
    assert loaded.saved.name == "d 2"
    loaded(definitions.delete)
    assert list(definitions.names(ws)) == ["d"]


def test_read_only_changes_and_spends_nothing(ws, standin):
    d = Open(ws)
    d.ws = OpenWorkspace(ws.path, read_only=True)
    for attempt in (lambda: d(tuples.cover), lambda: d(fields.add_field), lambda: d.ask("options")):
        with pytest.raises(ReadOnlyError):
            attempt()
    assert standin.requests == []


def test_a_definition_is_not_deleted_under_a_job_that_saves_to_a_dataset(ws, standin):
    opened, released = Open(ws), threading.Event()
    opened(tuples.cover)
    standin.fault = lambda request, sound: released.wait(120) and sound
    job_id = opened(synthesis.start, "queries", dataset="set")
    try:
        with pytest.raises(ConflictError, match="still running"):
            opened(definitions.delete)
    finally:
        released.set()
    jobs.wait(ws, job_id)
    assert len(opened.rows()) == 4


def test_deleting_a_corpus_names_the_definitions_that_lose_it(ws):
    with ws.write() as db:
        add_documents(db, "handbook", DOCUMENTS)
    opened = Open(ws, corpus="handbook")
    Open(ws)
    corpus = corpora.get(ws, "handbook")
    assert shelf.dependents(ws, corpus).definitions == ["d"]
    shelf.delete_corpus(ws, corpus)
    assert opened.saved.corpus_id is None
