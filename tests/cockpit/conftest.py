import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cockpit.console import Console

# Without these, Chromium calls home at every start.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Spares a new process for each tab, and one kept in reserve.
FRUGAL = ["--renderer-process-limit=1", "--disable-site-isolation-trials"]
PATIENCE = 60_000


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET + FRUGAL)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def context(browser):
    """One for all tests, so that they share its cache. A tab's token goes when the tab closes."""
    context = browser.new_context(
        viewport={"width": 1360, "height": 900},
        locale="en-US",
        reduced_motion="reduce",
        timezone_id="Asia/Tokyo",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE)
    context.new_page()  # Keeps the renderer's process alive between tests.
    return context


@pytest.fixture
def console(context):
    console = Console(context.new_page())
    yield console
    for page in context.pages[1:]:
        page.close()
    assert console.faults == []
