"""Five browsers, a running job and the command line on one workspace, for ten minutes.

Three reviewers accept and reject rows of one dataset by key, and sometimes meet on a row. A fourth
browser rewrites queries in another dataset. The fifth starts generation jobs on the server and
looks through the pages while they run. Commands ingest, run, export and back up throughout.

An edit is lost if the page confirmed it and the workspace does not hold it at the end.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.figures import Figure, show
from benchmarks.prose import paragraphs
from evalkit import Workspace
from tests.dashboard import Dashboard, chromium, new_page, settle
from tests.standin import StandIn

SECONDS = 600
ROWS = 2000


def _commands(folder: Path, until: float) -> tuple[int, list[str]]:
    given, errors = 0, []
    while True:
        (folder / "note.md").write_text(f"Note {given} of the soak.", encoding="utf-8")
        for arguments in [
            "ingest note.md --corpus notes",
            f"run --dataset reviewed --retriever bm25 --name run{given}",
            "export --dataset reviewed --format json --output rows.json",
            "backup --output copy.duckdb",
        ]:
            if time.monotonic() > until:
                return given, errors
            command = [sys.executable, "-m", "evalkit", *arguments.split()]
            ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            given += 1
            errors += [ran.stderr] if ran.returncode else []


def _rule(page, key: str, verdicts: dict[str, str]) -> None:
    row = page.locator("[data-row]").text_content()
    status = {"a": "accepted", "x": "rejected"}[key]
    classes = page.locator(f"[class*=st-key-{status}_]").get_attribute("class").split()
    [pressed] = [name for name in classes if name.startswith("st-key-")]
    page.keyboard.press(key)
    # The last press's message may be about the same row. New buttons follow this one's.
    page.locator(f".{pressed}").wait_for(state="detached")
    settle(page)
    confirmed = page.get_by_text(f"{status.capitalize()} {row}:")
    confirmed.or_(page.get_by_text(f"Someone else changed row {row}")).first.wait_for()
    if confirmed.count():
        verdicts[row] = status


def _rewrite(page, text: str, queries: dict[str, str]) -> None:
    row = page.locator("[data-row]").text_content()
    page.keyboard.press("e")
    page.get_by_role("textbox", name="Query").fill(text)
    page.get_by_role("button", name="Save and accept").click()
    expect(page.locator("[data-row]")).not_to_have_text(row)
    queries[row] = text
    settle(page)


def _look_around(page, dashboard: Dashboard, ws: Workspace, turn: int) -> None:
    if "running" not in set(ws.jobs().query("title.str.contains('files queries')")["state"]):
        page.goto(dashboard.url("generate", corpus="files"))
        page.get_by_role("textbox", name="Dataset").fill("files queries")
        page.get_by_role("spinbutton", name="Rows").fill("1500")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Generate 1,500").click()
        page.get_by_role("button", name="Cancel").wait_for()
    else:
        name = ("", "documents", "evaluate", "curate")[turn % 4]
        page.goto(dashboard.url(name, dataset="files queries", view="Table"))
    settle(page)


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name, StandIn() as server, chromium() as browser:
        folder = Path(name)
        os.environ.update(server.environment, EVALKIT_HOME=str(folder / "home"))
        (folder / "files").mkdir()
        texts = paragraphs(4000, sentences=10)
        for number in range(100):
            (folder / "files" / f"{number}.md").write_text("\n\n".join(texts[number::100]))
        ws = Workspace()
        ws.ingest(folder / "files", "files")
        ws.generate("files", "reviewed", ROWS)
        ws.generate("files", "rewritten", ROWS // 2, seed=1)
        server.latency = 3.0
        draw, verdicts, queries, errors = random.Random(0), {}, {}, []
        with Dashboard(ws.path) as dashboard, ThreadPoolExecutor() as pool:
            *reviewers, writer, looker = pages = [new_page(browser) for _ in range(5)]
            for page in pages[:4]:
                page.goto(
                    dashboard.url("curate", dataset="rewritten" if page is writer else "reviewed")
                )
                page.locator("[data-row]").wait_for()
                settle(page)
            until = time.monotonic() + SECONDS
            commands = pool.submit(_commands, folder, until)
            for turn in count():
                if time.monotonic() > until:
                    break
                _look_around(looker, dashboard, ws, turn)
                for page in draw.choices(reviewers, k=6):
                    _rule(page, draw.choice("ax"), verdicts)
                _rewrite(writer, f"Rewritten in turn {turn}?", queries)
                for page in pages:
                    shown = page.get_by_test_id("stAlertContentError").all_inner_texts()
                    errors += [text for text in shown if "Someone else" not in text]
            given, failed = commands.result()
            errors += failed + list(ws.jobs().query("state == 'stopped'")["message"])
            errors += [line for line in dashboard.log.splitlines() if "unexpected" in line]
        statuses = ws.rows("reviewed").set_index("query_id")["status"]
        texts_now = ws.rows("rewritten").set_index("query_id")["query_text"]
        lost = sum(statuses[row] != status for row, status in verdicts.items())
        lost += sum(texts_now[row] != text for row, text in queries.items())
        generated = len(ws.rows("files queries"))
        ws.close()
    done = f"{len(verdicts) + len(queries)} edits, {given} commands, {generated:,} rows generated"
    yield Figure("Edits lost in ten minutes", lost, "", at_most=0, detail=done)
    yield Figure("Errors in ten minutes", len(errors), "", at_most=0, detail=" / ".join(errors[:3]))


if __name__ == "__main__":
    show(measure())
