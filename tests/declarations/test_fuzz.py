"""Damaged files get diagnostics, never a traceback, and whatever is accepted works."""

import json
import random
import shutil
from contextlib import suppress

import pytest

from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.source.yaml import load_yaml, plain
from kairo.declarations import read_declarations
from kairo.folder import SHIPPED
from kairo.kernel import InvalidValues, NoOutputSchema, NotRenderable, NotRunnable, Prompt

ROUNDS = 40
FILES = sorted(path.relative_to(SHIPPED).as_posix() for path in SHIPPED.rglob("*.yaml"))
WORDS = [
    *("$ref", "$id", "$schema", "#", "#/properties", "type", "items", "required", "pattern", "properties"),
    *("next", "when", "not", "all", "path", "in", "end", "steps", "previous", "result", "classify", "draft"),
    *("template", "messages", "body", "schema", "table", "default", "active", "on_failure", "input_mapping"),
    *("llm_call", "validation", "workflow", "pipeline", "single", "{{", "{{#a}}", "{{>example.ticket}}"),
]
ODD = [None, True, False, 0, -1, 1.5, 10**400, "", " ", "\0", "é" * 300, [], {}, [[]], [None], [{}], *WORDS]
VALUES = {"text": "t", "ticket": "t", "question": "q", "documents": [{"title": "a", "text": "b"}]}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damage_values(text, chance):
    document = plain(load_yaml(Source(text, "")))
    for _ in range(chance.randint(1, 2)):
        found = list(places(document)) or [([0], 0)]
        (parent, key), (other, other_key) = chance.choice(found), chance.choice(found)
        new = json.loads(json.dumps(chance.choice([chance.choice(ODD), other[other_key]])))
        if (action := chance.random()) < 0.2:
            del parent[key]
        else:
            parent[chance.choice(WORDS) if action < 0.5 and isinstance(parent, dict) else key] = new
    return json.dumps(document).encode()


def damage_bytes(text, chance):
    data = bytearray(text.encode())
    start = chance.randrange(len(data))
    data[start : start + chance.choice([0, 1, 30, 9999])] = chance.choices(b"{}[]:#&*!|>'\"\t\n -\0\xff", k=2)
    return bytes(data)


def use(prompt):
    assert prompt.source
    with suppress(InvalidValues, NotRenderable):
        prompt.render(VALUES, {})
    with suppress(NoOutputSchema):
        prompt.check_output({"name": 1, "email": "x", "reply": []})
    answers = {}
    with suppress(InvalidValues, NotRunnable):
        while call := prompt.run(VALUES, {}, answers).call:
            assert call.step not in answers
            answers[call.step] = '{"topic": "bug"}'


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file(share, name):
    share.write(
        "prompts/style.yaml",
        "key: example.house_style\nbody: x" if "style" not in name else "{key: s, body: x}",
    )
    shutil.copy(SHIPPED / "model_policies.yaml", share.path)
    text, chance, refusals = (SHIPPED / name).read_text("utf-8"), random.Random(name), 0
    for damage in (damage_values, damage_values, damage_values, damage_bytes) * (ROUNDS // 4):
        data = share.write(name, damage(text, chance)).read_bytes()
        try:
            prompts = read_declarations().prompts
        except InvalidSource as error:
            refusals += 1
            lines = [one.position.line for one in error.diagnostics if one.path.endswith(name)]
            assert all(line <= data.count(b"\n") + 2 for line in lines), error
        else:
            for file in prompts:
                use(Prompt(file.content))
    assert refusals


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)),
        "key: " + "[" * 500 + "]" * 500,
    ],
    ids=["alias bomb", "deep nesting"],
)
def test_a_file_that_would_explode_is_refused(share, text):
    share.write("prompts/p.yaml", text)
    assert [one.code[:4] for one in share.diagnostics()] == ["too-"]
