"""What is particular to the TypeScript client: its types, its package, and both places where it runs."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.clients.callers import Failed, compile_typescript
from tests.clients.scripted import answer
from tests.support.paths import ROOT
from tests.support.project import Project


@pytest.fixture(scope="module")
def package(workshop, tmp_path_factory):
    package = shutil.copytree(workshop.generated / "typescript", tmp_path_factory.mktemp("node") / "client")
    shutil.copy(Path(__file__).with_name("usage.ts"), package / "src")
    compile_typescript(package)
    return package


def node(package, code):
    command = ["node", "--input-type=module", "--eval", code]
    return subprocess.run(
        command, cwd=package, stdout=subprocess.PIPE, text=True, check=True, timeout=120
    ).stdout


def test_in_node(package, workshop_url):
    code = (
        f"import {{ run }} from './dist/usage.js'; console.log(JSON.stringify(await run({workshop_url!r})))"
    )
    assert set(json.loads(node(package, code))) == {"ok"}


def test_an_object_is_sent_as_its_to_json_says(package, scripted):
    server = scripted(answer({}))
    call = (
        f"new Client({{ url: {server.url!r} }}).echo.values({{ anything: [new URL('https://example.com')] }})"
    )
    node(package, f"import {{ Client }} from 'workshop-api'; await {call}")
    assert server.received[0].body == b'{"anything":["https://example.com/"]}'


def test_a_number_does_not_round_an_integer_silently(callers, workshop, scripted):
    def read(number):
        return callers("typescript", workshop)(scripted(answer({"ratio": number})).url, "echo.values")[
            "ratio"
        ]

    assert [float(read(whole)) for whole in (2**60, 1152921504606847000, 10**30)] == [2.0**60, 2.0**60, 1e30]
    with pytest.raises(Failed, match="ratio: 9007199254740993 would lose digits"):
        read(2**53 + 1)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is absent")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def page(browser, package):
    """A browser's page that finds the built client under /dist on any server."""
    with browser.new_page() as page:
        page.route(
            "**/dist/**", lambda route: route.fulfill(path=package / urlsplit(route.request.url).path[1:])
        )
        yield page


def test_in_a_browser(page, workshop_url):
    page.goto(f"{workshop_url}/healthz")
    assert set(page.evaluate("import('/dist/usage.js').then((usage) => usage.run('/'))")) == {"ok"}


def test_a_browser_takes_no_credential_to_another_origin(page, scripted):
    other = scripted(answer(4, access_control_allow_origin="*"))
    home = answer(b'<link rel="icon" href="data:,">', content_type="text/html")
    page.goto(scripted(home, answer(b"", 307, location=other.url)).url)
    call = """async (options) => {
        const { Client } = await import("/dist/index.js");
        return new Client({ url: "/", ...options }).count.running().catch((error) => error.name);
    }"""
    assert page.evaluate(call, {"token": "secret"}) == 4
    assert page.evaluate(call, {"headers": {"X-API-Key": "secret"}}) == "UnexpectedResponse"
    assert ["secret" in str(request.headers) for request in other.received] == [False]


def test_the_package_is_imported_by_name_and_needs_nothing(package):
    assert node(package, "import { Client } from 'workshop-api'; console.log(Client.name)") == "Client\n"
    assert "dependencies" not in json.loads((package / "package.json").read_text())


def test_a_doc_string_cannot_end_its_comment(package):
    assert r"Ends a comment *\/ or a string" in (package / "dist" / "client.d.ts").read_text()


def test_kairos_checked_in_client_compiles():
    compile_typescript(ROOT / "generated" / "typescript", "--noEmit")


AWKWARD = """
capsmith: 1
service: {name: awkward, version: v2, summary: '@ts-nocheck */'}
types:
  Client:
    fields:
      __proto__: bytes
      constructor: optional datetime
      a b: {type: integer, default: 9007199254740993}
  ClientInput: {fields: {date: Date}}
  Date: {enum: ['it''s', "\\u2028"]}
  Page: {type: map<Page> | list<Page> | null}
  Open: {open: true, fields: {id: integer}}
  Empty: {fields: {}}
  Fuller: {extends: Empty, fields: {file: file}}
  Wider: {extends: Open, fields: {more: optional string}}
  Either: {union: {empty: Empty, open: Open}, tag: type}
errors:
  client: {status: 400}
  open: {status: 409, fields: {message: string, name: Date}}
capabilities:
  constructor.then:
    summary: Everything at once.
    access: public
    http: POST /{toString}
    input:
      toString: string
      valueOf: {type: string, in: header, wire: X-V}
      hasOwnProperty: {type: bytes, in: query}
      all: {fields: {a: Client, b: ClientInput, c: Page, d: Fuller, e: Wider, f: Either}}
    output: Client | Fuller | Either | null
    errors: [client, open]
  plain.call:
    summary: Every object has these.
    access: public
    input: {constructor: optional string, toString: optional integer}
  delete.new.default:
    summary: Reserved words.
    access: public
    deprecated: '*/'
    output: stream<Page>
"""
WITHOUT_HTTP = """
capsmith: 1
service: {name: local, version: '1', summary: No routes.}
capabilities:
  only.here: {summary: Run., access: public, surfaces: [cli]}
"""


@pytest.mark.parametrize("spec", [AWKWARD, WITHOUT_HTTP], ids=["awkward", "without http"])
def test_any_accepted_spec_compiles(spec, tmp_path):
    # Also under the older library of a project that imports the source.
    compile_typescript(Project(tmp_path, spec).generated / "typescript", "--noEmit", "--lib", "es2020,dom")
