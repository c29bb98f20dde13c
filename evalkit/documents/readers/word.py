"""Word documents.

python-docx opens the file, but its `text` leaves out tracked insertions, content controls, text
boxes and footnotes, so the paragraphs are read from the XML.
"""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml

from evalkit.documents.archives import open_office
from evalkit.documents.document import SourceDocument
from evalkit.documents.readers import blocks

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {
    f"{_W}tab": "\t",
    f"{_W}ptab": "\t",
    f"{_W}br": "\n",
    f"{_W}cr": "\n",
    f"{_W}noBreakHyphen": "-",
}
_TEXT = (f"{_W}t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
# The second copy of a text box, moved-away text, and the tab stops in a paragraph's settings.
_UNREAD = ("{*}Fallback", f"{_W}moveFrom", f"{_W}del", f"{_W}tabs")
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
_BODY_LEVEL = 9


def read(source: str, data: bytes) -> list[SourceDocument]:
    archive = open_office(data, "word/")
    document = docx.Document(io.BytesIO(data))
    styles = _Styles(document.styles.element)
    notes = [
        name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in archive.namelist()
    ]
    parts = [document.element.body, *(parse_xml(archive.read(name)) for name in notes)]
    for part in parts:
        for element in [*part.iter(*_UNREAD), *_hidden_runs(part)]:
            element.getparent().remove(element)
    text = blocks.joined(block for part in parts for block in _blocks(part, styles))
    return [SourceDocument(source, text)]


def _hidden_runs(part: Any) -> Iterator[Any]:
    for mark in part.iterfind(f".//{_W}r/{_W}rPr/{_W}vanish"):
        if mark.get(f"{_W}val") not in ("0", "false", "off"):
            yield mark.getparent().getparent()


class _Styles:
    """Which styles are headings or lists. Their ids are in the author's language; names are not."""

    def __init__(self, element: Any) -> None:
        self.levels: dict[str, int] = {}
        self.lists: set[str] = set()
        for style in element.iter(f"{_W}style"):
            style_id = style.get(f"{_W}styleId")
            if named := _HEADING_STYLE.fullmatch(_setting(style, "name")):
                self.levels[style_id] = int(named[1] or 1)
            elif level := _outline_level(style) or self.levels.get(_setting(style, "basedOn")):
                self.levels[style_id] = level
            elif _is_numbered(style):
                self.lists.add(style_id)


def _blocks(parent: Any, styles: _Styles) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield _paragraph(element, styles)
        elif element.tag == f"{_W}tbl":
            rows = (_within(row, "tc") for row in _within(element, "tr"))
            yield blocks.table([_text(cell) for cell in row] for row in rows)
        else:
            yield from _blocks(element, styles)


def _within(parent: Any, tag: str) -> Iterator[Any]:
    """The children with this tag, also those wrapped in a content control."""
    for child in parent:
        yield from [child] if child.tag == f"{_W}{tag}" else _within(child, tag)


def _paragraph(element: Any, styles: _Styles) -> str:
    text = _text(element).strip()
    if not text or element.find(f"{_W}pPr") is None:
        return text
    style = _setting(element, "pPr", "pStyle")
    if level := styles.levels.get(style) or _outline_level(element):
        return blocks.heading(level, text)
    if style in styles.lists or _is_numbered(element):
        return "  " * int(_setting(element, "pPr", "numPr", "ilvl") or 0) + f"- {text}"
    return text


def _text(element: Any) -> str:
    return "".join(
        node.text or "" if node.tag in _TEXT else _CHARACTERS.get(node.tag, "\n")
        for node in element.iter(*_TEXT, *_CHARACTERS, f"{_W}p")
    )


def _is_numbered(element: Any) -> bool:
    return _setting(element, "pPr", "numPr", "numId") not in ("", "0")


def _outline_level(element: Any) -> int | None:
    level = int(_setting(element, "pPr", "outlineLvl") or _BODY_LEVEL)
    return level + 1 if level < _BODY_LEVEL else None


def _setting(element: Any, *path: str) -> str:
    found = element.find("/".join(f"{_W}{tag}" for tag in path))
    return "" if found is None else str(found.get(f"{_W}val", ""))
