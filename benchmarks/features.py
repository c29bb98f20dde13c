"""Every feature from Python, as a command and on its page, at a usual size and ten times it.

The usual size is 100 files that make 1,000 passages, and 500 rows, of made-up text. Each step is
timed once. A command's time includes starting Python, and a page's runs from the click until the
result is on the screen. The provider is a stand-in with no latency, in the process that measures.
A first visit runs from the click in the navigation bar until the page is drawn and at rest.
"""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.figures import Figure, show
from benchmarks.interfaces import Feature, Timings, download, growth, press, shown, through_each
from benchmarks.prose import paragraphs
from tests.dashboard import PAGES, Dashboard, choose, chromium, click, new_page, settle, type_in

FILES, ROWS = 100, 500
RUNS = "bm25-500", "bm25-1000"
COMPARED = f"compare?dataset=d&runs={RUNS[0]}&runs={RUNS[1]}&labels=source"

AT_REST = """name => document.querySelector("h1")?.textContent.toLowerCase() == name
    && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")"""


def write_files(count: int) -> None:
    Path("files").mkdir()
    texts = paragraphs(count * 10, sentences=10, seed=8)
    for number in range(count):
        Path(f"files/{number}.md").write_text("\n\n".join(texts[number::count]))


def fill_in_rows(page: Page, dataset: str, rows: int) -> None:
    type_in(page, page.get_by_role("textbox", name="Dataset"), dataset)
    type_in(page, page.get_by_role("spinbutton", name="Rows").first, str(rows))


def tick_only(page: Page, title: str) -> None:
    for label in page.get_by_test_id("stCheckbox").locator("label:visible").all():
        if label.locator("input").is_checked() != (title in label.inner_text()):
            label.click()
            settle(page)


def _upload_files(page: Page) -> None:
    page.locator("input[type=file]").set_input_files(sorted(Path("files").iterdir()))
    type_in(page, page.get_by_role("textbox", name="Add to corpus"), "c")
    page.wait_for_load_state("networkidle")
    settle(page)


def _make_tuples(page: Page, count: int) -> None:
    choose(page, "Start from", "A definition's file")
    choose(page, "Corpus", "No corpus")
    page.locator("input[type=file]").set_input_files("fields.json")
    click(page, "Create")
    click(page, "3. Tuples")
    type_in(page, page.get_by_role("spinbutton", name="Tuples"), str(count))
    click(page, "Make tuples")
    click(page, "Next: queries")


def _import(page: Page, rows: int) -> None:
    page.locator("input[type=file]").set_input_files("g.csv")
    name = page.get_by_role("textbox", name="Into dataset")
    name.fill("d")
    name.blur()
    shown(page, f"{rows:,} rows added")
    press(f"Import {rows:,} rows", "Imported:")(page)


def _sweep_sizes(page: Page) -> None:
    tick_only(page, "BM25")
    page.get_by_text("Sweep chunk sizes").click()
    settle(page)
    page.get_by_role("combobox", name="Chunk sizes").fill("500")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    shown(page, "2 runs of")
    settle(page)


def _compare(page: Page) -> None:
    page.goto(page.url.rpartition("/")[0] + f"/{COMPARED}")
    shown(page, "Same rows and labels")


def _features(files: int, rows: int) -> list[Feature]:
    tuples, runs = rows // 5, " ".join(RUNS)
    return [
        Feature(
            "Ingest",
            "ingest files --corpus c",
            lambda ws: ws.ingest("files", "c"),
            "documents",
            press("Read documents", f"Read {files:,} files"),
            _upload_files,
        ),
        Feature(
            "Synthesize",
            f"synthesize fields.json --dataset s --count {tuples}",
            lambda ws: ws.synthesize("fields.json", "s", count=tuples),
            "dimensions",
            press(f"Write {tuples:,} queries", f"Wrote {tuples:,} queries"),
            lambda page: _make_tuples(page, tuples),
        ),
        Feature(
            "Generate, with flags",
            f"generate --corpus c --dataset g --count {rows}",
            lambda ws: ws.generate("c", "g", rows),
            "generate",
            press(f"Generate {rows:,} rows", f"Added {rows:,} rows"),
            lambda page: fill_in_rows(page, "g", rows),
        ),
        Feature(
            "Export",
            "export --dataset g --output g.csv",
            lambda ws: ws.export("g", "g.csv"),
            "curate?dataset=g&view=Export",
            download("Download"),
            lambda page: (page.get_by_text("CSV", exact=True).click(), settle(page)),
        ),
        Feature(
            "Import, with flags",
            "import g.csv --dataset d --corpus c",
            lambda ws: ws.import_("g.csv", "d", "c"),
            "curate?dataset=g&view=Import",
            lambda page: _import(page, rows),
        ),
        Feature(
            "Run BM25 at two chunk sizes",
            "run --dataset d --retriever bm25 --chunk-size 500 --chunk-size 1000",
            lambda ws: ws.run("d", "bm25", chunk_sizes=[500, 1000]),
            "evaluate?dataset=d",
            press("Run", "Finished 2 runs"),
            _sweep_sizes,
        ),
        Feature(
            "Compare",
            f"compare {runs} --source-only",
            lambda ws: ws.compare(RUNS, source_only=True),
            "settings",
            _compare,
        ),
        Feature(
            "Report",
            f"report {runs} --source-only --output r.html",
            lambda ws: ws.report(RUNS, output="r.html", source_only=True),
            COMPARED,
            download("Download report"),
        ),
        Feature(
            "Back up",
            "backup",
            lambda ws: ws.backup(),
            "settings?part=Backup",
            press("Back up now", "Saved "),
        ),
    ]


def _first_visits(home: Path) -> Timings:
    found: Timings = {}
    with chromium() as browser:
        page, started = new_page(browser), time.perf_counter()
        with Dashboard(home) as dashboard:
            page.goto(dashboard.url())
            page.wait_for_function(AT_REST, arg="evalkit")
            found["Starting the server, to Home"] = time.perf_counter() - started, None
            for name in PAGES[1:]:
                settle(page)
                started = time.perf_counter()
                page.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()
                page.wait_for_function(AT_REST, arg=name)
                found[f"First visit to {name.capitalize()}"] = time.perf_counter() - started, None
    return found


def _timings(scale: int) -> Timings:
    write_files(FILES * scale)
    fields = [{"name": name, "values": [f"{name}{n}" for n in range(8)]} for name in "abcd"]
    Path("fields.json").write_text(json.dumps({"fields": fields}))
    found = through_each(_features(FILES * scale, ROWS * scale))
    return found | _first_visits(Path("python").resolve())


def measure() -> Iterable[Figure]:
    return growth(_timings)


if __name__ == "__main__":
    show(measure())
