"""Reading documents into a corpus.

Each figure is the wall time of a whole `ingest` into a workspace that is already open: starting
the parser processes, reading, and committing. The files are made on the spot from the same text.
PDFs are set beside a loop that only takes each page's text from pypdfium2, in this process.
Ingest reads several files at once, so the ratio is also given with a single parser process.
A process's first ingest starts Python and imports pypdfium2, which that loop has done beforehand.
Every figure includes that, but for the one that says "with a parser ready".
"""

import json
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import docx
import pptx
import pypdfium2

from benchmarks.figures import Figure, best_time, show
from benchmarks.prose import paragraphs
from evalkit.documents.chunking import ChunkingConfig
from evalkit.documents.isolation import retire_parsers
from evalkit.workspace import corpora, shelf
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.ingest import IngestWork, ingest
from tests.documents import files

PARAGRAPHS_A_PAGE = 8


def _pages(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[at : at + PARAGRAPHS_A_PAGE] for at in range(0, len(texts), PARAGRAPHS_A_PAGE)]


def _pdf(texts: Sequence[str]) -> bytes:
    pages = []
    for number, page in enumerate(_pages(texts)):
        lines = [line for text in page for line in (*textwrap.wrap(text, 95), "")]
        body = [(line, 10, 730 - 12 * index) for index, line in enumerate(lines) if line]
        pages.append([(page[0][:30], 16, 750), *body, (str(number + 1), 10, 20)])
    return files.pdf(*pages)


def _docx(texts: Sequence[str]) -> bytes:
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    return files.saved(document)


def _pptx(texts: Sequence[str]) -> bytes:
    deck = pptx.Presentation()
    for page in _pages(texts):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(page)
    return files.saved(deck)


def _html(texts: Sequence[str]) -> str:
    return "".join(f"<h2>Part</h2><p>{'</p><p>'.join(page)}</p>" for page in _pages(texts))


def _markdown(texts: Sequence[str]) -> bytes:
    return "".join(
        "\n\n".join(["## Part", *page, "[More](a.md)\n\n"]) for page in _pages(texts)
    ).encode()


_ids = count()
WRITERS: dict[str, Callable[[Sequence[str]], bytes]] = {
    "pdf": _pdf,
    "docx": _docx,
    "pptx": _pptx,
    "xlsx": lambda texts: files.workbook(Sheet=[text.split(". ") for text in texts]),
    "html": lambda texts: _html(texts).encode(),
    "epub": lambda texts: files.epub(*map(_html, _pages(texts))),
    "md": _markdown,
    "txt": lambda texts: "\n\n".join(texts).encode(),
    "csv": lambda texts: "\n".join(["id,text", *(f"{next(_ids)},{t}" for t in texts)]).encode(),
    "jsonl": lambda texts: "\n".join(
        json.dumps({"id": next(_ids), "text": t}) for t in texts
    ).encode(),
}


def _folder(root: Path, suffix: str, texts: Sequence[str], file_count: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=root))
    share = len(texts) // file_count
    for number in range(file_count):
        part = texts[number * share : (number + 1) * share]
        (folder / f"{number}.{suffix}").write_bytes(WRITERS[suffix](part))
    return folder


def _ingest_seconds(root: Path, folder: Path, repeats: int = 2, *, ready: bool = False) -> float:
    timings = []
    for _ in range(repeats):
        if not ready:
            retire_parsers()
        with OpenWorkspace(tempfile.mkdtemp(dir=root)) as ws:
            timings.append(best_time(lambda ws=ws: ingest(ws, folder, "c"), 1))
            assert not shelf.problems(ws, "c")
    return min(timings)


def _bare_pdfium(folder: Path) -> None:
    for path in folder.iterdir():
        with pypdfium2.PdfDocument(path) as pdf:
            "".join(page.get_textpage().get_text_range() for page in pdf)


def pdf_figures(root: Path, folder: Path, name: str) -> Iterable[Figure]:
    bare = best_time(lambda: _bare_pdfium(folder), 2)
    for workers in dict.fromkeys((IngestWork.concurrency, 1)):
        with patch.object(IngestWork, "concurrency", workers):
            ours = _ingest_seconds(root, folder)
        target = 2 if workers == IngestWork.concurrency else None
        title = f"Ingest of {name} against bare pypdfium2, {workers} at a time"
        yield Figure(
            title, ours / bare, at_most=target, detail=f"{ours:.2f} s against {bare:.2f} s"
        )


def measure() -> Iterable[Figure]:
    texts = paragraphs(200_000)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        yield from pdf_figures(root, _folder(root, "pdf", texts[:24_000], 60), "3,000 PDF pages")
        for pages, ready in ((1000, False), (100, False), (100, True)):
            one = _folder(root, "pdf", texts[: pages * PARAGRAPHS_A_PAGE], 1)
            ours, bare = (
                _ingest_seconds(root, one, 3, ready=ready),
                best_time(partial(_bare_pdfium, one)),
            )
            name = f"Ingest of one PDF of {pages:,} pages against bare pypdfium2"
            name += ", with a parser ready" * ready
            yield Figure(name, ours / bare, at_most=2, detail=f"{ours:.2f} s against {bare:.2f} s")
        for suffix in WRITERS:
            seconds = _ingest_seconds(root, _folder(root, suffix, texts[:5000], 20))
            yield Figure(f"Ingest of 20 {suffix} files, 2 MB of text", seconds, "s")
        small = _ingest_seconds(root, _folder(root, "md", texts[:20_000], 500))
        folder = _folder(root, "md", texts, 5000)
        retire_parsers()
        with OpenWorkspace(root / "large") as ws:
            large = best_time(lambda: ingest(ws, folder, "large"), 1)
            detail = f"5,000 Markdown files in {large:.1f} s, 500 in {small:.2f} s"
            yield Figure("Ingest of ten times as much", large / small, at_most=12, detail=detail)
            corpus, sizes = corpora.get(ws, "large"), count(500, 100)
            seconds = best_time(lambda: shelf.chunk_sizes(ws, corpus, ChunkingConfig(next(sizes))))
            yield Figure("Size distribution for a new chunk size, on that corpus", seconds, "s")
            seconds = best_time(lambda: corpora.chunks(ws, corpus), 1)
            yield Figure(
                f"Loading and cutting its {len(corpora.chunks(ws, corpus)):,} chunks", seconds, "s"
            )


if __name__ == "__main__":
    show(measure())
