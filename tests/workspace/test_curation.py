from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalkit.datasets.rows import QueryExample
from evalkit.errors import ConflictError, InputError, NotFoundError, ReadOnlyError
from evalkit.store.browse import Order
from evalkit.store.corpora import add_documents
from evalkit.store.filters import RowFilter
from evalkit.workspace import datasets, health, history, table
from evalkit.workspace.curation import Editor, Outcome
from evalkit.workspace.flags import refresh_flags
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.review import Sitting
from tests.workspace import stored
from tests.workspace.curated import PARKING, fact, having, make_lockers, rows

ALL = RowFilter()
LEANING = {"query_text": "What does the text say about locker 3?"}


def ids(ws, wanted=ALL, order="Oldest first", page=1):
    return [line.query_id for line in table.page(ws, "lockers", wanted, order, page).lines]


def sitting(ws, reviewer="me"):
    started = Sitting(ws, "lockers", reviewer)
    started.catch_up()
    return started


def undo_last(ws):
    return history.undo(ws, "lockers", history.last_change(ws, "lockers", "me").number, "me")


def change_document(ws, document):
    with ws.write() as db:
        datasets.follow_documents(db, add_documents(db, "office", [document]).id)


def test_filters_combine_and_treat_what_is_typed_as_text(ws):
    make_lockers(
        ws,
        5,
        q1={"tags": ("it's",), "dimensions": {"who": "guest", "how": "terse"}},
        q2={"category": "paraphrase", "dimensions": {"who": "staff"}, "query_text": "100% _Ü_"},
        q3=LEANING,
        q4={"status": "dropped"},
    )
    refresh_flags(ws, "lockers")
    both = (("who", "guest"), ("who", "staff"))
    for wanted, expected in [
        (RowFilter("% _ü"), ["q2"]),
        (RowFilter("LOCKER 7005"), ["q5"]),
        (RowFilter(statuses=("dropped",)), ["q4"]),
        (RowFilter(categories=("paraphrase",)), ["q2"]),
        (RowFilter(dimensions=both), ["q1", "q2"]),
        (RowFilter(dimensions=(*both, ("how", "terse"))), ["q1"]),
        (RowFilter(tags=("it's",)), ["q1"]),
        (RowFilter(flags=("leans_on_passage",)), ["q3"]),
        (RowFilter(sources=("lockers.pdf",), tags=("it's",)), ["q1"]),
        (RowFilter(sources=("parking.md",)), []),
        (RowFilter(query_ids=()), []),
    ]:
        assert ids(ws, wanted) == expected, wanted
    assert table.facets(ws, "lockers").sources == ["lockers.pdf"]
    firsts = {order: ids(ws, order=order)[0] for order in Order.__args__}
    assert {order: first for order, first in firsts.items() if first != "q1"} == {
        "Newest first": "q5",
        "Doubtful first": "q3",
        "Query": "q2",
        "Shortest query": "q2",
        "Longest query": "q3",
    }


def test_a_page_past_the_end_is_the_last(ws):
    make_lockers(ws, 52)
    assert ids(ws, page=9) == ["q51", "q52"]


def test_a_bulk_change_spares_what_others_did_meanwhile(ws):
    make_lockers(ws, 4)
    mine = Editor(ws, "lockers", "me", seen=1)
    mine.edit({"q1": {"tags": ("mine",)}})
    Editor(ws, "lockers", "them").rule("q2", "accepted")
    Editor(ws, "lockers", "them").add(QueryExample("", "Arrived later"))
    assert mine.set_status(ALL, "rejected") == Outcome(changed=3, spared=2)
    assert having(ws, "rejected") == ["q1", "q3", "q4"]
    with pytest.raises(ConflictError, match=r"changed row q2 .*\(Accept q2\)"):
        mine.rule("q2", "rejected")


_SOME = st.sets(st.sampled_from(["q1", "q2", "q3"]), min_size=1).map(
    lambda chosen: RowFilter(query_ids=sorted(chosen))
)
_STEPS = [
    lambda editor, wanted: editor.set_status(wanted, "accepted"),
    lambda editor, wanted: editor.set_status(wanted, "rejected"),
    lambda editor, wanted: editor.tag(wanted, "a"),
    lambda editor, wanted: editor.untag(wanted, "a"),
    lambda editor, wanted: editor.delete(wanted),
    lambda editor, _: editor.add(QueryExample("", "New")),
    lambda editor, _: history.restore(editor.ws, "lockers", "start", "me"),
]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(_STEPS), _SOME), min_size=3, max_size=6))
def test_undo_walks_back_through_every_state(ws, steps):
    make_lockers(ws, 3, q2={"status": "dropped", "drop_reason": "Why not."})
    history.name_version(ws, "lockers", "start")
    states = [rows(ws)]
    for step, wanted in steps:
        step(Editor(ws, "lockers", "me"), wanted)
        if (now := rows(ws)) != states[-1]:
            states.append(now)
    for earlier in reversed(states[:-1]):
        assert undo_last(ws).kept == 0
        assert list(rows(ws).items()) == list(earlier.items())
    assert history.last_change(ws, "lockers", "me") is None
    datasets.delete(ws, "lockers")


def test_versions_are_compared_by_what_the_rows_hold(ws):
    make_lockers(ws, 3)
    history.name_version(ws, "lockers", "first")
    with pytest.raises(InputError, match="already has a version"):
        history.name_version(ws, "lockers", " first ")
    editor = Editor(ws, "lockers", "me")
    editor.edit({"q1": {"query_text": "Other"}})
    editor.delete(RowFilter(query_ids=["q2"]))
    editor.add(QueryExample("", "New"))
    editor.rule("q3", "accepted")
    undo_last(ws)
    found = history.difference(ws, "lockers", 1, 6)
    assert (found.changed, found.removed, found.added) == (1, 1, 1)
    assert [row.query_text for row in found.rows[0]] == ["What is the code for locker 1?", "Other"]
    assert history.restore(ws, "lockers", "first") == 3
    assert history.difference(ws, "lockers", 1, 7).rows == []


def test_the_queue_runs_doubtful_first_and_comes_back_to_skipped_rows(ws):
    make_lockers(ws, 3, q3=LEANING)
    refresh_flags(ws, "lockers")
    mine = sitting(ws)
    met = []
    for step in (mine.skip, lambda: mine.rule("accepted"), mine.back, mine.skip, mine.skip):
        met.append(mine.shown.row.query_id)
        step()
    assert (met, mine.shown, mine.left, mine.total) == (["q3", "q1", "q2", "q1", "q2"], None, 2, 3)
    mine.revisit_skipped()
    assert mine.shown.row.query_id == "q3"


def test_a_sitting_meets_each_row_once_across_fetches(ws, monkeypatch):
    monkeypatch.setattr("evalkit.workspace.review._FETCHED_AHEAD", 4)
    make_lockers(ws, 11)
    mine, met = sitting(ws), []
    while mine.shown:
        met.append(mine.shown.row.query_id)
        mine.skip() if len(met) % 2 else mine.rule("accepted")
    assert met == list(rows(ws))


def test_two_people_on_one_queue_are_given_different_rows(ws):
    make_lockers(ws, 5)
    mine, theirs = sitting(ws), sitting(ws, "them")
    mine.rule("accepted")
    theirs.skip()
    assert (mine.shown.row.query_id, theirs.shown.row.query_id) == ("q2", "q3")


def test_flags_keep_up_with_edits_rejections_and_undo(ws):
    make_lockers(ws, 3, q2={"query_text": "what is the code for locker 1"}, q3=LEANING)

    def flagged():
        refresh_flags(ws, "lockers")
        return {query_id: row.flags for query_id, row in rows(ws).items() if row.flags}

    assert flagged() == {"q2": ("near_duplicate",), "q3": ("leans_on_passage",)}
    editor = Editor(ws, "lockers", "me")
    editor.rule("q1", "rejected")
    editor.edit({"q3": {"query_text": "How do I open locker 3?"}})
    assert flagged() == {}
    undo_last(ws)
    assert flagged() == {"q3": ("leans_on_passage",)}


def test_labels_follow_a_changed_document_even_from_a_restored_version(ws):
    old = make_lockers(ws, 3)
    history.name_version(ws, "lockers", "first")
    Editor(ws, "lockers", "me").delete(RowFilter(query_ids=["q3"]))
    new = replace(old, text="Preface.\n\n" + old.text.replace("7002", "1234"))
    change_document(ws, new)
    history.restore(ws, "lockers", "first")
    refresh_flags(ws, "lockers")
    found = rows(ws)
    for number in (1, 3):
        [label] = found[f"q{number}"].labels
        assert (label.document_id, new.text[label.start : label.end]) == (new.id, fact(number))
    assert found["q2"].flags == ("stale_evidence",)
    assert sitting(ws).shown.excerpts[0].passage.text == old.text
    change_document(ws, old)
    assert [row.labels[0].stale for row in rows(ws).values()] == [False] * 3


def test_health_counts_only_the_rows_that_count_and_names_the_gaps(ws, standin):
    make_lockers(ws, 4, q1={"status": "rejected"}, q2={"dimensions": {"who": "guest"}})
    found = health.health(ws, "lockers")
    assert (found.categories, found.dimensions) == ({"direct_fact": 3}, {"who": {"guest": 1}})
    assert (found.lengths, found.overlaps) == ([7] * 3, [1.0] * 3)
    assert health.more_for_documents(ws, found).documents == (PARKING.id,)
    thin = health.more_for_categories(ws, found).settings.categories
    assert "paraphrase" in thin
    assert "direct_fact" not in thin


def test_deleting_says_first_what_goes_and_takes_nothing_else(ws):
    make_lockers(ws, 2)
    stored.make_run(ws, stored.make_dataset(ws), "keywords", {"flights": [stored.FLIGHTS]})
    history.name_version(ws, "travel", "first")
    assert datasets.dependents(ws, "travel") == datasets.Dependents(
        2, 0, ["first"], ["keywords"], []
    )
    datasets.delete(ws, "travel")
    with pytest.raises(NotFoundError, match="The datasets are: lockers"):
        datasets.dependents(ws, "travel")
    with ws.read() as db:
        assert db.execute("SELECT count(*) FROM runs").fetchall() == [(0,)]
    assert len(rows(ws)) == 2


def test_a_read_only_visitor_can_look_but_not_rule(ws, home):
    make_lockers(ws, 2)
    looking = sitting(OpenWorkspace(home, read_only=True))
    with pytest.raises(ReadOnlyError):
        looking.rule("accepted")
    assert (looking.shown.row.query_id, having(ws, "accepted")) == ("q1", [])


def test_what_was_read_ahead_gives_way_to_later_edits_and_flags(ws):
    make_lockers(ws, 6, q3=LEANING)
    mine, colleague = sitting(ws), Editor(ws, "lockers", "colleague")
    mine.read_ahead()
    colleague.edit({"q2": {"query_text": "Which code opens locker 2?"}})
    mine.rule("accepted")
    assert mine.shown.row.query_text == "Which code opens locker 2?"

    mine.read_ahead()
    assert table.page(ws, "lockers", ALL, "Oldest first", 1).lines[2].flags == []
    refresh_flags(ws, "lockers")
    assert table.page(ws, "lockers", ALL, "Oldest first", 1).lines[2].flags
    mine.rule("accepted")
    assert (mine.shown.row.query_id, bool(mine.shown.flags)) == ("q3", True)

    mine.read_ahead()
    mine.rule("accepted")
    colleague.rule("q4", "rejected")
    with pytest.raises(ConflictError):
        mine.rule("accepted")


def test_reviewers_stay_apart_when_the_queue_is_fetched_again(ws, monkeypatch):
    monkeypatch.setattr("evalkit.workspace.review._FETCHED_AHEAD", 2)
    make_lockers(ws, 5)
    slow, quick = sitting(ws, "slow"), sitting(ws, "quick")
    slow.rule("accepted")
    quick.reload()
    quick.skip()
    seen = []
    for _ in range(3):
        seen.append(quick.shown.row.query_id)
        quick.rule("accepted")
    assert (slow.shown.row.query_id, seen) == ("q2", ["q3", "q4", "q5"])
    assert quick.shown.row.query_id == "q2"
