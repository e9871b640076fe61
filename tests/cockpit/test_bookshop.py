"""An operator's day in a service that the Cockpit knows only from its spec."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.cockpit.console import Console

CLERK = {"authorization": "Bearer clerk"}
TIDES = "9780000000000"


@pytest.fixture(scope="module")
def url(bookshop):
    with bookshop.serve() as url, httpx2.Client(headers=CLERK) as client:
        for number, title in enumerate(["Tides", "Moss", "Ferns", "Ice", "Salt"]):
            book = {
                "isbn": f"978000000000{number}",
                "title": title,
                "subtitle": "A year of it",
                "format": ["paper", "ebook"][number % 2],
                "price_cents": 900 + 50 * number,
            }
            client.post(f"{url}/api/books", json=book).raise_for_status()
        yield url


def stored(url, isbn):
    return httpx2.get(f"{url}/api/books/{isbn}", headers=CLERK)


def test_a_group_opens_on_its_list_which_filters_sorts_and_pages(console, url):
    console.open(url, "clerk")
    expect(console.rows).to_contain_text(["Ferns", "Ice", "Moss", "Salt", "Tides"])
    console.press("Price cents")
    expect(console.rows).to_contain_text(["Tides", "Moss", "Ferns", "Ice", "Salt"])
    assert console.violations() == []

    console.control("format").select_option("ebook")
    expect(console.rows).to_have_count(2)
    console.control("format").select_option("audio")
    expect(console.answer).to_contain_text("Nothing matches")

    console.go("books.list?limit=2")
    for count in (2, 4):
        expect(console.rows).to_have_count(count)
        console.press("Load more")
    expect(console.rows).to_have_count(5)
    expect(console.answer.get_by_text("Load more")).to_be_hidden()
    assert len(console.json()["items"]) == 5


def test_a_change_keeps_the_loaded_pages_and_the_place_of_the_keyboard(console, url):
    console.open(url, "clerk", "books.list?limit=2").press("Load more")
    console.act("9780000000004", "Update")
    console.fill(subtitle="Second page")
    console.submit()
    console.page.keyboard.press("Escape")
    expect(console.page.get_by_label("Actions for 9780000000004")).to_be_focused()
    expect(console.rows).to_contain_text(["Ferns", "Ice", "Moss", "Second page"])


def test_a_shared_address_shows_the_same_read_in_another_tab(console, context, url):
    console.open(url, "clerk")
    console.control("format").select_option("ebook")
    console.press("Copy link")
    link = console.page.evaluate("navigator.clipboard.readText()")
    assert link == console.page.url == f"{url}/cockpit#/books.list?format=ebook"

    other = Console(context.new_page())
    other.page.goto(link)
    expect(other.rows).to_contain_text(["Ice", "Moss"])
    expect(other.rows).to_have_count(2)

    console.press("Sign out", console.page)
    expect(other.page.locator("h1")).to_have_text("Sign in to Bookshop")
    assert other.page.evaluate("JSON.stringify([sessionStorage, localStorage])") == "[{},{}]"


def test_a_book_is_added_changed_and_removed(console, url):
    isbn = "9781111111111"
    console.open(url, "clerk").press("Add")
    console.fill(isbn="12", title="Kelp")
    console.submit()
    expect(console.field("price_cents")).to_contain_text("This is required.")
    console.fill(price_cents="700", subtitle="Below")
    console.submit()
    expect(console.field("isbn").locator(".field-error")).to_contain_text("Thirteen digits")
    expect(console.control("isbn")).to_be_focused()
    assert console.violations() == []
    console.fill(isbn=isbn)
    console.submit()
    console.page.keyboard.press("Escape")

    console.act(isbn, "Update")
    expect(console.control("isbn")).to_have_value(isbn)
    console.fill(title="Kelp forests")
    console.submit()
    assert stored(url, isbn).json()["subtitle"] == "Below"
    console.press("Back to the form")
    console.press("Send null for Subtitle")
    console.submit()
    assert stored(url, isbn).json()["subtitle"] is None
    console.page.keyboard.press("Escape")

    console.rows.filter(has_text="Kelp forests").get_by_role("link").click()
    expect(console.page.locator("h1")).to_have_text(f"Books / {isbn}")
    console.press("Remove")
    console.submit()
    expect(console.page.get_by_role("alertdialog")).to_contain_text(isbn)
    console.press("Cancel")
    assert stored(url, isbn).status_code == 200
    console.submit()
    console.press("Remove")
    expect(console.page.locator("h1")).to_have_text("Books")
    assert stored(url, isbn).status_code == 404


def test_a_row_leads_to_another_group_and_a_secret_stays_out_of_sight(console, url):
    console.open(url, "customer").act(TIDES, "Orders: Place")
    console.control("payment").select_option("card")
    console.fill(number="4111-secret", quantity="3")
    expect(console.control("number")).to_have_attribute("type", "password")
    for language in ("CLI", "curl", "Python", "TypeScript"):
        code = console.snippet(language)
        assert "<number>" in code and "4111" not in code and "customer" not in code
    console.submit()
    assert console.json()["total_cents"] == 2700
    assert "4111" not in console.page.url


def test_a_change_is_sent_once_and_tells_of_its_failure_though_its_dialog_was_closed(console, url):
    held = []
    console.open(url, "customer").act(TIDES, "Orders: Place")
    console.page.route("**/api/orders", lambda route: held.append(route))
    console.control("payment").select_option("voucher")
    console.fill(isbn="9789999999991", code="SPRING")
    with console.page.expect_request("**/api/orders"):
        console.front.locator("[type=submit]").dblclick()
    console.press("Close")
    expect(console.page.locator("dialog")).to_have_count(0)
    (request,) = held
    request.continue_()
    expect(console.page.locator("dialog")).to_contain_text("No book has this ISBN.")


def test_a_caller_sees_only_what_they_may_do(console, url):
    console.open(url, "customer")
    expect(console.page.locator(".who")).to_contain_text("customer")
    console.press(f"Actions for {TIDES}")
    expect(console.page.locator(".menu:popover-open > *")).to_have_text(["Details", "Orders: Place"])
    expect(console.page.get_by_role("button", name="Add", exact=True)).to_have_count(0)
    console.press("Search", console.page)
    expect(console.front.locator("code")).to_have_text(["books.list", "books.get", "orders.place"])
    for query, first in [("buy a book", "orders.place"), ("book_list", "books.list")]:
        console.page.get_by_label("Search capabilities").fill(query)
        expect(console.front.locator("code").first).to_have_text(first)
    console.go("books.remove")
    expect(console.front).to_contain_text("This needs the permission books.manage.")


def test_an_address_never_makes_a_change(console, url):
    console.open(url, "clerk", f"books.update?isbn={TIDES}&title=Gone")
    expect(console.control("title")).to_have_value("Gone")
    assert stored(url, TIDES).json()["title"] == "Tides"


def test_a_wrong_token_is_refused_and_the_right_one_goes_on_to_the_address(console, url):
    console.open(url, at=f"books.get?isbn={TIDES}")
    for token in ("nobody", "ключ"):
        console.page.get_by_label("Token").fill(token)
        console.submit()
        expect(console.page.get_by_role("alert")).to_contain_text("does not accept")
    assert console.violations() == []
    console.page.get_by_label("Token").fill(" Bearer clerk ")
    console.submit()
    expect(console.answer).to_contain_text("Tides")


def test_the_keyboard_alone_finds_and_runs_a_capability(console, url):
    console.open(url, "clerk").settle()
    keyboard = console.page.keyboard
    keyboard.press("/")
    keyboard.type("show one book")
    keyboard.press("Enter")
    expect(console.control("isbn")).to_be_visible()
    for _ in range(12):
        keyboard.press("Tab")
        if console.control("isbn").evaluate("input => input === document.activeElement"):
            break
    expect(console.field("isbn").locator("datalist option")).to_have_count(5)
    keyboard.type("9789999999991")
    keyboard.press("Enter")
    expect(console.answer).to_contain_text("No book has this ISBN.")


def test_a_phone_in_the_dark_needs_no_sideways_scrolling(console, url):
    console.page.set_viewport_size({"width": 360, "height": 740})
    console.page.emulate_media(color_scheme="dark")
    console.open(url, "clerk")
    expect(console.rows).to_have_count(5)
    assert console.violations() == []
    console.press("Menu", console.page)
    console.page.get_by_role("link", name="Orders").click()
    expect(console.control("isbn")).to_be_visible()
    assert console.page.evaluate("document.documentElement.scrollWidth") <= 360

    console.press("Menu", console.page)
    console.press("Search", console.page)
    console.front.get_by_text("books.add").click()
    expect(console.page.locator(".sidebar nav")).to_be_hidden()


def test_failures_of_the_network_are_told_and_can_be_tried_again(console, url):
    console.open(url, "clerk").settle()
    console.page.route("**/api/books", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    console.submit()
    expect(console.answer).to_contain_text(re.compile("HTTP 502.*<h1>Bad gateway</h1>"))
    console.page.route("**/groups/orders.json", lambda route: route.abort(), times=1)
    console.go("orders")
    expect(console.front).to_contain_text("cannot be reached")
    console.press("Try again")
    expect(console.control("payment")).to_be_visible()
