"""Whatever the text, loading gives a spec or diagnostics: no traceback, and no hang."""

import copy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capsmith.diff import review
from capsmith.diff.formats import FORMATS
from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.source.yaml import load_yaml, plain
from capsmith.spec import grammar, parse_spec
from capsmith.spec.expressions import BadExpression, parse_expression, spell
from tests.support.paths import CASES, ROOT
from tests.support.random_specs import text_of

HEAD = "capsmith: 1\nservice: {name: shop, version: 1, summary: Sell.}\n"
WORKSHOP = (ROOT / "tests" / "services" / "workshop" / "spec.yaml").read_text("utf-8")
BROKEN = [
    path
    for path in sorted(CASES.glob("spec/*/spec.yaml"))
    if not path.parent.name.startswith(("yaml", "empty"))
]
TEXTS = [WORKSHOP] * 8 + [path.read_text("utf-8") for path in BROKEN]
DOCUMENTS = [plain(load_yaml(Source(text, "spec.yaml"))) for text in TEXTS]
KEYS = sorted({key for form in grammar.FORMS for key in form.keys})
JUNK = [
    None,
    True,
    0,
    -1,
    204,
    1.5,
    10**400,
    "",
    " ",
    ".",
    "{",
    "null",
    "json",
    "file",
    "body",
    "header",
    "path",
]
JUNK += [
    [],
    [None],
    [[]],
    [{}],
    {},
    {"": ""},
    {"fields": {}},
    {"enum": []},
    "page<json>",
    "GET /{}",
    "GET /{a}",
]


def outcome(text):
    try:
        return parse_spec(text, "spec.yaml")
    except InvalidSource as error:
        lines = len(Source(text, "").lines)
        assert all(1 <= found.position.line <= lines + 1 and found.message for found in error.diagnostics)
        return error


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def scramble(seed):
    random = Random(seed)
    index = random.randrange(len(DOCUMENTS))
    document = copy.deepcopy(DOCUMENTS[index])
    places = list(slots(document))
    for holder, key in random.choices(places, k=random.randint(1, 3)):
        other, other_key = random.choice(places)
        value = copy.deepcopy(random.choice([random.choice(JUNK), other[other_key], other_key]))
        if isinstance(holder, dict) and random.random() < 0.4:
            key = random.choice([*KEYS, str(other_key), "", "a.b"])
        holder[key] = value
    return TEXTS[index], text_of(document)


def check_scrambled(seed):
    before, after = map(outcome, scramble(seed))
    if not isinstance(before, InvalidSource) and not isinstance(after, InvalidSource):
        result = review(before, after)
        assert all(render(result) for render in FORMATS.values())


@settings(max_examples=250)
@given(st.integers(0, 10**9))
def test_values_in_the_wrong_places(seed):
    check_scrambled(seed)


@settings(max_examples=150)
@given(
    st.integers(0, len(WORKSHOP)), st.integers(0, 30), st.text(" \t\n:-{}[],&*!|>'\"#<\\%\0\x85é", max_size=4)
)
def test_damaged_text(start, length, inserted):
    outcome(WORKSHOP[:start] + inserted + WORKSHOP[start + length :])


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*"<<>>||,[", "list", "map", "page", "optional", "null", "string", "Book", "é", "9"])
    )
)
def test_an_expression_is_refused_or_reads_back(tokens):
    try:
        parsed = parse_expression(" ".join(tokens))
    except BadExpression as error:
        assert str(error)
    else:
        assert parse_expression(spell(parsed.type)).type == parsed.type


def types(*lines):
    return HEAD + "capabilities: {}\ntypes:\n" + "".join(f"  {line}\n" for line in lines)


def chain(count, template, last):
    return [template.format(i, i + 1) for i in range(count)] + [last.format(count)]


PAST_A_LIMIT = {
    "alias bomb": (
        "too-large",
        "x-0: &a0 [x]\n" + "".join(f"x-{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
    ),
    "nested YAML": ("too-deep", "a: " + "[" * 500 + "]" * 500),
    "nested expression": ("bad-type", types("A: " + "list<" * 2000 + "string" + ">" * 2000)),
    "long expression": ("bad-type", types("A: " + "string | " * 100_000 + "null")),
    "aliases": ("too-deep", types(*chain(3000, "A{}: A{}", "A{}: string"))),
    "aliases, last first": ("too-deep", types(*reversed(chain(3000, "A{}: A{}", "A{}: string")))),
    "bases": ("too-deep", types(*chain(3000, "A{}: {{extends: A{}}}", "A{}: {{fields: {{}}}}"))),
    "bases, last first": (
        "too-deep",
        types(*reversed(chain(99, "A{}: {{extends: A{}}}", "A{}: {{fields: {{}}}}"))),
    ),
    "doubling unions": (
        "too-large",
        types(*chain(30, "A{0}: A{1} | B{1}\n  B{0}: B{1} | A{1}", "A{0}: string\n  B{0}: date")),
    ),
    "records": ("too-deep", types(*chain(600, "A{}: {{fields: {{next: A{}}}}}", "A{}: string"))),
    "lists": ("too-deep", types(*chain(40, "A{}: list<A{}>", "A{}: string"))),
    "doubling aliases": ("too-deep", types(*chain(20, "A{0}: list<A{1}> | map<A{1}>", "A{}: string"))),
    "huge pattern": ("bad-constraint", types("A: {type: string, pattern: '((a{999}){999}){999}'}")),
    "slow pattern": (
        "bad-default",
        types(f"A: {{type: string, pattern: '^(a+)+$', default: {'a' * 5000}b}}"),
    ),
    "thousands of typos": ("unknown-type", types(*(f"Type{i}: Typo{i}" for i in range(3000)))),
    "unions of recursive records": (
        "bad-default",
        types(
            "A: {fields: {next: optional A | B}}",
            "B: {fields: {next: optional B | A}}",
            "C: {type: A, default: " + "{next: " * 90 + "1" + "}" * 91,
        ),
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_what_would_explode_is_refused(name):
    code, text = PAST_A_LIMIT[name]
    assert code in {found.code for found in outcome(text).diagnostics}
