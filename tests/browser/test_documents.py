from playwright.sync_api import expect

from evalkit.workspace import corpora, sample
from tests.dashboard import choose, settle

RULE = "Staff book their own flights through the travel desk. "
HOSTILE = "![x](http://outside.test/x.png) <img src=http://outside.test/y.png> $a$"


def click_first_row(page, x):
    page.get_by_test_id("stDataFrame").click(position={"x": x, "y": 52})
    settle(page)


def test_from_an_upload_to_chunks_to_an_empty_workspace(ws, serve, page, tmp_path):
    folder = tmp_path / "rules"
    folder.mkdir()
    (folder / "a.md").write_text(f"# Travel\n\n{RULE * 40}")
    (folder / "b [x](y).txt").write_text(HOSTILE)
    (folder / "cut.pdf").write_text("%PDF")
    page.goto(serve().url("documents"))

    page.locator("input[type=file]").set_input_files(folder / "cut.pdf")
    page.get_by_role("button", name="Read documents").click()
    expect(page.get_by_text("cut.pdf: It is damaged")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("cut.pdf")).to_have_count(0)
    expect(page.get_by_test_id("stAlert")).to_have_count(0)

    page.get_by_text("A folder", exact=True).click()
    settle(page)
    page.locator("input[type=file]").set_input_files(folder)
    expect(page.get_by_text("cut.pdf")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Read documents").click()
    expect(page.get_by_text("Read 2 files into")).to_be_visible()
    expect(page.get_by_text("rules/cut.pdf: It is damaged")).to_be_visible()
    expect(page.get_by_text("Chunk 3 ·")).to_contain_text("Travel")

    page.get_by_role("slider", name="Chunk size").press("End")
    expect(page.get_by_text("Chunk 3 ·")).to_have_count(0)
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("2")
    page.get_by_text("Chart the sizes").click()
    expect(page.locator(".js-plotly-plot")).to_be_visible()

    page.get_by_placeholder("Find a file").fill("b [")
    page.keyboard.press("Enter")
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    settle(page)
    click_first_row(page, x=16)
    page.get_by_role("button", name="Remove 1 file").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_text("No file has that in its name.")).to_be_visible()
    assert [document.source for document in corpora.documents(ws, "documents")] == ["rules/a.md"]

    page.get_by_role("button", name="Add documents").click()
    page.locator("input[type=file]").set_input_files(folder / "a.md")
    page.get_by_role("textbox", name="Add to corpus").fill("second")
    page.get_by_role("button", name="Read documents").click()
    expect(page.get_by_text("Read 1 file into")).to_be_visible()
    page.wait_for_url("**corpus=second**")
    settle(page)

    page.get_by_role("button", name="Delete corpus").click()
    expect(page.get_by_text("1 document, with every earlier version")).to_be_visible()
    page.get_by_role("button", name="Delete for good").click()
    page.wait_for_url("**corpus=documents**")


def test_a_newcomers_own_files_stay_out_of_the_sample(ws, serve, page):
    sample.load(ws)
    page.goto(serve().url("compare"))
    page.get_by_role("link", name="Do this with your own files").click()
    own = {"name": "a.md", "mimeType": "text/markdown", "buffer": RULE.encode()}
    page.locator("input[type=file]").set_input_files(own)
    page.get_by_role("button", name="Read documents").click()
    expect(page.get_by_text("Read 1 file into 'documents'")).to_be_visible()
    settle(page)

    choose(page, "Corpus", "sample")
    page.get_by_role("button", name="Add documents").click()
    expect(page.get_by_role("textbox", name="Add to corpus")).to_have_value("documents 2")
