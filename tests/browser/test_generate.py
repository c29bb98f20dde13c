import re
import threading

from playwright.sync_api import expect

from evalkit import SourceDocument
from evalkit.store.corpora import add_documents
from tests import standin as faults
from tests.dashboard import go_to, settle, type_in
from tests.generation.corpus import documents
from tests.standin import KEY, StandIn
from tests.workspace.curated import make_lockers

HOSTILE = "![x](http://evil.example/x.png) <b>bold</b> $x$"
TYPED = "sk-typed-0123456789"


def test_preview_stop_resume_and_generate_more(ws, standin, serve, page):
    dashboard = serve()
    page.goto(dashboard.url("generate"))
    expect(page.get_by_role("link", name="Upload documents")).to_be_visible()

    hostile = SourceDocument(f"{HOSTILE}.md", f"Drivers must never paste {HOSTILE} into the log")
    with ws.write() as db:
        add_documents(db, "depot", [*documents(8, 4), hostile])
    page.reload()
    type_in(page, "Rows", "12")
    page.get_by_text("Steer the queries").click()
    type_in(page, "Instructions", "Write as a driver.")
    expect(page.get_by_text("3 of 3")).to_be_visible()
    assert not standin.requests

    page.get_by_role("link", name="Change").click()
    expect(page.get_by_role("heading", name="Embeddings")).to_be_visible()
    page.get_by_role("link", name="Generate").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("mark", has_text=HOSTILE)).to_be_visible()
    assert all("Write as a driver." in request.prompt for request in standin.requests)

    standin.fault = faults.no_credit
    page.get_by_role("button", name="Generate 12 rows").click()
    expect(page.get_by_text("is out of credit")).to_be_visible()
    standin.fault = None
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("Added 12 rows to depot queries.")).to_be_visible()
    assert sum(request.status == 200 for request in standin.requests) == 12

    page.get_by_role("button", name="Generate 12 more rows").click()
    expect(page.get_by_text("which now has 24")).to_be_visible()
    expect(page.get_by_role("link", name="Review the rows")).to_be_visible()


def test_a_new_dataset_follows_the_visitor_and_its_jobs_ending_does_not(ws, standin, serve, page):
    make_lockers(ws, 3)
    page.goto(serve().url("curate"))
    settle(page)
    go_to(page, "Generate")
    type_in(page, "Rows", "2")
    released, respond = threading.Event(), standin.responders["GeneratedRows"]
    standin.responders["GeneratedRows"] = lambda request: released.wait() and respond(request)
    try:
        page.get_by_role("button", name="Generate 2 rows").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        go_to(page, "")
    finally:
        released.set()
    expect(page.get_by_text("Added 2 rows")).to_be_visible()

    go_to(page, "Curate")
    expect(page).to_have_url(re.compile("dataset=office.queries"))
    expect(page.get_by_text("0 of 2 reviewed")).to_be_visible()
    expect(page.get_by_text("Added 2 rows")).to_have_count(0)


def test_a_typed_key_is_one_visitors_and_one_addresses(home, standin, serve, visitor):
    def try_out(page, outcome):
        settle(page)
        page.get_by_role("button", name="Test", exact=True).first.click()
        expect(page.get_by_text(outcome)).to_be_visible()

    dashboard, first, second = serve(), visitor(), visitor()
    with StandIn(key=TYPED) as own:
        first.goto(dashboard.url("settings"))
        expect(first.get_by_role("combobox", name="Provider")).to_have_count(2)
        first.get_by_role("combobox", name="Provider").first.click()
        first.get_by_role("option", name="Another OpenAI-compatible server").click()
        settle(first)
        type_in(first, "Model", "ours")
        type_in(first, "Address", own.url)
        try_out(first, "refused a call with no key")
        first.locator("input[type=password]").first.fill(TYPED)
        first.keyboard.press("Enter")
        expect(first.get_by_text("Using the key that you entered")).to_be_visible()
        try_out(first, "“Paris”")
        first.get_by_role("button", name="Use this model").first.click()
        expect(first.get_by_text("In use: compatible/ours")).to_be_visible()

        second.goto(dashboard.url("settings"))
        try_out(second, "refused a call with no key")
        type_in(first, "Address", standin.url)
        expect(first.get_by_text("Using the key that you entered")).to_have_count(0)
        try_out(first, "“Paris”")

    sent = [request.headers.get("authorization") for request in own.requests + standin.requests]
    assert sent == [None, f"Bearer {TYPED}", None, None]
    dashboard.stop()
    files = "".join(path.read_text("latin-1") for path in home.rglob("*") if path.is_file())
    for key in (TYPED, KEY):
        assert key not in files + dashboard.log + first.url + first.content()
