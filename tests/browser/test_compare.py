import re

import pytest
from playwright.sync_api import expect

from evalkit.store.database import value
from tests.contest import HOSTILE, Contest
from tests.dashboard import choose, click, go_to, open_tab, settle


def scores(page):
    return page.locator(".st-key-leaderboard .y2tick").all_text_contents()


def open_report(page, visitor, path):
    """Download the report and open it offline. It may ask for nothing but itself."""
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    download.value.save_as(path)
    report, requests, faults = visitor(offline=True), [], []
    report.on("request", lambda request: requests.append(request.url))
    report.on("pageerror", faults.append)
    report.on("console", lambda message: message.type == "error" and faults.append(message.text))
    report.goto(path.as_uri())
    expect(report.locator("figure.js-plotly-plot")).to_have_count(report.locator("figure").count())
    assert (requests, faults) == ([path.as_uri()], [])
    return report


@pytest.mark.embedded
def test_from_a_sweep_to_the_verdict_a_corrected_label_and_the_report(
    ws, serve, page, visitor, tmp_path
):
    dashboard = serve()
    page.goto(dashboard.url("compare"))
    expect(page.get_by_text("There is nothing to compare yet.")).to_be_visible()
    Contest(ws, rows=12, origin="generated")
    page.reload()
    page.get_by_role("link", name="Run some retrievers").click()
    expect(page.get_by_text("3 runs of 12 rows")).to_be_visible()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="See which is better").click()

    verdict = page.locator(".st-key-verdict")
    expect(verdict.get_by_role("heading")).to_contain_text(re.compile("Can't tell yet|is the best"))
    expect(verdict).to_contain_text("Nobody has checked the judge's labels yet.")
    settle(page)
    choose(page, "Top results", "5")
    expect(verdict.locator(".xtitle")).to_contain_text("nDCG@5")
    before = scores(page)
    assert len(before) == 3

    open_tab(page, "Queries")
    query = page.get_by_role("heading", name=re.compile(r"Where does team\d+ sit")).inner_text()
    side = page.locator(".st-key-side_0")
    expect(side.locator("mark")).to_contain_text("sits at desk")
    side.get_by_role("radio", name="Not relevant", checked=False).nth(1).click()
    expect(side).to_contain_text("set by a person")
    expect(verdict).to_contain_text("agreed with the reviewer on 0 of 1 checked label")
    expect(page.locator(".st-key-leaderboard .y2tick")).not_to_have_text(before)
    settle(page)
    after = scores(page)

    colleague = visitor()
    colleague.goto(page.url)
    expect(colleague.get_by_role("heading", name=query)).to_be_visible()
    expect(colleague.locator(".st-key-leaderboard .y2tick")).to_have_text(after)

    report = open_report(page, visitor, tmp_path / "report.html")
    expect(report.locator("figure").first.locator(".y2tick")).to_have_text(after)
    expect(report.get_by_text("1 set by a person")).to_be_visible()

    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".st-key-leaderboard .y2tick")).to_have_text(before)
    page.get_by_role("radio", name="Source only").click()
    expect(verdict.get_by_role("heading")).to_contain_text("On source-only labels")
    page.get_by_role("radio", name="Completed labels").click()
    page.get_by_role("link", name="Review the labels that matter most").click()
    expect(page.get_by_role("tab", name="Labels", selected=True)).to_be_visible()
    go_to(page, "Compare")
    expect(verdict.locator(".xtitle")).to_contain_text("nDCG@5")


def test_a_language_model_is_offered_with_its_cost_where_the_text_is_not_english(
    ws, standin, serve, page
):
    german = " Wo genau sitzt diese Gruppe denn heute, und wie komme ich am schnellsten dorthin?"
    contest = Contest(ws, rows=12, origin="generated", extra=german * 3)
    contest.run("old", [4]), contest.run("new", [1])
    standin.responders["PassageGrade"] = lambda _: {"grade": "irrelevant"}
    page.goto(serve().url("compare"))
    verdict = page.locator(".st-key-verdict")
    expect(verdict).to_contain_text("No winner yet")
    expect(verdict).to_contain_text("The embedded judge knows English only.")

    page.get_by_role("button", name="Complete the labels").click()
    expect(page.get_by_text(re.compile(r"36 results to judge .*\$"))).to_be_visible()
    assert not standin.requests
    page.get_by_role("button", name="Start judging").click()
    expect(verdict).to_contain_text("“new” is better than “old”")


def test_the_way_to_start_judging_is_in_sight_on_a_laptop(ws, serve, visitor):
    contest = Contest(ws)
    contest.run("old", [4]), contest.run("new", [1])
    page = visitor(viewport={"width": 1366, "height": 660})
    page.goto(serve().url("compare"))
    click(page, "Judge more results")
    expect(page.get_by_role("button", name="Start judging")).to_be_in_viewport(ratio=1)


def test_a_single_run_is_charted_legibly_and_leads_on_to_another(ws, serve, page):
    Contest(ws).run("only", [1, 4], settings={"setup": {"kind": "bm25"}})
    page.goto(serve().url("compare"))
    title, tick = (page.locator(f".st-key-leaderboard .{part}") for part in ("xtitle", "xtick"))
    expect(title).to_be_visible()
    settle(page)
    above = tick.first.bounding_box()
    assert above["y"] + above["height"] <= title.bounding_box()["y"]
    page.get_by_role("link", name="Run another retriever").click()
    expect(page.get_by_text("3 runs of 40 rows")).to_be_visible()


def test_the_chosen_runs_and_baseline_outlast_a_visit_to_another_page(
    ws, serve, page, visitor, tmp_path
):
    contest = Contest(ws)
    contest.run("a", [4]), contest.run("b", [2]), contest.run("c", [1])
    page.goto(serve().url("compare", runs=["b", "c"]))
    settle(page)
    choose(page, "Baseline", "c")
    go_to(page, "Settings")
    go_to(page, "Compare")
    expect(page.get_by_text("2 of 3 runs")).to_be_visible()
    expect(page.locator(".st-key-differences .xtitle")).to_contain_text("worse than c")
    report = open_report(page, visitor, tmp_path / "report.html")
    expect(report.get_by_role("heading", name="Against “c”")).to_be_visible()

    go_to(page, "Settings")
    contest.run("d", [3])
    go_to(page, "Compare")
    expect(page.get_by_text("4 of 4 runs")).to_be_visible()


def test_a_charts_text_follows_the_theme_even_if_a_redraw_missed_the_switch(ws, serve, page):
    Contest(ws).run("only", [1, 4])
    page.goto(serve().url("compare"))
    title = page.locator(".st-key-leaderboard .xtitle")
    expect(title).to_be_visible()
    light = title.evaluate("text => getComputedStyle(text).fill")
    page.emulate_media(color_scheme="dark")
    expect(title).not_to_have_css("fill", light)
    settle(page)
    late_redraw = "(text, old) => { text.style.fill = old; return getComputedStyle(text).fill }"
    assert title.evaluate(late_redraw, light) != light


def test_every_view_shows_hostile_text_as_text_and_read_only_writes_nothing(
    ws, serve, page, visitor, tmp_path
):
    contest = Contest(ws, extra=HOSTILE, name=HOSTILE)
    short = "<b>$x$%{y}</b>"
    contest.run(short, [2, 3, 4], retriever=HOSTILE), contest.run(HOSTILE, [1])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(serve("--read-only").url("compare"))
    heading = page.locator(".st-key-verdict").get_by_role("heading")
    expect(heading).to_contain_text("is better than")
    assert f"“{HOSTILE}” is better" in heading.inner_text().replace("\u2060", "")
    expect(page.locator(".st-key-leaderboard .ytick").last).to_have_text(short)

    open_tab(page, "Queries")
    expect(page.get_by_role("heading", name="Where does team2 sit?")).to_be_visible()
    page.locator("[data-testid=stDataFrame] .dvn-scroller").click(position={"x": 100, "y": 88})
    expect(page.get_by_role("heading", name="Where does team5 sit?")).to_be_visible()
    expect(page.locator(".st-key-side_0")).to_contain_text(contest.documents[5].text)
    page.get_by_role("textbox", name="Search").fill("team7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Where does team7 sit?")).to_be_visible()
    expect(page.get_by_role("radio", name="Answers it")).to_have_count(0)
    expect(page.get_by_role("button", name="Complete the labels")).to_have_count(0)
    for name, chart in (
        ("Slices", "slices"),
        ("Cut-offs", "cut_offs"),
        ("Speed", "latency"),
        ("History", "history"),
    ):
        open_tab(page, name)
        expect(page.locator(f".st-key-{chart}")).to_contain_text(short)
    open_tab(page, "All figures")
    expect(page.locator("td").filter(has_text=short).first).to_be_attached()

    report = open_report(page, visitor, tmp_path / "report.html")
    expect(report.locator("figure .ytick").nth(1)).to_have_text(short)
    assert not [url for url in requests if url.endswith(("/x", "a.png"))]
    with ws.read() as db:
        assert [value(db, f"SELECT count(*) FROM {table}") for table in ("scores", "jobs")] == [
            0,
            0,
        ]
