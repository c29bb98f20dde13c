"""From text to the numbered terms of a keyword index: words, less stop words, stemmed."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from string import punctuation

from evalkit.documents.language import detect_language
from evalkit.documents.words import words

_SAMPLED_TEXTS = 100
# In scripts without spaces a token is a whole sentence, and never comes again.
_LONGEST_REMEMBERED = 40
_MOST_REMEMBERED = 500_000
# These leave lone letters, which are rare and so weigh much. The C of "vitamin C" is a real word.
_FILLERS = re.compile(r"(?<=\w)['’](?:[sdmt]|ll|re|ve)\b|\b(?:e\.g|i\.e)\b", re.IGNORECASE)
_CUT_AT = re.sub("[.']", "", punctuation).encode()
_ROUGH_CUT = bytes.maketrans(_CUT_AT, b" " * len(_CUT_AT))
_STOP_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
}


def language_of(texts: Sequence[str]) -> str | None:
    """The language of an evenly spread sample."""
    return detect_language("\n".join(texts[:: len(texts) // _SAMPLED_TEXTS + 1]))


class Terms:
    """A vocabulary that grows with the texts added."""

    def __init__(self, language: str | None, *, stemming: bool) -> None:
        import Stemmer
        from bm25s import stopwords

        listed = _STOP_LISTS.get(language or "")
        self._stop_words = set(getattr(stopwords, f"STOPWORDS_{listed}") if listed else ())
        if language == "en":
            self._stop_words.add("i")  # The list leaves it to a tokenizer that drops lone letters.
        try:
            self._stem = Stemmer.Stemmer(language, 0).stemWord if stemming and language else str
        except KeyError:  # Snowball has no stemmer for this language.
            self._stem = str
        self.numbers: dict[str, int] = {}
        self._added = _Remembered(self._number)

    def add(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self._added.__getitem__, _tokens(text))))

    def known(self, text: str) -> list[int]:
        """The numbers of those of a query's terms that some added text holds."""
        stems = chain.from_iterable(map(self._stems, _tokens(text)))
        return [self.numbers[stem] for stem in stems if stem in self.numbers]

    def _number(self, token: bytes) -> tuple[int, ...]:
        numbers = self.numbers
        return tuple([numbers.setdefault(stem, len(numbers)) for stem in self._stems(token)])

    def _stems(self, token: bytes) -> list[str]:
        found = words(token.decode() if token.isalnum() else _FILLERS.sub(" ", token.decode()))
        return [self._stem(word) for word in found if word not in self._stop_words]


def _tokens(text: str) -> list[bytes]:
    """A quick cut at what no word spans, so that each distinct piece need be read only once."""
    return text.encode(errors="replace").translate(_ROUGH_CUT).replace(b". ", b" ").split()


class _Remembered(dict[bytes, tuple[int, ...]]):
    def __init__(self, work_out: Callable[[bytes], tuple[int, ...]]) -> None:
        self._work_out = work_out

    def __missing__(self, token: bytes) -> tuple[int, ...]:
        found = self._work_out(token)
        if len(token) <= _LONGEST_REMEMBERED and len(self) < _MOST_REMEMBERED:
            self[token] = found
        return found
