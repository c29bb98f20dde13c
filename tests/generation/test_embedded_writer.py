import pytest

from evalkit import DatasetGenerator, SourceDocument
from evalkit.documents.chunking import chunk_document
from evalkit.generation.embedded_checks import Checks, first_question
from evalkit.generation.embedded_tasks import in_manner_of, tasks_for
from evalkit.generation.embedded_writer import EmbeddedWriter
from evalkit.generation.writer import Brief, Draft, Steering
from evalkit.llm.embedded import EmbeddedModel

HOTELS = "Hotel rooms are repaid up to $180 a night in most cities."
FLIGHTS = "You can book business class flights for trips of over nine hours."
CLAIMS = "Travel expense claims must reach the finance team within 30 days of the trip."
POLICY = SourceDocument("travel.md", f"# Travel\n\n{HOTELS} {FLIGHTS} {CLAIMS}")
[CHUNK] = chunk_document(POLICY)


def fault(question, evidence=HOTELS):
    return Checks().fault(question, evidence, "travel", CHUNK.text, broad=False, reworded=False)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Hotel rooms are repaid.", "did not write a question"),
        ("How much does this cover for hotel rooms a night?", "away from its passage"),
        ("How much is repaid?", "away from its passage"),
        ("Which hotel rooms are repaid above 500 a night?", "a number"),
        ("What is the process for getting hotel rooms repaid a night?", "more than its evidence"),
        ("How much are hotel rooms repaid a night in Paris?", "brings in something"),
        ("Which hotel rooms are repaid up to $180 a night in most cities?", "its own answer"),
        ("Why are hotel rooms repaid a night?", "a reason"),
    ],
)
def test_a_poor_question_is_refused_with_its_reason(question, reason):
    assert reason in fault(question)


def test_sound_questions_pass_and_get_their_true_category():
    amount, ruling = (
        "How much are hotel rooms repaid a night?",
        "Can I book business class flights?",
    )
    assert (fault(amount), fault(ruling, FLIGHTS)) == ("", "")
    checks = Checks()
    assert (checks.category(amount), checks.category(ruling)) == ("specific_detail", "direct_fact")
    assert not checks.is_paraphrase(amount, HOTELS)
    assert checks.is_paraphrase("What is the cap on lodging costs a night?", HOTELS)
    assert (
        checks.keywords("What do I need to book GSA flights abroad?") == "book GSA flights abroad"
    )
    assert first_question("What is VLTP, and how does it work?") == "What is VLTP?"


def test_each_question_has_its_own_evidence_and_earlier_ones_are_avoided():
    tasks = tasks_for(Brief(CHUNK, ("broad_summary", *["direct_fact"] * 5)), ())
    assert [task.broad for task in tasks] == [True, False, False, False]
    openings = {task.evidence.text: task.opening for task in tasks[1:]}
    assert openings == {HOTELS: "How much", FLIGHTS: "Can I", CLAIMS: "How long"}

    quotes = (f"{HOTELS} {FLIGHTS} {CLAIMS}", HOTELS, CLAIMS[:50])
    earlier = tuple(Draft("direct_fact", "?", quote=quote) for quote in quotes)
    later = Brief(CHUNK, ("broad_summary",) * 3, earlier=earlier)
    assert [task.evidence.text for task in tasks_for(later, ())] == [FLIGHTS]


def test_a_dropped_section_is_tried_once_more_with_another_opening():
    failed = Draft("broad_summary", "?", quote=f"{HOTELS} {FLIGHTS} {CLAIMS}", drop_reason="Vague.")
    tasks = [
        tasks_for(Brief(CHUNK, ("paraphrase",), earlier=(failed,) * n), ())[0] for n in range(3)
    ]
    assert [(task.broad, task.opening) for task in tasks[:2]] == [(True, ""), (True, "How")]
    assert not tasks[2].broad


def test_examples_set_the_opening_the_kind_and_the_manner():
    brief = Brief(CHUNK, ("broad_summary",))
    assert tasks_for(brief, ["how do i reset my vpn"])[0].opening == "How do I"
    assert tasks_for(brief, ["vpn reset"])[0].category == "keyword_search"
    assert not tasks_for(brief, ["Can we work from home?"])[0].broad
    [timed] = tasks_for(brief, ["how long is the wait"])
    assert (timed.opening, timed.evidence.text) == ("How long", CLAIMS)
    assert in_manner_of("how do i reset my vpn", "How do I claim?") == "how do i claim"


def test_other_languages_are_refused_with_no_model_call(monkeypatch, tmp_path):
    monkeypatch.setenv("EVALKIT_MODELS", str(tmp_path / "models"))
    [written] = EmbeddedWriter(EmbeddedModel(), Steering()).write(
        [Brief(CHUNK, ("paraphrase",), "de")]
    )
    assert "only English" in written.drafts[0].drop_reason
    assert not (tmp_path / "models").exists()


@pytest.mark.embedded
def test_the_real_model_writes_steered_rows_with_located_evidence():
    # Its words vary with the CPU, so it has several easy chances, and one row is enough.
    rulings = [
        "You can book business class flights for trips of over nine hours.",
        "You can borrow a GSA laptop from the service desk for a week.",
        "You can carry unused annual leave over into the next calendar year.",
        "You can share Google Drive folders with partners at other agencies.",
    ]
    documents = [
        SourceDocument(f"{number}.md", f"{ruling} {CLAIMS}")
        for number, ruling in enumerate(rulings)
    ]
    texts = {document.id: document.text for document in documents}
    generator = DatasetGenerator("local", examples_per_chunk=1, example_queries=["can i park"])
    rows = generator.generate(documents).queries
    assert rows
    for row in rows:
        [label] = row.labels
        quoted = texts[label.document_id][label.start : label.end]
        assert quoted == label.quote == row.expected_answers[0]
        assert row.query_text.startswith("can i") and "?" not in row.query_text
