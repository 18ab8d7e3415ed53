"""Pages are opened from disk in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH, so the HTML page was not tested in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page. The test fails if the page raises an error, breaks its own policy or fetches anything."""
    page = browser.new_page()
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def open_page(text):
        (tmp_path / "report.html").write_bytes(text.encode())
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []
