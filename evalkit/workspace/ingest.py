"""Reading files into a corpus, as a job. A file that cannot be read fails alone."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from evalkit import limits
from evalkit.arguments import one_or_more
from evalkit.documents.document import SourceDocument
from evalkit.documents.isolation import borrowed_parser, seconds_for
from evalkit.documents.readers import PAGES_WITHOUT_TEXT, is_readable, read_file
from evalkit.errors import InputError
from evalkit.llm.cache import cache_key
from evalkit.store import file_outcomes
from evalkit.store import files as store
from evalkit.store.corpora import find_corpus, replace_files
from evalkit.store.database import Connection
from evalkit.store.datasets import list_datasets
from evalkit.store.file_outcomes import FileOutcome, Outcome
from evalkit.store.jobs import Item, item_sizes, update_job
from evalkit.wording import count, some
from evalkit.workspace import jobs, sources
from evalkit.workspace.datasets import follow_documents
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.names import clean_name
from evalkit.workspace.sources import Source
from evalkit.workspace.work import Done, Work

# A batch shares one commit, which costs more than a small file does.
_BATCH_FILES = 500
_SMALLEST_BATCH = 2**20
_LARGEST_BATCH = 32 * 2**20

_Read = tuple[Source, list[SourceDocument] | str]
"""A file's documents, or why it has none."""


class IngestParams(BaseModel):
    corpus: str
    paths: list[str] = []
    upload: str = ""


@dataclass(frozen=True, slots=True)
class Ingested:
    corpus: str
    documents: int
    """In the whole corpus, now."""
    added: int
    changed: int
    unchanged: int
    unread: dict[str, str]
    """The cause, by file."""
    warnings: dict[str, str]
    skipped: list[str]
    """Files in a folder that are no kind of document."""

    @property
    def read(self) -> int:
        return self.added + self.changed + self.unchanged

    @property
    def summary(self) -> str:
        kinds = {"new": self.added, "changed": self.changed, "unchanged": self.unchanged}
        detail = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
        said = f"Read {count(self.read, 'file')} into '{self.corpus}'"
        said += "." if self.added == self.read else f": {detail}."
        if self.unread:
            said += f" {count(len(self.unread), 'file')} could not be read."
        if self.skipped:
            said += f" Skipped {count(len(self.skipped), 'file')} of other kinds."
        return said


def ingest(
    ws: OpenWorkspace,
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    corpus: str,
    *,
    on_progress: jobs.OnProgress | None = None,
) -> Ingested:
    """Read files and folders into a corpus, made if it is new. A changed file is a new version."""
    given = one_or_more(paths)
    found = [Path(os.path.abspath(Path(path).expanduser())) for path in given]  # noqa: PTH100
    if missing := [path for path in found if not path.exists()]:
        raise InputError(f"There is no file or folder {missing[0]}.")
    params = IngestParams(corpus=clean_name(corpus, "corpus"), paths=sorted(map(str, found)))
    job = jobs.run(IngestWork(ws, params), on_progress=on_progress)
    done = _ingested(ws, params.corpus, job.id)
    if not done.read:
        causes = [f"{file}: {cause}" for file, cause in done.unread.items()]
        raise InputError("\n".join(causes) or "There are no documents there that evalkit reads.")
    return done


def start_upload(ws: OpenWorkspace, corpus: str, files: Iterable[tuple[str, BinaryIO]]) -> int:
    """Read uploaded files in the background, and give the job's id."""
    name = clean_name(corpus, "corpus")
    upload = sources.keep_upload(ws, files)
    unfinished = (job for job in jobs.recent(ws, ["ingest"]) if job.state != "done")
    wanted = {IngestParams.model_validate_json(job.params).upload for job in unfinished}
    sources.discard_abandoned(ws, wanted)
    return jobs.start(IngestWork(ws, IngestParams(corpus=name, upload=upload)))


class IngestWork(Work[IngestParams, list[_Read]]):
    kind = "ingest"
    params_type = IngestParams
    concurrency = min(os.cpu_count() or 1, 4)
    _planned = False

    @property
    def title(self) -> str:
        return f"Reading files into '{self.params.corpus}'"

    @property
    def subject(self) -> str:
        return f"corpus:{self.params.corpus}"

    def plan(self, round_: int) -> Sequence[Item]:
        """Once for each start, so a resumed job takes in what changed while it was stopped."""
        if self._planned:
            return []
        self._planned = True
        with self.ws.read() as db:
            earlier = file_outcomes.outcomes(db, self.params.corpus)
        if self.params.upload:
            found = sources.from_upload(sources.upload_folder(self.ws, self.params.upload))
        else:
            found = sources.from_paths(self.params.paths, {o.path: o.file for o in earlier})
            # The folder may hold the workspace, whose live file must never be opened.
            own = self.ws.database.path, self.ws.database.locks, sources.upload_folder(self.ws, "")
            found = [each for each in found if not each.path.startswith(tuple(map(str, own)))]
        limits.check(len(found), limits.CHUNKS, "files")
        done = {(each.file, each.stamp) for each in earlier if each.job_id == self.job.id}
        batches = self._batches([each for each in found if (each.name, each.stamp) not in done])
        payloads = ([astuple(source) for source in batch] for batch in batches)
        return [Item(cache_key(payload), payload, len(payload)) for payload in payloads]

    def _batches(self, found: Sequence[Source]) -> Iterator[list[Source]]:
        share = sum(source.size for source in found) // self.concurrency
        room = min(max(share, _SMALLEST_BATCH), _LARGEST_BATCH)
        batch, size = list[Source](), 0
        for source in found:
            batch.append(source)
            size += source.size
            if size >= room or len(batch) == _BATCH_FILES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def do(self, item: Item) -> Done[list[_Read]]:
        results: list[_Read] = []
        with borrowed_parser() as parser:
            for source in (Source(*fields) for fields in item.payload):
                self.job.note(source.name)
                path, seconds = Path(source.path), seconds_for(source.size)
                try:
                    read = parser.call(
                        read_file, path, source.name, seconds=seconds, check=self.job.check
                    )
                except InputError as error:
                    results.append((source, str(error)))
                else:
                    results.append((source, read))
        return Done(results)

    def save(self, db: Connection, results: Sequence[tuple[Item, list[_Read]]]) -> None:
        name = self.params.corpus
        reads = [read for _, batch in results for read in batch]
        corpus = find_corpus(db, name)
        before = store.file_states(db, corpus.id, [s.name for s, _ in reads]) if corpus else {}
        own_ids = [own_id for _, read in reads for own_id in _own_ids(read)]
        owners = store.files_of_ids(db, corpus.id, own_ids) if corpus and own_ids else {}
        # A chunk may move between files that are read together.
        again = {source.name for source, read in reads if not isinstance(read, str)}
        owners = {own_id: file for own_id, file in owners.items() if file not in again}
        reads = [(source, _unless_taken(source, read, owners)) for source, read in reads]
        after = {}
        if files := {source.name: read for source, read in reads if not isinstance(read, str)}:
            now = replace_files(db, name, files)
            after = store.file_states(db, now.id, files)
            if now != corpus:
                follow_documents(db, now.id)
        outcomes = [
            self._outcome(source, read, before.get(source.name), after.get(source.name))
            for source, read in reads
        ]
        file_outcomes.record_outcomes(db, name, outcomes)

    def _outcome(
        self, source: Source, read: list[SourceDocument] | str, before: object, after: object
    ) -> FileOutcome:
        outcome: Outcome
        if isinstance(read, str):
            foreign = source.in_folder and not is_readable(source.name)
            outcome, note = "skipped" if foreign else "unread", read
        else:
            outcome = "added" if before is None else "unchanged" if before == after else "changed"
            note = _warning(read)
        path = "" if self.params.upload else sources.shown_path(source.path)
        return FileOutcome(source.name, path, source.stamp, outcome, note, self.job.id)

    def finish(self) -> str:
        if self.params.upload:
            sources.discard_upload(self.ws, self.params.upload)
        done = _ingested(self.ws, self.params.corpus, self.job.id)
        with self.ws.write() as db:
            # A batch is done whatever came of its files, but the job is no success without them.
            succeeded = item_sizes(db, self.job.id)["done"] - len(done.unread) if done.read else 0
            update_job(db, self.job.id, done=succeeded)
            corpus = find_corpus(db, self.params.corpus)
            resting = list_datasets(db, corpus.id) if corpus else []
        for dataset in resting:
            from evalkit.workspace.flags import refresh_flags

            self.job.note("Flagging the rows that need a look")
            refresh_flags(self.ws, dataset.name)
        return done.summary


def _own_ids(read: list[SourceDocument] | str) -> list[str]:
    return [] if isinstance(read, str) else [d.own_id for d in read if d.own_id is not None]


def _unless_taken(
    source: Source, read: list[SourceDocument] | str, owners: dict[str, str]
) -> list[SourceDocument] | str:
    """Two files that each count their chunks from 1 must not overwrite each other."""
    own_ids = _own_ids(read)
    if taken := next((own_id for own_id in own_ids if own_id in owners), None):
        return (
            f"Its id '{taken[:80]}' belongs to a chunk from {owners[taken]}. Each chunk needs "
            "its own id. If this is a new version of that file, give it the same name."
        )
    owners.update(dict.fromkeys(own_ids, source.name))
    return read


def _warning(documents: Sequence[SourceDocument]) -> str:
    if empty := [document.own_id for document in documents if not document.text]:
        return f"No text in {count(len(empty), 'chunk')}: {some(empty)}."
    pages = documents[0].metadata.get(PAGES_WITHOUT_TEXT) if documents[0].page_starts else None
    if not pages:
        return ""
    return f"Left out {count(len(pages), 'page')} with pictures but no text layer: {some(pages)}."


def _ingested(ws: OpenWorkspace, corpus: str, job_id: int) -> Ingested:
    with ws.read() as db:
        found = find_corpus(db, corpus)
        outcomes = [each for each in file_outcomes.outcomes(db, corpus) if each.job_id == job_id]
    counts = Counter(each.outcome for each in outcomes)
    return Ingested(
        corpus,
        found.document_count if found else 0,
        counts["added"],
        counts["changed"],
        counts["unchanged"],
        {o.file: o.note for o in outcomes if o.outcome == "unread"},
        {o.file: o.note for o in outcomes if o.note and o.outcome not in ("unread", "skipped")},
        [o.file for o in outcomes if o.outcome == "skipped"],
    )
