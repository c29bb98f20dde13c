import re

from playwright.sync_api import expect

from evalkit.llm.choice import choose as model_choice
from evalkit.store.corpora import add_documents
from evalkit.store.datasets import get_dataset
from evalkit.store.rows import load_rows
from evalkit.workspace.models import save_choice
from tests.dashboard import choose, click, settle, type_in
from tests.dimensions.handbook import DOCUMENTS
from tests.standin import EMBEDDINGS

HOSTILE = "**b** ![i](http://127.0.0.1:9/i.png) <b>$x$</b>"
LINE = 35


def step(page, name):
    return page.locator(f".st-key-step_{name} button").first


def set_cell(page, line, x, option):
    table = page.get_by_test_id("stDataFrame")
    table.scroll_into_view_if_needed()
    box = table.bounding_box()
    page.mouse.click(box["x"] + x, box["y"] + LINE * (line + 0.5))
    expect(table.locator('[aria-selected="true"]').first).to_be_attached()
    page.keyboard.press("Enter")
    page.locator("#portal").get_by_role("option", name=option, exact=True).click()
    expect(table.get_by_text("Edited", exact=True)).to_be_attached()
    settle(page)


def test_from_fields_to_a_run_with_an_edit_at_each_step(ws, standin, serve, page):
    with ws.write() as db:
        add_documents(db, "handbook", DOCUMENTS)
    save_choice(ws, "embedder", model_choice(EMBEDDINGS))
    page.goto(serve().url("dimensions"))
    click(page, "Create")

    type_in(page, page.get_by_role("textbox", name="Field name").nth(1), "role")
    page.locator('[class*="remove_field_3"] button').first.click()
    expect(step(page, "fields")).to_contain_text("Fields · 2")

    click(page, "Next: options")
    click(page, "Propose options")
    topics, roles = page.locator("textarea").nth(0), page.locator("textarea").nth(1)
    expect(topics).to_have_value("laptops\nleave\ntravel")
    expect(page.get_by_text("The options are ready")).to_be_visible()
    type_in(page, topics, "laptops\nleave\npensions")
    type_in(page, roles, f"role 1\n{HOSTILE}")
    expect(step(page, "options")).to_contain_text("Options · 5")

    click(page, "Next: tuples")
    page.get_by_role("combobox", name="Exclude impossible combinations").click()
    for value in ("topic: pensions", "role: role 1"):
        page.get_by_role("option", name=value, exact=True).click()
    page.keyboard.press("Escape")
    click(page, "Add rule")
    click(page, "Make tuples")
    expect(page.get_by_text("100% of pairs covered (5 of 5)")).to_be_visible()
    expect(page.locator(".ytick").last).to_contain_text("**b**")
    first = page.get_by_test_id("glide-cell-1-0").text_content()
    set_cell(page, 1, 80, "laptops" if first == "leave" else "leave")
    expect(page.get_by_text("80% of pairs covered")).to_be_visible()
    click(page, "Cover the rest")
    expect(page.get_by_text("100% of pairs covered")).to_be_visible()

    click(page, "Next: queries")
    page.get_by_text("Instructions and goals").click()
    type_in(page, page.get_by_role("textbox", name="Goals, in your own words"), "Ask about limits")
    click(page, "Write 5 queries")
    expect(page.get_by_text("The documents have no answer for 1 tuple")).to_be_visible()
    expect(page.get_by_text("goal: limits")).to_have_count(4)
    expect(page.get_by_text("<b>$x$</b>").first).to_be_visible()
    page.get_by_role("radio", name="Written · 4").click()
    boxes = page.get_by_role("textbox", name="Query", exact=True)
    expect(boxes).to_have_count(4)
    type_in(page, boxes.first, "my own words on laptops and leave")
    page.get_by_role("button", name="Regenerate").nth(1).click()
    expect(page.get_by_text("Wrote 1 query.")).to_be_visible()

    type_in(page, page.get_by_role("textbox", name="Instructions"), "Be brief")
    expect(step(page, "queries")).to_contain_text("outdated")
    click(page, "Write 4 queries")
    expect(page.get_by_text("Wrote 3 queries.")).to_be_visible()
    click(page, "Save 4 queries")
    with page.expect_download() as download:
        click(page, "Export")
    page.get_by_role("link", name="Evaluate retrievers").click()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".barlayer .point").first).to_be_visible()

    with ws.read() as db:
        rows = load_rows(db, get_dataset(db, "dimensions").id)
    assert "my own words on laptops and leave" in [row.query_text for row in rows]
    assert {row.dimensions["role"] for row in rows} == {"role 1", HOSTILE}
    assert [len(row.evidence) for row in rows] == [1] * 4

    page.get_by_role("link", name="Dimensions").first.click()
    expect(page.get_by_text("Instructions and goals")).to_be_visible()
    click(page, "New")
    choose(page, "Start from", "A definition's file")
    upload = {
        "name": "d.yaml",
        "mimeType": "text/yaml",
        "buffer": download.value.path().read_bytes(),
    }
    page.locator("input[type=file]").set_input_files(upload)
    click(page, "Create")
    expect(page).to_have_url(re.compile("definition=dimensions.2"))
    expect(step(page, "tuples")).to_contain_text("Tuples · 5")
