from dataclasses import replace

import pytest

from evalkit.datasets.labels import Label
from evalkit.datasets.rows import Provenance, QueryExample
from evalkit.errors import ConflictError, InputError, NotFoundError
from evalkit.store import edits
from evalkit.store.database import open_database
from evalkit.store.datasets import (
    create_dataset,
    dataset_by_id,
    ensure_dataset,
    get_dataset,
    status_counts,
)
from evalkit.store.labels import JudgedLabel, add_judged, label_table, reviewed_grades
from evalkit.store.rows import (
    ALL_STATUSES,
    add_rows,
    get_row,
    load_rows,
    refuse_if_changed,
    row_table,
    update_rows,
)

SPAN = Label("doc", 3, 9, quote="twelve")
POOLED = Label("doc", 100, 200, grade=1, origin="judged", pooled=True, judge="local", score=0.5)


@pytest.fixture
def db(tmp_path):
    database = open_database(tmp_path)
    with database.read() as db:
        create_dataset(db, "set")
        yield db
    database.close()


def add(db, *texts, **options):
    rows = [QueryExample("", text, labels=(SPAN,)) for text in texts]
    return add_rows(db, 1, rows, "Add", **options)


def change(db, query_id, reviewer="me", **fields):
    update_rows(db, 1, [replace(get_row(db, 1, query_id), **fields)], "Edit", reviewer=reviewer)
    return dataset_by_id(db, 1).revision


def test_a_row_comes_back_as_it_went_in(db):
    row = QueryExample(
        "007",
        "NA",
        ["a", "b"],
        ["c1"],
        "context",
        (SPAN, Label(outside_id="42", grade=1, origin="imported"), POOLED),
        True,
        "paraphrase",
        {"persona": "新人", "topic": ""},
        ("hard",),
        "accepted",
        provenance=Provenance("local", "2", "c1", "doc", "goal", "a.csv"),
        metadata={"nested": {"n": [1, None]}},
    )
    add_rows(db, 1, [row, QueryExample("bare", "b")], "Import")
    assert load_rows(db, 1) == [row, QueryExample("bare", "b")]
    assert row_table(db, 1)["document_id"].to_pylist() == ["doc", ""]


def test_new_ids_pass_over_given_ones(db):
    assert add_rows(db, 1, [QueryExample("", "a"), QueryExample("q7", "b")], "Add") == ["q8", "q7"]
    assert add(db, "c", "d") == ["q9", "q10"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([QueryExample("q1", "b")], "already has a row with the id 'q1'"),
        ([QueryExample("x", "b"), QueryExample("x", "c")], "2 rows have the id 'x'"),
        ([QueryExample("", "half \ud83d")], "half of a character"),
    ],
)
def test_rows_that_cannot_be_stored_are_refused_by_cause(db, rows, cause):
    add(db, "a")
    with pytest.raises(InputError, match=cause):
        add_rows(db, 1, rows, "Add")


def test_a_dataset_keeps_to_one_corpus(db):
    assert ensure_dataset(db, "set", 4).corpus_id == 4
    with pytest.raises(InputError, match="another corpus"):
        ensure_dataset(db, "set", 5)


def test_rejected_and_dropped_rows_do_not_count(db):
    add(db, "a", "b", "c")
    change(db, "q1", status="rejected")
    change(db, "q2", status="dropped")
    assert [row.query_id for row in load_rows(db, 1)] == ["q3"]
    assert label_table(db, 1)["position"].to_pylist() == [3]
    assert status_counts(db, 1) == {"unreviewed": 1, "accepted": 0, "rejected": 1, "dropped": 1}


def test_an_update_that_changes_nothing_is_no_edit(db):
    add(db, "a", "b")
    assert update_rows(db, 1, load_rows(db, 1), "Edit") == 0
    assert dataset_by_id(db, 1).revision == 1
    with pytest.raises(NotFoundError, match="q9"):
        update_rows(db, 1, [QueryExample("q9", "a")], "Edit")


def test_a_job_is_one_entry_and_does_not_bury_a_reviewers_undo(db):
    add(db, "a", job_id=7)
    change(db, "q1", status="accepted")
    add(db, "b", job_id=7)
    add(db, "c", job_id=7)
    assert [(e.action, e.row_count) for e in edits.history(db, 1, 10)] == [("Edit", 1), ("Add", 3)]
    assert edits.last_undoable(db, 1, "someone else") is None
    edits.undo(db, 1, edits.last_undoable(db, 1, "me").number, "me")
    assert status_counts(db, 1)["unreviewed"] == 3
    assert edits.last_undoable(db, 1, None) is None


def test_undo_leaves_what_was_changed_since(db):
    add(db, "a")
    first = change(db, "q1", query_text="mine", category="mine")
    change(db, "q1", "them", category="theirs", status="accepted")
    assert edits.undo(db, 1, first, "me").kept == 1
    row = get_row(db, 1, "q1")
    assert (row.query_text, row.category, row.status) == ("a", "theirs", "accepted")
    with pytest.raises(ConflictError, match="already been undone"):
        edits.undo(db, 1, first, "me")


def test_undoing_an_addition_spares_rows_that_were_worked_on_and_can_be_redone(db):
    add(db, "a", "b")
    change(db, "q2", status="accepted")
    whole = load_rows(db, 1, ALL_STATUSES)
    undone = edits.undo(db, 1, 1, "me")
    assert (undone.query_ids, undone.kept) == (["q1"], 1)
    edits.undo(db, 1, dataset_by_id(db, 1).revision, "me")
    assert load_rows(db, 1, ALL_STATUSES) == whole
    assert [(e.action, e.undone) for e in edits.history(db, 1, 10)] == [
        ("Redo: Add", False),
        ("Undo: Add", True),
        ("Edit", False),
        ("Add", False),
    ]


def test_judged_labels_count_only_for_the_words_that_were_judged(db):
    add(db, "a")
    add_judged(db, 1, [JudgedLabel("q1", "a", POOLED)])
    assert get_row(db, 1, "q1").labels == (SPAN, POOLED)
    edit = change(db, "q1", query_text="b")
    assert label_table(db, 1)["origin"].to_pylist() == ["generated"]
    edits.undo(db, 1, edit, "me")
    assert label_table(db, 1)["origin"].to_pylist() == ["generated", "judged"]


def test_a_persons_label_wins_and_the_verdict_is_kept_for_agreement(db):
    add(db, "a")
    mine = Label("doc", 100, 200, grade=0, origin="person", pooled=True)
    change(db, "q1", labels=(SPAN, mine))
    add_judged(db, 1, [JudgedLabel("q1", "a", POOLED)])
    add_judged(db, 1, [JudgedLabel("q1", "a", replace(POOLED, grade=2))])
    assert get_row(db, 1, "q1").labels == (SPAN, mine)
    assert reviewed_grades(db, 1) == [("local", 2, 0)]


def test_the_second_of_two_people_is_told(db):
    add(db, "a", "b")
    change(db, "q1", "them", status="rejected")
    refuse_if_changed(db, 1, ["q2"], 1, "me")
    refuse_if_changed(db, 1, ["q1"], 1, "them")
    with pytest.raises(ConflictError, match="Someone else changed row q1"):
        refuse_if_changed(db, 1, ["q1", "q2"], 1, "me")


def test_an_unknown_name_is_answered_with_the_newest_few(db):
    for number in range(11):
        create_dataset(db, f"set{number}")
    with pytest.raises(NotFoundError, match=r"are: set10, .* set3 and 4 more\.$"):
        get_dataset(db, "missing")
