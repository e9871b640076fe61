"""Wherever the app is put, and however its token travels."""

import re
import sys
from textwrap import dedent

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.project import Project
from tests.support.servers import serving

SPEC = """
capsmith: 1
service: {name: NAME, version: '1', summary: Greet., handlers: greeter, auth: AUTH, errors: [closed]}
errors:
  closed: {status: 503, doc: The desk is closed.}
capabilities:
  hello.get:
    summary: Greet the caller.
    access: authenticated
    http: GET /hello
    input: {note: optional string}
    output: {fields: {to: string}}
  hello.revoke: {summary: Refuse this token from now on., access: authenticated}
"""
HANDLERS = {
    "__init__": """
        from NAME_api.errors import Closed
        from capsmith.runtime import Caller

        revoked = set()

        def authenticate(state, token):
            if token.endswith("late"):
                raise Closed
            return None if token in revoked else Caller(token.partition("#")[0])
    """,
    "hello": """
        from greeter import revoked

        def hello_get(ctx, request):
            return {"to": ctx.caller.subject}

        def hello_revoke(ctx, request):
            revoked.add(ctx.caller.subject)
    """,
}
# Mounted under one path, and behind what a proxy does to another: it strips its prefix and tells nobody.
OUTER = """
    from fastapi import FastAPI
    from workshop_api.asgi import app as inner

    outer = FastAPI()
    outer.mount("/tools/work shop", inner)

    async def app(scope, receive, send):
        if scope.get("path", "").startswith("/proxied/"):
            cut = len("/proxied")
            return await inner(scope | {key: scope[key][cut:] for key in ("path", "raw_path")}, receive, send)
        await outer(scope, receive, send)
"""


def greeter(folder, name, auth):
    handlers = {module: source.replace("NAME", name) for module, source in HANDLERS.items()}
    return Project(folder, SPEC.replace("NAME", name).replace("AUTH", auth), handlers)


def test_it_works_under_any_path(console, workshop, tmp_path):
    (tmp_path / "outer.py").write_text(dedent(OUTER))
    with serving([sys.executable, "-m", "uvicorn", "outer:app"], workshop.env, tmp_path) as url:
        for base in (f"{url}/tools/work%20shop", f"{url}/proxied"):
            console.open(base, "master", "echo.values?text=there")
            assert console.json() == {"text": "there"}
            assert f"{base}/v1/echo/values" in console.snippet("curl")
            console.page.goto(f"{base}/cockpit/#/bench.whoami")
            expect(console.answer).to_contain_text("master")


def test_basic_credentials_and_signing_in_again_without_losing_the_form(console, tmp_path):
    def sign_in(password):
        console.page.get_by_label("User name").fill("zoë")
        console.page.get_by_label("Password").fill(password)
        console.submit()

    with greeter(tmp_path, "basic", "basic").serve() as url:
        console.open(url)
        sign_in("late")
        expect(console.front).to_contain_text("The desk is closed.")
        sign_in("p:1 ")
        assert console.json() == {"to": "zoë:p:1 "}

        console.fill(note="half written")
        httpx2.post(f"{url}/hello/revoke", auth=("zoë", "p:1 ")).raise_for_status()
        console.submit()
        expect(console.front).to_contain_text("Your session has ended")
        sign_in("p:1 #2")
        expect(console.page.locator("dialog")).to_have_count(0)
        expect(console.control("note")).to_have_value("half written")


def test_a_token_in_a_header_of_its_own(console, tmp_path):
    with greeter(tmp_path, "keyed", "{header: X-API-Key}").serve() as url:
        console.open(url, "k-1")
        assert console.json() == {"to": "k-1"}
        assert '-H "X-API-Key: $KEYED_TOKEN"' in console.snippet("curl")


def test_without_a_token_it_offers_what_is_public(console, workshop_url):
    console.open(workshop_url, at="count.running")
    assert console.json() >= 0
    expect(console.page.locator(".sidebar nav a")).to_have_text(["Count", "Bench"])


@pytest.mark.parametrize(("token", "shown"), [("lodger", "north"), ("apprentice", "acts for a tenant")])
def test_a_capability_may_need_a_tenant(console, workshop_url, token, shown):
    expect(console.open(workshop_url, token, "bench.shelf").front).to_contain_text(shown)


def test_the_page_loads_only_its_own_files_and_only_the_open_group(console, workshop_url):
    requested = []
    console.page.on("request", lambda request: requested.append(request.url))
    console.open(workshop_url, at="count.running").settle()
    assert all(url.startswith(f"{workshop_url}/") for url in requested)
    described = {url.rpartition("/description/")[2] for url in requested if "/description/" in url}
    assert described == {"index.json", "types.json", "groups/count.json"}

    policy = httpx2.get(f"{workshop_url}/cockpit").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_assets_are_kept_by_edition_and_only_listed_files_are_served(workshop_url):
    page = httpx2.get(f"{workshop_url}/cockpit")
    assert httpx2.get(page.url, headers={"if-none-match": page.headers["etag"]}).status_code == 304
    script = re.search(r'src="(.*?)"', page.text)[1]
    assert "immutable" in httpx2.get(f"{workshop_url}/{script}").headers["cache-control"]
    assert httpx2.get(f"{workshop_url}/cockpit/assets/other/main.js").headers["cache-control"] == "no-store"
    for path in ("assets/1/%2e%2e/routes.py", "description/%2e%2e/openapi.json", "assets/1/core"):
        assert httpx2.get(f"{workshop_url}/cockpit/{path}").status_code == 404


def test_it_can_be_turned_off(workshop):
    with workshop.serve("--no-cockpit") as url:
        for path in ("", "/caller", "/description/index.json"):
            assert httpx2.get(f"{url}/cockpit{path}").status_code == 404
