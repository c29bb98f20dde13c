"""What a text is about and what it asks, as sets of stems that can be compared."""

import re

from evalkit.documents.figures import figures
from evalkit.retrievers.terms import Terms

# A keyword index keeps these, but they say nothing of a query's subject.
_FILLER = """
    about also am any anyone been being can could did do does doing done from get gets go had has
    have having he her here him his how i its just m may me might must my our re s shall she should
    so some someone t than them those us ve we were what when where which who whom whose why would
    you your d ll please tell exactly yes one
"""
_ASKS = re.compile(
    r"\b(when|where|who|why|how (?:many|much|long|often|far))\b|(\b(?:not|never|no)\b|n['’]t\b)",
    re.IGNORECASE,
)
_SPELLED = {
    word: str(number)
    for number, word in enumerate(
        "two three four five six seven eight nine ten eleven twelve".split(),  # noqa: SIM905
        start=2,
    )
}
_NUMBER = re.compile(rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(_SPELLED)})\b")


class Vocabulary:
    """Numbers the stems of one language as it meets them."""

    def __init__(self, language: str | None) -> None:
        self._terms = Terms(language, stemming=True)
        self._filler = frozenset(self._terms.add(_FILLER) if language == "en" else ())

    def content(self, text: str) -> frozenset[int]:
        """The stems of the text's content words."""
        return frozenset(self._terms.add(text)) - self._filler


def numbers(text: str) -> set[str]:
    """The numbers in a text, alike whether written as "1,000.00", "1000" or, if small, in words."""
    found = _NUMBER.findall(text.lower())
    return set(figures(" ".join(_SPELLED.get(number, number) for number in found)))


def without_numbers(text: str) -> str:
    return _NUMBER.sub(" ", text.lower())


def asked_for(query: str) -> set[str]:
    """What sets apart two queries on one subject: "when", "who", a negation."""
    return {kind.lower() or "not" for kind, _ in _ASKS.findall(query)}
