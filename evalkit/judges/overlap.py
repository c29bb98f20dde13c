"""A judge that looks for the answer's words. It is free and quick, and misses paraphrases."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import Stemmer

from evalkit.documents.figures import with_plain_figures
from evalkit.documents.words import UNSPACED, words
from evalkit.judges.base import Judge, JudgmentContext, checked_threshold

_NEGATIONS = frozenset(("no", "not", "never"))
_GRAMMAR = """
    a an the and or but of to in on at by for from with as is are was were be been it its this that
    do does did has have had can may must will would should you your they their we our i there
    what when where which who why how yes
"""
_SHORT_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b", re.IGNORECASE)
# A letter in place of the point keeps 2.5 one word, in which neither 2 nor 5 is found.
_POINT = "p"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SHORTEST_WINDOW = 40


class TokenOverlapJudge(Judge):
    """Says yes when `threshold` of the answer's words, and all its numbers, stand close together.

    A negation counts only where it stands among those words.
    """

    name = "token-overlap"

    def __init__(self, threshold: float = 0.6) -> None:
        self.threshold = checked_threshold(threshold)

    def judge(self, context: JudgmentContext) -> bool:
        expected = context.expected_text.strip()
        if _UNSPACED.search(expected) and expected in context.retrieved_text:
            return True
        answer, text = _stems(expected), _stems(context.retrieved_text)
        wanted = _content(answer)
        bare = not wanted and not {"yes", "no"}.isdisjoint(answer)
        if bare:
            # "Yes" and "no" are found by what the query asks about.
            wanted = _content(_stems(context.query))
        elif answer and f" {' '.join(answer)} " in f" {' '.join(text)} ":
            return True
        if not wanted or len(wanted.intersection(text)) < self.threshold * len(wanted):
            return False
        places = _densest(text, wanted, max(3 * len(answer), _SHORTEST_WINDOW))
        found = {text[place] for place in places}
        numbers = {word for word in wanted if word.replace(_POINT, "").isdigit()}
        if len(found) < self.threshold * len(wanted) or not numbers <= found:
            return False
        if bare:
            return True
        if _NEGATIONS.isdisjoint(answer):
            return not _negated(text, places)
        return not _NEGATIONS.isdisjoint(text[max(places[0] - 4, 0) : places[-1] + 5])


@lru_cache(maxsize=20_000)
def _stems(text: str) -> tuple[str, ...]:
    # A stemmer must not be shared between threads, and without its cache one costs next to nothing.
    stemmer = Stemmer.Stemmer("english", 0)
    text = with_plain_figures(_SHORT_NOT.sub(" not", text), _POINT)
    return tuple(stemmer.stemWords(words(text)))


def _content(stems: Sequence[str]) -> set[str]:
    return set(stems).difference(_stems(_GRAMMAR), _NEGATIONS)


def _densest(text: Sequence[str], wanted: set[str], width: int) -> list[int]:
    """The places of the wanted words in the shortest stretch that holds the most of them."""
    places = [place for place, word in enumerate(text) if word in wanted]
    inside: Counter[str] = Counter()
    first, best = 0, (0, 0, 0, 0)
    for last, place in enumerate(places):
        inside[text[place]] += 1
        while place - places[first] >= width or inside[text[places[first]]] > 1:
            word = text[places[first]]
            inside[word] -= 1
            if not inside[word]:
                del inside[word]
            first += 1
        best = max(best, (len(inside), places[first] - place, first, last))
    return places[best[2] : best[3] + 1]


def _negated(text: Sequence[str], places: Sequence[int]) -> bool:
    """Whether a negation stands between two of the words, with only grammar before the second."""
    for before, place in pairwise(places):
        between = [w for w in text[before + 1 : place] if w not in _stems(_GRAMMAR)]
        if between and between[-1] in _NEGATIONS:
            return True
    return False
