"""Judgments: in TREC's own layout, as tables, or as JSON."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from evalkit.datasets.formats.cells import read_grade
from evalkit.datasets.formats.trec import (
    DOCUMENT,
    DOCUMENT_ID,
    FIRST_LINE,
    JUDGMENT_LINE,
    QUERY,
    QUERY_ID,
    RESULT_LINE,
    plain_lines,
    where,
)
from evalkit.documents.decoding import file_bytes, naming
from evalkit.documents.tables import Table, cell_text, json_value, read_table, records_table
from evalkit.documents.tables.reading import JSON, is_frame
from evalkit.errors import InputError

Qrels = dict[str, dict[str, int]]
GRADE = ("relevance", "grade", "rel", "score", "label", "judgment")
_BARE_JUDGMENT = re.compile(r"[^\s,;]+[ \t]+[^\s,;]+[ \t]+-?\d+")


def read_qrels(path: str | os.PathLike[str]) -> Qrels:
    """The grade of each judged document, by query id."""
    path = Path(path)
    with naming(path.name):
        return parse_qrels(path.name, file_bytes(path))


def parse_qrels(name: str, data: bytes) -> Qrels:
    qrels: Qrels = {}
    for place, query, document, text in _judgments(name, data):
        if (grade := read_grade(text)) is None:
            given = f"the grade '{text[:40]}'" if text else "no grade"
            raise InputError(f"{where(place)} has {given}. Use small whole numbers.")
        if not query or not document:
            raise InputError(f"{where(place)} lacks the id of its query or its document.")
        if qrels.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(f"{where(place)} gives '{document}' a second, different grade.")
    if not qrels:
        raise InputError("It holds no judgments.")
    return qrels


def is_trec_qrels(text: str) -> bool:
    """Whether it begins as judgments do. A query of four words could pass for one line of them."""
    lines = FIRST_LINE.findall(text[:2000])[:3]
    return bool(lines) and all(map(JUDGMENT_LINE.fullmatch, lines))


def is_table_of_qrels(table: Table) -> bool:
    """Whether it grades pairs of ids, and has no query's text."""
    graded = None not in (table.find(QUERY_ID), table.find(DOCUMENT_ID), table.find(GRADE))
    return graded and table.find(("query", "query_text", "question", "text")) is None


def _judgments(name: str, data: bytes) -> Iterator[tuple[int | str, str, str, str]]:
    if name.lower().endswith(JSON):
        value = json_value(data)
        nested = isinstance(value, dict) and all(isinstance(each, dict) for each in value.values())
        if nested and not is_frame(value, QUERY):
            for query, grades in value.items():
                yield from ((query, query, key, cell_text(grade)) for key, grade in grades.items())
            return
        table = records_table(value, QUERY)
    elif lines := plain_lines(name, data, JUDGMENT_LINE, _BARE_JUDGMENT, RESULT_LINE):
        for number, fields in lines:
            if len(fields) not in (3, 4):
                raise InputError(f"Row {number} is not 'query 0 document grade'.")
            yield number, fields[0], fields[-2], fields[-1]
        return
    else:
        table = read_table(name, data, (*QUERY, *DOCUMENT, *GRADE))
    queries = table.texts(table.require(QUERY, "the query's id"))
    documents = table.texts(table.require(DOCUMENT, "the document's id"))
    grades = table.texts(table.require(GRADE, "the grade"))
    yield from zip(table.numbers, queries, documents, grades, strict=True)
