from dataclasses import replace

import pytest

from evalkit import Label, QueryExample, RetrievalResult, SourceDocument
from evalkit.datasets.rows import Provenance
from evalkit.errors import InputError, NotFoundError
from evalkit.evaluation.coverage import RowCounts, UnmatchedError
from evalkit.store import corpora, runs
from evalkit.store.database import value
from evalkit.store.labels import JudgedLabel, add_judged
from evalkit.store.rows import update_rows
from evalkit.workspace.curation import Editor
from evalkit.workspace.datasets import follow_documents
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.rankings import ranking_of
from evalkit.workspace.scores import score_runs
from tests.workspace.stored import (
    FLIGHTS,
    HOTELS,
    MEALS,
    ROWS,
    add_rankings,
    evidence,
    make_dataset,
    make_run,
    passage,
)

SECOND = {"flights": [MEALS, FLIGHTS], "hotels": [HOTELS, MEALS]}


def mrr(ws, *chosen, **options):
    return score_runs(ws, chosen, ["mrr@10"], **options).values["mrr@10"].tolist()


def saved(ws):
    with ws.read() as db:
        return db.execute("SELECT revision, scores FROM scores ORDER BY revision").fetchall()


def judge(ws, dataset, row, label):
    with ws.write() as db:
        add_judged(db, dataset.id, [JudgedLabel(row.query_id, row.query_text, label)])


def test_every_row_is_scored_or_counted_as_left_out(ws):
    others = [
        replace(ROWS[0], query_id="fails", query_text="fails"),
        replace(ROWS[0], query_id="empty", query_text="empty"),
        replace(ROWS[0], query_id="later", query_text="later"),
        replace(ROWS[0], query_id="rejected", status="rejected"),
        QueryExample("none", "none", category="out_of_context"),
        QueryExample("new", "new"),
        QueryExample("stale", "stale", labels=(replace(ROWS[0].labels[0], stale=True),)),
        QueryExample("barren", "barren", answerable=True),
    ]
    dataset = make_dataset(ws, ROWS + others)
    judge(ws, dataset, others[-1], passage(MEALS, grade=0, origin="judged"))
    rest = {query: [MEALS] for query in ("none", "new", "stale", "barren")}
    run = make_run(ws, dataset, "a", SECOND | rest | {"fails": "Timed out.", "empty": []})

    scores = score_runs(ws, [run], ["mrr@10"])

    assert scores.rows["query_id"].tolist() == ["q1", "q2", "fails", "empty", "barren"]
    assert scores.values["mrr@10"].tolist() == [[0.5, 1, 0, 0, 0]]
    assert scores.means() == {"mrr@10": pytest.approx(0.3)}
    assert scores.failed.tolist() == [[False, False, True, False, False]]
    assert scores.rows["own_labels"].tolist() == [True] * 4 + [False]
    assert scores.counts == RowCounts(scored=5, unanswerable=1, unlabelled=2, not_retrieved=1)
    assert (scores.runs[0].queries, scores.runs[0].failed, scores.runs[0].latency_p95) == (
        8,
        1,
        0.5,
    )


def test_runs_are_compared_on_the_rows_that_they_share(ws):
    dataset = make_dataset(ws)
    whole = make_run(ws, dataset, "whole", SECOND)
    part = make_run(ws, dataset, "part", {"flights": [FLIGHTS]})
    assert mrr(ws, whole, part) == [[0.5], [1]]
    add_rankings(ws, part, {"hotels": [MEALS, FLIGHTS, HOTELS]})
    assert mrr(ws, whole, part) == [[0.5, 1], [1, 1 / 3]]


def test_a_retried_query_replaces_its_failure(ws):
    run = make_run(ws, make_dataset(ws), "a", SECOND | {"hotels": "Refused."})
    assert mrr(ws, run) == [[0.5, 0]]
    run = add_rankings(ws, run, {"hotels": [HOTELS, MEALS]})
    assert mrr(ws, run) == [[0.5, 1]]
    assert (run.queries, run.failed) == (2, 0)
    with ws.read() as db:
        assert value(db, "SELECT count(*) FROM results") == 3


def test_an_edited_query_needs_retrieving_again(ws):
    dataset = make_dataset(ws)
    run = make_run(ws, dataset, "a", SECOND)
    with ws.write() as db:
        update_rows(db, dataset.id, [replace(ROWS[0], query_text="flights?")], "Edit")
    assert score_runs(ws, [run]).counts == RowCounts(scored=1, not_retrieved=1)
    assert ranking_of(ws, run, "q1") == []


def test_a_changed_label_rescores_and_saves_only_its_row(ws):
    run = make_run(ws, make_dataset(ws), "a", SECOND)
    assert mrr(ws, run) == [[0.5, 1]]
    Editor(ws, "travel").set_label("q1", passage(MEALS))
    assert mrr(ws, run) == [[1, 1]]
    assert saved(ws) == [(1, [0.5, 1]), (2, [1])]
    assert mrr(ws, run, pooled=False) == [[0.5, 1]]


def test_saved_scores_serve_another_process_and_a_later_revision(ws):
    dataset = make_dataset(ws)
    run = make_run(ws, dataset, "a", SECOND)
    mrr(ws, run)
    with ws.write() as db:
        db.execute("UPDATE scores SET scores = [0.25, 0.75]")
        db.execute("UPDATE workspace SET stamp = 'nothing is remembered under this'")
        update_rows(db, dataset.id, [replace(ROWS[0], status="accepted")], "Accept")
    ws.close()
    assert mrr(ws, run) == [[0.25, 0.75]]


def test_a_new_metric_after_many_label_changes_sees_the_labels_as_they_are(ws):
    run = make_run(ws, make_dataset(ws), "a", SECOND)
    for k, grade in enumerate([2, 0, 1, 2, 0, 2, 1], 2):
        Editor(ws, "travel").set_label("q1", passage(MEALS, grade=grade))
        values = score_runs(ws, [run], [f"mrr@{k}"]).values[f"mrr@{k}"]
        assert values.tolist() == [[1 if grade == 2 else 0.5, 1]]


def test_saved_scores_do_not_pile_up(ws):
    dataset = make_dataset(ws, ROWS[:1])
    run = make_run(ws, dataset, "a", SECOND)
    for end in range(20, 32):
        judge(ws, dataset, ROWS[0], Label(HOTELS.id, 0, end, origin="judged", pooled=True))
        assert mrr(ws, run) == [[0.5]]
    assert len(saved(ws)) <= 3


def test_a_read_only_workspace_scores_without_saving(ws):
    run = make_run(ws, make_dataset(ws), "a", SECOND)
    assert mrr(OpenWorkspace(ws.path, read_only=True), run) == [[0.5, 1]]
    assert saved(ws) == []


def test_a_run_limited_to_accepted_rows_limits_the_comparison(ws):
    dataset = make_dataset(ws, [replace(ROWS[0], status="accepted"), ROWS[1]])
    every = make_run(ws, dataset, "every", SECOND)
    limited = make_run(ws, dataset, "limited", {"flights": [FLIGHTS]}, accepted_only=True)
    assert score_runs(ws, [every, limited]).counts == RowCounts(scored=1)


def test_rows_carry_their_slices_and_clusters(ws):
    from_chunk = Provenance(chunk_id="c1", document_id=MEALS.id)
    twins = [replace(ROWS[n], query_id=f"t{n}", provenance=from_chunk) for n in (0, 1)]
    rows = score_runs(ws, [make_run(ws, make_dataset(ws, ROWS + twins), "a", SECOND)]).rows
    assert rows["document"].tolist() == ["flights.md", "hotels.md", "meals.md", "meals.md"]
    assert rows["cluster"].tolist() == [0, 1, 2, 2]
    assert rows["dimensions"].tolist() == [{}, {"who": "me"}] * 2
    assert rows["category"].tolist() == ["a", ""] * 2


def test_the_top_score_tells_unanswerable_rows_unless_it_is_fused(ws):
    dataset = make_dataset(ws, [*ROWS, QueryExample("q3", "pets", answerable=False)])
    tops = {"flights": 9.0, "hotels": 2.0, "pets": 3.0}
    returned = {query: [RetrievalResult("flights.md", top)] for query, top in tops.items()}
    both = [make_run(ws, dataset, str(fused), returned, fused=fused) for fused in (False, True)]
    assert score_runs(ws, both).separation == (0.5, None)


def test_an_older_run_is_still_scored_after_a_document_changes(ws):
    dataset = make_dataset(ws)
    old = make_run(ws, dataset, "old", SECOND)
    changed = SourceDocument(
        FLIGHTS.source, "A new opening that moves all the rest along. " + FLIGHTS.text
    )
    with ws.write() as db:
        corpora.add_documents(db, "travel", [changed])
        follow_documents(db, dataset.corpus_id)
    new = make_run(ws, dataset, "new", {"flights": [changed], "hotels": [HOTELS]})
    assert mrr(ws, old, new) == [[0.5, 1], [1, 1]]
    assert [hit.grade for hit in ranking_of(ws, old, "q1")] == [None, 2]


def test_outside_results_keep_their_text_and_can_be_labelled(ws):
    outside = RetrievalResult("w7", 1.0, {"text": "A page from the wiki on airline upgrades."})
    run = make_run(ws, make_dataset(ws), "a", SECOND | {"flights": [outside, FLIGHTS]})
    first = ranking_of(ws, run, "q1")[0]
    assert (first.text, first.document_id, first.grade) == (outside.metadata["text"], None, None)
    Editor(ws, "travel").set_label("q1", first.target)
    assert mrr(ws, run) == [[1, 1]]


def test_a_ranking_shows_grades_gains_and_what_to_correct(ws):
    run = make_run(ws, make_dataset(ws), "a", SECOND | {"flights": [MEALS, FLIGHTS, FLIGHTS]})
    ranking = ranking_of(ws, run, "q1")
    assert [(h.rank, h.source, h.grade, h.gain) for h in ranking] == [
        (1, "meals.md", None, 0),
        (2, "flights.md", 2, 2),
        (3, "flights.md", 2, 0),
    ]
    assert ranking[1].labels == ROWS[0].labels
    Editor(ws, "travel").set_label("q1", replace(ranking[0].target, grade=1))
    Editor(ws, "travel").set_label("q1", replace(ranking[1].target, grade=0))
    assert [hit.grade for hit in ranking_of(ws, run, "q1", 2)] == [1, 0]


def test_a_pooled_label_on_the_passage_of_the_evidence_does_not_count_twice(ws):
    dataset = make_dataset(ws)
    judge(ws, dataset, ROWS[0], passage(FLIGHTS, origin="judged"))
    judge(ws, dataset, ROWS[0], passage(HOTELS, origin="judged"))
    scores = score_runs(ws, [make_run(ws, dataset, "a", SECOND)], ["recall@10"])
    assert scores.values["recall@10"].tolist() == [[0.5, 1]]


def test_labels_on_copies_of_a_passage_count_as_one(ws):
    copy = SourceDocument("copy.md", FLIGHTS.text)
    row = replace(ROWS[0], labels=(*ROWS[0].labels, evidence(HOTELS, "180 dollars")))
    dataset = make_dataset(ws, [row], [FLIGHTS, HOTELS, copy])
    judge(ws, dataset, row, passage(copy, origin="judged"))
    run = make_run(ws, dataset, "a", {"flights": [copy, FLIGHTS]})
    means = score_runs(ws, [run], ["recall@2", "precision@2", "mrr@2"]).means()
    assert means == {"recall@2": 0.5, "precision@2": 0.5, "mrr@2": 1}


def test_a_run_that_matches_nothing_is_an_error_that_names_it(ws):
    run = make_run(ws, make_dataset(ws), "theirs", dict.fromkeys(SECOND, (RetrievalResult("x-1"),)))
    with pytest.raises(UnmatchedError, match=r"'theirs' returned ids such as 'x-1'.*no text"):
        score_runs(ws, [run])


def test_a_run_with_no_rankings_yet_has_no_means(ws):
    scores = score_runs(ws, [make_run(ws, make_dataset(ws), "a", {})])
    assert (scores.means(), scores.counts, len(scores.rows)) == (
        {},
        RowCounts(0, not_retrieved=2),
        0,
    )


def test_runs_of_different_datasets_are_refused(ws):
    both = [make_run(ws, make_dataset(ws, name=name), name, SECOND) for name in "ab"]
    with pytest.raises(InputError, match="different datasets"):
        score_runs(ws, both)


def test_runs_are_renamed_annotated_and_deleted_whole(ws):
    dataset = make_dataset(ws)
    first, second = (make_run(ws, dataset, name, SECOND, settings={"b": 0.5}) for name in "ab")
    score_runs(ws, [first])
    with pytest.raises(InputError, match="already a run named 'b'"), ws.write() as db:
        runs.rename_run(db, first.id, "b")
    with ws.write() as db:
        runs.rename_run(db, second.id, "best")
        runs.annotate_run(db, second.id, "Ship it")
        runs.delete_run(db, first.id)
        assert runs.list_runs(db) == [replace(second, name="best", note="Ship it")]
        for table in ("scores", "results", "rankings"):
            assert not value(db, f"SELECT count(*) FROM {table} WHERE run_id = ?", [first.id])
    with pytest.raises(NotFoundError, match="deleted"):
        score_runs(ws, [first])
