"""Web pages, without their menus, footers and scripts."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml import etree

from evalkit import limits
from evalkit.documents.decoding import decode
from evalkit.documents.document import SourceDocument
from evalkit.documents.parsing import too_deep
from evalkit.documents.readers import blocks

_UNREAD = {
    "head",
    "script",
    "style",
    "noscript",
    "template",
    "svg",
    "iframe",
    "nav",
    "select",
    "rt",
}
_UNREAD_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "dialog"}
# Names that wikis and documentation sites give to what surrounds their text.
_UNREAD_CLASSES = {
    "noprint",
    "navbox",
    "mw-editsection",
    "mw-portlet",
    "mw-portlet-lang",
    "headerlink",
    "sr-only",
    "breadcrumbs",
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption dd details div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form header hr li main ol p section summary table td th tr ul".split()
)
_DECLARATION = re.compile(rb"(?:charset|encoding)\s*=", re.IGNORECASE)
_HIDDEN = re.compile(r"display\s*:\s*none")
_MERGED_COLUMNS = 50
_SPACES = re.compile(r"[ \t\r\n\f]+")
# XHTML closes any element this way, but an HTML parser would take all that follows for its content.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)


def read(source: str, data: bytes) -> list[SourceDocument]:
    root = parse(data)
    title = " ".join((root.findtext("head/title") or "").split())
    mains = root.xpath("//main | //*[@role='main']")
    text = text_of(mains[0]) if len(mains) == 1 else ""
    if not text:
        etree.strip_elements(root, "footer", with_tail=False)
        text = text_of(root)
    if text and not re.search("^# ", text, re.MULTILINE):
        text = blocks.joined([blocks.heading(1, title), text])
    return [SourceDocument(source, text, {"title": title} if title else {})]


def parse(data: bytes) -> Any:
    text = _SELF_CLOSED.sub("", decode(data, declares=bool(_DECLARATION.search(data, 0, 4096))))
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    return lxml.html.Element("html") if root is None else root


def text_of(element: Any) -> str:
    writer = _Writer()
    writer.children(element, 0)
    return blocks.joined(writer.finished())


class _Writer:
    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._line: list[str] = []
        self._bullet = ""
        self._lists = 0

    def finished(self) -> list[str]:
        self._end_block()
        return self._blocks

    def children(self, element: Any, depth: int) -> None:
        if depth > limits.NESTING:
            raise too_deep()
        self._line.append(_SPACES.sub(" ", element.text or ""))
        for child in element:
            if isinstance(child.tag, str) and _is_shown(child):
                self._element(child, depth + 1)
            self._line.append(_SPACES.sub(" ", child.tail or ""))

    def _element(self, element: Any, depth: int) -> None:
        tag = element.tag
        if tag == "br":
            self._line.append("\n")
        elif tag in _HEADINGS:
            self._add(blocks.heading(_HEADINGS[tag], _inline(element, depth)))
        elif tag == "pre":
            code = "".join(element.itertext()).strip("\n")
            self._add(f"```\n{code}\n```" if code.strip() else "")
        elif tag == "table" and not element.xpath(".//table | .//h1 | .//h2 | .//h3 | .//pre"):
            # A table that holds tables or headings only lays the page out.
            for caption in element.iter("caption"):
                self._add(_inline(caption, depth))
            self._add(blocks.table(_grid(element, depth + 2)))
        elif tag in _BLOCKS:
            self._block(element, depth)
        else:
            self.children(element, depth)

    def _block(self, element: Any, depth: int) -> None:
        self._end_block()
        nested = element.tag in ("ul", "ol")
        if element.tag == "li":
            self._bullet = "  " * max(self._lists - 1, 0) + "- "
        self._lists += nested
        self.children(element, depth)
        self._lists -= nested
        self._end_block()
        if element.tag == "li":
            self._bullet = ""

    def _add(self, block: str) -> None:
        self._end_block()
        self._blocks.append(block)

    def _end_block(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._line).split("\n"))
        self._line = []
        if text := "\n".join(filter(None, lines)):
            self._blocks.append(self._bullet + text)
            self._bullet = ""


def _grid(table: Any, depth: int) -> Iterator[list[str]]:
    """The rows. A merged cell leaves blanks, so that those after it stay under their headings."""
    taken_until: dict[int, int] = {}
    group = None
    for number, row in enumerate(filter(_is_shown, table.iter("tr"))):
        # A cell reaches no further down than its thead or tbody.
        if group is not (group := row.getparent()):
            taken_until.clear()
        cells: list[str] = []
        column = 0
        for cell in row.iterchildren("td", "th"):
            while taken_until.get(column, 0) > number:
                column += 1
            cells += [""] * (column - len(cells)) + [_inline(cell, depth)]
            across = range(column, min(column + _span(cell, "colspan"), _MERGED_COLUMNS))
            taken_until.update(dict.fromkeys(across, number + _span(cell, "rowspan")))
            column += max(len(across), 1)
        yield cells


def _span(cell: Any, name: str) -> int:
    given = cell.get(name, "").strip()
    return max(int(given[:5]), 1) if given.isdecimal() else 1


def _inline(element: Any, depth: int) -> str:
    writer = _Writer()
    writer.children(element, depth)
    return " ".join(writer.finished())


def _is_shown(element: Any) -> bool:
    if element.tag in _UNREAD:
        return False
    attributes = element.attrib
    return not attributes or not (
        # A hidden block is usually text that unfolds on a click, such as the answer to a question.
        (
            element.tag not in _BLOCKS
            and ("hidden" in attributes or _HIDDEN.search(attributes.get("style", "")))
        )
        or attributes.get("role") in _UNREAD_ROLES
        or _UNREAD_CLASSES.intersection(attributes.get("class", "").split())
    )
