"""Running a parser in a process of its own, so that a file that hangs or crashes it fails alone.

The process is a plain subprocess. `multiprocessing` would import the user's script again, which
breaks a script with no `__main__` guard, a notebook and Streamlit.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from evalkit import limits
from evalkit.errors import EvalkitError, InputError, LimitError

T = TypeVar("T")

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5
_IDLE_SECONDS = 60
# Or glibc hands each PDF page's memory back and asks for it again, which takes a third longer.
_ROOMY_HEAP = {"MALLOC_TOP_PAD_": str(16 * 2**20)}


def seconds_for(size: int) -> float:
    """The time allowed for a file of this many bytes."""
    return limits.PARSER_SECONDS + limits.PARSER_SECONDS_PER_MEGABYTE * size / 2**20


class ParserProcess:
    """Serves one thread at a time. It starts on first use, and again after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[tuple[bool, Any] | None] = SimpleQueue()

    def call(
        self,
        function: Callable[..., T],
        *arguments: object,
        seconds: float,
        check: Callable[[], None] = lambda: None,
    ) -> T:
        """The function's result. Any failure of it is an `EvalkitError`.

        `check` is called during the wait, and ends it by raising.
        """
        if self._process and self._process.poll() is not None:
            self.close()
        process = self._process or self._start()
        try:
            assert process.stdin
            with suppress(OSError):
                pickle.dump((function, arguments, seconds), process.stdin)
                process.stdin.flush()
            succeeded, value = self._wait(process.pid, seconds, check)
        except BaseException:
            self.close()
            raise
        if not succeeded:
            raise value
        result: T = value
        return result

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ROOMY_HEAP | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the parent, which would otherwise blame the file under way.
            start_new_session=True,
        )
        self._replies = SimpleQueue()
        threading.Thread(target=_listen, args=(process, self._replies), daemon=True).start()
        return process

    def _wait(self, pid: int, seconds: float, check: Callable[[], None]) -> tuple[bool, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                reply = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                check()
                _check_memory(pid)
                continue
            if reply is None:
                raise InputError("It crashed its parser, so it is probably damaged.")
            return reply
        raise LimitError(f"Reading it took longer than the limit of {seconds:.0f} seconds.")


_idle: dict[ParserProcess, threading.Timer] = {}


@contextmanager
def borrowed_parser() -> Iterator[ParserProcess]:
    """Starting a parser takes as long as reading 100 pages, so each is kept for a while."""
    try:
        parser, timer = _idle.popitem()
        timer.cancel()
    except KeyError:
        parser = ParserProcess()
    try:
        yield parser
    finally:
        _idle[parser] = timer = threading.Timer(_IDLE_SECONDS, _retire, [parser])
        timer.daemon = True
        timer.start()


@atexit.register
def retire_parsers() -> None:
    for parser in list(_idle):
        _retire(parser)


def _retire(parser: ParserProcess) -> None:
    if _idle.pop(parser, None):
        parser.close()


def _check_memory(pid: int) -> None:
    """Watched from outside, since only Linux enforces a process's own limit on memory."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows, a virtual environment's python.exe only launches the real one.
        family = [process, *process.children()] if os.name == "nt" else [process]
        if sum(member.memory_info().rss for member in family) > limits.PARSER_MEMORY:
            raise _out_of_memory()


def _out_of_memory() -> LimitError:
    megabytes = limits.PARSER_MEMORY // 2**20
    return LimitError(f"Reading it takes more than the limit of {megabytes:,} MB of memory.")


def _listen(process: "subprocess.Popen[bytes]", replies: SimpleQueue[Any]) -> None:
    assert process.stdout
    with process.stdout, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(process.stdout))
    replies.put(None)


def _serve() -> None:
    # Whatever a parser prints must not get in among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        function, arguments, seconds = pickle.load(requests)
        # Ends a hung parser even if the parent was killed. This timer needs no interpreter lock.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
        try:
            reply = True, function(*arguments)
        except EvalkitError as error:
            reply = False, error
        except MemoryError:
            reply = False, _out_of_memory()
        except Exception as error:
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            reply = False, InputError(f"It is damaged, or not what its name says ({cause}).")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
