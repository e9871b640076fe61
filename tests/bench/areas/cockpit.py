import shutil
from functools import partial

from playwright.sync_api import sync_playwright

from tests.bench.depot import PER_GROUP, depot
from tests.bench.measuring import Row, medians, sizes
from tests.cockpit.conftest import QUIET
from tests.cockpit.console import Console

ROWS = 50
# Timed inside the page, since asking it from outside would add the wait between two questions.
STOPWATCH = """
window.usable = new Promise((done) => {
  new MutationObserver((changes, observer) => {
    if (!document.querySelector("main tr.summary")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
  }).observe(document, { childList: true, subtree: true });
});
"""


def rows(folder):
    with sync_playwright() as playwright, depot(folder, 10).serve() as small:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        for count in sizes(1000, large=10_000):
            with depot(folder, count).serve() as large:
                measures = (
                    partial(_first_page, browser, large, count),
                    partial(_first_page, browser, small, 10),
                )
                work = f"Cockpit: first page usable, {count:,} capabilities"
                ceiling = 2 if count == 1000 else None
                yield Row(work, "Ten capabilities", medians(*measures), "ms", ceiling=ceiling)


def _first_page(browser, url, count):
    """Seconds from the start of navigation, signed in and with an empty cache, until rows are painted."""
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        console = Console(context.new_page())
        console.open(url, "secret").settle()
        console.page.goto("about:blank")
        context.new_cdp_session(console.page).send("Network.clearBrowserCache")
        console.page.add_init_script(STOPWATCH)
        console.open(url)
        seconds = console.page.evaluate("usable")
        assert console.rows.filter(has_text="Oak shelf").count() == ROWS
        assert console.page.locator(".sidebar [data-group]").count() == count // PER_GROUP
        assert console.faults == []
    return seconds
