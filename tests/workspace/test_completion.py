import json
from dataclasses import replace

import pytest

from evalkit import QueryExample, RetrievalResult, SourceDocument
from evalkit.errors import InputError, ReadOnlyError, StopError
from evalkit.llm.embedded import CrossEncoder
from evalkit.store import corpora, rows
from evalkit.workspace import completion, label_review
from evalkit.workspace.curation import Editor
from evalkit.workspace.datasets import follow_documents
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.pooling import pooled
from evalkit.workspace.scores import score_runs
from tests import standin as faults
from tests.standin import MODEL
from tests.workspace.stored import FLIGHTS, HOTELS, MEALS, evidence, make_dataset, make_run

QUERY = "Which flights need approval?"
RULES = SourceDocument("rules.md", "Costly flights need approval, which your manager gives.")
SEATS = SourceDocument("seats.md", "On long flights you need not pay for a seat.")
SOURCES = (FLIGHTS, HOTELS, MEALS, RULES, SEATS)
ROW = QueryExample("q1", QUERY, labels=(evidence(FLIGHTS, "Flights above 500 dollars"),))


def judged(ws, dataset, query_id="q1"):
    with ws.read() as db:
        labels = rows.get_row(db, dataset.id, query_id).labels
    return {label.quote: label.grade for label in labels if label.origin == "judged"}


def asked(standin):
    return [json.loads(request.last_message)["passage"] for request in standin.requests]


def means(ws, runs, metric, **options):
    return score_runs(ws, runs, [metric], **options).values[metric].mean(axis=1).tolist()


def test_another_answer_counts_once_judged_and_a_related_passage_is_no_hit(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    runs = [
        make_run(ws, dataset, name, {QUERY: [first, HOTELS]})
        for name, first in [("source", FLIGHTS), ("other", RULES), ("related", SEATS)]
    ]
    before = completion.status(ws, "travel", runs)
    assert (before.provisional, before.due, before.unjudged) == (True, True, 3)

    job = completion.complete(ws, "travel", runs, MODEL)

    assert judged(ws, dataset) == {RULES.text: 2, SEATS.text: 1, HOTELS.text: 0}
    assert FLIGHTS.text not in asked(standin)
    assert job.calls == 3 and job.cost > 0
    assert means(ws, runs, "hit_rate@1") == [1, 1, 0]
    assert means(ws, runs, "ndcg@1") == [1, 1, 0.5]
    assert means(ws, runs, "hit_rate@1", pooled=False) == [1, 0, 0]
    after = completion.status(ws, "travel", runs)
    assert (after.provisional, after.judges) == (False, (MODEL,))


def test_a_later_run_waits_for_the_same_judge_and_pays_only_for_its_own_results(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    first = make_run(ws, dataset, "first", {QUERY: [SEATS, HOTELS]})
    completion.complete(ws, "travel", [first], MODEL)
    runs = [first, make_run(ws, dataset, "later", {QUERY: [RULES, SEATS]})]

    status = completion.status(ws, "travel", runs)
    assert (status.provisional, status.due, status.llm_judge) == (True, False, MODEL)
    estimate = completion.estimate(ws, "travel", runs, MODEL)
    assert estimate.pairs == 1 and estimate.cost > 0 and len(standin.requests) == 2
    completion.complete(ws, "travel", runs, MODEL)
    assert asked(standin)[2:] == [RULES.text]


def test_top_ranks_come_first_and_copies_and_deep_results_are_left_out(ws):
    notes = [SourceDocument(f"{n}.md", f"Note number {n}.") for n in range(12)]
    copies = [SourceDocument(f"copy-{each.source}", each.text) for each in (FLIGHTS, notes[0])]
    dataset = make_dataset(ws, [ROW], [FLIGHTS, *notes, *copies])
    runs = [
        make_run(ws, dataset, "a", {QUERY: notes}),
        make_run(ws, dataset, "b", {QUERY: [notes[9], *copies]}),
    ]
    found = pooled(ws, runs)
    pairs = found.pairs(found.open(found.rows()))
    assert [pair.rank for pair in pairs] == [1, 1, *range(2, 10)]
    assert sorted(pair.text for pair in pairs) == [note.text for note in notes[:10]]


def test_a_piece_of_a_passage_is_judged_as_that_passage(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    piece = RetrievalResult("theirs", metadata={"text": "need approval, which your manager gives"})
    runs = [make_run(ws, dataset, "small", {QUERY: [piece]})]
    completion.complete(ws, "travel", runs, MODEL)
    assert judged(ws, dataset) == {RULES.text: 2}
    assert means(ws, runs, "hit_rate@1") == [1]


def test_outside_results_are_judged_by_their_text_where_they_have_one(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    wiki = RetrievalResult("wiki-7", metadata={"text": "Wiki: all flights need approval, always."})
    runs = [make_run(ws, dataset, "mixed", {QUERY: [wiki, RetrievalResult("bare"), FLIGHTS]})]
    completion.complete(ws, "travel", runs, MODEL)
    assert asked(standin) == [wiki.metadata["text"]]
    assert means(ws, runs, "mrr@3") == [1]
    assert not completion.status(ws, "travel", runs).provisional


def test_unlabelled_rows_get_labels_and_unanswerable_ones_do_not(ws, standin):
    examples = [QueryExample("q1", QUERY), QueryExample("q2", "Pet llamas?", answerable=False)]
    dataset = make_dataset(ws, examples, SOURCES)
    runs = [make_run(ws, dataset, "a", {QUERY: [HOTELS, RULES], "Pet llamas?": [MEALS]})]
    assert completion.status(ws, "travel", runs).relative_to_pool == 1
    completion.complete(ws, "travel", runs, MODEL)
    assert means(ws, runs, "mrr@3") == [0.5]
    assert judged(ws, dataset, "q2") == {}


def test_imported_labels_are_left_alone_until_asked_and_later_runs_then_follow(ws, standin):
    row = replace(ROW, labels=(replace(ROW.labels[0], origin="imported"),))
    dataset = make_dataset(ws, [row], SOURCES)
    runs = [make_run(ws, dataset, "a", {QUERY: [RULES, FLIGHTS]})]
    status = completion.status(ws, "travel", runs)
    assert (status.by_default, status.provisional, status.imported_rows) == (False, False, 1)
    completion.complete(ws, "travel", runs, MODEL)
    assert not standin.requests

    completion.complete(ws, "travel", runs, MODEL, include_imported=True)
    assert judged(ws, dataset) == {RULES.text: 2}
    runs.append(make_run(ws, dataset, "b", {QUERY: [SEATS]}))
    assert completion.status(ws, "travel", runs).provisional


def test_the_embedded_judge_does_not_start_on_german(ws):
    german = SourceDocument("de.md", "Flüge über 500 Euro müssen vor der Buchung genehmigt werden.")
    query = "Welche Flüge müssen genehmigt werden?"
    dataset = make_dataset(ws, [QueryExample("q1", query)], [german])
    runs = [make_run(ws, dataset, "a", {query: [german]})]
    status = completion.status(ws, "travel", runs)
    assert (status.language, status.judge_knows_language) == ("de", False)
    assert status.provisional and not completion.needs_completion(ws, runs)


def test_a_fully_labelled_dataset_can_be_told_not_to_wait(ws):
    runs = [make_run(ws, make_dataset(ws, [ROW], SOURCES), "a", {QUERY: [RULES]})]
    assert completion.needs_completion(ws, runs)
    completion.set_automatic(ws, "travel", False)
    assert not completion.status(ws, "travel", runs).provisional


def test_a_changed_passage_is_not_waited_for_and_an_unchanged_one_still_counts(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    runs = [make_run(ws, dataset, "old", {QUERY: [SEATS, RULES]})]
    with ws.write() as db:
        corpora.add_documents(db, "travel", [SourceDocument("seats.md", "Seats are not repaid.")])
        follow_documents(db, dataset.corpus_id)
    completion.complete(ws, "travel", runs, MODEL)
    assert asked(standin) == [RULES.text]
    assert means(ws, runs, "mrr@3") == [0.5]
    assert not completion.status(ws, "travel", runs).provisional


def test_a_stopped_job_resumes_and_a_failed_verdict_is_no_label(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    runs = [make_run(ws, dataset, "a", {QUERY: [RULES]})]
    standin.fail(faults.no_credit)
    with pytest.raises(StopError):
        completion.complete(ws, "travel", runs, MODEL)
    status = completion.status(ws, "travel", runs)
    assert status.provisional and status.job.state == "stopped" and judged(ws, dataset) == {}
    assert completion.complete(ws, "travel", runs, MODEL).id == status.job.id
    assert judged(ws, dataset) == {RULES.text: 2}


def test_read_only_shows_the_status_and_starts_nothing(ws):
    runs = [make_run(ws, make_dataset(ws, [ROW], SOURCES), "a", {QUERY: [RULES]})]
    visitor = OpenWorkspace(ws.path, read_only=True)
    assert completion.status(visitor, "travel", runs).unjudged == 1
    with pytest.raises(ReadOnlyError):
        completion.start(visitor, "travel", runs)


def test_runs_of_another_dataset_are_refused(ws):
    runs = [make_run(ws, make_dataset(ws, [ROW], SOURCES), "a", {QUERY: [RULES]})]
    make_dataset(ws, name="other")
    with pytest.raises(InputError, match="runs of the dataset 'other'"):
        completion.start(ws, "other", runs)


def test_the_queue_starts_where_the_runs_differ_and_a_review_leaves_it(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    runs = [
        make_run(ws, dataset, "a", {QUERY: [HOTELS, RULES, MEALS]}),
        make_run(ws, dataset, "b", {QUERY: [HOTELS, MEALS, SEATS]}),
    ]
    assert label_review.review_queue(ws, "travel") == []
    completion.complete(ws, "travel", runs, MODEL)

    queue = label_review.review_queue(ws, "travel")
    assert [doubt.source for doubt in queue] == ["rules.md", "seats.md", "meals.md", "hotels.md"]
    assert "“a” has it at rank 2 and “b” has it outside its top 10" in queue[0].reason
    Editor(ws, "travel").set_label("q1", queue[0].label)
    Editor(ws, "travel").set_label("q1", replace(queue[1].label, grade=0))

    assert [d.source for d in label_review.review_queue(ws, "travel")] == ["meals.md", "hotels.md"]
    assert label_review.agreement(ws, "travel") == label_review.Agreement(agreed=1, reviewed=2)
    assert not completion.status(ws, "travel", runs).provisional


@pytest.mark.embedded
def test_the_embedded_judge_is_free_and_an_llm_can_take_over_from_it(ws, standin):
    dataset = make_dataset(ws, [ROW], SOURCES)
    runs = [make_run(ws, dataset, "a", {QUERY: [RULES, HOTELS]})]
    assert completion.complete(ws, "travel", runs).cost == 0
    assert judged(ws, dataset) == {RULES.text: 2, HOTELS.text: 0}
    assert completion.status(ws, "travel", runs).judges == (CrossEncoder.name,)

    completion.complete(ws, "travel", runs, MODEL)
    assert completion.status(ws, "travel", runs).judges == (MODEL,)
    assert completion.estimate(ws, "travel", runs).pairs == 0
