"""The user's own Python code as a retriever: an object, a function, LangChain or LlamaIndex."""

import asyncio
import importlib
import inspect
import sys
from collections.abc import Callable, Coroutine, Sequence
from functools import cache, partial, reduce
from pathlib import Path
from threading import Thread
from typing import Any

from evalkit.datasets.results import RetrievalResult
from evalkit.errors import InputError
from evalkit.retrievers.frameworks import is_framework, search_framework
from evalkit.retrievers.hits import as_results

Search = Callable[[str, int], Any]
_DEPTH_NAMES = ("k", "top_k", "topk", "limit", "n", "n_results")
# Beside another whole number, these are as often a reranker's cut or a ceiling.
_LESS_SURE_NAMES = ("top_n", "num_results", "max_results")


class PythonRetriever:
    """Calls `target` in the way that it expects, and reads what it returns."""

    def __init__(self, target: object) -> None:
        self._search = _search_of(target)
        batch = getattr(target, "batch_retrieve", None)
        self.batch = _with_depth(batch) if batch else None
        concurrency = getattr(target, "concurrency", None)
        self.concurrency = concurrency if isinstance(concurrency, int) else 1

    def retrieve(self, query: str, k: int) -> Sequence[RetrievalResult]:
        return _top(self._search(query, k), k)

    def retrieve_many(self, queries: Sequence[str], k: int) -> list[Sequence[RetrievalResult]]:
        if self.batch is None or len(queries) == 1:
            return [self.retrieve(query, k) for query in queries]
        # A list that is ready is passed on without a call, which would outweigh a quick search.
        return [
            found
            if type(found) is list and 0 < len(found) <= k and type(found[0]) is RetrievalResult
            else _top(found, k)
            for found in self.batch(list(queries), k)
        ]


def load_object(reference: str) -> object:
    """What `module:name` names, from the working directory too. A class or a factory is called."""
    module_name, _, name = reference.rpartition(":")
    if not module_name or not name:
        raise InputError(f"Name Python code as python:module:name, not python:{reference}.")
    if module_name.endswith(".py"):
        folder, module_name = Path(module_name).resolve().parent, Path(module_name).stem
    else:
        folder = Path.cwd()
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        target: Any = reduce(getattr, name.split("."), importlib.import_module(module_name))
        is_factory = inspect.isfunction(target) and not inspect.signature(target).parameters
        return target() if inspect.isclass(target) or is_factory else target
    except Exception as error:
        raise InputError(
            f"python:{reference} could not be loaded: {type(error).__name__}: {error}"
        ) from error


def _top(returned: object, k: int) -> Sequence[RetrievalResult]:
    results = as_results(returned)
    return results if len(results) <= k else results[:k]


def _search_of(target: Any) -> Search:
    if is_framework(target):
        return partial(search_framework, target)
    if hasattr(target, "retrieve"):
        return _with_depth(target.retrieve)
    if callable(target):
        return _with_depth(target)
    raise InputError(
        f"A {type(target).__name__} is not a retriever. Give an object with retrieve(query, k), "
        "a function of (query, k), or a LangChain or LlamaIndex retriever."
    )


def _with_depth(function: Callable[..., Any]) -> Callable[[Any, int], Any]:
    parameters = inspect.signature(function).parameters
    call = _blocking(function) if inspect.iscoroutinefunction(function) else function
    second = list(parameters.values())[1:2]
    name = next((name for name in _DEPTH_NAMES if name in parameters), None)
    if second and second[0].kind <= inspect.Parameter.VAR_POSITIONAL:
        required = second[0].default is inspect.Parameter.empty
        if required or second[0].name == name or (not name and type(second[0].default) is int):
            return call
    if name := name or next((name for name in _LESS_SURE_NAMES if name in parameters), None):
        return lambda query, k: call(query, **{name: k})
    return lambda query, k: call(query)


def _blocking(function: Callable[..., Coroutine[Any, Any, Any]]) -> Callable[..., Any]:
    return lambda *args, **named: asyncio.run_coroutine_threadsafe(
        function(*args, **named), _loop()
    ).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for all calls, as async clients keep connections that belong to their first."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop
