"""Capabilities of the kinds that other people's APIs have, and one that is added later."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: atlas, version: '1', summary: Find places., handlers: atlas}
types:
  Point: {fields: {x: integer, y: integer}}
errors:
  unmapped: {status: 404, doc: No such place.}
capabilities:
  places.near:
    summary: Echo.
    access: public
    http: GET /places?beta=true
    input: {points: {type: list<Point>, style: brackets}}
    output: json
  places.rename:
    summary: Echo.
    access: public
    http: PATCH /places#rename
    media_type: application/merge-patch+json
    input: {name: string}
    output: json
  places.exists:
    summary: Count its roads.
    access: public
    http: HEAD /places/{name}
    input: {name: string}
    output: {fields: {roads: {type: integer, in: header, wire: X-Roads}}}
    errors: [unmapped]
  places.find:
    summary: Echo.
    access: public
    http: GET /found
    input: {a: &any optional string, b: *any, c: *any, d: *any, e: *any, f: *any, g: *any, h: *any, i: *any}
    output: json
"""
HANDLERS = """
    from atlas_api.errors import Unmapped

    def places_near(ctx, request):
        return request.model_dump(exclude_unset=True)

    places_rename = places_find = places_near

    def places_exists(ctx, request):
        if request.name != "home":
            raise Unmapped
        return {"roads": 3}
"""
ADDED = """
  rivers.list:
    summary: List the rivers.
    access: public
    http: GET /rivers
    output: list<Point>
    examples: [{input: {}, output: [{x: 41, y: 42}]}]
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("atlas"), SPEC, {"places": HANDLERS}).serve() as url:
        yield url


def sent(console):
    console.settle()
    with console.page.expect_request("**/places*") as caught:
        console.submit()
    return caught.value


def test_brackets_follow_a_fixed_query(console, url):
    points = [{"x": 1, "y": 2}]
    console.open(url, at=f"places.near/form?points:={json.dumps(points)}")
    assert sent(console).url == f"{url}/places?beta=true&points%5B0%5D%5Bx%5D=1&points%5B0%5D%5By%5D=2"
    assert console.json() == {"points": points}


def test_a_body_has_its_declared_media_type(console, url):
    console.open(url, at="places.rename?name=home")
    assert sent(console).headers["content-type"] == "application/merge-patch+json"
    assert console.json() == {"name": "home"}


def test_head_shows_its_headers_or_its_status(console, url):
    assert console.open(url, at="places.exists?name=home").json() == {"X-Roads": 3}
    console.go("places.exists?name=away")
    expect(console.answer.get_by_role("alert")).to_contain_text("Not FoundHTTP 404")


def test_of_many_filters_only_the_unused_are_folded_away(console, url):
    console.open(url, at="places.find?i=set")
    expect(console.front.locator(".field-name:visible")).to_have_text(list("ABCDI"))
    console.press("4 more inputs")
    console.page.keyboard.type("typed")
    console.submit()
    assert console.json() == {"e": "typed", "i": "set"}


def test_a_capability_added_to_the_spec_gets_a_page(console, tmp_path):
    project = Project(tmp_path, SPEC)
    project.write(project.spec_path, SPEC + ADDED)
    assert project.capsmith("generate").returncode == 0
    with project.serve("--mock") as url:
        console.open(url).page.get_by_role("link", name="Rivers").click()
        expect(console.rows).to_have_text(["4142"])
