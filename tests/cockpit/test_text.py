"""Markup stays text wherever it comes from, and secrets stay hidden."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.project import Project

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
SPEC = """
capsmith: 1
service: {name: notes, version: '1', summary: "MARKUP", handlers: notes}
groups: {notes: "MARKUP"}
types:
  Mood: {enum: ["MARKUP", constructor]}
  Note:
    fields:
      id: {type: string, doc: "MARKUP"}
      mood: Mood
      home: string
      body: {type: string, display: long_text}
      change: {type: string, display: diff}
      extra: map<string>
      pin: {type: string, secret: true}
  Lock: {fields: {name: string, code: {type: string, secret: true}}}
  Pin: {type: string, secret: true}
  Safe: {type: Lock, secret: true}
errors:
  torn: {status: 409, doc: Torn., fields: {where: string}}
capabilities:
  notes.list:
    summary: "MARKUP"
    doc: "MARKUP `MARKUP` [here](javascript:alert(1)) [there](https://example.com/a)"
    access: public
    http: GET /notes
    input:
      mood: {type: optional Mood, doc: "MARKUP"}
      after: {type: optional integer, minimum: -9223372036854775808}
    output: list<Note>
    errors: [torn]
  notes.count:
    summary: Take what no browser can send.
    access: public
    http: GET /count
    encoding: json
    input: {words: string}
    output: integer
  notes.unlock:
    summary: Count the locks.
    access: public
    effect: read
    input: {word: {type: string, secret: true}, locks: list<Lock>}
    output: integer
  notes.pin: {summary: Tell., access: public, output: Pin}
  notes.pins: {summary: Tell., access: public, output: page<Pin>}
  notes.safes: {summary: Tell., access: public, output: stream<Safe>}
""".replace("MARKUP", MARKUP)
HANDLERS = f"""
    from notes_api.errors import Torn

    MARKUP = {MARKUP!r}

    def notes_list(ctx, request):
        if request.mood:
            raise Torn(MARKUP, where=MARKUP)
        change = f"--- a\\n+++ b\\n@@ -4,2 +4,2 @@\\n same\\n-was {{MARKUP}} here\\n+was new here\\n"
        return [dict(
            id=MARKUP, mood=MARKUP, home="javascript:alert(1)", body=MARKUP, change=change,
            extra={{MARKUP: MARKUP}}, pin="pin-1234",
        )]

    def notes_count(ctx, request):
        return len(request.words)

    def notes_unlock(ctx, request):
        return len(request.locks)

    def notes_pin(ctx, request):
        return "pin-1234"

    def notes_pins(ctx, request):
        return dict(items=["pin-1234"], next_cursor=None)

    def notes_safes(ctx, request):
        yield dict(name="pin-1234", code="c")
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("notes"), SPEC, {"notes": HANDLERS}).serve() as url:
        yield url


def test_markup_in_values_docs_and_errors_is_text(console, url):
    page = console.open(url).page
    console.press(f"Details of {MARKUP}")
    for place in (
        ".page-title",
        ".about strong",
        ".prose code",
        ".field-notes",
        ".badge",
        "pre",
        ".diff",
        "dt",
    ):
        expect(page.locator(f"main {place}").filter(has_text=MARKUP).first).to_be_visible()
    expect(page.locator(".diff .added")).to_have_text("5+was new here")
    expect(page.locator(".diff .added mark")).to_have_text("new")
    expect(page.locator("img, b, a[href^=javascript]")).to_have_count(0)
    expect(page.get_by_role("link", name="there")).to_have_attribute("href", "https://example.com/a")
    assert console.violations() == []

    console.control("mood").select_option(index=1)
    expect(console.answer.get_by_role("alert")).to_contain_text(f"{MARKUP}Where: {MARKUP}")
    expect(page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize("name", ["list", "pin", "pins", "safes"])
def test_a_secret_in_an_answer_shows_only_when_asked_for(console, url, name):
    console.open(url, at=f"notes.{name}").submit()
    if name == "list":
        console.press(f"Details of {MARKUP}")
    expect(console.answer.locator(".secret")).to_be_visible()
    assert "pin-1234" not in console.page.content()
    assert "pin-1234" not in json.dumps(console.json())
    console.press("View")
    console.press("Show")
    expect(console.answer).to_contain_text("pin-1234")


def test_a_read_leaves_its_secrets_out_of_its_link(console, url):
    console.open(url, at="notes.unlock").press("Add item")
    console.fill(word="sesame", name="front", code="tumbler")
    console.submit()
    assert console.json() == 1
    console.press("Copy link")
    link = console.page.evaluate("navigator.clipboard.readText()")
    assert link == f"{url}/cockpit#/notes.unlock/form?locks:=%5B%7B%22name%22%3A%22front%22%7D%5D"


def test_what_a_browser_cannot_send_is_refused_and_its_curl_works(console, url):
    console.open(url, at="notes.count?words=four")
    expect(console.answer).to_contain_text("A browser cannot send GET with a body.")
    assert subprocess.run(console.snippet("curl"), shell=True, capture_output=True).stdout == b"4"
