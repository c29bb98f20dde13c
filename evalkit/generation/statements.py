"""The statements in a chunk that a small model can be asked about, one at a time."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from evalkit.documents.document import Chunk, chunk_id
from evalkit.documents.words import words

_FEWEST_WORDS, _MOST_WORDS = 7, 70
_TOPIC_WORDS = 5
_FEWEST_SECTION_WORDS, _SECTION_WORDS = 35, 80

_TITLE = re.compile(r"([^\n]{1,250})(?<![:.])\n\n+\S")
# A ready-made chunk's title is put on the line before its text.
_READY_MADE_TITLE = re.compile(r"([^\n]{1,300})(?<!:)\n+(?:[A-Z]|[^\n]+\Z)")
_TABLE_RULE = re.compile(r"\s*\|[ :]*-")
_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---|^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|<!--.*?-->|"
    r"\{% *image[^%]{0,1000}%\}|^[ \t]*#{1,6} (?P<heading>[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
_BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t]+"
_BLOCK_BREAK = re.compile(rf"\n\s*\n|\n(?=[ \t]*(?:{_BULLET}|\|))")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\b(?:Mr|Ms|Dr|St|vs|al|No|no|in|eq|ex))(?<!\b(?:Mrs|Fig|fig|etc|Inc|ref))"
    r"(?<!\n\d)(?<!  \d)(?<!^\d)[.?!][*_\"”)]*(?=\s)"
)
_MARKUP = [
    (re.compile(r"!\[[^\]]{0,300}\]\([^)]{0,1000}\)|</?[a-z][^<>]{0,300}>"), " "),
    (
        re.compile(
            r"\[([^\]]{0,300})\](?:\s?\((?=\S*[/{#:])[^)]{0,1000}\)|\([^)]{0,1000}\)|\[[^\]]{0,100}\])"
        ),
        r"\1",
    ),
    (re.compile(r'\{% *(?:slack_channel|link|page) "([^"]*)" *%\}'), r"\1"),
    (re.compile(r"\{%[^%]{0,300}%\}"), " "),
    (re.compile(r"\\(?=\W)"), ""),
    (
        re.compile(
            rf"\A\s*(?:>\s*)?{_BULLET}|^\s*(?:>|#+ )|\*+|`+|(?<!\w)_+|_+(?!\w)", re.MULTILINE
        ),
        "",
    ),
]
# Such a sentence needs the one before it.
_REFERS_BACK = re.compile(
    r"(?:but|and|or|so|both|that|however|otherwise|instead|then|also|thus|therefore)\b|"
    r"(?:\S+ ){0,3}?(?:this(?! (?:paper|study|article|report|book))|these|those|"
    r"it(?! (?:is|was) \w+ (?:that|to))|they|them|he|she|such)\b",
    re.IGNORECASE,
)
# Such a sentence says where a fact is, and not what it is.
_POINTS_AWAY = re.compile(
    r"\b(?:(?:below|above)(?! (?:[\d$]|the|an?\b))|here(?!,? we)|the following|as follows|"
    r"this (?:page|guide|section|document|link)|"
    r"(?:more|further|additional) (?:info|information|details?|guidance)|learn more|read more|"
    r"check out|take a look|refer to|see (?:our|the)|instructions|documentation|checklist|"
    r"resources|guide|spreadsheet|chart|tips|list of|find out|find answers|faq|"
    r"follow the guidance|congratulations|"
    r"there are (?:many|a few|several|numerous|a number|two|three|some)|"
    r"document that|steps?|described in|outlined)\b|^(?:please )?(?:see|read|visit|learn)\b",
    re.IGNORECASE,
)


_STEP = re.compile(
    r"(?:[^,]{0,80}, )?(?:please |then |be sure to |make sure )?(?:click|select|open|go|enter|"
    r"type|choose|check|press|scroll|navigate|add|fill|follow|copy|run|find|look|learn|note|see|"
    r"let|feel|keep|think|try|consider|remember|provide|complete|review|ensure|verify|help|wait|"
    r"gather|set|have|send)\b",
    re.IGNORECASE,
)

_ASIDE = re.compile(r"(?:once|after|now|next|finally|for example|at this point)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    """Offsets in the chunk's text."""
    text: str
    """Without markup."""

    @property
    def flaws(self) -> int:
        """How many things about it make a poor query likely."""
        return (
            # A chunk that was cut inside a sentence ends with half of it.
            (not self.text.rstrip('"”)').endswith((".", "!")))
            + bool(_STEP.match(self.text))
            + bool(_ASIDE.match(self.text))
            + (not 9 <= len(self.text.split()) <= 50)
            + bool(re.search(r": | [-–—] ", self.text))
        )


def readable(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return re.sub(r" (?=[.,;:](?: |$))", "", " ".join(html.unescape(text).split()))


def topic_of(chunk: Chunk) -> str:
    """A few words for what the chunk is about, which its sentences often leave unsaid.

    A long title is no use: the model asks about it, and forgets the sentence.
    """
    names = [_own_title(chunk), *chunk.headings]
    if _is_cut(chunk):
        path = PurePosixPath(chunk.source)
        name = path.parent.name if path.stem == "index" else path.stem
        names.insert(1, " ".join(re.findall(r"[^\W\d_]+", name)[-_TOPIC_WORDS:]))
    short = [name for name in map(readable, names) if 0 < len(name.split()) <= _TOPIC_WORDS]
    body = {word for word in words(_prose(chunk)) if len(word) > 2}
    return next((name for name in short if body.intersection(words(name))), "".join(short[:1]))


def heading_at(chunk: Chunk, offset: int) -> str:
    """A chunk may hold several short sections, and its own headings are those of the first."""
    inside = [found["heading"] for found in _NOT_PROSE.finditer(chunk.text, 0, offset)]
    return readable(next(filter(None, reversed([*chunk.headings, *inside])), ""))


def topic_under(chunk: Chunk, heading: str) -> str:
    """What the document is about, and then a section's heading, as in "travel: Hotels"."""
    if not 0 < len(heading.split()) <= _TOPIC_WORDS:
        return topic_of(chunk)
    wider = topic_of(replace(chunk, headings=chunk.headings[:-1]))
    is_said = set(words(wider)) <= set(words(heading))
    return heading if is_said else f"{wider}: {heading}"


def _own_title(chunk: Chunk) -> str:
    """The first line, where a text with no headings opens with a short line that stands apart."""
    found = (_TITLE if _is_cut(chunk) else _READY_MADE_TITLE).match(chunk.text)
    return found[1] if found and not chunk.start and not chunk.headings else ""


def _is_cut(chunk: Chunk) -> bool:
    """A ready-made chunk has its owner's id, and no file name that says what it is about."""
    return chunk.id == chunk_id(chunk.source, chunk.start, chunk.text)


def _prose(chunk: Chunk) -> str:
    """The chunk's text, with its title, headings and code blanked out, so that offsets hold."""
    title = len(_own_title(chunk))
    return " " * title + _NOT_PROSE.sub(lambda found: "\n" * len(found[0]), chunk.text)[title:]


def statements(chunk: Chunk) -> list[Statement]:
    """The sentences and table rows that say something by themselves, in order."""
    text = _prose(chunk)
    title = readable(_own_title(chunk))
    found: list[Statement] = []
    columns: list[str] = []
    for start, end in _blocks(text):
        if not text.startswith("|", start):
            columns = []
            found.extend(_sentences(text, start, end))
            continue
        cells = [readable(cell) for cell in text[start:end].strip("|").split("|")]
        if not any(cell.strip("-: ") for cell in cells):
            continue
        if columns:
            said = [f"{name} is {cell}" for name, cell in zip(columns, cells, strict=False) if cell]
            # A row with a link is from a directory, which says only where things are.
            if "](" not in text[start:end]:
                found.append(Statement(start, end, f"{', '.join(said).rstrip('.')}."))
        elif _TABLE_RULE.match(text, end):
            columns = cells
    return [
        statement
        for statement in found
        if _FEWEST_WORDS <= len(statement.text.split()) <= _MOST_WORDS
        and not statement.text.endswith(("?", ":"))
        and not _POINTS_AWAY.search(statement.text)
        and statement.text != title
    ]


def sections(chunk: Chunk) -> list[Statement]:
    """The first sentences of each stretch of prose that has enough to sum up, longest first."""
    text = _prose(chunk)
    # Headings and code were blanked to runs of line breaks.
    cuts = [0, *(found.end() for found in re.finditer(r"\n{6,}", text)), len(text)]
    stretches = [_trimmed(text, *cut) for cut in pairwise(cuts) if text[slice(*cut)].strip()]
    stretches.sort(key=lambda stretch: stretch[0] - stretch[1])
    openings = (_first_sentences(text, *stretch) for stretch in stretches)
    return [each for each in openings if each]


def _first_sentences(text: str, start: int, end: int) -> Statement | None:
    ends = [found.end() for found in _SENTENCE_END.finditer(f"{text[:end]} ", start)]
    taken: list[Statement] = []
    length = 0
    for first, last in pairwise([start, *ends]):
        said = readable(text[first:last])
        if (
            length < _SECTION_WORDS
            and not re.search(r"\||\?$", said)
            and not _POINTS_AWAY.search(said)
        ):
            taken.append(Statement(*_trimmed(text, first, last), said))
            length += len(said.split())
    if len(taken) < 2 or not _FEWEST_SECTION_WORDS <= length <= 2 * _SECTION_WORDS:
        return None
    return Statement(taken[0].start, taken[-1].end, " ".join(each.text for each in taken))


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    cuts = [0, *(found.end() for found in _BLOCK_BREAK.finditer(text)), len(text)]
    for start, end in pairwise(cuts):
        if text[start:end].strip():
            yield _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def _sentences(text: str, start: int, end: int) -> Iterator[Statement]:
    if bullet := re.compile(_BULLET).match(text, start, end):
        start = bullet.end()
    cuts = [start, *(found.end() for found in _SENTENCE_END.finditer(text, start, end)), end]
    previous = None
    for first, last in pairwise(cuts):
        first, last = _trimmed(text, first, last)
        said = readable(text[first:last])
        if not said:
            continue
        if not _REFERS_BACK.match(said):
            previous = Statement(first, last, said)
            yield previous
        elif previous:
            yield Statement(previous.start, last, f"{previous.text} {said}")
            previous = None
