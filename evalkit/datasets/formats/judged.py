"""Collections whose queries, judgments and documents come apart: BEIR, TREC and LlamaIndex."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evalkit import limits
from evalkit.datasets.formats.contents import Contents, Entry
from evalkit.datasets.formats.qrels import Qrels
from evalkit.datasets.labels import ANSWERS
from evalkit.datasets.rows import QueryExample
from evalkit.documents.decoding import tidy
from evalkit.documents.document import SourceDocument
from evalkit.errors import InputError
from evalkit.wording import count

_SPLITS = ("test", "dev", "validation", "train")


def with_judgments(name: str, queries: Contents | None, qrels: Qrels) -> Contents:
    """The judged queries. With no queries given, each row's id stands in for its text."""
    limits.check(len(qrels), limits.ROWS, "judged queries")
    if queries is None:
        entries = [Entry(QueryExample(query, query), grades) for query, grades in qrels.items()]
        return Contents(name, entries, frozenset(("id", "doc_ids", "grade")))
    if queries.problem:
        raise InputError(f"The file of queries: {queries.problem}")
    judged = (entry for entry in queries.entries if entry.row.query_id in qrels)
    entries = [replace(entry, grades=qrels[entry.row.query_id]) for entry in judged]
    if not entries:
        raise InputError(
            f"The judgments are for query ids such as '{next(iter(qrels))}', "
            "and none of the queries has one of them."
        )
    notes = list(queries.notes)
    if unjudged := len(queries.entries) - len(entries):
        notes.append(f"Left out {count(unjudged, 'query')} that these judgments do not cover.")
    if unknown := len(qrels) - len(entries):
        notes.append(f"Left out the judgments of {count(unknown, 'query')} with no text.")
    return Contents(name, entries, queries.fields | {"doc_ids", "grade"}, notes=notes)


def parts(files: Sequence[Path], split: str | None) -> tuple[Path | None, Path | None, Path | None]:
    """Among a folder's files, those that hold the judgments, the queries and the documents."""
    qrels = [
        file
        for file in files
        if _words(file) & {"qrels", "qrel"}
        or file.parent.name.lower() == "qrels"
        or (file.stem.lower() in _SPLITS and file.suffix.lower() == ".tsv")
    ]
    others = [file for file in files if file not in qrels]
    queries = [file for file in others if _words(file) & {"queries", "topics", "questions"}]
    corpus = [file for file in others if _words(file) & {"corpus", "collection"}]
    return _one(qrels, split, True), _one(queries, split, False), _one(corpus, split, False)


def _words(file: Path) -> set[str]:
    return set(re.split(r"[\W_]+", file.name.lower()))


def _one(files: Sequence[Path], split: str | None, by_split: bool) -> Path | None:
    if len(files) < 2 and not (files and split and by_split):
        return files[0] if files else None
    for wanted in [split.lower()] if split else _SPLITS:
        if len(named := [f for f in files if wanted in (*_words(f), f.name.lower())]) == 1:
            return named[0]
    names = ", ".join(file.name for file in files)
    raise InputError(f"It holds {names}. Say which to use, with --split.")


class _LlamaIndexFile(BaseModel, coerce_numbers_to_str=True):
    queries: dict[str, str]
    corpus: dict[str, str] = {}
    relevant_docs: dict[str, list[str]]


def is_llama_index(value: Any) -> bool:
    return isinstance(value, Mapping) and {"queries", "relevant_docs"} <= value.keys()


def read_llama_index(value: Any) -> Contents:
    file = _LlamaIndexFile.model_validate(value)
    limits.check(len(file.queries), limits.ROWS, "queries")
    entries = [
        Entry(
            QueryExample(key, tidy(text)), dict.fromkeys(file.relevant_docs.get(key, ()), ANSWERS)
        )
        for key, text in file.queries.items()
        if tidy(text)
    ]
    documents = [SourceDocument(key, tidy(text), own_id=key) for key, text in file.corpus.items()]
    return Contents("LlamaIndex", entries, frozenset(("id", "query", "doc_ids")), documents)
