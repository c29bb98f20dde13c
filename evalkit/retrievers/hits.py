"""From whatever a user's retriever returns to `RetrievalResult`s."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any
from uuid import UUID

from evalkit.datasets.matching import TEXT_KEYS
from evalkit.datasets.results import RetrievalResult
from evalkit.retrievers.failures import RetrieverError

ID_KEYS = ("chunk_id", "doc_id", "id", "_id")
SCORE_KEYS = ("score", "_score", "relevance_score", "similarity", "distance")


def hit(doc_id: object, score: Any = None, text: object = None) -> RetrievalResult:
    """A result from loose values. One that has only text gets an id made from that text."""
    if text is not None and not isinstance(text, str):
        raise _unusable(f"its text is a {type(text).__name__}")
    if doc_id is None or doc_id == "":
        if not text:
            raise _unusable("it has neither an id nor text")
        doc_id = "text-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    if not isinstance(doc_id, str | Integral | UUID):
        raise _unusable(f"its id is a {type(doc_id).__name__}")
    try:
        number = math.nan if score is None else float(score)
    except (TypeError, ValueError):
        raise _unusable(f"its score, {str(score)[:40]!r}, is not a number") from None
    return RetrievalResult(
        str(doc_id), number if math.isfinite(number) else None, {"text": text} if text else {}
    )


def as_results(returned: Any) -> Sequence[RetrievalResult]:
    """Accepts results, ids, (id, score) pairs, dicts, LangChain documents and LlamaIndex nodes."""
    if type(returned) is not list:
        if isinstance(returned, str | bytes | Mapping) or not isinstance(returned, Iterable):
            raise RetrieverError(
                f"The retriever returned a {type(returned).__name__}, not a list of results.",
                wait=None,
            )
        returned = list(returned)
    # The first result speaks for its list, which spares a look at each.
    if returned and type(returned[0]) is RetrievalResult and type(returned[0].doc_id) is str:
        ready: list[RetrievalResult] = returned
        return ready
    return [_as_result(item) for item in returned]


def first_of(fields: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _as_result(item: Any, score: Any = None) -> RetrievalResult:
    if isinstance(item, str | Integral | UUID):
        # A bare string may be an id or a passage: matching tries it as the one, then the other.
        return hit(item, score, item if isinstance(item, str) and " " in item else None)
    if hasattr(item, "doc_id") and hasattr(item, "score"):
        metadata = getattr(item, "metadata", None) or {}
        return hit(item.doc_id, item.score, first_of(metadata, TEXT_KEYS))
    if isinstance(item, Mapping):
        text = first_of(item, TEXT_KEYS)
        if text is None and isinstance(item.get("metadata"), Mapping):
            # There, a `chunk` is as a rule its number, and a `document` its file's name.
            inner = first_of(item["metadata"], ("text", "page_content", "content"))
            text = inner if isinstance(inner, str) else None
        return hit(first_of(item, ID_KEYS), first_of(item, SCORE_KEYS), text)
    if hasattr(item, "page_content"):
        doc_id = getattr(item, "id", None) or first_of(item.metadata, ID_KEYS)
        given = first_of(item.metadata, SCORE_KEYS) if score is None else score
        return hit(doc_id, given, item.page_content)
    if hasattr(item, "node"):
        return hit(item.node.node_id, item.score, item.node.get_content())
    if isinstance(item, tuple | list) and len(item) == 2:
        return _as_result(*item)
    raise _unusable(f"it is a {type(item).__name__}; return RetrievalResult(doc_id, score) objects")


def _unusable(reason: str) -> RetrieverError:
    return RetrieverError(f"A result cannot be read: {reason}.", wait=None)
