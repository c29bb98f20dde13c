"""Markup in every field and name stays text on every page, and no key is ever written down."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from evalkit import Workspace
from evalkit.datasets.formats.writing import FORMATS
from evalkit.datasets.labels import Label
from evalkit.datasets.rows import Provenance, QueryExample
from evalkit.documents.document import SourceDocument
from evalkit.errors import StopError
from evalkit.store.corpora import add_documents
from evalkit.store.datasets import create_dataset
from evalkit.store.rows import add_rows
from evalkit.store.runs import get_run
from evalkit.workspace import history, runs
from tests.dashboard import go_to, settle, tour
from tests.endpoint import Endpoint, Reply
from tests.standin import KEY, MODEL, error

MARKUP = "**zq** $x$ ![i](//o.invalid/i) <img src=//o.invalid/h> <a href=//o.invalid>l</a> :red[r]"
TYPED_KEY = "sk-typed-0cc175b9c0f1b6a8"

# "zq" stands nowhere else, so without its stars it was read as Markdown.
INTERPRETED = """() => {
    const made = ".katex, [src*='o.invalid'], [*|href*='//o.invalid']";
    const found = [...document.querySelectorAll(made)]
        .filter(each => !(each.getAttribute("href") ?? "").includes("?"))
        .map(each => each.outerHTML);
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode())
        if (walker.currentNode.data == "zq" && walker.currentNode.parentElement.tagName != "MARK")
            found.push(walker.currentNode.parentElement.outerHTML);
    return found;
}"""


@pytest.fixture
def filled(home, standin, tmp_path):
    ws = Workspace(home)
    texts = [
        f"# {MARKUP}\n\nTeam{n} of the company sits at desk{n} by the {MARKUP} sign."
        for n in range(14)
    ]
    documents = [SourceDocument(f"{MARKUP} {n}", text) for n, text in enumerate(texts)]
    rows = [
        QueryExample(
            f"{MARKUP} {n}",
            f"{MARKUP} where does team{n} sit?",
            [MARKUP],
            labels=(Label(each.id, 0, len(each.text), origin="imported", quote=each.text),),
            category=MARKUP,
            dimensions={MARKUP: MARKUP},
            tags=(MARKUP,),
            status="dropped" if n == 13 else "unreviewed",
            drop_reason=MARKUP if n == 13 else "",
            provenance=Provenance(MARKUP, MARKUP, str(n), each.id, MARKUP, MARKUP),
        )
        for n, each in enumerate(documents)
    ]
    with ws.write() as db:
        corpus = add_documents(db, MARKUP, documents)
    field = {"name": MARKUP[:30], "description": MARKUP, "values": [MARKUP, f"{MARKUP} 2"]}
    definition = {"about": MARKUP, "fields": [field, {"name": "b", "values": [MARKUP]}]}
    definition["goals"] = [{"name": MARKUP[:30], "text": MARKUP, "category": MARKUP[:30]}]
    (tmp_path / "dimensions.json").write_text(json.dumps(definition))
    ws.synthesize(tmp_path / "dimensions.json", f"{MARKUP} d")
    (tmp_path / "**zq** $x$.pdf").write_text(MARKUP)
    (tmp_path / "sound.txt").write_text(MARKUP)
    ws.ingest([tmp_path / "**zq** $x$.pdf", tmp_path / "sound.txt"], MARKUP)
    with ws.write() as db:
        add_rows(db, create_dataset(db, MARKUP, corpus.id).id, rows, f"Import {MARKUP}")
    history.name_version(ws, MARKUP, MARKUP)

    def respond(request):
        hits = [{"id": MARKUP, "text": f"{MARKUP}!"}, {"id": "7", "text": texts[7]}]
        return Reply(MARKUP, 400) if "team3" in request.body["query"] else hits

    with Endpoint(respond) as server:
        ws.connect(MARKUP, url=server.url)
        ws.run(MARKUP, MARKUP, f"{MARKUP} 1")
    ws.run(MARKUP, "bm25", MARKUP)
    with ws.read() as db:
        runs.edit_run(ws, get_run(db, MARKUP), MARKUP, note=MARKUP)
    standin.fault = error(401, f"{MARKUP} The key {KEY} is wrong.", "invalid_api_key")
    with pytest.raises(StopError):
        ws.generate(MARKUP, MARKUP, 5)
    standin.fault = None
    return ws


def check_every_stop(page):
    for stop in tour(page):
        assert page.evaluate(INTERPRETED) == [], stop
        assert KEY not in page.content(), stop
        if not stop.startswith("settings"):
            assert "**zq**" in page.content(), stop


def test_markup_stays_text_and_no_key_is_written_down(
    filled, serve, page, standin, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVALKIT_MODEL", MODEL)
    monkeypatch.delenv("OPENAI_API_KEY")
    dashboard = serve()
    page.goto(dashboard.url("settings"))
    page.get_by_placeholder("Paste a key and press Enter").first.fill(TYPED_KEY)
    page.keyboard.press("Enter")
    settle(page)
    go_to(page, "generate")
    standin.fault = error(401, f"{MARKUP} The key {TYPED_KEY} is wrong.", "invalid_api_key")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    assert standin.requests[-1].headers["authorization"] == f"Bearer {TYPED_KEY}"
    standin.fault = None
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_test_id("stAlertContentSuccess")).to_contain_text("**zq**")
    check_every_stop(page)

    go_to(page, "compare")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("figure.js-plotly-plot").first).to_be_visible()
    expect(page.locator("body")).to_contain_text(MARKUP)
    assert page.evaluate(INTERPRETED) == []

    for name, chosen in FORMATS.items():
        filled.export(MARKUP, tmp_path / f"export-{name}{chosen.suffix}", name, rows="all")
    dashboard.stop()
    written = [dashboard.log.encode()]
    # Read the tables too, since DuckDB compresses the text in its file.
    with filled.read() as db:
        tables = db.execute("SHOW TABLES").fetchall()
        written += [repr(db.table(name).fetchall()).encode() for (name,) in tables]
    filled.close()
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        written.append(file.read_bytes())
        if file.suffix in (".zip", ".xlsx"):
            with zipfile.ZipFile(file) as archive:
                written += map(archive.read, archive.namelist())
    assert not any(key.encode() in data for key in (KEY, TYPED_KEY) for data in written)


def test_read_only_shows_every_page_and_changes_nothing(filled, serve, page, standin):
    def contents():
        with filled.read() as db:
            tables = db.execute("SHOW TABLES").fetchall()
            return {name: sorted(map(repr, db.table(name).fetchall())) for (name,) in tables}

    before, calls = contents(), len(standin.requests)
    page.goto(serve("--read-only").url("curate"))
    page.locator("[data-row]").wait_for()
    page.keyboard.press("a")
    for stop in tour(page):
        expect(page.get_by_role("img", name="lock icon").first).to_be_visible()
        assert page.get_by_test_id("stAlertContentError").all_inner_texts() == [], stop
        assert page.locator("input[type=file]:enabled").count() == 0, stop
    assert (contents(), len(standin.requests)) == (before, calls)
