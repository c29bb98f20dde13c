"""TREC's topics, and the layout and column names that judgments and run files share."""

import re
from collections.abc import Iterator

from evalkit import limits
from evalkit.documents.decoding import decode, tidy, unfenced
from evalkit.documents.tables.reading import WORKBOOKS

QUERY_ID = ("query_id", "qid", "q_id", "question_id", "topic", "topic_id")
QUERY = (*QUERY_ID, "query", "query_text", "question")
DOCUMENT_ID = ("doc_id", "corpus_id", "document_id", "chunk_id", "docno", "passage_id", "pid")
DOCUMENT = (*DOCUMENT_ID, "did", "document", "doc", "id")

JUDGMENT_LINE = re.compile(r"\S+[ \t]+(?:Q0|[\d.]+)[ \t]+\S+[ \t]+-?\d+(?:\.0+)?", re.IGNORECASE)
RESULT_LINE = re.compile(r"\S+[ \t]+(?:Q0|\d+)[ \t]+\S+[ \t]+\d+[ \t]+\S+.*", re.IGNORECASE)
FIRST_LINE = re.compile(r"^[ \t]*([^#\s].*?)[ \t]*$", re.MULTILINE)
_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^\s<]+)|<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)


def parse_topics(text: str) -> dict[str, str]:
    """The title of each topic in a TREC topics file, by its number."""
    topics, number = {}, ""
    for found, title in _TOPIC.findall(text):
        # The topics say 051 where their judgments say 51.
        number = found.lstrip("0") or found or number
        if number and title.strip():
            topics[number] = " ".join(tidy(title).split())
    return topics


def plain_lines(
    name: str, data: bytes, *layouts: re.Pattern[str]
) -> Iterator[tuple[int, list[str]]] | None:
    """Each line's fields, if the file begins in one of these layouts and not with a header."""
    if name.lower().endswith((*WORKBOOKS, ".parquet")):
        return None
    text = unfenced(decode(data))
    first = FIRST_LINE.search(text[:2000])
    if not first or not any(layout.fullmatch(first[1]) for layout in layouts):
        return None
    limits.check(text.count("\n"), limits.RUN_LINES, "lines")
    lines = enumerate(map(str.split, (text if text.isascii() else tidy(text)).split("\n")), 1)
    return ((number, fields) for number, fields in lines if fields and fields[0][0] != "#")


def where(place: int | str) -> str:
    return f"Row {place}" if isinstance(place, int) else f"The query '{place}'"
