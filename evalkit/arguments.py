"""Arguments that take one thing or several."""

from collections.abc import Iterable
from typing import Any, TypeVar, overload

T = TypeVar("T")


@overload
def one_or_more(given: Iterable[T]) -> list[T]: ...
@overload
def one_or_more(given: T | Iterable[T]) -> list[T]: ...
def one_or_more(given: object) -> list[Any]:
    """A text is one thing, though Python would go through its letters."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
