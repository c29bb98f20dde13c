"""The words of a text in any script, for keyword search and for measuring overlap."""

import re
import unicodedata

_WIDE = (
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
UNSPACED = f"{_WIDE}\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3"
"""As a character class: Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer."""

# `\w` leaves out combining marks, which would break every Hindi or vowelled Arabic word apart.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]+|[{_MARKS}]+)+)")
_WIDE_RUN = re.compile(f"[{_WIDE}]+")
_SAMPLE = 2000


def words(text: str) -> list[str]:
    """Lower-case words, in order. Scripts that have no spaces give overlapping character pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    plain = unicodedata.normalize("NFKC", text).lower().replace("\N{SOFT HYPHEN}", "")
    for run, word in _WORD.findall(plain):
        if len(run) > 2:
            found.extend(run[index : index + 2] for index in range(len(run) - 1))
        else:
            found.append(run or word)
    return found


def wide_share(text: str) -> float:
    """About what share of the characters are Chinese, Japanese or Korean."""
    if text.isascii():
        return 0.0
    sample = text[:: len(text) // _SAMPLE + 1]
    return sum(map(len, _WIDE_RUN.findall(sample))) / len(sample)
