import io
import json
import struct

import pandas as pd
import pytest
import xlsxwriter

from evalkit.documents.tables import read_table
from evalkit.documents.tables.padding import refuse_padded_xls
from evalkit.errors import InputError
from tests.documents.files import workbook, zipped

KNOWN = ["id", "query", "answer"]
ROWS = [["007", "NA", "Größe, 5 €; “so”"], ["1e3", "Où est le café?", ""]]
CLEAN = 'id,query,answer\n007,NA,"Größe, 5 €; “so”"\n1e3,Où est le café?,\n'
SEMICOLONS = 'id;query;answer\n007;NA;"Größe, 5 €; “so”"\n1e3;Où est le café?;\n'
TABS = "id\tquery\tanswer\n007\tNA\tGröße, 5 €; “so”\n1e3\tOù est le café?\n"
RECORDS = [dict(zip(KNOWN, row, strict=True)) for row in ROWS]

SAVED = {
    "clean.csv": CLEAN.encode(),
    "semicolons.csv": SEMICOLONS.encode(),
    "tabs.tsv": TABS.encode(),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "unicode-text.txt": TABS.replace("\n", "\r\n").encode("utf-16"),
    "windows.CSV": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "case.csv": CLEAN.replace("id,query,answer", "ID , Query,ANSWER").encode(),
    "empty-rows.csv": CLEAN.replace("\n", "\n,,\n\n  \n").encode(),
    "title.csv": f"Query\nExported by,Ana,today\n\n{CLEAN}".encode(),
    "hint.csv": f"sep=;\n{SEMICOLONS}".encode(),
    "trailing.csv": CLEAN.replace("\n", ",\n").encode(),
    "fence.csv": f"```csv\n{CLEAN}```\n".encode(),
    "list.json": json.dumps(RECORDS).encode(),
    "wrapped.json": json.dumps({"rows": RECORDS, "version": 1}).encode("utf-16"),
    "pandas.json": pd.DataFrame(RECORDS).to_json().encode(),
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "book.xlsx": workbook(
        Notes=[["Read me"]] * 9, Data=[["Test set"], [], *([None, *row] for row in [KNOWN, *ROWS])]
    ),
    "sheets.xlsx": workbook(One=[KNOWN, ROWS[0]], Two=[KNOWN, ROWS[1]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(name):
    table = read_table(name, SAVED[name], KNOWN)
    assert [column.lower() for column in table.columns] == KNOWN
    assert table.rows == ROWS


@pytest.mark.parametrize("header", ["query\n", ""])
def test_a_single_column_keeps_its_commas_and_its_first_row(header):
    queries = ["leave, unpaid", '"per diem" rates', "vpn", "a; b"]
    table = read_table("a.csv", (header + "\n".join(queries)).encode(), KNOWN)
    assert table.texts(0) == queries


def test_a_table_with_no_header_keeps_its_first_row():
    table = read_table("a.csv", b"Hotel cap?,180\nWho approves?,Ana\n", KNOWN)
    assert (table.columns, table.texts(1)) == (["column 1", "column 2"], ["180", "Ana"])


def test_a_familiar_word_among_the_values_is_not_the_header():
    table = read_table("a.csv", b"Nr;Art\n1;query\n2;other\n", KNOWN)
    assert (table.columns, len(table.rows)) == (["Nr", "Art"], 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,query\n1,fine\n2,leave, unpaid\n", "Row 3 has 3 cells, but the header has 2"),
        ('id,query\n1,"never closed\n2,lost\n', "Row 2 has a quotation mark"),
        (" \n\n", "empty"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_table("a.csv", text.encode(), KNOWN)


def test_two_sheets_that_could_each_be_the_table_are_named():
    book = workbook(Old=[["id", "query"], ["1", "a"]], New=[["query", "answer"], ["b", "c"]])
    with pytest.raises(InputError, match="Old, New"):
        read_table("a.xlsx", book, KNOWN)


def test_a_number_keeps_the_zeros_that_its_format_shows():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["id", "query", "answer"])
        sheet.write_number("B4", 7, book.add_format({"num_format": "000"}))
        sheet.write_row("C4", ["How many?", 7])
    assert read_table("a.xlsx", file.getvalue(), KNOWN).rows == [["007", "How many?", "7"]]


def test_parquet_text_that_is_stored_as_bytes_is_text():
    data = pd.DataFrame({"query": ["Où est le café?".encode()]}).to_parquet()
    assert read_table("a.parquet", data, KNOWN).texts(0) == ["Où est le café?"]


def test_a_number_in_an_ods_keeps_the_zeros_that_it_shows():
    def cell(shown, value=None, times=1):
        kind = f'"float" office:value="{value}"' if value else '"string"'
        return (
            f'<table:table-cell office:value-type={kind} table:number-columns-repeated="{times}">'
            f"<text:p>{shown}</text:p></table:table-cell>"
        )

    def row(*cells, times=1):
        start = f'<table:table-row table:number-rows-repeated="{times}"><table:table-cell/>'
        return f"{start}{''.join(cells)}</table:table-row>"

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = row(times=2) + row(*map(cell, KNOWN)) + row(cell("007", 7, times=2), cell("7", 7))
    book = zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Rows">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )
    assert read_table("a.ods", book, KNOWN).rows == [["007", "007", "7"]]


@pytest.mark.parametrize(("wide", "encoding"), [(0, "latin-1"), (1, "utf-16-le")])
def test_an_xls_whose_zeros_would_be_lost_is_refused(wide, encoding):
    def with_format(code):
        text = code.encode(encoding)
        return (
            b"\xd0\xcf\x11\xe0"
            + struct.pack("<4HB", 0x41E, 5 + len(text), 164, len(code), wide)
            + text
        )

    refuse_padded_xls(with_format("00.0%"))
    with pytest.raises(InputError, match=r"leading zeros.*Save it as XLSX"):
        read_table("a.xls", with_format("000"), KNOWN)
