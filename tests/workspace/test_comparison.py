import json
import threading
from dataclasses import replace

import pytest

from evalkit import MRR, Label, QueryExample, RetrievalResult, SourceDocument
from evalkit.datasets.labels import ANSWERS, IRRELEVANT, RELATED
from evalkit.errors import ConflictError, InputError, NotFoundError, ReadOnlyError
from evalkit.store.rows import update_rows
from evalkit.store.runs import delete_run
from evalkit.workspace import caveats, examples
from evalkit.workspace.comparison import after_completion, as_it_stands, at_one_revision
from evalkit.workspace.curation import Editor
from evalkit.workspace.findings import compare
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.runs import run_retrievers
from evalkit.workspace.scorer import Scorer
from evalkit.workspace.verdict import verdict_of
from tests.contest import Contest
from tests.standin import EMBEDDINGS, MODEL
from tests.workspace.stored import evidence, make_dataset, make_run


@pytest.fixture
def contest(ws):
    return Contest(ws)


def test_a_steady_lead_is_a_win_with_its_figures(ws, contest):
    contest.run("old", [2]), contest.run("new", [1, 1, 1, 2])
    found = compare(ws, ["old", "new"], ["mrr@10"])

    assert found.verdict.headline == "“new” is better than “old”"
    assert "0.875" in found.verdict.reasons[0] and "0.375 ahead" in found.verdict.reasons[0]
    assert "first for 75% of the queries" in found.verdict.reasons[1]
    assert found.leaderboard[["run", "standing", "mrr@10"]].values.tolist() == [
        ["new", "best", 0.875],
        ["old", "worse", 0.5],
    ]
    [pair] = found.differences.to_dict("records")
    assert (pair["verdict"], pair["wins"], pair["ties"], pair["losses"]) == ("better", 30, 10, 0)


def test_a_small_lead_names_no_winner_but_rules_out_the_rest(ws, contest):
    contest.run("a", [1, 2] * 19 + [1, 1]), contest.run("b", [2, 1]), contest.run("poor", [4])
    verdict = compare(ws, ["a", "b", "poor"]).verdict

    assert (verdict.winner, verdict.headline) == (None, "Can't tell yet between “a” and “b”")
    assert f"about {verdict.more_queries:,} more queries" in verdict.reasons[0]
    assert verdict.reasons[-1] == "“poor” is worse, and can be ruled out."


def test_identical_runs_and_a_single_run_have_verdicts_too(ws, contest):
    contest.run("a", [1]), contest.run("b", [1])
    same = compare(ws, ["a", "b"])
    assert "both score 1.000" in same.verdict.reasons[0]
    assert json.loads(json.dumps(same.to_dict(), allow_nan=False))["differences"][0]["p_value"] == 1
    assert compare(ws, ["a", "a"]).verdict.kind == "single"


def test_many_rows_from_few_chunks_decide_nothing(ws, contest):
    rows = [
        replace(row, provenance=replace(row.provenance, chunk_id=f"c{n % 3}"))
        for n, row in enumerate(contest.rows)
    ]
    with ws.write() as db:
        update_rows(db, contest.dataset.id, rows, "Edit")
    contest.run("good", [1]), contest.run("poor", [4])
    verdict = compare(ws, ["good", "poor"]).verdict
    assert verdict.winner is None
    assert "40 queries from 3 passages" in verdict.reasons[0]


def test_failures_score_zero_and_reworded_rows_leave_every_run(ws, contest):
    contest.run("a", [1]), contest.run("b", [1, "timed out"])
    with ws.write() as db:
        edited = [replace(row, query_text=f"{row.query_text}?") for row in contest.rows[:4]]
        update_rows(db, contest.dataset.id, edited, "Edit")
    found = compare(ws, ["a", "b"])
    assert [run["metrics"]["ndcg@10"] for run in found.to_dict()["runs"]] == [1, 0.5]
    assert found.caveats[0] == "“b” failed on 18 queries, scored as zero."
    assert "4 rows" in found.caveats[1]


def test_an_unfinished_run_keeps_the_verdict_provisional(ws, contest):
    contest.run("a", [4]), contest.run("b", [1], finished=False)
    found = compare(ws, ["a", "b"])
    assert (found.verdict.kind, found.verdict.winner) == ("provisional", None)


def test_what_cannot_be_compared_is_refused_with_its_cause(ws, contest):
    contest.run("a", [1]), contest.run("shallow", [1], depth=5)
    Contest(ws, name="other").run("elsewhere", [1])
    for names, cause in [
        (["a", "elsewhere"], "different datasets"),
        (["a", "shallow"], "kept 5 results a query"),
    ]:
        with pytest.raises(InputError, match=cause):
            compare(ws, names)
    with pytest.raises(NotFoundError, match="no run named 'b'"):
        compare(ws, ["a", "b"])


def test_no_winner_is_named_until_the_labels_are_completed(ws, standin):
    contest = Contest(ws, origin="generated")
    runs = [contest.run("old", [4]), contest.run("new", [1], reranker=MODEL)]
    waiting = as_it_stands(ws, runs)
    assert verdict_of(waiting).kind == "provisional"
    assert "120 top results" in verdict_of(waiting).reasons[0]

    source_only = compare(ws, ["old", "new"], source_only=True)
    assert source_only.verdict.headline.startswith("On source-only labels")
    assert not standin.requests

    told = []
    found = compare(ws, ["old", "new"], judge=MODEL, on_estimate=told.append)
    assert "120 results to judge" in told[0]
    assert found.verdict.winner == "new"
    assert found.comparison.dataset.revision > waiting.dataset.revision
    assert "The reranker of “new” is also the judge" in found.caveats[0]


@pytest.mark.embedded
def test_sharing_the_judges_embedder_is_said_against_another_embedder(ws, standin):
    dataset = Contest(ws, rows=4, origin="generated").dataset.name
    made = run_retrievers(ws, dataset, ["bm25", "dense"], embedders=["local", EMBEDDINGS])
    keywords, local, hosted = (each.run.name for each in made)
    assert "tilts" in " ".join(compare(ws, [local, hosted]).caveats)
    assert "tilts" not in " ".join(compare(ws, [local, hosted], ["mrr@10"]).caveats)
    assert "tilts" not in " ".join(compare(ws, [local, keywords]).caveats)


def test_a_later_run_waits_for_the_judge_of_the_earlier_ones(ws, standin):
    contest = Contest(ws, origin="generated")
    contest.run("old", [4])
    compare(ws, ["old"], judge=MODEL)
    later = make_run(
        ws, contest.dataset, "later", {r.query_text: contest.documents[:9] for r in contest.rows}
    )
    comparison = after_completion(ws, ["old", later.name])
    assert comparison.awaits_labels
    assert comparison.labels.judges == (MODEL,)


@pytest.mark.embedded
def test_generated_labels_are_completed_by_default_and_imported_ones_on_request(ws):
    Contest(ws, rows=6, origin="generated").run("generated", [2])
    Contest(ws, rows=6, name="imported").run("imported", [2])
    found = compare(ws, ["generated"])
    assert found.comparison.labels.judges and not found.comparison.provisional
    assert not compare(ws, ["imported"]).comparison.labels.judges
    assert compare(ws, ["imported"], include_imported=True).comparison.labels.judges


def test_rows_with_no_labels_are_scored_relative_to_the_pool(ws, standin):
    Contest(ws, labels=()).run("a", [1])
    with pytest.raises(InputError, match="40 not labelled yet"):
        compare(ws, ["a"], source_only=True)
    [caveat] = compare(ws, ["a"], judge=MODEL).caveats
    assert caveat.startswith("For 40 queries with no known answer, recall is relative to the pool")


def test_a_read_only_workspace_compares_without_judging(ws, home, standin):
    contest = Contest(ws, origin="generated")
    contest.run("a", [1]), contest.run("b", [3])
    guest = OpenWorkspace(home, read_only=True)
    assert compare(guest, ["a", "b"]).verdict.kind == "provisional"
    with pytest.raises(ReadOnlyError):
        compare(guest, ["a", "b"], judge=MODEL)
    assert not standin.requests


def test_slices_come_largest_first_with_their_counts(ws, contest):
    comparison = as_it_stands(ws, [contest.run("a", [1] * 30 + [2] * 10)], ["mrr@10"])
    assert comparison.groupings == ["Category", "Document", "Dimension: asker"]
    slices, _ = comparison.slices("Category")
    assert [(each.name, each.rows, each.thin, each.means[0].value) for each in slices] == [
        ("direct_fact", 30, False, 1),
        ("paraphrase", 10, True, 0.5),
    ]
    largest, total = comparison.slices("Document")
    assert (len(largest), total) == (20, 40)


def test_the_widest_gaps_come_first_and_can_be_searched(ws, contest):
    comparison = as_it_stands(ws, [contest.run("a", [1]), contest.run("b", [2, 4, 1, 3])])
    assert examples.matching(comparison, 0, 1, "")["wins"][:2].tolist() == [1, 5]
    assert examples.matching(comparison, 1, 0, " TEAM7 ")["losses"].tolist() == [7]
    assert len(examples.matching(comparison, 0, 1, "guest")["ties"]) == 10


def test_a_corrected_label_rescores_every_run_and_counts_towards_agreement(ws, standin):
    contest = Contest(ws, origin="generated")
    runs = [contest.run("a", [2]), contest.run("b", [3])]
    before = after_completion(ws, ["a", "b"], ["mrr@10"], judge=MODEL)
    example = examples.example(before, 0, (0, 1))
    first, second = example.sides[0].hits[:2]
    assert examples.evidence_in(second, example.row) == [(0, len("Team0 sits at desk0"))]

    examples.correct(before, example.row, first, ANSWERS)
    after = as_it_stands(ws, runs, ["mrr@10"])
    assert before.standings.values[:, 0].tolist() == [1 / 2, 1 / 3]
    assert after.standings.values[:, 0].tolist() == [1, 1]
    assert "on 0 of 1 checked label" in caveats.judge_agreement(after)


@pytest.mark.parametrize("grade", [IRRELEVANT, RELATED])
def test_grading_a_small_chunk_leaves_the_evidence_beside_it_alone(ws, grade):
    opening, fact = "Lunch is served from noon in the hall.", "Hotels are repaid up to 180 dollars."
    source = SourceDocument("a.md", f"{opening} {fact}")
    dataset = make_dataset(
        ws, [QueryExample("q", "hotels", labels=(evidence(source, fact),))], [source]
    )
    small = make_run(ws, dataset, "small", {"hotels": [RetrievalResult("x", 1, {"text": opening})]})
    whole = make_run(ws, dataset, "whole", {"hotels": [source]})
    comparison = as_it_stands(ws, [small, whole], ["hit_rate@1"])
    example = examples.example(comparison, 0, (0, 1))

    examples.correct(comparison, example.row, example.sides[0].hits[0], grade)
    after = as_it_stands(ws, [small, whole], ["hit_rate@1"])
    assert after.standings.values[:, 0].tolist() == [0, 1]
    assert examples.grade_of(examples.example(after, 0, (0,)).sides[0].hits[0]) == grade


def test_one_click_rejects_a_result_that_holds_two_pieces_of_evidence(ws):
    source = SourceDocument("a.md", "Hotels are repaid. Flights need approval.")
    labels = (evidence(source, "Hotels are repaid"), evidence(source, "need approval"))
    run = make_run(
        ws,
        make_dataset(ws, [QueryExample("q", "x", labels=labels)], [source]),
        "a",
        {"x": [source]},
    )
    comparison = as_it_stands(ws, [run], ["hit_rate@1"])
    example = examples.example(comparison, 0, (0,))
    examples.correct(comparison, example.row, example.sides[0].hits[0], IRRELEVANT)
    assert as_it_stands(ws, [run], ["hit_rate@1"]).standings.means[0].value == 0


def test_a_grade_does_not_overwrite_one_that_a_colleague_gave_meanwhile(ws):
    run = Contest(ws).run("a", [2])
    shown = as_it_stands(ws, [run], ["hit_rate@1"])
    example = examples.example(shown, 0, (0,))
    hit = example.sides[0].hits[0]
    examples.correct(shown, example.row, hit, ANSWERS, "them")
    with pytest.raises(ConflictError, match="Someone else"):
        examples.correct(shown, example.row, hit, IRRELEVANT, "me")
    assert as_it_stands(ws, [run], ["hit_rate@1"]).standings.values[0, 0] == 1


def test_a_metric_of_spans_is_refused_on_labels_that_have_none(ws):
    source = SourceDocument("a.md", "Hotels are repaid.")
    row = QueryExample("q", "x", labels=(Label(source.id, origin="imported"),))
    make_run(ws, make_dataset(ws, [row], [source]), "a", {"x": [source]})
    with pytest.raises(InputError, match="needs quoted evidence"):
        compare(ws, ["a"], ["evidence_recall@5"])


def test_a_glimpse_keeps_the_evidence_in_view():
    text = "word " * 200 + "EVIDENCE" + " more" * 200
    before, found, after = examples.glimpse(text, [(1000, 1008)], 100)
    assert (before[:6], found, after[-6:]) == ("… word", "EVIDENCE", "more …")
    assert examples.glimpse("short text", [(6, 10)], 100) == ("short ", "text", "")


def test_a_mistyped_option_is_refused_and_not_ignored(ws, contest):
    contest.run("a", [1])
    with pytest.raises(TypeError, match="'metric'"):
        compare(ws, ["a"], metric="mrr@10")


def test_others_may_write_during_a_report_which_then_rests_on_their_revision(ws, contest):
    runs, rejected = [contest.run("a", [1])], []

    def figures(comparison):
        if not rejected:
            colleague = threading.Thread(
                target=lambda: rejected.append(Editor(ws, "desks").rule("q0", "rejected"))
            )
            colleague.start()
            colleague.join(30)
        [other] = comparison.also([MRR(3)]).values()
        return comparison.standings.rows, other.rows

    assert at_one_revision(as_it_stands(ws, runs), figures) == (39, 39)


def test_a_run_that_is_deleted_while_it_is_scored_is_named_as_the_cause(ws, contest, monkeypatch):
    run, score = contest.run("a", [1]), Scorer.score

    def after_deleting(*arguments):
        with ws.write() as db:
            delete_run(db, run.id)
        return score(*arguments)

    monkeypatch.setattr(Scorer, "score", after_deleting)
    with pytest.raises(NotFoundError, match="deleted"):
        as_it_stands(ws, [run], ["rbp@7"])
