"""Finding where a quote stands in a text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from evalkit.documents.letters import LINK_TARGET, fold
from evalkit.documents.words import UNSPACED

Span = tuple[int, int]

_SIMILARITY = 88
_SHORTEST_WITH_SLIPS = 20
_ANCHOR = 8
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
_INSIDE_WORD = re.compile(rf"(?<=[^\W_{UNSPACED}])[^\W_{UNSPACED}]")
_FACT = re.compile(r"\d+|\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)


def locate(quote: str, text: str) -> Span | None:
    """Where the quote stands in the text, whatever its spacing, case, punctuation and markup.

    A long quote may hold small slips, or leave a stretch out with an ellipsis. A changed number
    or a lost "not" is no slip, and a short quote never matches inside a word.
    """
    quote = quote.strip()
    if not quote:
        return None
    return _exact(quote, text) or _tolerant(quote, text) or _abridged(quote, text)


def _exact(quote: str, text: str) -> Span | None:
    return next(exact_copies(quote, text), None)


def exact_copies(quote: str, text: str) -> Iterator[Span]:
    start = text.find(quote)
    while start >= 0:
        if _stands_apart(text, start, start + len(quote)):
            yield start, start + len(quote)
        start = text.find(quote, start + 1)


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Whether the span is whole words, or so long that it cannot have matched by chance."""
    if end - start >= 2 * _SHORTEST_WITH_SLIPS:
        return True
    return not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end))


def _tolerant(quote: str, text: str) -> Span | None:
    wanted, _ = _letters(quote)
    letters, offsets = _letters(text)
    if not wanted or not letters:
        return None
    first = letters.find(wanted)
    while first >= 0:
        start, end = int(offsets[first]), int(offsets[first + len(wanted) - 1]) + 1
        if _stands_apart(text, start, end):
            return with_ending(quote, text, start, end)
        first = letters.find(wanted, first + 1)
    if len(wanted) < _SHORTEST_WITH_SLIPS or not (near := _align(wanted, letters)):
        return None
    start, end = whole_words(text, int(offsets[near[0]]), int(offsets[near[1] - 1]) + 1)
    # A long passage keeps its identity through a stray page number; a sentence does not.
    differences = (_facts(quote) - _facts(text[start:end])) + (
        _facts(text[start:end]) - _facts(quote)
    )
    if differences.total() > len(wanted) // 150:
        return None
    return with_ending(quote, text, start, end)


def _align(wanted: str, letters: str) -> Span | None:
    """The best near match. Short anchors vote for a place, so a long text costs one scan each."""
    votes: Counter[int] = Counter()
    slack = len(wanted) // 8 + _ANCHOR
    for offset in range(0, len(wanted) - _ANCHOR + 1, max(_ANCHOR // 2, len(wanted) // 16)):
        found = -1
        for _ in range(50):
            found = letters.find(wanted[offset : offset + _ANCHOR], found + 1)
            if found < 0:
                break
            votes[(found - offset) // slack] += 1
    for place, _ in votes.most_common(3):
        low = max((place - 1) * slack, 0)
        window = letters[low : (place + 2) * slack + len(wanted)]
        if len(window) <= len(wanted):
            if fuzz.ratio(wanted, window) >= _SIMILARITY:
                return low, low + len(window)
        elif best := _partial_match(wanted, window):
            return low + best[0], low + best[1]
    return None


def _partial_match(wanted: str, window: str) -> Span | None:
    """Align the two ends apart: a slip changes the length, and the work stays linear."""
    reach = min(len(wanted), 60)
    spare = len(window) - len(wanted) + len(wanted) // 8 + reach
    tail_from = max(len(window) - spare, 0)
    head = fuzz.partial_ratio_alignment(wanted[:reach], window[:spare])
    tail = fuzz.partial_ratio_alignment(wanted[-reach:], window[tail_from:])
    if head is None or tail is None:
        return None
    start, end = head.dest_start, tail_from + tail.dest_end
    similar = fuzz.ratio(wanted, window[start:end], score_cutoff=_SIMILARITY)
    return (start, end) if similar else None


def _abridged(quote: str, text: str) -> Span | None:
    parts = [part.strip() for part in _ELLIPSIS.split(quote) if part.strip()]
    if not 1 < len(parts) <= 5:
        return None
    start, end = None, 0
    for part in parts:
        rest = text if start is None else text[end : end + 2000]
        if not (span := _exact(part, rest) or _tolerant(part, rest)):
            return None
        start, end = span[0] if start is None else start, end + span[1]
    return start or 0, end


def _facts(text: str) -> Counter[str]:
    found = _FACT.findall(LINK_TARGET.sub(" ", text))
    return Counter(fact if fact.isdigit() else "not" for fact in found)


def whole_words(text: str, start: int, end: int) -> Span:
    """The span, widened so that it cuts no word."""
    for _ in range(40):
        start -= bool(_INSIDE_WORD.match(text, start))
        end += bool(_INSIDE_WORD.match(text, end))
    return start, end


def with_ending(quote: str, text: str, start: int, end: int) -> Span:
    """Take in the marks on the last letter, and the full stop if the quote has it too."""
    while end < len(text) and unicodedata.category(text[end])[0] == "M":
        end += 1
    return start, end + (not quote[-1].isalnum() and text.startswith(quote[-1], end))


@lru_cache(maxsize=8)
def _letters(text: str) -> tuple[str, NDArray[np.intp]]:
    codes, offsets = fold(text)
    return codes.tobytes().decode("utf-16-le"), offsets
