"""The embedded instruction model. It is small, so it is shown examples and writes plain text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from evalkit.llm.cache import Cache, MemoryCache, cache_key
from evalkit.llm.embedded.catalog import INSTRUCTION_MODEL
from evalkit.llm.embedded.runtime import Loaded, load
from evalkit.llm.usage import NO_USAGE, Usage

_START, _END = "<|im_start|>", "<|im_end|>"
_INPUT_TOKENS = 1024
_BATCH = 8
_WIDEST_SPREAD = 24


@dataclass(frozen=True, slots=True)
class FewShot:
    """An instruction with worked examples. It is read once, however many inputs follow it."""

    instruction: str
    examples: tuple[tuple[str, str], ...] = ()
    """Each an input and its reply."""
    banned: tuple[str, ...] = ()
    """Phrases that a reply cannot hold."""
    cut_to: tuple[int, ...] = ()
    """For inputs whose ends can be spared: each is cut to the most of these tokens that it has.

    Inputs of one length are read at once, which is several times as quick.
    """


@dataclass(frozen=True, slots=True)
class Text:
    """A reply. It is empty where the model had not finished within `max_tokens`."""

    value: str
    usage: Usage = NO_USAGE


class EmbeddedModel:
    name = "local"
    files = INSTRUCTION_MODEL

    def __init__(self, cache: Cache | None = None) -> None:
        self.cache = MemoryCache() if cache is None else cache

    def write(
        self,
        prompt: FewShot,
        inputs: Sequence[str],
        *,
        seed: int = 0,
        temperature: float = 0.0,
        max_tokens: int = 48,
        openings: Sequence[str] | None = None,
        one_line: bool = False,
    ) -> list[Text]:
        """A reply to each input. Several inputs at once are far quicker than one at a time.

        `openings` are the words that each reply must start with. `one_line` ends a reply at its
        first line break. Above temperature 0, another `seed` gets a fresh reply, and the same
        seed gets the cached one.
        """
        asked = list(zip(inputs, openings or [""] * len(inputs), strict=True))
        settings = (self.files.commit, astuple(prompt), temperature, max_tokens, one_line)
        keys = [cache_key(settings, each, seed if temperature else 0) for each in asked]
        replies = {key: Text(raw.decode()) for key, raw in self.cache.get_many(keys).items()}
        missing = {key: each for key, each in zip(keys, asked, strict=True) if key not in replies}
        if not missing:
            return [replies[key] for key in keys]
        model = load(INSTRUCTION_MODEL)
        starts = {key: _start(prompt, *each) for key, each in missing.items()}
        if temperature:
            _seed_sampling(min(missing))

        def written(batch: list[str]) -> dict[str, Text]:
            openings = [missing[key][1] for key in batch]
            texts = _generate(
                prompt, [starts[key] for key in batch], openings, temperature, max_tokens, one_line
            )
            return dict(zip(batch, texts, strict=True))

        for fresh in model.map(written, _batches(starts, model.workers)):
            replies |= fresh
            self.cache.put_many({key: text.value.encode() for key, text in fresh.items()})
        return [replies[key] for key in keys]


def _start(prompt: FewShot, given: str, opening: str) -> list[str]:
    model = load(INSTRUCTION_MODEL)
    turn = _turn(model, "user", given, prompt.cut_to)
    return [*turn, _START, *_tokens(model, f"assistant\n{opening}")]


def _batches(starts: dict[str, list[str]], workers: int) -> Iterator[list[str]]:
    """Keys of like length, in even batches. Past the shortest, a batch is read token by token."""
    waiting = sorted(starts, key=lambda key: len(starts[key]))
    most = math.ceil(len(waiting) / workers / math.ceil(len(waiting) / workers / _BATCH))
    while waiting:
        longest = len(starts[waiting[0]]) + _WIDEST_SPREAD
        alike = sum(len(starts[key]) <= longest for key in waiting)
        size = math.ceil(alike / math.ceil(alike / most))
        yield waiting[:size]
        waiting = waiting[size:]


def _seed_sampling(key: str) -> None:
    import ctranslate2

    ctranslate2.set_random_seed(int(key[:7], 16))


def _generate(
    prompt: FewShot,
    starts: Sequence[list[str]],
    openings: Sequence[str],
    temperature: float,
    max_tokens: int,
    one_line: bool,
) -> list[Text]:
    model = load(INSTRUCTION_MODEL)
    shared = _turn(model, "system", prompt.instruction)
    for given, reply in prompt.examples:
        shared += _turn(model, "user", given) + _turn(model, "assistant", reply)
    ends = [_END, *_tokens(model, "\n")] if one_line else [_END]
    results = model.network.generate_batch(
        starts,
        static_prompt=shared,
        include_prompt_in_result=False,
        max_length=max_tokens,
        end_token=ends,
        return_end_token=True,
        suppress_sequences=[_tokens(model, f" {phrase}") for phrase in prompt.banned],
        sampling_topk=40 if temperature else 1,
        sampling_temperature=temperature or 1.0,
    )
    texts = []
    for opening, start, result in zip(openings, starts, results, strict=True):
        written = result.sequences_ids[0]
        finished = bool(written) and result.sequences[0][-1] in ends
        value = (opening + model.tokenizer.decode(written)).strip() if finished else ""
        texts.append(Text(value, Usage(1, len(start), len(written))))
    return texts


def _turn(model: Loaded, role: str, text: str, cut_to: Sequence[int] = ()) -> list[str]:
    said = _tokens(model, f"{role}\n{text}")[:_INPUT_TOKENS]
    said = said[: max((length for length in cut_to if length <= len(said)), default=None)]
    return [_START, *said, _END, *_tokens(model, "\n")]


def _tokens(model: Loaded, text: str) -> list[str]:
    """A document that spells out a chat marker cannot end its turn with it."""
    return model.tokenizer.tokenize(text, add_special_tokens=False, encode_special_tokens=True)
