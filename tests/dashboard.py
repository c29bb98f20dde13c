"""A real dashboard server and a real Chromium, for browser tests and benchmarks."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.ports import free_port

TIMEOUT_MS = 90_000
# For a script that has no `.streamlit` folder beside it.
PRIVATE = ("--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false")

expect.set_options(timeout=TIMEOUT_MS)


class Dashboard:
    """`evalkit app` on a workspace folder, in a process of its own, or `streamlit run script`."""

    def __init__(self, home, *options, script=None, python=sys.executable):
        self.home = home
        self.port = free_port()
        server = (
            ["streamlit", "run", script, "--server.port"]
            if script
            else ["evalkit", "app", "--port"]
        )
        self.command = [python, "-m", *server, str(self.port), *options]
        self.process = None

    def url(self, page="", **query):
        selections = f"?{urlencode(query, doseq=True)}" if query else ""
        return f"http://127.0.0.1:{self.port}/{page}{selections}"

    def start(self):
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        environment = {"EVALKIT_HOME": str(self.home), "STREAMLIT_SERVER_HEADLESS": "true"}
        self.process = subprocess.Popen(
            self.command, env=os.environ | environment, stdout=self._log, stderr=self._log
        )
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(self.url("_stcore/health")).close()
                return self
            except OSError:
                time.sleep(0.1)
        self.stop()
        raise RuntimeError(f"The dashboard did not start:\n{self.log}")

    def stop(self):
        """End the server as a power cut would."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, outside=None, **options):
    """A new visitor. Requests past loopback are stopped, and their URLs added to `outside`."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 900}} | options)
    context.set_default_timeout(TIMEOUT_MS)

    def leaves(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    if outside is not None:
        context.route(leaves, stop)
    return context.new_page()


def settle(page):
    """Wait until the page is drawn and its script is at rest."""
    at_rest = '[data-testid="stApp"][data-test-script-state="notRunning"]'
    page.locator('[data-testid="stElementContainer"]').first.wait_for(state="attached")
    for _ in range(2):
        page.wait_for_timeout(150)
        page.locator(at_rest).wait_for(state="attached")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def type_in(page, field, text):
    """Fill in a field, given as a locator or by its label, and leave it."""
    box = page.get_by_label(field, exact=True).first if isinstance(field, str) else field
    box.fill(text)
    box.blur()
    settle(page)


def choose(page, label, option):
    """Pick an option of the select box with this label."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


PAGES = ("", "documents", "generate", "dimensions", "curate", "evaluate", "compare", "settings")


def go_to(page, name):
    """Change page by the navigation bar, so that the visitor stays the same one."""
    page.get_by_test_id("stTopNavLink").filter(has_text=name or "Home").first.click()
    expect(page.get_by_role("heading", name=name or "evalkit", level=1)).to_be_visible()
    settle(page)


def tour(page):
    """Stop at every page and each of its tabs or steps, with all unfolded, and name the stop."""
    for name in PAGES:
        go_to(page, name)
        steps = page.locator('[role=tab], .stElementContainer[class*="st-key-step_"] button')
        for number in range(max(steps.count(), 1)):
            if number:
                steps.nth(number).click()
                settle(page)
            folded = page.locator(
                "[data-testid=stExpander] > details:not([open]) > summary:visible"
            )
            for _ in range(folded.count()):
                if folded.count():
                    folded.first.click()
                    settle(page)
            yield f"{name or 'home'}-{number}"
