"""PowerPoint decks. Each slide is a page, with its title as a heading and its notes at the end."""

import io
from collections.abc import Iterator
from typing import Any

import pptx

from evalkit import limits
from evalkit.documents.archives import open_office
from evalkit.documents.document import SourceDocument
from evalkit.documents.readers import blocks


def read(source: str, data: bytes) -> list[SourceDocument]:
    open_office(data, "ppt/")
    slides = pptx.Presentation(io.BytesIO(data)).slides
    limits.check(len(slides), limits.PAGES, "slides")
    return [blocks.paged(source, (blocks.joined(_slide(slide)) for slide in slides), {})]


def _slide(slide: Any) -> Iterator[str]:
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        yield blocks.heading(1, title.text_frame.text)
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
        yield slide.notes_slide.notes_text_frame.text.replace("\v", "\n")


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield blocks.table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif shape.has_text_frame:
            lines = (f"{'  ' * p.level}{p.text}" for p in shape.text_frame.paragraphs if p.text)
            yield "\n".join(lines).replace("\v", "\n")
