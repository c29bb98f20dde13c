import random

import pytest

from evalkit.documents.document import SourceDocument
from evalkit.documents.language import detect_language
from evalkit.documents.locate import locate
from evalkit.documents.locator import Locator
from evalkit.documents.words import words

RULE = "Flights above 500 dollars don’t need [manager](https://x.test/7) approval\nbefore booking."
TEXT = f"Welcome, everyone. {RULE} Café receipts are kept. 员工必须提前三天申请休假。"


@pytest.mark.parametrize(
    "quote",
    [
        RULE,
        "FLIGHTS above 500 dollars don't need manager approval before booking.",
        "Flights above 500 dolars do not need manager aproval before booking.",
        "Flights above 500 dollars … before booking.",
    ],
)
def test_a_quote_is_found_through_spacing_markup_and_slips(quote):
    assert TEXT[slice(*locate(quote, TEXT))] == RULE


def test_accents_and_other_scripts():
    assert TEXT[slice(*locate("cafe receipts", TEXT))] == "Café receipts"
    assert TEXT[slice(*locate("提前 三天", TEXT))] == "提前三天"


@pytest.mark.parametrize(
    "quote",
    [
        "",
        "e",
        "50",
        "...",
        "Flights above 900 dollars don't need manager approval before booking.",
        "Flights above 500 dollars do need manager approval before booking.",
        "Trains need approval from a director before anyone books them.",
    ],
)
def test_what_the_text_does_not_say_is_not_found(quote):
    assert locate(quote, TEXT) is None


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdefghij", k=rng.randint(2, 8))) for _ in range(500)]
    return [SourceDocument(str(n), " ".join(rng.choices(vocabulary, k=400))) for n in range(200)]


def test_passages_are_found_in_a_corpus_however_they_were_respaced(corpus):
    locator = Locator(corpus)
    for document in corpus[::10]:
        start, end = document.text.index(" ", 700) + 1, document.text.index(" ", 1000)
        passage = document.text[start:end]
        for wording in (
            passage,
            passage.upper().replace(" ", "\n"),
            f"{passage[:99]}z{passage[99:]}",
        ):
            assert locator.find(wording) == (document.id, start, end)
    assert locator.find(RULE) is None


def test_a_passage_is_found_under_a_title_but_not_by_a_line_that_it_shares(corpus):
    document = corpus[3]
    start, end = document.text.index(" ", 700) + 1, document.text.index(" ", 1000)
    passage, locator = document.text[start:end], Locator(corpus)
    title = "Document: Staff rules 2024 > Travel > Section 4.2, from rules/trips.md on line 100\n\n"
    assert locator.find(title + passage) == (document.id, start, end)
    assert locator.find(TEXT * 3 + passage[:120]) is None


def test_every_copy_of_a_repeated_passage_is_found(corpus):
    copies = [SourceDocument(f"c{n}", f"{d.text} {RULE}") for n, d in enumerate(corpus[:30])]
    locator = Locator(corpus + copies)
    assert [place[0] for place in locator.find_all(RULE)] == [copy.id for copy in copies]
    assert locator.find(RULE)[0] == copies[0].id
    assert locator.find("Flights") is None
    assert len(locator.find_all("Flights")) == 30


def test_a_chunk_of_the_raw_markdown_is_found_in_the_cleaned_text():
    clean = SourceDocument("a", "Intro. Ask in travel about the booking guide before you fly.")
    raw = (
        'Ask in {% channel "travel" %} about the [booking guide]({% page "/b/" %}) before you fly.'
    )
    assert Locator([clean]).find(raw) == (clean.id, 7, len(clean.text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't PANIC_42", ["don", "t", "panic", "42"]),
        ("Größe ﬁle", ["größe", "file"]),
        ("申请休假 VPN", ["申请", "请休", "休假", "vpn"]),
        ("छुट्टी कैसे लें।", ["छुट्टी", "कैसे", "लें"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What is the limit for a hotel?", "en"),
        ("Wie viele Urlaubstage bekommen neue Mitarbeiter?", "de"),
        ("Combien de jours de congé ai-je par an ?", "fr"),
        ("员工每年有多少天带薪休假？", "zh"),
        ("vpn", None),
        ("2024 42", None),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
