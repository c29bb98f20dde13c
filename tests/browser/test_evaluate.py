from playwright.sync_api import expect

from evalkit.store.runs import list_runs
from tests import desks
from tests.contest import Contest
from tests.dashboard import choose, click, go_to, settle, type_in
from tests.endpoint import Endpoint, Reply
from tests.standin import EMBEDDINGS

KEY = "s3cret-key-value"
ODD_NAME = "![x](http://127.0.0.1:1/x.png) <b>$a$"


def saved(ws):
    with ws.read() as db:
        return {run.name: run for run in list_runs(db)}


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    settle(page)


def unfold(page, text):
    page.get_by_text(text).click()
    settle(page)


def keywords_only(page):
    for label in ("Meaning (dense)", "Keywords and meaning (hybrid)"):
        page.get_by_text(label, exact=True).click()
        settle(page)


def test_a_sweep_is_charted_and_its_runs_are_named_repeated_and_deleted(ws, serve, page):
    dashboard = serve()
    page.goto(dashboard.url("evaluate"))
    expect(page.get_by_text("There is no dataset to evaluate on yet.")).to_be_visible()
    desks.fill(ws)
    page.reload()
    keywords_only(page)

    unfold(page, "Sweep chunk sizes")
    page.get_by_role("combobox", name="Chunk sizes").click()
    page.get_by_role("option", name="250", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("2 runs of 40 rows")).to_be_visible()
    go_to(page, "Settings")
    go_to(page, "Evaluate")
    expect(page.get_by_text("2 runs of 40 rows")).to_be_visible()
    run(page)
    expect(page.locator(".legendtext")).to_have_text(["bm25-250", "bm25-1000"])
    expect(page.get_by_text("40 rows scored.")).to_be_visible()

    unfold(page, "Name, annotate, repeat or delete a run")
    type_in(page, "Run name", ODD_NAME)
    type_in(page, "Note", "The baseline")
    click(page, "Save")
    expect(page.locator(".legendtext")).to_have_text(["bm25-250", ODD_NAME])
    assert saved(ws)[ODD_NAME].note == "The baseline"

    click(page, "Repeat")
    expect(page.locator(".legendtext")).to_have_count(3)
    page.get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
    click(page, "Delete run")
    expect(page.locator(".legendtext")).to_have_count(2)

    unfold(page, "Your own retriever")
    results = {"name": "theirs.trec", "mimeType": "text/plain", "buffer": b"q0 Q0 0.md 1 1.0 tag\n"}
    page.locator("input[type=file]").set_input_files(results)
    page.get_by_text("Keywords (BM25)", exact=True).first.click()
    expect(page.get_by_text("1 run of 40 rows")).to_be_visible()
    run(page)
    expect(page.locator(".legendtext").last).to_have_text("theirs.trec")

    page.get_by_role("link", name="See which is better").click()
    page.wait_for_url("**/compare?*theirs.trec*")


def test_a_sweeps_models_and_rows_outlast_a_visit_to_another_page(ws, standin, serve, page):
    Contest(ws, status="accepted")
    page.goto(serve().url("evaluate"))
    unfold(page, "Sweep chunk sizes")
    unfold(page, "Accepted rows only")
    choose(page, "Embedding models", EMBEDDINGS)
    page.keyboard.press("Escape")
    expect(page.get_by_text("5 runs of 40 rows")).to_be_visible()
    go_to(page, "Settings")
    go_to(page, "Evaluate")
    expect(page.get_by_text("5 runs of 40 rows")).to_be_visible()
    unfold(page, "Sweep chunk sizes")
    expect(page.get_by_label("Accepted rows only")).to_be_checked()


def test_an_endpoint_is_set_up_tested_run_and_its_failures_retried(ws, serve, page, visitor):
    desks.fill(ws)
    broken = {desks.query(7)}

    def respond(request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return Reply("who are you", 401)
        query = request.body["query"]
        return Reply("index busy", 400) if query in broken else {"found": desks.answer(query)}

    with Endpoint(respond) as server:
        dashboard = serve()
        page.goto(dashboard.url("settings", part="Connections"))
        type_in(page, "Name", "mine")
        page.get_by_placeholder("http://localhost:8000/search").fill(server.url)
        type_in(page, "Headers", "Authorization: Bearer {{secret.KEY}}")
        page.get_by_placeholder("Paste it and press Enter").fill(KEY)
        type_in(page, "Test query", desks.query(3))
        click(page, "Test connection")
        expect(page.get_by_text("The fields there are: found.")).to_be_visible()
        type_in(page, "Path to the results", "found")
        click(page, "Test connection")
        expect(page.locator("td").filter(has_text=desks.fact(3))).to_be_attached()
        click(page, "Save connection")
        click(page, "Add another")
        expect(page.get_by_label("Name", exact=True)).to_have_value("")

        page.get_by_role("link", name="Evaluate").first.click()
        keywords_only(page)
        page.get_by_text("mine", exact=True).click()
        expect(page.get_by_text("2 runs of 40 rows")).to_be_visible()
        run(page)
        unfold(page, "1 query failed in mine")
        expect(page.get_by_text("1 × ")).to_contain_text("400: index busy")

        other = visitor()
        other.goto(dashboard.url("evaluate"))
        expect(other.get_by_role("button", name="Retrieve only these")).to_be_disabled()

        broken.clear()
        server.requests.clear()
        click(page, "Retrieve only these")
        expect(page.get_by_text("Finished mine.", exact=True)).to_be_visible()

    assert [request.body["query"] for request in server.requests] == [desks.query(7)]
    assert saved(ws)["mine"].failed == 0
    assert KEY not in dashboard.log
