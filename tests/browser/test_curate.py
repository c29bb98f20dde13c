import threading
import time

import pytest
from playwright.sync_api import expect

from evalkit.store.labels import JudgedLabel, add_judged
from evalkit.ui.curate.desk import Desk
from evalkit.workspace import generation, history
from evalkit.workspace.curation import Editor
from evalkit.workspace.flags import refresh_flags
from evalkit.workspace.review import Sitting
from tests.dashboard import TIMEOUT_MS, choose, click, open_tab, settle, type_in
from tests.workspace import stored
from tests.workspace.curated import PARKING, fact, having, make_lockers, rows

# Notes the row that is on screen at each key press.
WITNESS = """
window.pressedOn = [];
addEventListener("keydown", event => {
    pressedOn.push([event.key, document.querySelector("[data-row]")?.textContent]);
}, true);
"""
QUERY_COLUMN, LINE = 400, 35


def shows(page, query_id):
    expect(page.locator("[data-row]")).to_have_text(query_id)
    settle(page)


def press(page, key, then):
    page.keyboard.press(key)
    shows(page, then)


def click_cell(page, line, x):
    """The table is a canvas, which needs a frame to notice the pointer and the click."""
    grid = page.get_by_test_id("stDataFrame")
    position = {"x": x, "y": LINE * (line + 0.5)}
    for step in (grid.hover, grid.click):
        step(position=position)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 100)))")


def redraw(page):
    """Draw the whole page again, as the end of a job or of a slow flagging does."""
    click(page, "Manage")
    page.get_by_role("menuitem", name="New dataset").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)


def table_holds(page, text):
    expect(page.get_by_test_id("stDataFrame").get_by_text(text, exact=True).first).to_be_attached()
    settle(page)


def start_typing(page, line, text):
    click_cell(page, line, QUERY_COLUMN)
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill(text)


def test_keyboard_review_two_browsers_and_undo_after_a_restart(ws, serve, visitor, standin):
    doubtful = {"query_text": "What does the text say about locker 9?"}
    make_lockers(ws, 80, q9=doubtful)
    refresh_flags(ws, "lockers")
    standin.responders["RewrittenQuery"] = lambda _: {"query": "How do I open locker 9?"}
    dashboard = serve()
    page = visitor()
    page.add_init_script(WITNESS)
    page.goto(dashboard.url("curate"))

    shows(page, "q9")
    expect(page.get_by_text("Leans on its passage")).to_be_visible()
    expect(page.locator("mark")).to_have_text(fact(9))
    expect(page.get_by_text("lockers.pdf · page 1")).to_be_visible()
    page.keyboard.press("e")
    click(page, "Rewrite the query")
    expect(page.get_by_text("Leans on its passage")).to_be_visible()
    expect(page.get_by_role("textbox", name="Query")).to_have_value("How do I open locker 9?")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("[data-query]")).to_have_text("How do I open locker 9?")
    expect(page.get_by_text("Leans on its passage")).to_have_count(0)
    assert rows(ws)["q9"].metadata["rewritten_by"]
    settle(page)
    press(page, "a", then="q1")
    press(page, "x", then="q2")
    press(page, "s", then="q3")
    press(page, "b", then="q2")
    press(page, "u", then="q1")
    assert (having(ws, "accepted"), having(ws, "rejected")) == (["q9"], [])
    expect(page.get_by_text("1 of 80 reviewed")).to_be_visible()

    colleague = visitor()
    colleague.goto(dashboard.url("curate", row="q1"))
    shows(colleague, "q1")
    colleague.keyboard.press("e")
    colleague.get_by_role("textbox", name="Answer", exact=True).fill("Seven thousand and one")
    press(page, "x", then="q2")
    click(colleague, "Save and accept")
    expect(colleague.get_by_text("Someone else changed row q1")).to_be_visible()
    assert (rows(ws)["q1"].status, rows(ws)["q1"].expected_answers) == ("rejected", ["7001"])
    colleague.get_by_role("button", name="Save", exact=True).click()
    expect(colleague.get_by_text("Saved q1.")).to_be_visible()
    assert rows(ws)["q1"].status == "rejected"
    assert rows(ws)["q1"].expected_answers == ["Seven thousand and one"]
    colleague.close()

    page.evaluate("pressedOn.length = 0")
    for pause in [0] * 15 + [3, 10, 25] * 10:
        page.keyboard.press("a")
        page.wait_for_timeout(pause)
    settle(page)
    ruled = set(having(ws, "accepted")) - {"q9"}
    assert ruled
    assert ruled <= {query_id for _, query_id in page.evaluate("pressedOn")}

    last = having(ws, "unreviewed")[0]
    shows(page, last)
    page.keyboard.press("x")
    expect(page.get_by_text(f"Rejected {last}")).to_be_visible()
    page.goto("about:blank")
    dashboard.restart()
    page.goto(dashboard.url("curate"))
    page.locator("[data-row]").wait_for()
    settle(page)
    page.keyboard.press("u")
    expect(page.get_by_text(f"Reject {last}")).to_be_visible()
    click(page, "Undo it")
    shows(page, last)
    assert having(ws, "rejected") == ["q1"]

    page.keyboard.press("v")
    page.get_by_role("searchbox", name="Search the corpus").fill("bicycles")
    page.keyboard.press("Enter")
    expect(page.locator("[data-passage]")).to_have_text([PARKING.text])
    settle(page)
    page.locator("[data-passage]").dblclick(position={"x": 20, "y": 10})
    click(page, "Make this the evidence")
    expect(page.get_by_text("Answers it · parking.md")).to_be_visible()
    [label] = rows(ws)[last].labels
    assert (label.target, label.origin) == ((PARKING.id, 0, 8, None), "person")

    click(page, "Done")
    page.keyboard.press("n")
    click(page, "Use the whole passage")
    page.get_by_role("textbox", name="Query").fill("Where can I leave my bike?")
    click(page, "Add the row")
    expect(page.get_by_text("Added q81")).to_be_visible()
    assert rows(ws)["q81"].evidence[0].quote == PARKING.text


def test_a_verdict_on_a_row_that_a_colleague_changed_brings_that_row_back(ws, serve, page):
    make_lockers(ws, 3)
    page.goto(serve().url("curate"))
    shows(page, "q1")
    Editor(ws, "lockers", "colleague").rule("q1", "rejected")
    page.keyboard.press("a")
    expect(page.get_by_text("Someone else changed row q1")).to_be_visible()
    shows(page, "q1")
    assert (having(ws, "accepted"), having(ws, "rejected")) == ([], ["q1"])

    redraw(page)
    expect(page.get_by_text("Someone else changed row q1")).to_be_visible()
    press(page, "a", then="q2")
    expect(page.get_by_text("Someone else changed")).to_have_count(0)


@pytest.mark.parametrize("view", ["Review", "Table", "Export"])
def test_a_refused_verdict_is_told_though_a_redraw_cuts_in(ws, serve, page, view):
    make_lockers(ws, 3)
    refresh_flags(ws, "lockers")
    page.goto(serve().url("curate"))
    shows(page, "q1")
    Editor(ws, "lockers", "colleague").rule("q1", "rejected")
    # With the file held here, the next row is on screen and the verdict is not yet refused.
    with ws.read():
        page.keyboard.press("a")
        expect(page.locator("[data-row]")).to_have_text("q2")
        for name in ("History", view):
            page.get_by_role("tab", name=name).click()
            page.wait_for_timeout(500)
    settle(page)
    expect(page.get_by_text("Someone else changed row q1")).to_be_visible()


def test_a_verdict_is_saved_though_review_is_never_drawn_again(ws):
    make_lockers(ws, 3)
    sitting = Sitting(ws, "lockers", "me")
    sitting.catch_up()
    desk = Desk(sitting, turn=1)
    desk.rule(1, "rejected")
    desk.rule(1, "accepted")

    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not having(ws, "rejected") and time.monotonic() < deadline:
        time.sleep(0.01)
    assert having(ws, "rejected") == ["q1"]
    assert (desk.sitting.shown.row.query_id, having(ws, "accepted")) == ("q2", [])


def test_the_table_health_history_and_deleting(ws, serve, page, standin):
    make_lockers(ws, 60, q60={"status": "dropped", "drop_reason": "No such locker."})
    before = rows(ws)
    released, respond = threading.Event(), standin.responders["GeneratedRows"]
    standin.responders["GeneratedRows"] = lambda request: released.wait() and respond(request)
    dashboard = serve()
    generation.start(ws, generation.request(ws, "office", "lockers", 2, documents=["lockers.pdf"]))
    try:
        page.goto(dashboard.url("curate", view="Table", sort="Newest first"))
        table_holds(page, "What is the code for locker 59?")
        start_typing(page, 1, "Edited as rows arrived")
    finally:
        released.set()
    # The job ends with the cell still open, and its rows belong above that cell.
    expect(page.get_by_role("button", name="Show the latest rows")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved q59.")).to_be_visible()
    settle(page)
    start_typing(page, 3, "Edited as the filter changed")
    page.get_by_role("button", name="dropped").click()
    table_holds(page, "No such locker.")
    after = rows(ws)
    assert len(after) > len(before)
    assert {
        q: after[q].query_text for q in before if after[q].query_text != before[q].query_text
    } == {
        "q59": "Edited as rows arrived",
        "q57": "Edited as the filter changed",
    }

    click(page, "Restore all")
    expect(page.get_by_text("Restored")).to_be_visible()
    assert rows(ws)["q60"].status == "unreviewed"
    page.get_by_role("tab", name="History").click()
    page.get_by_role("textbox", name="Name the present state").fill("Before *bulk*")
    click(page, "Save version")
    page.get_by_role("tab", name="Table").click()
    choose(page, "Status", "Unreviewed")
    choose(page, "Sort by", "Oldest first")
    page.get_by_role("searchbox", name="Search rows").fill("for LOCKER 702")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Reject all 10")).to_be_visible()
    table_holds(page, "What is the code for locker 20?")
    click_cell(page, 2, 18)
    click(page, "Accept 1 selected")
    click(page, "Reject all 9")
    expect(page.get_by_text("Rejected 9 rows.")).to_be_visible()
    assert (having(ws, "accepted"), len(having(ws, "rejected"))) == (["q21"], 9)

    page.get_by_role("tab", name="History").click()
    click(page, "Compare")
    expect(page.get_by_text("10 changed, 0 added, 0 removed")).to_be_visible()
    page.keyboard.press("Escape")
    click(page, "Restore")
    expect(page.get_by_text("Restored 'Before *bulk*', which changed 10 rows.")).to_be_visible()
    assert having(ws, "rejected") == []

    open_tab(page, "Export")
    page.get_by_text("Parquet", exact=True).click()
    settle(page)
    open_tab(page, "History")
    open_tab(page, "Export")
    expect(page.get_by_role("radio", name="Parquet")).to_be_checked()

    page.get_by_role("tab", name="Health").click()
    expect(page.get_by_text("1 of 2 have a query")).to_be_visible()
    cap = page.get_by_role("spinbutton", name="Spending cap")
    type_in(page, cap.last, "0")
    click(page, "on missed documents")
    expect(page.get_by_text("Stopped")).to_be_visible()
    type_in(page, cap.first, "1")
    click(page, "Resume")
    expect(page.get_by_text("2 of 2 have a query")).to_be_visible()

    click(page, "Manage")
    page.get_by_role("menuitem", name="Delete this dataset").click()
    expect(page.get_by_text("1 version: Before *bulk*")).to_be_visible()
    click(page, "Delete for good")
    expect(page.get_by_text("There is no dataset yet")).to_be_visible()


def test_an_emptied_table_keeps_its_undo_and_leads_to_import(ws, serve, page):
    make_lockers(ws, 3)
    page.goto(serve().url("curate", view="Table"))
    table_holds(page, "What is the code for locker 1?")
    click(page, "More")
    click(page, "Delete all 3")
    expect(page.get_by_text("This dataset has no rows.")).to_be_visible()
    redraw(page)
    click(page, "Undo")
    table_holds(page, "What is the code for locker 1?")

    click(page, "More")
    click(page, "Delete all 3")
    page.get_by_role("link", name="Import a file").click()
    expect(page.get_by_text("Or paste queries")).to_be_visible()


def test_an_edit_made_around_a_page_turn_never_lands_on_another_row(ws, serve, page):
    make_lockers(ws, 300)
    refresh_flags(ws, "lockers")
    before = rows(ws)
    page.goto(serve().url("curate", view="Table"))
    table_holds(page, "What is the code for locker 1?")
    canvas = page.locator("canvas").first.element_handle()

    page.get_by_test_id("stDataFrame").hover()
    page.mouse.wheel(0, 2000)
    table_holds(page, "What is the code for locker 50?")
    click(page, "Next page")
    table_holds(page, "What is the code for locker 51?")
    assert canvas.evaluate("node => node.isConnected")
    start_typing(page, 2, "Edited after a turn")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved q52.")).to_be_visible()

    click(page, "Next page")
    table_holds(page, "What is the code for locker 102?")
    start_typing(page, 3, "Ended by a turn")
    click(page, "Next page")
    table_holds(page, "What is the code for locker 153?")

    # With the file held here, the server cannot answer, and the old rows stay on screen.
    with ws.read():
        page.get_by_role("button", name="Next page").click()
        start_typing(page, 4, "Sent during a turn")
        page.keyboard.press("Enter")
        page.wait_for_timeout(500)
    expect(page.get_by_text("The page turned as you were editing")).to_be_visible()
    table_holds(page, "What is the code for locker 204?")
    with ws.read():
        page.get_by_role("button", name="Next page").click()
        start_typing(page, 5, "Open during a turn")
    table_holds(page, "What is the code for locker 255?")
    expect(page.locator("#portal textarea")).to_have_count(0)

    assert {q: row.query_text for q, row in rows(ws).items() if row != before[q]} == {
        "q52": "Edited after a turn",
        "q103": "Ended by a turn",
    }


def test_a_graded_label_shows_the_agreement_and_can_be_undone_after_a_redraw(ws, serve, page):
    dataset = stored.make_dataset(ws)
    stored.make_run(ws, dataset, "one", {"flights": [stored.MEALS], "hotels": [stored.HOTELS]})
    stored.make_run(ws, dataset, "two", {"flights": [stored.FLIGHTS], "hotels": [stored.HOTELS]})
    verdict = stored.passage(stored.MEALS, origin="judged", grade=1, judge="local", score=-2.0)
    with ws.write() as db:
        add_judged(db, dataset.id, [JudgedLabel("q1", "flights", verdict)])
    page.goto(serve().url("curate", view="Labels"))

    for key, agreed in (("1", 1), ("0", 0)):
        expect(page.get_by_text(stored.MEALS.text)).to_be_visible()
        settle(page)
        page.keyboard.press(key)
        expect(
            page.get_by_text(f"The judge agrees with you on {agreed} of 1 label")
        ).to_be_visible()
        redraw(page)
        expect(page.get_by_text("The scores now use your 1 grade.")).to_be_visible()
        page.keyboard.press("u")

    expect(page.get_by_text(stored.MEALS.text)).to_be_visible()
    click(page, "Answers it")
    page.reload()
    expect(page.get_by_text("No model-judged label is waiting")).to_be_visible()
    click(page, "Undo")
    click(page, "Undo it")
    expect(page.get_by_text(stored.MEALS.text)).to_be_visible()


def test_read_only_shows_hostile_text_literally_from_the_table_to_the_history(ws, serve, page):
    hostile = "![x](http://example.invalid/x.png) <img src=http://example.invalid/y> $a$ **b**"
    fields = {"query_text": hostile, "expected_answers": [hostile], "category": hostile}
    make_lockers(ws, 2, q2=fields | {"tags": (hostile,), "dimensions": {hostile: hostile}})
    history.name_version(ws, "lockers", hostile)
    page.goto(serve("--read-only").url("curate", view="Table"))

    table_holds(page, hostile)
    expect(page.get_by_role("button", name="Accept all 2")).to_be_disabled()
    click_cell(page, 2, 70)
    shows(page, "q2")
    expect(page.locator("[data-query]")).to_have_text(hostile)
    expect(page.get_by_role("button", name="Accept")).to_be_disabled()
    page.get_by_role("tab", name="Health").click()
    expect(page.get_by_text("![x](http://exa").first).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("$a$ **b** ·")).to_be_visible()
    expect(page.get_by_role("button", name="Restore")).to_be_disabled()
