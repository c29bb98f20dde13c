"""Turning what a file says is relevant (ids, passages, quotes, file names) into labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from evalkit.datasets.formats.contents import Entry
from evalkit.datasets.labels import ANSWERS, Label
from evalkit.datasets.rows import OUT_OF_CONTEXT, Provenance, QueryExample
from evalkit.documents.document import Chunk, SourceDocument
from evalkit.documents.locate import locate
from evalkit.documents.locator import Locator

UNLOCATED = "unlocated_passages"
"""The metadata key under which a row keeps passages that the corpus does not hold."""

_SURROUNDINGS = 300
_PROVING_LETTERS = 12


class Labeller:
    """Ties entries to one corpus, and counts what it could and could not find there."""

    def __init__(
        self,
        corpus: Sequence[SourceDocument],
        passages: Callable[[], Sequence[Chunk]],
        locator: Callable[[], Locator],
        brought: Sequence[SourceDocument] = (),
    ) -> None:
        """`brought` are the documents in the file, whose text is looked for in the corpus."""
        self._corpus = {document.id: document for document in corpus}
        self._passages, self._make_locator = passages, locator
        self._brought = {document.id: document for document in brought}
        self._brought_by_name = {d.own_id: d for d in brought if d.own_id is not None}
        self._own = {d.own_id: d.id for d in corpus if d.own_id is not None}
        self._found: dict[str, Label | None] = {}
        self.tied = 0
        self.lost_passages = 0
        self.outside_ids: set[str] = set()

    def row(self, entry: Entry, provenance: Provenance) -> QueryExample:
        named = [self._named(name, grade) for name, grade in entry.grades.items()]
        known = [label for label in named if label.document_id]
        spans, lost = self._spans(entry, known)
        # An id that only says less exactly where a span lies would be counted twice.
        named = [
            label
            for label in named
            if not (spans and label.relevant)
            or (label.document_id and not any(covers(label, span) for span in spans))
        ]
        labels = [*map(self._moved, entry.row.labels), *spans, *named]
        labels = labels or list(filter(None, map(self._file_label, entry.sources)))
        labels = list({label.target: label for label in labels}.values())
        self.tied += sum(bool(label.document_id and not label.stale) for label in labels)
        self.outside_ids.update(label.outside_id for label in named if label.outside_id)
        self.lost_passages += len(lost)
        row = entry.row
        answerable = row.answerable
        if answerable is None and row.category == OUT_OF_CONTEXT:
            answerable = False
        elif answerable is None and (row.expected_answers or any(x.relevant for x in labels)):
            answerable = True
        return replace(
            row,
            labels=tuple(labels),
            answerable=answerable,
            provenance=provenance,
            expected_doc_ids=[name for name, grade in entry.grades.items() if grade > 0],
            expected_context="\n\n".join(entry.passages),
            metadata=row.metadata | {UNLOCATED: lost} if lost else row.metadata,
        )

    def whole_row(self, row: QueryExample) -> QueryExample:
        """A row that came with its labels, which move if this is another corpus than theirs."""
        if not row.labels and row.expected_doc_ids:
            named = self.row(
                Entry(row, dict.fromkeys(row.expected_doc_ids, ANSWERS)), row.provenance
            )
            return replace(named, expected_context=row.expected_context)
        labels = tuple(map(self._moved, row.labels))
        self.tied += sum(bool(label.document_id and not label.stale) for label in labels)
        if labels == row.labels:
            return row
        return replace(row, labels=labels, expected_doc_ids=[], expected_context="")

    def _spans(self, entry: Entry, known: Sequence[Label]) -> tuple[list[Label], list[str]]:
        """Labels from the quotes, or else from the passages, and the texts that were not found."""
        quoted = [(quote, self._in(known, quote)) for quote in entry.quotes]
        if not entry.passages or (quoted and all(label for _, label in quoted)):
            around = []
        else:
            around = [(text, self._in(known, text) or self._find(text)) for text in entry.passages]
        places = [label for _, label in around if label]
        quoted = [(q, label or self._in(places, q) or self._find(q)) for q, label in quoted]
        found = quoted if any(label for _, label in quoted) else quoted + around
        lost = [text for text, label in found if not label and (text in entry.quotes or not known)]
        return [label for _, label in found if label], lost

    def _in(self, places: Iterable[Label], text: str) -> Label | None:
        for place in places:
            document, low = self._corpus[place.document_id or ""], place.start or 0
            if place.relevant and (span := locate(text, document.text[low : place.end])):
                return _label(document, low + span[0], low + span[1])
        return None

    def _find(self, text: str) -> Label | None:
        if text not in self._found:
            # A word or two, such as "Geography", may stand in one document by chance.
            telling = sum(map(str.isalnum, text[:100])) >= _PROVING_LETTERS
            place = self._locator.find(text) if self._corpus and telling else None
            self._found[text] = place and _label(self._corpus[place[0]], *place[1:])
        return self._found[text]

    def _named(self, name: str, grade: int) -> Label:
        if name in self._own:
            return Label(self._own[name], grade=grade, origin="imported")
        if name in self._brought_by_name:
            label = self._find(self._brought_by_name[name].text)
        elif chunk := self._chunks.get(name):
            label = _label(self._corpus[chunk.document_id], chunk.start, chunk.end)
        else:
            label = self._file_label(name)
        return replace(label or Label(outside_id=name, origin="imported"), grade=grade)

    def _file_label(self, name: str) -> Label | None:
        document_id = name if name in self._corpus else self._files.get(name.replace("\\", "/"))
        return Label(document_id, origin="imported") if document_id else None

    def _moved(self, label: Label) -> Label:
        """The same words in the corpus, found by their surroundings, which a short answer needs."""
        if label.document_id is None or label.stale:
            return label
        if document := self._corpus.get(label.document_id):
            return self._checked(label, document)
        source = self._brought.get(label.document_id)
        if source and label.start is None:
            place = self._file_label(source.source) or self._find(source.text)
            if source.own_id in self._own:
                place = Label(self._own[source.own_id])
        else:
            place = self._moved_span(label, source)
        if place is None:
            self.lost_passages += 1
            return replace(label, stale=True)
        return replace(
            label,
            document_id=place.document_id,
            start=place.start,
            end=place.end,
            quote=place.quote,
        )

    def _checked(self, label: Label, document: SourceDocument) -> Label:
        """Offsets from a file are trusted only where they give the quote."""
        if label.start is None and label.end is None:
            return label
        within = label.start is not None and 0 <= label.start < (label.end or 0) <= len(
            document.text
        )
        if within and label.quote in ("", document.text[label.start : label.end]):
            return label
        if span := locate(label.quote, document.text):
            return replace(label, start=span[0], end=span[1], quote=document.text[slice(*span)])
        self.lost_passages += 1
        return replace(label, stale=True)

    def _moved_span(self, label: Label, source: SourceDocument | None) -> Label | None:
        if source and label.start is not None and label.end is not None:
            text = source.text
            low = max(label.start - _SURROUNDINGS, text.rfind("\n", 0, label.start) + 1)
            high = min(label.end + _SURROUNDINGS, text.find("\n", label.end) % (len(text) + 1))
            if around := self._find(text[low:high]):
                document = self._corpus[around.document_id or ""]
                lead = len(text[low : label.start].lstrip())
                exact = document.text.find(text[low:high].strip(), around.start or 0, around.end)
                if exact >= 0 and document.text.startswith(label.quote, exact + lead):
                    return _label(document, exact + lead, exact + lead + len(label.quote))
                return self._in([around], label.quote)
        return self._find(label.quote)

    @cached_property
    def _locator(self) -> Locator:
        return self._make_locator()

    @cached_property
    def _chunks(self) -> dict[str, Chunk]:
        cut = len(self._own) < len(self._corpus)
        return {chunk.id: chunk for chunk in self._passages()} if cut else {}

    @cached_property
    def _files(self) -> dict[str, str | None]:
        """Documents by their source, and by every end of its path that only one of them has."""
        files: dict[str, str | None] = {}
        whole = [document for document in self._corpus.values() if document.own_id is None]
        for document in whole:
            path = PurePosixPath(document.source)
            for name in {"/".join(path.parts[i:]) for i in range(len(path.parts))} | {path.stem}:
                files[name] = None if name in files else document.id
        return files | {document.source: document.id for document in whole}


def covers(outer: Label, inner: Label) -> bool:
    if outer.document_id is None or outer.document_id != inner.document_id:
        return outer.target == inner.target
    if outer.start is None or outer.end is None:
        return True
    return inner.start is not None and outer.start <= inner.start < outer.end


def _label(document: SourceDocument, start: int, end: int) -> Label:
    if document.own_id is not None and (start, end) == (0, len(document.text)):
        return Label(document.id, origin="imported")
    return Label(document.id, start, end, origin="imported", quote=document.text[start:end])
