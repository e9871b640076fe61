"""What a form sends, as told by a service that echoes it."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

HUGE = 2**63 - 1
EVERYTHING = {
    "text": "two\r\nlines ",
    "maybe": None,
    "count": HUGE,
    "ratio": 0.1,
    "flag": False,
    "day": "2027-01-31",
    "moment": "2027-01-31T09:30:00.250000+02:00",
    "blob": "AP8=",
    "anything": {"constructor": [HUGE * 1000, 1.0, "12"], "__proto__": None},
    "level": 2,
    "either": "12",
    "tags": [],
    "scores": {"a.b": -HUGE},
    "tree": {"label": "", "children": [{"label": "leaf"}], "Twin-Tree": {"label": "twin"}},
    "nest": [1, [2, []]],
    "shape": {"kind": "square", "side": 3},
    "wheel": {"Wheel-Kind": "round", "radius": 1.5},
    "loose": {"known": "k", "other": [True]},
}


@pytest.fixture
def values(console, workshop_url):
    return console.open(workshop_url, "master", "echo.values")


def sent(console):
    with console.page.expect_request("**/v1/**") as request:
        console.submit()
    expect(console.answer.locator(".answer")).to_be_visible()
    return json.loads(request.value.post_data)


def type_entry(console, key, value):
    console.page.keyboard.type(key)
    console.page.keyboard.press("Tab")
    console.page.keyboard.type(value)


def test_each_type_has_a_control(values):
    assert sent(values) == {}
    values.fill(count=f" +{HUGE}", ratio="-.5", day="2027-01-31", moment="2027-01-31T09:30", anything="plain")
    values.field("flag").get_by_label("No", exact=True).check()
    values.control("level").select_option("2")
    values.press("Add item", values.field("tags"))
    values.page.keyboard.type("a,b")
    values.press("Add entry", values.field("scores"))
    type_entry(values, "first", "7")
    values.press("Fill in", values.field("tree"))
    values.page.keyboard.type("root")
    values.control("shape").select_option("circle")
    values.control("shape", "radius").fill("2")
    values.control("either").select_option("string")
    values.page.get_by_label("Either as string").fill("12")
    values.press("Send empty for Text")
    values.press("Send null for Maybe")
    assert values.violations() == []
    assert sent(values) == {
        "text": "",
        "maybe": None,
        "count": HUGE,
        "ratio": -0.5,
        "flag": False,
        "day": "2027-01-31",
        "moment": "2027-01-31T00:30:00Z",
        "anything": "plain",
        "level": 2,
        "either": "12",
        "tags": ["a,b"],
        "scores": {"first": 7},
        "tree": {"label": "root"},
        "shape": {"kind": "circle", "radius": 2},
    }
    expect(values.answer).to_contain_text(f"{HUGE:,}")
    assert values.json()["count"] == HUGE


def test_a_long_forms_answer_comes_into_view(values):
    values.fill(anything="[URGENT] Server is down")
    values.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert sent(values) == {"anything": "[URGENT] Server is down"}
    expect(values.answer.locator(".answer-bar")).to_be_in_viewport()


def test_a_value_survives_json_the_fields_and_the_address(values):
    values.press("More for this form")
    values.choose("Edit as JSON")
    values.front.locator("textarea").fill(json.dumps(EVERYTHING))
    values.press("More for this form")
    values.choose("Edit as fields")
    expect(values.control("count")).to_have_value(str(HUGE))
    # As text, since 1.0 equals 1.
    assert json.dumps(sent(values)) == json.dumps(EVERYTHING)
    values.page.reload()
    assert json.dumps(sent(values)) == json.dumps(EVERYTHING)


def test_json_that_the_fields_cannot_hold_stays_json(values):
    values.press("More for this form")
    values.choose("Edit as JSON")
    values.front.locator("textarea").fill('{"tree": {"label": "a", "colour": "red"}}')
    values.press("More for this form")
    values.choose("Edit as fields")
    expect(values.front).to_contain_text("The fields cannot hold tree")
    values.submit()
    expect(values.front.locator(".field-error")).to_contain_text("tree.colour")


def test_mistakes_are_shown_at_their_fields(values):
    values.fill(count="1,5", anything='{"a": }')
    for key in ("a", "a"):
        values.press("Add entry", values.field("scores"))
        type_entry(values, key, "1")
    values.submit()
    for key, words in {"count": "whole number", "anything": "not valid JSON", "scores": "twice"}.items():
        expect(values.field(key)).to_contain_text(words)

    values.go("echo.values?code=X&id=7&tags[]=a&tags[]=a&answer=MAYBE")
    for key in ("code", "id", "tags", "answer"):
        expect(values.field(key).locator("> .field-error")).not_to_be_empty()


def test_inputs_travel_in_the_path_the_query_and_the_headers(console, workshop_url):
    console.open(workshop_url, "master", "echo.located/form?tags[]=a%26b&tags[]=c+d&sizes:=[1,2]")
    console.fill(name="a/b?c#d%é $&", number=str(HUGE), **{"X-Trace": "t-1"})
    console.submit()
    assert console.json() == {
        "name": "a/b?c#d%é $&",
        "number": HUGE,
        "tags": ["a&b", "c+d"],
        "sizes": [1, 2],
        "answer": "NO",
        "X-Trace": "t-1",
    }
    for key, text, words in (("X-Trace", "é", "printable ASCII"), ("name", "..", "cannot be empty")):
        console.fill(**{key: text})
        console.submit()
        expect(console.field(key)).to_contain_text(words)

    console.go("echo.headed?tag=v7")
    assert console.json() == {"ETag": "v7", "length": 2}


def test_bodies_that_are_forms_or_lists(console, workshop_url):
    note = quote('{"title":"n"}')
    console.open(workshop_url, "master", f"echo.form?text=a%26b%3D+%0Ac&tags[]=x&tags[]=y&note:={note}")
    console.submit()
    assert console.json() == {"text": "a&b=+\nc", "tags": ["x", "y"], "note": {"title": "n", "pinned": False}}
    console.go("echo.list?items:=[3,4]")
    console.submit()
    assert console.json() == [3, 4]
