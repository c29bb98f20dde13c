"""Timing one feature from Python, as a command and on its page, at two sizes."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.figures import Figure, best_time
from evalkit import Workspace
from tests.dashboard import Dashboard, chromium, new_page, settle
from tests.standin import StandIn

SCALES = (1, 10)
LINEAR = 12
PATIENCE_MS = 600_000

Timings = dict[str, tuple[float, float | None]]
"""Seconds, and peak megabytes where a process of its own shows them."""


@dataclass(frozen=True)
class Feature:
    name: str
    command: str
    call: Callable[[Workspace], object]
    page: str
    """Its path and selections."""
    click: Callable[[Page], object]
    """Ends when the result is on the screen."""
    fill_in: Callable[[Page], object] = settle
    """What the user does before that, which is not timed."""


def press(button: str, until: str) -> Callable[[Page], object]:
    def click(page: Page) -> None:
        page.get_by_role("button", name=re.compile(f"(^| ){button}$")).click()
        shown(page, until)

    return click


def shown(page: Page, text: str) -> None:
    """A locator's own waiting looks only twice a second."""
    holds = "text => document.body.textContent.includes(text)"
    page.wait_for_function(holds, arg=text, polling=25, timeout=PATIENCE_MS)


def download(button: str) -> Callable[[Page], object]:
    def click(page: Page) -> None:
        with page.expect_download() as started:
            page.get_by_role("button", name=button).click()
        started.value.path()

    return click


def through_each(
    features: Sequence[Feature], prepare: Callable[[Workspace], object] = lambda ws: None
) -> Timings:
    """In order, on a new workspace for each interface: the folders `python`, `command`, `page`."""
    for home in ("python", "command", "page"):
        with Workspace(home) as ws:
            prepare(ws)
    found: Timings = {}
    with Workspace("python") as ws:
        for each in features:
            found[f"{each.name}, from Python"] = best_time(partial(each.call, ws), 1), None
    for each in features:
        parts = [_command(part, Path("command").resolve()) for part in each.command.split("&&")]
        seconds, megabytes = zip(*parts, strict=True)
        found[f"{each.name}, as a command"] = sum(seconds), max(megabytes)
    with chromium() as browser, Dashboard(Path("page").resolve()) as dashboard:
        page = new_page(browser)
        for each in features:
            page.goto(dashboard.url(each.page))
            settle(page)
            each.fill_in(page)
            found[f"{each.name}, on its page"] = best_time(partial(each.click, page), 1), None
    return found


def growth(timings: Callable[[int], Timings]) -> Iterable[Figure]:
    """`timings` takes the scale, and runs in an empty folder beside a stand-in provider."""
    found = []
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), StandIn() as server:
            os.environ.update(server.environment)
            found.append(timings(scale))
    for name in found[0]:
        (usual, memory), (large, more) = found[0][name], found[1][name]
        detail = f"{usual:.2f} s, then {large:.2f} s"
        detail += f"; {memory:.0f} MB, then {more:.0f} MB" if memory else ""
        yield Figure(f"{name}, at ten times the size", large / usual, at_most=LINEAR, detail=detail)


def _command(arguments: str, home: Path) -> tuple[float, float]:
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            [sys.executable, "-m", "evalkit", *arguments.split()],
            env=os.environ | {"EVALKIT_HOME": str(home)},
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read().decode())
    return time.perf_counter() - started, peak / 2**20
