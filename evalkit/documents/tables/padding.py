"""Numbers that a spreadsheet shows with leading zeros, such as the id 007.

Calamine reads no formats, and other readers are slow, so they read only files that may have one.
"""

import io
import re
from collections.abc import Iterator
from typing import Any

from evalkit import limits
from evalkit.documents.archives import OLD_OFFICE, open_archive
from evalkit.errors import InputError

Padded = list[tuple[int, int, str]]
"""The row, column and text of each such number, counted from 0."""

_ZEROS = re.compile("00+")
_XLSX_STYLES, _XLSX_SIGN = "xl/styles.xml", re.compile(rb'formatCode="00+"')
_ODS_CONTENT, _ODS_SIGN = "content.xml", re.compile(rb"<text:p>0\d+<")
# A Format record (MS-XLS 2.4.126) whose text is zeros alone, in one or two bytes each.
_XLS_SIGN = re.compile(rb"(?s)\x1e\x04.\0..(.)\0(?:\0(00+)|\x01((?:0\0){2,}))")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"


def padded_numbers(data: bytes) -> dict[str, Padded]:
    """By sheet. Those of an XLS cannot be read."""
    if data.startswith(OLD_OFFICE):
        return {}
    archive = open_archive(data)
    names = archive.namelist()
    if _XLSX_STYLES in names and _XLSX_SIGN.search(archive.read(_XLSX_STYLES)):
        return _in_xlsx(data)
    if _ODS_CONTENT in names and _ODS_SIGN.search(content := archive.read(_ODS_CONTENT)):
        return _in_ods(content)
    return {}


def refuse_padded_xls(data: bytes) -> None:
    """For a table of rows, where an id that lost its zeros would match nothing."""
    for length, narrow, wide in _XLS_SIGN.findall(data) if data.startswith(OLD_OFFICE) else ():
        if (narrow or wide).count(b"0") >= ord(length):
            raise InputError(
                "It has a number format with leading zeros, as in 007, which would be lost in "
                "reading XLS. Save it as XLSX."
            )


def _in_xlsx(data: bytes) -> dict[str, Padded]:
    from openpyxl import load_workbook

    padded = {}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        # Some programs state a wrong size for their sheets.
        sheet.reset_dimensions()
        padded[sheet.title] = [
            (cell.row - 1, cell.column - 1, str(cell.value).zfill(len(cell.number_format)))
            for row in sheet.iter_rows()
            for cell in row
            if type(cell.value) is int and _ZEROS.fullmatch(cell.number_format)
        ]
    return padded


def _in_ods(content: bytes) -> dict[str, Padded]:
    from lxml import etree

    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    return {
        sheet.get(f"{_TABLE}name"): _in_ods_sheet(sheet) for sheet in root.iter(f"{_TABLE}table")
    }


def _in_ods_sheet(sheet: Any) -> Padded:
    """A cell holds its text as it is shown, beside its value."""
    padded: Padded = []
    for rows, row in _placed(sheet.iter(f"{_TABLE}table-row"), "rows"):
        for columns, cell in _placed(row.iterchildren(f"{_TABLE}*"), "columns"):
            value, shown = cell.get(_VALUE, ""), cell.findtext("{*}p", "")
            if value.isdecimal() and len(shown) > len(value) and shown == value.zfill(len(shown)):
                limits.check(len(padded) + len(rows) * len(columns), limits.CELLS, "cells")
                padded += [(down, across, shown) for down in rows for across in columns]
    return padded


def _placed(elements: Iterator[Any], kind: str) -> Iterator[tuple[range, Any]]:
    """Each row or cell with its positions: equal neighbours are written once, with their count."""
    start = 0
    for element in elements:
        end = start + int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
        yield range(start, end), element
        start = end
