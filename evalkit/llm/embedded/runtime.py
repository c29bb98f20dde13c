"""Load each embedded model once a process."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from evalkit.errors import StopError
from evalkit.llm.embedded.catalog import INSTRUCTION_MODEL, ModelFiles
from evalkit.llm.embedded.download import download

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

T = TypeVar("T")
R = TypeVar("R")

_MOST_CORES = 16

_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class Loaded:
    folder: Path
    tokenizer: "CompiledTokenizer"
    network: Any
    """A `ctranslate2.Generator` or `Encoder`. Both queue the calls of several threads."""
    workers: int
    """How many batches it works on at once. They share its weights."""

    def map(self, function: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
        with ThreadPoolExecutor(self.workers) as pool:
            yield from pool.map(function, batches)


def load(model: ModelFiles) -> Loaded:
    folder = download(model)
    with _loading:
        return _load(folder, model == INSTRUCTION_MODEL)


@cache
def _load(folder: Path, generates: bool) -> Loaded:
    _prefer_wide_vectors()
    import ctranslate2
    from tokenizers import Tokenizer

    network = ctranslate2.Generator if generates else ctranslate2.Encoder
    workers, threads = _workers_and_threads(generates)
    try:
        return Loaded(
            folder,
            Tokenizer.from_file(folder / "tokenizer.json").compile(),
            network(str(folder), compute_type="int8", inter_threads=workers, intra_threads=threads),
            workers,
        )
    except (RuntimeError, OSError, ValueError) as error:
        raise StopError(
            f"The model in {folder} cannot be loaded ({error}). Delete that folder, and it will "
            "be downloaded again."
        ) from error


def _workers_and_threads(generates: bool) -> tuple[int, int]:
    """The threads of one worker wait on each other when a core is shared, but workers do not.

    Each worker that writes takes about 1 GB, so there are two, on half of the cores between them.
    """
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(max(int(wanted), 1) if wanted.isdecimal() else os.cpu_count() or 1, _MOST_CORES)
    return (min(cores, 2), max(cores // 4, 1)) if generates else (cores, 1)


def _prefer_wide_vectors() -> None:
    """CTranslate2 leaves its AVX-512 kernels off, as they slowed the first CPUs that had them.

    From Ice Lake and Zen 4 on they are quicker: by about a quarter for the encoders.
    """
    if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
