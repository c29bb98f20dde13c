"""Rankings: in TREC's own layout, as tables, or as JSON."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from evalkit.datasets.formats.cells import read_number
from evalkit.datasets.formats.trec import (
    DOCUMENT,
    JUDGMENT_LINE,
    QUERY,
    RESULT_LINE,
    plain_lines,
    where,
)
from evalkit.datasets.results import RetrievalResult
from evalkit.documents.decoding import file_bytes, naming, tidy
from evalkit.documents.tables import Table, cell_text, json_value, read_table, records_table
from evalkit.documents.tables.reading import JSON, is_frame
from evalkit.errors import InputError

Run = dict[str, list[RetrievalResult]]
_SCORE = ("score", "similarity", "relevance_score", "sim")
_RANK = ("rank", "position")
_DISTANCE = ("distance",)
_TEXT = ("text", "content", "page_content", "chunk_text", "passage")
_RESULTS = ("results", "hits", "documents", "doc_ids", "retrieved", "ranking")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")

_Hit = tuple[str, float | None, float | None, float | None, str]
"""A result's id, score, rank, distance and text."""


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


def _results(name: str, data: bytes) -> Iterator[tuple[str, Iterable[_Hit]]]:
    if name.lower().endswith(JSON):
        value = json_value(data)
        if _is_by_query(value):
            yield from ((tidy(query), _nested(found, query)) for query, found in value.items())
        else:
            yield from _table_results(records_table(value, QUERY))
    elif lines := plain_lines(name, data, RESULT_LINE, JUDGMENT_LINE):
        for number, fields in lines:
            if len(fields) < 5 or not fields[3].isdecimal():
                raise InputError(
                    f"Row {number} is not 'query Q0 document rank score name'. "
                    "For ids that hold spaces, use a table."
                )
            yield fields[0], ((fields[2], _number(fields[4], number, "score"), None, None, ""),)
    else:
        known = (*QUERY, *DOCUMENT, *_SCORE, *_RANK, *_DISTANCE, *_TEXT)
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
    queries = table.texts(table.require(QUERY, "the query"))
    plain = (read_number(cell_text(score)) or 0 for score in scores)
    if all(a[0] != b[0] or a[1] >= b[1] for a, b in pairwise(zip(queries, plain, strict=True))):
        return  # Read as decimals, they fall down each ranking.
    if hundreds := next((s for s in scores if len(s or "") == 3 and s.isdecimal()), None):
        raise InputError(
            f"Beside the score '{hundreds}', '{marked[0]}' may have a thousands separator. "
            "Save the scores without one, or all with their decimals."
        )


def _is_by_query(value: Any) -> bool:
    if is_frame(value, QUERY):
        return False
    if not isinstance(value, dict) or not all(isinstance(v, dict | list) for v in value.values()):
        return False
    first = next(iter(value.values()), None)
    rows = first[:1] if len(value) == 1 and isinstance(first, list) else []
    return not (rows and isinstance(rows[0], dict) and records_table(rows).find(QUERY) is not None)


def _table_results(table: Table) -> Iterator[tuple[str, Iterable[_Hit]]]:
    nested = table.find(_RESULTS)
    queries = table.texts(table.require(QUERY if nested is None else (*QUERY, "id"), "the query"))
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
        (cell_text(pair[0]), _number(cell_text(pair[-1]), query, "score"), None, None, "")
        for pair in pairs
        if pair
    ]
    if 0 < len(unscored := [hit[0] for hit in hits if hit[1] is None]) < len(hits):
        raise InputError(f"{where(query)} has no score for '{unscored[0][:60]}'.")
    return hits


def _hits(table: Table) -> Iterator[_Hit | None]:
    """None for a row that only says that its query found nothing."""
    if table.find(_TEXT) is None:
        table.require(DOCUMENT, "the result's id or text")
    columns = [
        [""] * len(table.rows) if (index := table.find(names)) is None else table.texts(index)
        for names in (DOCUMENT, _SCORE, _RANK, _DISTANCE, _TEXT)
    ]
    scored, ranked = any(columns[1]), any(columns[2])
    for place, name, score, rank, distance, text in zip(table.numbers, *columns, strict=True):
        numbers = _number(score, place, "score"), _number(rank, place, "rank")
        hit = name or text, *numbers, _number(distance, place, "distance"), text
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
    elif all(hit[3] is not None for hit in hits):
        nearest_first = sorted(hits, key=lambda hit: hit[3] or 0)
        # Milvus calls a similarity a distance too, and then they fall down its rankings.
        if [hit[3] for hit in hits] != [hit[3] for hit in reversed(nearest_first)]:
            hits = nearest_first
    return [RetrievalResult(h[0], h[1], {"text": h[4]} if h[4] else {}) for h in hits]


def _number(text: str, place: int | str, what: str) -> float | None:
    if not text:
        return None
    if (number := read_number(text)) is None:
        raise InputError(f"{where(place)} has the {what} '{text[:40]}', which is not a number.")
    return number
