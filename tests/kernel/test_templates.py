import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.kernel import TooLarge
from kairo.kernel.limits import Budget
from kairo.kernel.syntax import Scan
from kairo.kernel.template import Library, Template
from tests.support.paths import outside


def render(text, values, /, **partials):
    return Template(text, Library(partials)).render(values, Budget())


@pytest.mark.parametrize(
    "part", ["comments", "delimiters", "interpolation", "inverted", "partials", "sections"]
)
def test_the_mustache_specification(part):
    cases = json.loads(outside(f"data/mustache-spec/{part}.json").read_bytes())["tests"]
    assert cases
    for case in cases:
        rendered = render(case["template"], case["data"], **case.get("partials", {}))
        # Nothing is escaped, by design.
        expected = html.unescape(case["expected"]) if "HTML Escaping" in case["name"] else case["expected"]
        assert rendered == expected, case["name"]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("{{x}}", """"a" & <b> 'c'""", """"a" & <b> 'c'"""),
        ('{} {{x}} {"a": 1}', "v", '{} v {"a": 1}'),
        ('{"a": {"b": {{x}}}}', 1, '{"a": {"b": 1}}'),
        (r"\n C:\users {{x}}", r"\u12 \1 \g<0>", r"\n C:\users \u12 \1 \g<0>"),
        ("{{x}} {{other}}", "{{other}} {{> p}}", "{{other}} {{> p}} OTHER"),
        ("{{x}}", False, "false"),
        ("{{x}}", 0, "0"),
        ("{{x}}", ["é", None, {"a": True}], '["é", null, {"a": true}]'),
        ("{{#x}}[{{title}}{{__class__}}]{{/x}}{{x.upper}}{{x.0}}", "text", "[]"),
        ("{{x.items}}{{x.keys}}{{x.a/b}}", {"a/b": 1}, "1"),
        ("{{x.1}}{{x.2}}", ["a", "b"], "b"),
        ("{{#x}}{{other}},{{/x}}", [None, 1], "OTHER,OTHER,"),
        ("[{{.}}]", 1, "[]"),
        ("see {{> p}}.", 1, "see a\n1\n."),
        ("{{x}} {{#x}}\n{{/x}} {{! a }}\n {{! b }}\t\r\nc", 1, "1 \n \nc"),
        ("\t{{> p}}\n", "1\n2", "\ta\n\t1\n2\n"),
        ("{{=<% %>=}}{% for %} {{x}} <%x%>", 1, "{% for %} {{x}} 1"),
        ("100% {%} {#1} %}", 1, "100% {%} {#1} %}"),
    ],
)
def test_text_and_values_stay_as_they_are(text, value, expected):
    assert render(text, {"x": value, "other": "OTHER"}, p="a\n{{x}}\n") == expected


@given(st.text(), st.text(" \t\r\nab", max_size=8), st.integers(0, 350))
def test_any_value_and_any_number_of_lines_pass_unchanged(value, line, count):
    around = f"{line}\n" * count
    assert render(f"{around}{{{{x}}}}{around}", {"x": value}) == around + value + around


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("{{#if x}}a{{/if}}", "{{#name}}"),
        ("{{#unless x}}a{{/unless}}", "{{^name}}"),
        ("{{#each xs}}a{{/each}}", "{{.}}"),
        ("{{#x}}a{{else}}b{{/x}}", "{{^name}}"),
        ("{{this.name}}", "{{.}}"),
        ("{{ x | upper }}", "filters"),
        ("{{x[0]}}", "items.0"),
        ('{{"a": 1}}', "no doubling"),
        ("{{{x}}: 1}", "space"),
        ("{% for x in xs %}", "{{#name}}"),
        ("{%- endif -%}", "{{#name}}"),
        ("{# say {{x}} #}", "delimiters"),
        *((text, "delimiters") for text in ("{{@index}}", "{{../x}}", "{{.Name}}", "{{x()}}", "{{}}", "{{x")),
        *((text, "") for text in ("{{#x}}", "{{/x}}", "{{=a=}}", "{{> a b}}", "{{$block}}", "{{")),
    ],
)
def test_other_languages_are_refused(text, hint):
    [fault] = Scan(f"first\n{text}").faults
    assert fault.offset >= 6
    assert hint in fault.hint


@given(st.lists(st.sampled_from([*"{}#^/!>&= \n.%ab", "{{", "}}", "{{#a}}", "{{/a}}", "{{=| |=}}", "|"])))
def test_whatever_is_accepted_renders(pieces):
    text = "".join(pieces)
    if not Scan(text).faults:
        assert "secret" not in render(text, {"a": [1, {"b": 2}], "unused": "secret"}, a="{{b}}\n")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("{{#x}}" * 12 + "{{/x}}" * 12, {"x": list(range(1, 11))}),
        ("{{#x}}{{y}}{{/x}}", {"x": [1] * 1000, "y": "y" * 100_000}),
        ("{{> itself}}", {}),
    ],
)
def test_expansion_is_bounded(text, values):
    with pytest.raises(TooLarge):
        render(text, values, itself=" {{> itself}}")


@pytest.mark.parametrize("indents", [("", ""), (" ", "\t")])
def test_partials_that_double_at_each_level_are_stopped(indents):
    partials = {f"p{n}": "".join(f"{indent}{{{{> p{n + 1}}}}}\n" for indent in indents) for n in range(60)}
    with pytest.raises(TooLarge):
        render("{{> p0}}", {}, **partials)


def test_a_large_honest_render_is_within_the_limits():
    rows = [{"a": "x" * 100, "b": 1}] * 50_000
    assert render("{{#rows}}{{a}}: {{b}}\n{{/rows}}", {"rows": rows}).count("\n") == 50_000


@pytest.mark.parametrize("text", ["x" * 1_000_001, "{{x}}" * 10_001, "{{#x}}" * 51 + "{{/x}}" * 51], ids=len)
def test_an_outsize_template_is_refused(text):
    assert [fault.code[:4] for fault in Scan(text).faults] == ["too-"]
