import json

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from evalkit import limits
from evalkit.documents.decoding import decode
from evalkit.documents.readers import read_file
from evalkit.errors import InputError, LimitError
from tests.documents import files


@pytest.fixture
def read(tmp_path):
    def documents(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, name)

    return documents


def test_markdown_loses_front_matter_and_template_tags_but_not_code(read):
    code = '```\n{% page "/x/" %} [a](b)\n\n\n<div>\n```'
    [document] = read(
        "a.md",
        '---\ntitle: "Leave: a guide"\ntags:\n  - hr\n---\n\n'
        '{% alert "Changed in May" %}\nSee the [leave\nchart]({% page "/chart/" %}) or ask '
        '{% slack_channel "people" %}.\n{% endalert %}\n<!-- todo -->\n{% include "steps.html" %}\n'
        '<h2 class="x">\n<button>Sick leave</button></h2>\n'
        f"Type `<b>` for <project>, R&amp;D.\n\n{code}",
    )
    assert document.metadata == {"title": "Leave: a guide"}
    assert document.text == (
        "# Leave: a guide\n\nChanged in May\nSee the leave\nchart or ask people.\n\n"
        f"## Sick leave\n\nType `<b>` for <project>, R&D.\n\n{code}"
    )


def test_a_rule_at_the_top_is_not_front_matter(read):
    assert "Keep this line." in read("a.md", "---\nKeep this line.\n---\nAnd this.")[0].text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_in_any_encoding_and_line_end(read, encoding):
    [document] = read("a.TXT", "Größe: 15 €\r\nÇa coûte “cher”.\r\n".encode(encoding))
    assert document.text == "Größe: 15 €\nÇa coûte “cher”."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ile dni urlopu przysługuje pracownikom? Proszę o odpowiedź.", "cp1250"),
        ("Kolik dní dovolené mají zaměstnanci? Přečtěte si směrnici.", "cp1250"),
        ("Где находится офис компании?", "cp1251"),
        ("员工每年有多少天年假？", "gbk"),
        ("id,query\n1,Is it naïve?\n2,How many days of leave?", "cp1252"),
        ("Es ist „groß“.", "cp1252"),
        ('<meta charset="iso-8859-2"><p>ś', "iso8859_2"),
        ('<meta charset="iso-8859-1"><p>“5 €”', "cp1252"),
    ],
)
def test_text_in_an_older_encoding_keeps_its_letters(text, encoding):
    assert decode(text.encode(encoding), declares=text.startswith("<")) == text


def test_a_file_that_fits_no_encoding_is_refused_by_its_first_bad_line():
    with pytest.raises(InputError, match="Line 6 is not utf-8"):
        decode("员工每年有多少天年假？\n".encode() * 5 + b"caf\xe9 au lait")


@given(st.text(st.sampled_from("abc .\n’“é—Ã©â€™§")))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


def test_the_real_handbook_is_decoded_exactly(shared_data):
    paths = list((shared_data / "handbook/docs").rglob("*.md"))
    assert len(paths) == 79
    assert [path for path in paths if decode(path.read_bytes()) != path.read_text("utf-8")] == []


def test_html_keeps_structure_and_drops_what_surrounds_it(read):
    [document] = read(
        "a.html",
        "<title>Site</title><nav>Menu</nav><main><h1>Pay</h1><script>x()</script><p>On <b>the</b>\n"
        "first.<span hidden>no</span><ul><li><p>One<ul><li>Two</ul></ul><pre> # a\n b</pre>"
        "<table><tr><th>Grade<th>Rate<tr><td>A<td>5</table></main><footer>Legal</footer>",
    )
    assert document.text == (
        "# Pay\n\nOn the first.\n\n- One\n  - Two\n\n```\n # a\n b\n```\n\n"
        "| Grade | Rate |\n| A | 5 |"
    )


def test_cells_beside_a_merged_one_stay_under_their_headings(read):
    page = "<table><tr><th>Land<th>City<th>Cap<tr><td rowspan=2>Italy<td>Rome<td>120"
    page += "<tr><td>Bari<td>90<tr><td colspan=2>Elsewhere<td>80</table>"
    assert read("a.html", page)[0].text.split("\n")[2:] == [
        "|  | Bari | 90 |",
        "| Elsewhere |  | 80 |",
    ]


def test_a_merged_cell_ends_with_its_group_and_cannot_blow_a_table_up(read):
    page = "<table><thead><tr><th rowspan=2>Land<th>Cap</thead><tbody><tr><td>Italy<td>120</table>"
    assert read("a.html", page)[0].text == "| Land | Cap |\n| Italy | 120 |"
    page = "<table>" + "<tr><td rowspan=9999 colspan=20>x" * 1000
    assert len(read("b.html", page)[0].text) < 10 * len(page)


def test_html_keeps_answers_that_unfold_on_a_click(read):
    page = "<article>News</article><button>Parking?</button><div hidden>It is free.</div>"
    assert read("a.html", page)[0].text == "News\n\nParking?\n\nIt is free."


def test_html_is_read_in_the_encoding_that_it_declares(read):
    page = '<meta charset="shift_jis"><p>休暇の申請は三日前までに提出してください。'
    assert read("a.html", page.encode("cp932"))[0].text.startswith("休暇の申請")


def test_word_gives_headings_lists_tables_and_tracked_insertions(read):
    document = docx.Document()
    document.add_heading("Travel", 2)
    document.add_paragraph("Book early", "List Bullet")
    changed = document.add_paragraph("The cap is ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>90</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>120</w:t></w:r></w:ins>"))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Hotel", "180"
    [found] = read("a.docx", files.saved(document))
    assert found.text == "## Travel\n\n- Book early\n\nThe cap is 120\n\n| Hotel | 180 |"


def test_hidden_text_in_word_is_not_read(read):
    document = docx.Document()
    paragraph = document.add_paragraph("The cap is ")
    paragraph.add_run("(ask Finance first) ").font.hidden = True
    paragraph.add_run("180").font.hidden = False
    assert read("a.docx", files.saved(document))[0].text == "The cap is 180"


def test_slides_are_pages_with_their_notes(read):
    deck = pptx.Presentation()
    for title in ("Plan", "Budget"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, f"About the {title}"
    slide.notes_slide.notes_text_frame.text = "Say it slowly"
    [found] = read("a.pptx", files.saved(deck))
    assert found.text == "# Plan\n\nAbout the Plan\n\n# Budget\n\nAbout the Budget\n\nSay it slowly"
    assert found.page_at(found.text.index("# Budget")) == 2


def test_every_sheet_of_a_workbook_is_read(read):
    [found] = read("a.xlsx", files.workbook(Rates=[["007", 3, 0.1 + 0.2]], Notes=[[], ["Ask"]]))
    assert found.text == "# Rates\n\n| 007 | 3 | 0.3 |\n\n# Notes\n\n| Ask |"


def test_an_epub_follows_its_spine(read):
    [found] = read("a.epub", files.epub("<h1>One</h1><p>First.</p>", "<p>Second.</p>"))
    assert found.text == "# One\n\nFirst.\n\nSecond."


def test_a_pdf_gives_headings_paragraphs_and_pages_without_running_lines(read):
    def page(number):
        body = [
            (f"Rule {number * 7} applies to all staff in part {y}.", 10, y) for y in (680, 668, 656)
        ]
        closing = (f"Total {number * number}", 10, 620)
        edges = [("Acme handbook", 10, 770), (f"Part {'ABCDE'[number - 1]}", 16, 700)]
        return [*edges, *body, closing, (f"Page {number} of 5", 10, 30)]

    [found] = read("a.pdf", files.pdf(*map(page, range(1, 6))))
    assert (found.text.count("Acme handbook"), found.text.count("of 5")) == (1, 1)
    third = found.text[found.page_starts[2] : found.page_starts[3]]
    assert third.startswith("# Part C\n\nRule 21 applies to all staff in part 680.\nRule 21")
    assert third.endswith("656.\n\nTotal 9\n\n")


def test_ready_made_chunks_keep_their_ids(read):
    table = read("a.csv", "Export\n\nID;Text;Source\n007;NA;a.pdf\n42;Two;a.pdf\n")
    assert [(d.own_id, d.text, d.source) for d in table] == [
        ("007", "NA", "a.pdf"),
        ("42", "Two", "a.pdf"),
    ]
    line = {"page_content": "One", "metadata": {"id": 42, "source": "b.md"}, "embedding": [0.1]}
    [chunk] = read("a.jsonl", json.dumps(line))
    assert (chunk.own_id, chunk.text, chunk.source) == ("42", "One", "b.md")
    assert "embedding" not in chunk.metadata


def test_a_table_without_ids_is_text_to_be_chunked(read):
    [table] = read("a.csv", "city,cap\nOslo,180\nRome,120\n")
    assert (table.text, table.own_id) == ("city: Oslo\ncap: 180\n\ncity: Rome\ncap: 120", None)
    assert [d.source for d in read("b.csv", "text\nOne\nTwo\n")] == ["b.csv, row 1", "b.csv, row 2"]


def test_json_whose_keys_are_years_keeps_them(read):
    assert "2024" in read("a.json", '{"cap": {"2024": 180}, "rate": {"2024": 3}}')[0].text


DRM = {"META-INF/encryption.xml": '<e><CipherReference URI="b/text/c%200.xhtml"/></e>'}
STRICT = {"_rels/.rels": "http://purl.oclc.org/ooxml/officeDocument/relationships/officeDocument"}
LOCKED = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.pdf", b"%PDF-1.4 cut", "damaged"),
        ("a.pdf", files.pdf([]), "no text layer"),
        ("a.docx", b"PK cut", "damaged"),
        ("a.docx", LOCKED, "password"),
        ("a.docx", files.zipped(STRICT), "Strict Open XML"),
        ("a.pptx", files.zipped(STRICT), "Strict Open XML"),
        ("a.docx", files.saved(pptx.Presentation()), "another kind of file"),
        ("a.xlsx", LOCKED, "password"),
        ("a.epub", files.epub("x", extra=DRM), "DRM"),
        ("a.doc", b"x", "Save it as DOCX"),
        ("a.md", "---\na: b\n---\n", "no text"),
        ("a.txt", bytes(range(256)) * 4, "not text"),
        ("a.txt", bytes(range(256)), "Save it as UTF-8"),
        ("a.txt", "Größe\nÜber ".encode() + b"caf\xe9", "Line 2 is not utf-8"),
        ("a.csv", "id,text\n1,a\n1,b\n", "Rows 2 and 3 both have '1'"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text"}\n', "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("limit", "value", "name", "content"),
    [
        ("FILE_BYTES", 2**20, "a.txt", "word " * 2**18),
        ("UNPACKED_BYTES", 2**20, "a.docx", files.zipped({"a": bytes(2**22)})),
        ("PAGES", 2, "a.pdf", files.pdf([], [], [])),
        ("ROWS", 10, "a.csv", "a,b\n" * 100),
        ("COLUMNS", 10, "a.csv", "a," * 20 + "a\n" + "b," * 20 + "b"),
        ("NESTING", 200, "a.html", "<div>" * 5000 + "deep"),
        ("NESTING", 200, "a.json", "[" * 300 + "]" * 300),
        ("NESTING", 200, "a.json", "[" * 100_000),
    ],
    ids=lambda value: str(value)[:14],
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, value, name, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError, match="limit"):
        read(name, content)
