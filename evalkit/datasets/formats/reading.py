"""Recognising what a file or a folder holds, and reading it as a dataset."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalkit import limits
from evalkit.datasets.dataset import EvaluationDataset
from evalkit.datasets.formats import judged, squad
from evalkit.datasets.formats.columns import FIELDS, KNOWN, QUERY_NAMES
from evalkit.datasets.formats.contents import Contents, Entry
from evalkit.datasets.formats.qrels import is_table_of_qrels, is_trec_qrels, parse_qrels, read_qrels
from evalkit.datasets.formats.tabular import read_rows
from evalkit.datasets.formats.trec import parse_topics
from evalkit.documents.archives import open_archive
from evalkit.documents.decoding import decode, file_bytes, naming, tidy, unfenced
from evalkit.documents.folders import files_in
from evalkit.documents.readers import ready_made
from evalkit.documents.tables import SUFFIXES, Table, json_value, read_table, records_table
from evalkit.documents.tables.delimited import has_header
from evalkit.documents.tables.reading import JSON
from evalkit.errors import InputError

_NOT_DATASETS = (".pdf", ".doc", ".docx", ".pptx", ".epub", ".html", ".htm", ".gz", ".png", ".jpg")
_NUMBERED = re.compile(r"([^\s]+)\t([^\t]+)")


def read_dataset(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    queries: Path | None = None,
    split: str | None = None,
) -> Contents:
    """`columns` corrects the guess for a table. `queries` goes with a file of judgments."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_dir():
        return _folder(path, columns, split)
    if path.suffix.lower() == ".zip":
        with tempfile.TemporaryDirectory() as folder:
            _unpack(path, folder)
            return _folder(Path(folder), columns, split)
    if queries:
        return judged.with_judgments("TREC", _file(queries, columns), read_qrels(path))
    return _file(path, columns)


def _unpack(path: Path, folder: str) -> None:
    with naming(path.name), open_archive(file_bytes(path)) as archive:
        try:
            archive.extractall(folder)
        except Exception as error:  # Each compression method has errors of its own.
            raise InputError(f"It cannot be unpacked ({error}).") from error


def _folder(folder: Path, columns: Mapping[str, str] | None, split: str | None) -> Contents:
    files = list(files_in(folder))
    if len(files) == 1 and files[0].suffix.lower() != ".zip":
        return _file(files[0], columns)
    qrels, queries, corpus = judged.parts(files, split)
    if qrels is None:
        raise InputError(
            "The folder is not a collection. Give one file of queries, or a BEIR folder with "
            "corpus.jsonl, queries.jsonl and qrels/test.tsv."
        )
    rows = _file(queries, columns) if queries else None
    contents = judged.with_judgments("BEIR" if corpus else "TREC", rows, read_qrels(qrels))
    if corpus is None:
        return contents
    with naming(corpus.name):
        table = read_table(corpus.name, file_bytes(corpus), ready_made.NAMES)
        return replace(contents, documents=ready_made.chunks(table))


def _file(path: Path, columns: Mapping[str, str] | None) -> Contents:
    name = path.name.lower()
    with naming(path.name):
        if name.endswith(_NOT_DATASETS):
            raise InputError(f"Rows come from {', '.join(SUFFIXES)}, .txt or .zip files.")
        data = file_bytes(path)
        try:
            if name.endswith(JSON):
                return _json(json_value(data), columns)
            if name.endswith(SUFFIXES) and not name.endswith(".tsv"):
                return _table(name, data, columns)
            return _text(name, data, columns)
        except ValidationError as error:
            first = error.errors()[0]
            place = "/".join(map(str, first["loc"]))
            raise InputError(f"At {place}: {first['msg'].lower()}.") from error


def _json(value: Any, columns: Mapping[str, str] | None) -> Contents:
    if squad.is_squad(value):
        return squad.read_squad(value)
    if judged.is_llama_index(value):
        return judged.read_llama_index(value)
    if not (isinstance(value, dict) and isinstance(value.get("queries"), list)):
        return _rows(records_table(_unnested(value), QUERY_NAMES), columns)
    if any(isinstance(row, dict) and "labels" in row for row in value["queries"]):
        return _own(EvaluationDataset.from_dict(value))
    listed = value.get("documents")
    documents = ready_made.chunks(records_table(listed)) if listed else []
    return replace(read_rows(records_table(value["queries"]), columns), documents=documents)


def _own(dataset: EvaluationDataset) -> Contents:
    sources = dataset.sources()
    rows = dataset.queries
    # A document that was edited in the file, or written into it by hand, hashes to another id.
    if ids := {key: source.id for key, source in sources.items() if key != source.id}:
        for index, row in enumerate(rows):
            moved = (
                replace(x, document_id=ids.get(x.document_id or "", x.document_id))
                for x in row.labels
            )
            rows[index] = replace(row, labels=tuple(moved))
    for number, row in enumerate(rows, 1):
        if not row.query_text.strip():
            raise InputError(f"Row {number} has no query.")
    entries = [Entry(row) for row in rows]
    return Contents("evalkit", entries, frozenset(FIELDS), list(sources.values()), whole_rows=True)


def _unnested(value: Any) -> Any:
    """Ragas keeps a row's fields under `eval_sample`."""
    if isinstance(value, dict) and "eval_sample" in value:
        value = [value]
    for record in value if isinstance(value, list) else ():
        if isinstance(record, dict) and isinstance(record.get("eval_sample"), dict):
            record.update(record.pop("eval_sample"))
    return value


def _text(name: str, data: bytes, columns: Mapping[str, str] | None) -> Contents:
    text = unfenced(decode(data))
    if is_trec_qrels(text):
        return judged.with_judgments("TREC", None, parse_qrels(name, data))
    if "<top>" in text[:2000].lower():
        topics = [[*topic] for topic in parse_topics(text).items()]
        return read_rows(Table(["id", "query"], topics, range(1, len(topics) + 1)))
    limits.check(text.count("\n"), limits.ROWS, "lines")
    lines = {n: line for n, raw in enumerate(text.split("\n"), 1) if (line := tidy(raw))}
    pairs = [_NUMBERED.fullmatch(line) for line in lines.values()]
    if pairs and all(pairs) and re.search(r"\d", pairs[0][1] if pairs[0] else ""):
        rows = [list(pair.groups()) for pair in pairs if pair]
        return read_rows(Table(["id", "query"], rows, list(lines)), columns)
    if name.endswith(".tsv") or has_header(text, KNOWN):
        return _table(name, data, columns)
    return read_rows(Table(["query"], [[line] for line in lines.values()], list(lines)), columns)


def _table(name: str, data: bytes, columns: Mapping[str, str] | None) -> Contents:
    table = read_table(name, data, KNOWN)
    if len(table.columns) <= 4 and not columns and is_table_of_qrels(table):
        return judged.with_judgments("TREC", None, parse_qrels(name, data))
    return _rows(table, columns)


def _rows(table: Table, columns: Mapping[str, str] | None) -> Contents:
    if squad.is_flat_squad(table):
        return squad.read_flat_squad(table)
    return read_rows(table, columns)
