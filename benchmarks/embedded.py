"""The embedded models from Python, as a command and on a page, at a small size and ten times it.

They write 6 rows on the sample's handbook, whose very short sections are their hardest case, and
judge BM25's top 10 for each. Then they embed 100 made-up passages for a dense run. Each step is
timed once, as in `features`, and includes loading its model where the process is new.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.features import fill_in_rows, tick_only, write_files
from benchmarks.figures import Figure, show
from benchmarks.interfaces import Feature, Timings, growth, press, shown, through_each
from evalkit import Workspace
from evalkit.llm.embedded import CROSS_ENCODER, EMBEDDER, INSTRUCTION_MODEL, download
from evalkit.workspace import sample

ROWS, FILES = 6, 10


def _prepare(ws: Workspace) -> None:
    ws.ingest(Path(sample.__file__).parent / "handbook", "c")
    ws.ingest("files", "made-up")
    ws.import_("one.csv", "one", "made-up")


def _run_and_judge(page: Page) -> None:
    press("Run", "Finished bm25")(page)
    page.get_by_test_id("stTopNavLink").filter(has_text="Compare").first.click()
    shown(page, "Judge again")


def _timings(scale: int) -> Timings:
    os.environ["EVALKIT_MODEL"] = "local"
    write_files(FILES * scale)
    Path("one.csv").write_text("query,expected_doc_ids\nwhich file comes first,0.md\n")
    rows = ROWS * scale
    features = [
        Feature(
            "Write rows",
            f"generate --corpus c --dataset g --count {rows}",
            lambda ws: ws.generate("c", "g", rows),
            "generate?corpus=c",
            press(f"Generate {rows} rows", f"Added {rows} rows to g"),
            lambda page: fill_in_rows(page, "g", rows),
        ),
        Feature(
            "Run BM25 and complete the labels",
            "run --dataset g --retriever bm25 && compare bm25",
            lambda ws: ws.compare(ws.run("g", "bm25")["run"]),
            "evaluate?dataset=g",
            _run_and_judge,
            lambda page: tick_only(page, "BM25"),
        ),
        Feature(
            "Embed for a dense run",
            "run --dataset one --retriever dense",
            lambda ws: ws.run("one", "dense"),
            "evaluate?dataset=one",
            press("Run", "Finished dense"),
            lambda page: tick_only(page, "dense"),
        ),
    ]
    return through_each(features, _prepare)


def measure() -> Iterable[Figure]:
    for model in (INSTRUCTION_MODEL, CROSS_ENCODER, EMBEDDER):
        download(model)
    return growth(_timings)


if __name__ == "__main__":
    show(measure())
