"""Numbers in a text, alike however their thousands, decimals and zeros are written."""

import re

_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[.,]\d{3})+(?!\d)|\d+)(?:[.,](\d+))?")


def figures(text: str) -> list[str]:
    """Such as "1500" for 1,500.00 and 1.500, and "2.5" for 2,50."""
    return [_plain(number, ".") for number in _NUMBER.finditer(text)]


def with_plain_figures(text: str, point: str) -> str:
    return _NUMBER.sub(lambda number: _plain(number, point), text)


def _plain(number: re.Match[str], point: str) -> str:
    whole = re.sub("[.,]", "", number[1]).lstrip("0") or "0"
    decimals = (number[2] or "").rstrip("0")
    return f"{whole}{point}{decimals}" if decimals else whole
