"""reference.md, as a Markdown renderer shows it."""

import re

import pytest
from markdown_it import MarkdownIt

from capsmith.emit.surfaces.reference import emit
from capsmith.spec import load_spec
from tests.support.paths import ROOT

AWKWARD = "tests/services/awkward/spec.yaml"


def page(path):
    return MarkdownIt("commonmark").enable("table").render(emit(load_spec(ROOT / path))["reference.md"])


def test_a_capability_has_a_call_for_each_of_its_surfaces():
    html = page(AWKWARD)
    assert re.findall("<code>(.*)</code>", html.split("things.remove</code></h3>")[1])[:5] == [
        "awkward things remove KEY",
        "DELETE /things/{key}",
        "things_remove",
        "client.things.remove(key=...)",
        "client.things.remove({ key: ... })",
    ]
    assert "things_local" in html and "things.local(" not in html and "things local" not in html


def test_the_spec_s_text_stays_text():
    html = page(AWKWARD)
    assert not re.search("<(script|img|b|i|gone|pre)[ >]", html) and html.count("<h1>") == 1
    assert "<td>Get | &lt;i&gt;one&lt;/i&gt;.</td>" in html
    assert "<td>Two lines | and a bar.</td>" in html
    assert "<strong>bold</strong> and <code>&lt;code&gt;</code>" in html


def test_an_error_format_is_shown_with_its_codes_if_it_has_any():
    first, second = re.findall("an error is (.*)", page("tests/cases/diff/error_format_changed/new.yaml"))
    assert "$code" in first and "with the codes" not in first
    assert "with the codes" in second and "GONE" in second


@pytest.mark.parametrize("path", ["spec/capabilities.yaml", "tests/services/workshop/spec.yaml", AWKWARD])
def test_each_link_has_one_heading(path):
    html = page(path)
    titles = (re.sub("<.*?>", "", title) for title in re.findall(r"<h\d>(.*)</h\d>", html))
    anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    links = set(re.findall('href="#(.*?)"', html))
    assert links and [link for link in links if anchors.count(link) != 1] == []
