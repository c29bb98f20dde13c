"""The embedder and the cross-encoder: two MiniLM encoders."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalkit.llm.cache import Cache, MemoryCache, cache_key
from evalkit.llm.embedded.catalog import CROSS_ENCODER, EMBEDDER, ModelFiles
from evalkit.llm.embedded.runtime import load

_WIDTH = 384
_BATCH_TOKENS = 512
_SORTED_AT_ONCE = 2048
_SCORE = struct.Struct("<f")


class LocalEmbedder:
    name = EMBEDDER.repository
    files = EMBEDDER

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit row for each text, from its first 256 tokens, as the model was published."""
        vectors = _encode(EMBEDDER, texts, 256, _summed)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class CrossEncoder:
    """Reads a query and a passage together. Its score is a logit, from about -11 to 11."""

    name = CROSS_ENCODER.repository
    files = CROSS_ENCODER

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache

    def score(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A score for each (query, passage), from their first 512 tokens."""
        cache = MemoryCache() if self._cache is None else self._cache
        keys = [cache_key(self.name, *pair) for pair in pairs]
        known = cache.get_many(keys)
        missing = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        if missing:
            scores = _logits(list(missing.values()))
            fresh = dict(zip(missing, map(_SCORE.pack, scores), strict=True))
            cache.put_many(fresh)
            known |= fresh
        return np.array([_SCORE.unpack(known[key])[0] for key in keys], np.float32)


def _logits(pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    head = np.load(load(CROSS_ENCODER).folder / "classifier.npy")
    pooled = _encode(CROSS_ENCODER, pairs, 512, lambda output, _: np.array(output.pooler_output))
    logits: NDArray[np.float32] = np.vecdot(pooled, head[:-1]) + head[-1]
    return logits


def _summed(output: Any, lengths: list[int]) -> ArrayLike:
    states = np.asarray(output.last_hidden_state)
    return [state[:length].sum(axis=0) for state, length in zip(states, lengths, strict=True)]


def _encode(
    model: ModelFiles,
    inputs: Sequence[str | tuple[str, str]],
    max_tokens: int,
    pool: Callable[[Any, list[int]], ArrayLike],
) -> NDArray[np.float32]:
    """A row for each input. `pool` makes a batch's rows from its output and lengths."""
    from tokenizers import Truncation

    def rows_of(batch: dict[int, Any]) -> tuple[list[int], ArrayLike]:
        output = loaded.network.forward_batch(
            [each.ids for each in batch.values()],
            token_type_ids=[each.type_ids for each in batch.values()],
        )
        return list(batch), pool(output, [len(each) for each in batch.values()])

    rows = np.empty((len(inputs), _WIDTH), np.float32)
    for first in range(0, len(inputs), _SORTED_AT_ONCE):
        loaded = load(model)
        encodings = loaded.tokenizer.encode_batch(
            inputs[first : first + _SORTED_AT_ONCE], padding=None, truncation=Truncation(max_tokens)
        )
        for places, found in loaded.map(rows_of, _batches(enumerate(encodings, first))):
            rows[places] = found
    return rows


def _batches(encodings: Iterable[tuple[int, Any]]) -> Iterator[dict[int, Any]]:
    """Encodings by their places. Like lengths go together."""
    waiting = sorted(encodings, key=lambda each: -len(each[1]))
    while waiting:
        size = max(_BATCH_TOKENS // len(waiting[0][1]), 1)
        yield dict(waiting[:size])
        del waiting[:size]
