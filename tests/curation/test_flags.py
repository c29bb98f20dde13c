import pytest

from evalkit.curation.duplicates import near_duplicates
from evalkit.curation.flags import Inspector
from evalkit.curation.standalone import leaning_phrase
from evalkit.curation.vocabulary import numbers
from evalkit.curation.wording import copied_run, plain
from evalkit.datasets.labels import Label
from evalkit.datasets.rows import QueryExample
from evalkit.documents.chunking import chunk_document
from evalkit.documents.document import SourceDocument

FLIGHTS = "Flights above 1,500 dollars require the approval of a manager before booking."
POLICY = SourceDocument("policy.md", f"{FLIGHTS} Hotels are repaid for up to five nights.")
EVIDENCE = (Label(POLICY.id, 0, len(FLIGHTS), quote=FLIGHTS),)


def flags(query, answer=None, labels=EVIDENCE, **fields):
    inspector = Inspector({POLICY.id: POLICY}, "en", lambda text, k: chunk_document(POLICY))
    row = QueryExample("q", query, [answer] if answer else [], labels=labels, **fields)
    return {flag.name: flag.detail for flag in inspector.flags(row)}


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        ("According to the text, who approves flights?", "According to the text"),
        ("What does the passage say about hotels?", "does the passage"),
        ("When was this edict declared?", "this edict"),
        ("Where did she study?", "she"),
        ("Wer genehmigt laut Text die Flüge?", "laut Text"),
        ("根据文章，谁批准航班？", "根据文章"),
        ("What followed the passage of the Civil Rights Act?", None),
        ("What is in the text message from the bank?", None),
        ("According to the travel policy, who approves flights?", None),
        ("How much leave do I have this year?", None),
        ("If I buy a monitor, can I expense this purchase?", None),
    ],
)
def test_a_query_leans_when_it_points_at_what_a_searcher_cannot_see(query, phrase):
    assert leaning_phrase(query) == phrase


@pytest.mark.parametrize(
    ("other", "repeats"),
    [
        ("how many days of annual leave do new employees get", True),
        ("How many annual leave days does a new employee have?", True),
        ("How many days of sick leave do new employees get?", False),
        ("When do new employees get days of annual leave?", False),
        ("How many days of annual leave do new employees not get?", False),
        ("How many days of annual leave do new employees get in 2024?", False),
    ],
)
def test_a_near_duplicate_asks_the_same_thing(other, repeats):
    queries = [
        "Where is the canteen?",
        "How many days of annual leave do new employees get?",
        other,
    ]
    assert near_duplicates(queries) == ({2: 1} if repeats else {})


def test_a_repeat_is_found_among_thousands_from_one_template():
    queries = [f"What is the door code of room r{n}x in wing w{n % 7}y?" for n in range(3000)]
    assert near_duplicates([*queries, "door code, wing w5y, room r12x"]) == {3000: 12}


def test_copied_wording_is_the_longest_shared_run():
    copied = "What do flights above 1,500 dollars require the traveller to do?"
    assert copied_run(copied, plain(FLIGHTS)) is None
    copied = "Which require the approval of a manager before booking?"
    assert copied_run(copied, plain(FLIGHTS)) == "require the approval of a manager before booking"
    assert copied_run(
        "为什么超过五百元的航班需要经理批准", plain("超过五百元的航班需要经理批准。")
    ) == ("超过五百元的航班需要经理批准")


def test_a_sound_row_has_no_flag():
    assert flags("Who must approve a costly flight?", "Managers approve those over $1500.") == {}
    assert flags("flight sign-off threshold") == {}


def test_an_unsupported_answer_names_what_the_evidence_lacks():
    assert (
        "500" in flags("Which flights need approval?", "Above 500 dollars.")["unsupported_answer"]
    )
    assert "finance" in flags("Who approves flights?", "The finance team.")["unsupported_answer"]


def test_the_language_is_that_of_the_source():
    assert "'de'" in flags("Wer muss teure Flüge vor der Buchung genehmigen?")["wrong_language"]


def test_an_unanswerable_query_is_flagged_only_where_a_passage_answers_it():
    unanswerable = {"labels": (), "answerable": False}
    assert (
        "policy.md"
        in flags("How many hotel nights are repaid?", **unanswerable)["answered_elsewhere"]
    )
    assert flags("May I bring my dog to the hotel?", **unanswerable) == {}


def test_a_query_that_keyword_search_would_miss_is_not_held_against_it():
    assert flags("Who has to say yes to pricey air travel?") == {}


def test_evidence_is_read_to_the_end_of_a_sentence_that_runs_over_lines():
    page = SourceDocument("a.pdf", "Hotels are repaid at cost\nfor up to 14 nights. Taxis are not.")
    row = QueryExample("q", "Hotel nights?", ["14 nights"], labels=(Label(page.id, 0, 17),))
    assert Inspector({page.id: page}, "en", lambda text, k: []).flags(row) == []


def test_a_number_is_the_same_in_any_spelling_and_keeps_its_decimals():
    assert numbers("1,500.00 or 1.500,00 or 1500") == {"1500"}
    assert numbers("1.5, 1,50, 15, 007, 0.250, ten and 0") == {"1.5", "15", "7", "0.25", "10", "0"}
