"""Signing in with the identity provider."""

import pytest
from playwright.sync_api import expect

from tests.cockpit.console import Console
from tests.oidc.conftest import _provider, diary, provider, serve  # noqa: F401

BUTTON = "Sign in with 127.0.0.1"
pytestmark = pytest.mark.usefixtures("forgotten")


@pytest.fixture
def forgotten(context):
    """The provider remembers nobody."""
    context.clear_cookies()


def grant(console, **changes):
    """Read what the tab holds to refresh its token, after changing it."""
    return console.page.evaluate(
        """(changes) => {
            const key = Object.keys(sessionStorage).find((key) => key.startsWith("cockpit grant"));
            const grant = { ...JSON.parse(sessionStorage.getItem(key)), ...changes };
            sessionStorage.setItem(key, JSON.stringify(grant));
            return grant;
        }""",
        changes,
    )


def expire(console, token):
    grant(console, renewAt=0)
    console.page.evaluate(
        """(token) => sessionStorage.setItem(
            Object.keys(sessionStorage).find((key) => key.startsWith("cockpit provider token")), token)""",
        token,
    )


def test_it_returns_to_the_page_refreshes_and_keeps_a_form(console, serve, provider):  # noqa: F811
    url, page = serve(), console.page
    console.open(url, at="notes.write")
    console.press(BUTTON)
    expect(page.locator(".who")).to_contain_text("ada")
    assert page.url == f"{url}/cockpit#/notes.write"

    page.get_by_label("Tenant", exact=True).select_option("south")
    expect(page.locator(".who")).to_contain_text("Tenant south")
    before = grant(console, renewAt=0)
    console.go("notes.shared")
    expect(console.answer).to_contain_text("south")
    assert grant(console)["refreshToken"] != before["refreshToken"]

    console.go("notes.write")
    console.fill(text="Not saved yet")
    grant(console, refreshToken="ended")
    expire(console, provider.mint(url, exp=1))
    console.submit()
    expect(console.front).to_contain_text("Your session has ended")
    with page.expect_navigation(url=f"{url}/cockpit#/notes.write*"):
        console.press(BUTTON)
    expect(console.control("text")).to_have_value("Not saved yet")
    console.submit()
    expect(console.answer).to_contain_text("south")

    provider.requests()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".who")).to_have_text("Sign in")
    assert provider.requests() == ["/token/revocation"]


def test_tabs_share_one_sign_in_and_use_no_refresh_token_twice(console, context, serve, provider):  # noqa: F811
    url, second = serve(), Console(context.new_page())
    expired = provider.mint(url, exp=1)
    console.open(url, at="notes.write")
    console.press(BUTTON)
    expect(console.page.locator(".who")).to_contain_text("ada")

    expire(console, expired)
    second.open(url, at="notes.write")
    expect(second.page.locator(".who")).to_contain_text("ada")

    # Like a tab that the browser has put to sleep, it misses the other's refresh.
    expire(second, expired)
    second.page.goto(f"{url}/healthz")
    expire(console, expired)
    provider.requests()
    console.page.get_by_role("button", name="Search").click()
    expect(console.front).to_contain_text("notes.write")
    second.open(url, at="notes.read")
    expect(second.answer).to_contain_text("ada")
    assert provider.requests() == ["/token"]
    assert grant(second) == grant(console)


def test_a_refusal_and_an_answer_that_nobody_asked_for_are_shown(console, serve, provider):  # noqa: F811
    url = serve()
    provider.set(refuse=True)
    console.open(url, at="notes.write")
    console.press(BUTTON)
    expect(console.front).to_contain_text("The provider refused: access_denied")
    provider.requests()
    console.page.goto(f"{url}/cockpit?code=someone-elses&state=guessed")
    expect(console.front).to_contain_text("not begun in this tab")
    assert (console.page.url, provider.requests()) == (f"{url}/cockpit#/", [])
