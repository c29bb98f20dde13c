"""Importing rows: first what a file would change, then the change."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from evalkit.curation.merging import Merge, merge
from evalkit.datasets.formats.columns import FIELDS
from evalkit.datasets.formats.contents import Contents
from evalkit.datasets.formats.labelling import Labeller
from evalkit.datasets.formats.reading import read_dataset
from evalkit.documents.chunking import chunk_documents
from evalkit.documents.decoding import tidy
from evalkit.documents.document import SourceDocument
from evalkit.documents.locator import Locator
from evalkit.errors import ConflictError, InputError
from evalkit.store.corpora import corpus_by_id, find_corpus, get_corpus, replace_files
from evalkit.store.datasets import ensure_dataset, find_dataset
from evalkit.store.rows import ALL_STATUSES, add_rows, load_rows, refuse_if_changed, update_rows
from evalkit.wording import count, some
from evalkit.workspace import corpora
from evalkit.workspace.flags import refresh_flags
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.garbage import uncollected
from evalkit.workspace.names import clean_name


@dataclass(frozen=True, slots=True)
class Imported:
    """What an import did, or would do."""

    dataset: str
    corpus: str | None
    format: str
    added: int
    changed: int
    unchanged: int
    labelled: int
    """How many of the added rows have a label."""
    documents: int
    """How many came with the file and made a new corpus."""
    conflicts: list[str]
    notes: list[str]

    @property
    def summary(self) -> str:
        counts = [
            (self.added, "row", f"added, {self.labelled:,} with labels"),
            (self.changed, "row", "changed"),
            (self.unchanged, "row", "unchanged"),
            (self.documents, "document", f"in the new corpus '{self.corpus}'"),
        ]
        parts = [f"{count(number, noun)} {what}" for number, noun, what in counts if number]
        return "; ".join(parts or ["no rows changed"]) + "."


@dataclass(frozen=True, slots=True)
class ImportPlan:
    outcome: Imported
    file: str
    rows: Merge
    documents: Sequence[SourceDocument]
    revision: int
    """Of the dataset, when the plan was made."""
    corpus_version: int | None


@uncollected()
def import_dataset(
    ws: OpenWorkspace,
    path: str | os.PathLike[str],
    dataset: str,
    corpus: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    queries: str | os.PathLike[str] | None = None,
    split: str | None = None,
) -> Imported:
    """Add a file's rows to a dataset, made if it is new, and apply its changes to rows it has.

    `columns` says what a table's columns hold, as in `{"Frage": "query"}`. `queries` is the file
    of topics for TREC judgments. `split` picks among a BEIR folder's judgments.
    """
    ws.require_writable()
    path = Path(path).expanduser()
    topics = Path(queries).expanduser() if queries else None
    contents = read_dataset(path, columns=columns, queries=topics, split=split)
    name = tidy(path.resolve().name)
    if contents.problem:
        raise InputError(
            f"{name}: {contents.problem} To say what a column holds, use --column NAME=FIELD, "
            f"with one of: {', '.join(FIELDS)}."
        )
    done = apply_import(ws, plan_import(ws, contents, name, dataset, corpus))
    refresh_flags(ws, done.dataset)
    return done


def read_upload(files: Sequence[tuple[str, BinaryIO]], columns: Mapping[str, str]) -> Contents:
    """Several files are the parts of one collection, such as TREC's topics and judgments."""
    with tempfile.TemporaryDirectory() as folder:
        for index, (name, stream) in enumerate(files):
            # Only harmless characters of the name, which says what the file is, reach the disk.
            path = Path(folder, str(index), re.sub(r"[^\w .-]", "_", name)[-60:].strip(" .") or "_")
            path.parent.mkdir()
            stream.seek(0)
            path.write_bytes(stream.read())
        return read_dataset(path if len(files) == 1 else Path(folder), columns=columns)


@uncollected()
def plan_import(
    ws: OpenWorkspace, contents: Contents, file: str, dataset: str, corpus: str | None = None
) -> ImportPlan:
    """Work out the import and change nothing. A corpus that exists is searched, never added to."""
    dataset = clean_name(dataset, "dataset")
    if not contents.entries:
        raise InputError(f"{file}: {contents.problem or 'It holds no queries.'}")
    with ws.read() as db:
        found = find_dataset(db, dataset)
        rows = load_rows(db, found.id, ALL_STATUSES, judged=False) if found else []
        own = corpus_by_id(db, found.corpus_id).name if found and found.corpus_id else None
        name = clean_name(corpus, "corpus") if corpus is not None else own
        if own and name != own:
            raise InputError(
                f"The dataset '{dataset}' belongs to the corpus '{own}', not '{name}'."
            )
        if contents.documents:
            name = name or dataset
            stored = find_corpus(db, name)
        else:
            stored = get_corpus(db, name) if name else None
    brought = contents.documents
    if stored:
        labeller = Labeller(
            corpora.documents(ws, stored, stored.version),
            lambda: corpora.chunks(ws, stored, version=stored.version),
            lambda: corpora.locator(ws, stored, stored.version),
            brought,
        )
    else:
        labeller = Labeller(brought, lambda: chunk_documents(brought), lambda: Locator(brought))
    merged = merge(dataset, rows, contents, labeller, file)
    if (
        stored
        and brought
        and not labeller.tied
        and (labeller.outside_ids or labeller.lost_passages)
    ):
        raise InputError(
            f"{file} brings its own documents, and the corpus '{name}' holds none of those that "
            "its rows point to. Import it as a new dataset, with a corpus of its own."
        )
    documents = () if stored else brought
    outcome = Imported(
        dataset,
        name,
        contents.format,
        len(merged.added),
        len(merged.changed),
        merged.unchanged,
        sum(bool(row.evidence) for row in merged.added),
        len(documents),
        merged.conflicts,
        [*contents.notes, *_notes(contents, merged, labeller, name)],
    )
    revision, version = found.revision if found else 0, stored.version if stored else None
    return ImportPlan(outcome, file, merged, documents, revision, version)


@uncollected()
def apply_import(ws: OpenWorkspace, plan: ImportPlan) -> Imported:
    """All of it or none of it."""
    name, corpus_id = plan.outcome.corpus, None
    with ws.write() as db:
        if name:
            corpus = find_corpus(db, name)
            if (corpus.version if corpus else None) != plan.corpus_version:
                raise ConflictError(
                    f"The corpus '{name}' changed meanwhile. Import the file again."
                )
            files: dict[str, list[SourceDocument]] = {}
            for document in plan.documents:
                file = document.source if document.own_id is None else plan.file
                files.setdefault(file, []).append(document)
            corpus_id = (corpus or replace_files(db, name, files)).id
        dataset = ensure_dataset(db, plan.outcome.dataset, corpus_id)
        if changed := plan.rows.changed:
            refuse_if_changed(db, dataset.id, [row.query_id for row in changed], plan.revision, "")
            update_rows(db, dataset.id, changed, f"Import changes from {plan.file}")
        add_rows(db, dataset.id, plan.rows.added, f"Import {plan.file}")
    return plan.outcome


def _notes(contents: Contents, merged: Merge, labeller: Labeller, corpus: str | None) -> list[str]:
    notes = []
    if merged.conflicts:
        notes.append(
            f"{count(len(merged.conflicts), 'row')} had a cell changed both in the file and here "
            f"since the export. The change made here was kept: {some(merged.conflicts)}."
        )
    if merged.renumbered:
        notes.append(f"{count(merged.renumbered, 'new row')} got new ids, since theirs were taken.")
    if merged.left_out:
        notes.append(
            f"Left out {count(merged.left_out, 'row')} that the dataset does not have now."
        )
    if merged.added and "query" not in contents.fields:
        notes.append(
            "The file has no query texts, so the ids stand in for them. That is enough to score "
            "run files. To run a retriever, import the topics into this dataset too."
        )
    if lost := labeller.lost_passages:
        why = f"that the corpus '{corpus}' does not hold"
        if not corpus:
            why = "with no corpus to look in. Import the file again with a corpus"
        notes.append(f"No label was made for {count(lost, 'passage')} {why}.")
    if corpus and (outside := sorted(labeller.outside_ids)):
        notes.append(
            f"The corpus '{corpus}' lacks {count(len(outside), 'id')}, which only a retriever that "
            f"returns the same ids can hit: {some(outside)}."
        )
    return notes
