"""Parsing JSON within the limits of size and nesting."""

import json
from typing import Any

from evalkit import limits
from evalkit.errors import InputError, LimitError


def parse_json(text: str, line: int = 1) -> Any:
    """`line` is where the text starts in its file."""
    containers = text.count("[") + text.count("{")
    limits.check(containers + text.count(","), limits.CELLS, "values")
    try:
        parsed = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"It is not valid JSON at {place}: {error.msg.lower()}.") from error
    except RecursionError as error:
        raise too_deep() from error
    except ValueError as error:
        raise InputError("It holds a number with thousands of digits.") from error
    if containers > limits.NESTING:
        _check_depth(parsed)
    return parsed


def _check_depth(parsed: Any) -> None:
    level = [parsed] if isinstance(parsed, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return
    raise too_deep()


def too_deep() -> LimitError:
    return LimitError(f"It is nested deeper than the limit of {limits.NESTING} levels.")
