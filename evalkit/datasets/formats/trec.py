"""Judgments, rankings and topics: in TREC's own layout, as tables, or as JSON."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from evalkit import limits
from evalkit.datasets.formats.cells import read_grade, read_number
from evalkit.datasets.results import RetrievalResult
from evalkit.documents.decoding import decode, file_bytes, naming, tidy, unfenced
from evalkit.documents.tables import Table, cell_text, json_value, read_table, records_table
from evalkit.documents.tables.reading import JSON, WORKBOOKS
from evalkit.errors import InputError

Qrels = dict[str, dict[str, int]]
Run = dict[str, list[RetrievalResult]]

QUERY_ID = ("query_id", "qid", "q_id", "question_id", "topic", "topic_id")
_QUERY = (*QUERY_ID, "query", "query_text", "question")
DOCUMENT_ID = ("doc_id", "corpus_id", "document_id", "chunk_id", "docno", "passage_id", "pid")
_DOCUMENT = (*DOCUMENT_ID, "did", "document", "doc", "id")
GRADE = ("relevance", "grade", "rel", "score", "label", "judgment")
_SCORE = ("score", "similarity", "relevance_score", "sim")
_RANK = ("rank", "position", "distance")
_TEXT = ("text", "content", "page_content", "chunk_text", "passage")
_RESULTS = ("results", "hits", "documents", "doc_ids", "retrieved", "ranking")

_TREC_JUDGMENT = re.compile(r"\S+[ \t]+(?:Q0|[\d.]+)[ \t]+\S+[ \t]+-?\d+(?:\.0+)?", re.IGNORECASE)
_TREC_RESULT = re.compile(r"\S+[ \t]+(?:Q0|\d+)[ \t]+\S+[ \t]+\d+[ \t]+\S+.*", re.IGNORECASE)
_BARE_JUDGMENT = re.compile(r"[^\s,;]+[ \t]+[^\s,;]+[ \t]+-?\d+")
_FIRST_LINE = re.compile(r"^[ \t]*([^#\s].*?)[ \t]*$", re.MULTILINE)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^\s<]+)|<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)

_Hit = tuple[str, float | None, float | None, str]
"""A result's id, score, rank and text."""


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
            raise InputError(f"{_where(place)} has {given}. Use small whole numbers.")
        if not query or not document:
            raise InputError(f"{_where(place)} lacks the id of its query or its document.")
        if qrels.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(f"{_where(place)} gives '{document}' a second, different grade.")
    if not qrels:
        raise InputError("It holds no judgments.")
    return qrels


def is_trec_qrels(text: str) -> bool:
    """Whether it begins as judgments do. A query of four words could pass for one line of them."""
    lines = _FIRST_LINE.findall(text[:2000])[:3]
    return bool(lines) and all(map(_TREC_JUDGMENT.fullmatch, lines))


def is_table_of_qrels(table: Table) -> bool:
    """Whether it grades pairs of ids, and has no query's text."""
    graded = None not in (table.find(QUERY_ID), table.find(DOCUMENT_ID), table.find(GRADE))
    return graded and table.find(("query", "query_text", "question", "text")) is None


def read_run(path: str | os.PathLike[str]) -> Run:
    path = Path(path)
    with naming(path.name):
        return parse_run(path.name, file_bytes(path))


def parse_run(name: str, data: bytes) -> Run:
    """Each query's results, under its id or else its text.

    They are sorted as trec_eval sorts: by falling score, and ties by falling id. Results without
    scores follow their ranks or distances, or else stay in the file's order.
    """
    hits: dict[str, list[_Hit]] = {}
    for query, hit in _results(name, data):
        hits.setdefault(query, []).extend(hit)
    if not hits:
        raise InputError("It holds no results.")
    if _scores_rise(hits.values()):
        raise InputError(
            "Its scores rise with the rank, so sorting by them would turn each ranking around. "
            "If they are distances, name them 'distance'."
        )
    return {query: _ranked(found) for query, found in hits.items()}


def parse_topics(text: str) -> dict[str, str]:
    """The title of each topic in a TREC topics file, by its number."""
    topics, number = {}, ""
    for found, title in _TOPIC.findall(text):
        # The topics say 051 where their judgments say 51.
        number = found.lstrip("0") or found or number
        if number and title.strip():
            topics[number] = " ".join(tidy(title).split())
    return topics


def _judgments(name: str, data: bytes) -> Iterator[tuple[int | str, str, str, str]]:
    if name.lower().endswith(JSON):
        value = json_value(data)
        if isinstance(value, dict) and all(isinstance(inner, dict) for inner in value.values()):
            for query, grades in value.items():
                yield from ((query, query, key, cell_text(grade)) for key, grade in grades.items())
            return
        table = records_table(value, _QUERY)
    elif lines := _plain_lines(name, data, _TREC_JUDGMENT, _BARE_JUDGMENT, _TREC_RESULT):
        for number, fields in lines:
            if len(fields) not in (3, 4):
                raise InputError(f"Row {number} is not 'query 0 document grade'.")
            yield number, fields[0], fields[-2], fields[-1]
        return
    else:
        table = read_table(name, data, (*_QUERY, *_DOCUMENT, *GRADE))
    queries = table.texts(table.require(_QUERY, "the query's id"))
    documents = table.texts(table.require(_DOCUMENT, "the document's id"))
    grades = table.texts(table.require(GRADE, "the grade"))
    yield from zip(table.numbers, queries, documents, grades, strict=True)


def _results(name: str, data: bytes) -> Iterator[tuple[str, Iterable[_Hit]]]:
    if name.lower().endswith(JSON):
        value = json_value(data)
        if _is_by_query(value):
            yield from ((tidy(query), _nested(found, query)) for query, found in value.items())
        else:
            yield from _table_results(records_table(value, _QUERY))
    elif lines := _plain_lines(name, data, _TREC_RESULT, _TREC_JUDGMENT):
        for number, fields in lines:
            if len(fields) < 5 or not fields[3].isdecimal():
                raise InputError(
                    f"Row {number} is not 'query Q0 document rank score name'. "
                    "For ids that hold spaces, use a table."
                )
            yield fields[0], ((fields[2], _number(fields[4], number, "score"), None, ""),)
    else:
        known = (*_QUERY, *_DOCUMENT, *_SCORE, *_RANK, *_TEXT)
        table = read_table(name, data, known)
        _refuse_thousands(table)
        yield from _table_results(table)


def _refuse_thousands(table: Table) -> None:
    """Beside 987, a score of 1,234 or 1.234 may be the higher or the lower."""
    column = table.find(_SCORE)
    scores = [] if column is None else [row[column] for row in table.rows]
    marked = [s for s in scores if isinstance(s, str) and ("," in s or "." in s)]
    if not marked or not all(map(_THOUSANDS.fullmatch, marked)):
        return
    if hundreds := next((s for s in scores if len(s or "") == 3 and s.isdecimal()), None):
        raise InputError(
            f"Beside the score '{hundreds}', '{marked[0]}' may have a thousands separator. "
            "Save the scores without one, or all with their decimals."
        )


def _is_by_query(value: Any) -> bool:
    if not isinstance(value, dict) or not all(isinstance(v, dict | list) for v in value.values()):
        return False
    first = next(iter(value.values()), None)
    rows = first[:1] if len(value) == 1 and isinstance(first, list) else []
    return not (rows and isinstance(rows[0], dict) and records_table(rows).find(_QUERY) is not None)


def _table_results(table: Table) -> Iterator[tuple[str, Iterable[_Hit]]]:
    nested = table.find(_RESULTS)
    queries = table.texts(table.require(_QUERY if nested is None else (*_QUERY, "id"), "the query"))
    if "" in queries:
        raise InputError(f"Row {table.numbers[queries.index('')]} names no query.")
    if nested is None:
        yield from zip(queries, ([hit] if hit else [] for hit in _hits(table)), strict=True)
    else:
        for query, row in zip(queries, table.rows, strict=True):
            yield query, _nested(row[nested] or [], query)


def _nested(found: Any, query: str) -> list[_Hit]:
    """One query's results: scores by id, or a list of ids, of pairs or of objects."""
    if isinstance(found, dict):
        found = list(found.items())
    if not isinstance(found, list):
        raise InputError(f"The results of the query '{query}' are not a list.")
    if found and isinstance(found[0], dict):
        return [hit for hit in _hits(records_table(found)) if hit]
    pairs = (item if isinstance(item, list | tuple) else (item, None) for item in found)
    hits: list[_Hit] = [
        (cell_text(pair[0]), _number(cell_text(pair[-1]), query, "score"), None, "")
        for pair in pairs
        if pair
    ]
    if 0 < len(unscored := [hit[0] for hit in hits if hit[1] is None]) < len(hits):
        raise InputError(f"{_where(query)} has no score for '{unscored[0][:60]}'.")
    return hits


def _hits(table: Table) -> Iterator[_Hit | None]:
    """None for a row that only says that its query found nothing."""
    if table.find(_TEXT) is None:
        table.require(_DOCUMENT, "the result's id or text")
    columns = [
        [""] * len(table.rows) if (index := table.find(names)) is None else table.texts(index)
        for names in (_DOCUMENT, _SCORE, _RANK, _TEXT)
    ]
    scored, ranked = any(columns[1]), any(columns[2])
    for place, name, score, rank, text in zip(table.numbers, *columns, strict=True):
        hit = name or text, _number(score, place, "score"), _number(rank, place, "rank"), text
        if (score and not hit[0]) or (hit[0] and not score and scored):
            raise InputError(f"Row {place} has {'no id' if score else 'no score'}.")
        if hit[0] and ranked and not (scored or rank):
            raise InputError(f"Row {place} has no rank.")
        yield hit if hit[0] else None


def _scores_rise(rankings: Iterable[Sequence[_Hit]]) -> bool:
    """Whether the results have ranks too, down which their scores rise and never fall."""
    rise = False
    for hits in rankings:
        both = sorted((h[2], h[1]) for h in hits if h[2] is not None and h[1] is not None)
        for (rank, score), (next_rank, next_score) in pairwise(both):
            if next_score < score:
                return False
            rise |= next_score > score and next_rank > rank
    return rise


def _ranked(hits: Sequence[_Hit]) -> list[RetrievalResult]:
    if all(hit[1] is not None for hit in hits):
        hits = sorted(hits, key=lambda hit: (hit[1], hit[0]), reverse=True)
    elif all(hit[2] is not None for hit in hits):
        hits = sorted(hits, key=lambda hit: hit[2] or 0)
    return [RetrievalResult(n, score, {"text": text} if text else {}) for n, score, _, text in hits]


def _plain_lines(
    name: str, data: bytes, *layouts: re.Pattern[str]
) -> Iterator[tuple[int, list[str]]] | None:
    """Each line's fields, if the file begins in one of these layouts and not with a header."""
    if name.lower().endswith((*WORKBOOKS, ".parquet")):
        return None
    text = unfenced(decode(data))
    first = _FIRST_LINE.search(text[:2000])
    if not first or not any(layout.fullmatch(first[1]) for layout in layouts):
        return None
    limits.check(text.count("\n"), limits.RUN_LINES, "lines")
    lines = enumerate(map(str.split, (text if text.isascii() else tidy(text)).split("\n")), 1)
    return ((number, fields) for number, fields in lines if fields and fields[0][0] != "#")


def _number(text: str, place: int | str, what: str) -> float | None:
    if not text:
        return None
    if (number := read_number(text)) is None:
        raise InputError(f"{_where(place)} has the {what} '{text[:40]}', which is not a number.")
    return number


def _where(place: int | str) -> str:
    return f"Row {place}" if isinstance(place, int) else f"The query '{place}'"
