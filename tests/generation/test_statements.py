from hypothesis import given
from hypothesis import strategies as st

from evalkit.documents.chunking import chunk_document
from evalkit.documents.document import SourceDocument
from evalkit.generation.statements import (
    heading_at,
    readable,
    sections,
    statements,
    topic_of,
    topic_under,
)

CLAIM = "Claims must be sent to the finance team within 30 days of the trip."
RULES = (
    f"{CLAIM} Hotels are repaid up to 180 dollars a night in most cities. "
    "Meals with clients need a receipt and the names of all of the guests."
)


def chunk(text, source="travel-costs.md", own_id=None):
    return chunk_document(SourceDocument(source, text, own_id=own_id))[0]


def said(text, **options):
    return [statement.text for statement in statements(chunk(text, **options))]


def test_a_statement_is_read_without_markup_and_quoted_with_it():
    written = "Ask **Dr. Lee** for the [travel\ncard](https://example.org/a.b) before you book."
    found = chunk(f"# Cards\n\n- {written}\n")
    [statement] = statements(found)
    assert statement.text == "Ask Dr. Lee for the travel card before you book."
    assert found.text[statement.start : statement.end] == written


def test_code_front_matter_questions_and_pointers_are_no_statements():
    text = (
        "---\ntitle: A page with a title of more than seven words.\n---\n\n"
        "```\nrun the tool with all of the flags that it has.\n```\n\n"
        "Do you want to know how all of this works in practice? "
        f"See our page on refunds for all that there is to know. {CLAIM}"
    )
    assert said(text) == [CLAIM]


def test_a_sentence_that_refers_back_comes_with_the_one_before_it():
    follower = "They are paid out with the next monthly salary."
    assert said(f"{CLAIM} {follower}") == [CLAIM, f"{CLAIM} {follower}"]
    assert said(follower) == []


def test_a_table_row_is_read_with_its_column_names():
    table = "| City | Nightly limit |\n|---|---|\n| New York | 250 dollars |\n"
    assert said(table) == ["City is New York, Nightly limit is 250 dollars."]


def test_a_ready_made_chunk_has_its_title_for_a_topic_and_not_its_source():
    assert topic_of(chunk(f"Travel claims\n{CLAIM}", "corpus.jsonl", "7")) == "Travel claims"
    assert topic_of(chunk(CLAIM, "corpus.jsonl", "7")) == ""
    assert topic_of(chunk(CLAIM, "hr/expense-claims.md")) == "expense claims"


def test_a_section_needs_several_sentences_that_say_something():
    found = chunk(f"# Costs\n\n{RULES}")
    [section] = sections(found)
    assert section.text == found.text[section.start : section.end] == RULES
    assert sections(chunk(CLAIM)) == []


def test_each_short_section_of_a_chunk_is_asked_about_under_its_own_heading():
    found = chunk(f"# Travel costs\n\n## Claims\n\n{RULES}\n\n## Hotels\n\n{RULES} {CLAIM}")
    topics = [topic_under(found, heading_at(found, each.start)) for each in sections(found)]
    assert topics == ["travel costs: Hotels", "travel costs: Claims"]


@given(st.lists(st.sampled_from([CLAIM, RULES, *"\n|#*[]()`-. ", "\n\n", "```", "{%", "It is "])))
def test_any_text_gives_spans_that_lie_in_the_chunk(pieces):
    found = chunk(CLAIM + "".join(pieces))
    for statement in [*statements(found), *sections(found)]:
        assert 0 <= statement.start < statement.end <= len(found.text)
        assert readable(found.text[statement.start : statement.end])
