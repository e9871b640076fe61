"""When `diff` finds nothing breaking, the old client works against the new server."""

import contextlib
import copy
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from capsmith.diff import review
from capsmith.emit.json_schema import Schemas, map_subschemas
from capsmith.spec.grammar import CONSTRAINTS
from tests.support.in_process import TOKEN, Script, call
from tests.support.project import Project
from tests.support.random_specs import FIELDS, METHODS, WIRES, Author, accepted, text_of
from tests.support.random_values import NoValue, Values

ATTEMPTS = 120


def field_lists(node):
    """Every mapping of fields in a document."""
    for key, value in node.items() if isinstance(node, dict) else ():
        if key in ("fields", "input") and isinstance(value, dict):
            yield value
            for field in value.values():
                yield from field_lists(field)
        else:
            yield from field_lists(value)


def change_declaration(author, node):
    pick = author.pick
    if author.chance(0.25) and node:
        del node[pick(list(node))]
    elif "enum" in node:
        node["enum"] = list(
            dict.fromkeys(node["enum"][pick([0, 0, 1]) :] + author.enum()["enum"][: pick([0, 1])])
        )
    elif "union" in node:
        node["union"] = dict(list(node["union"].items())[pick([0, 1]) :]) | pick(
            [{}, {"new": author.named()}]
        )
    elif "type" in node and author.chance(0.4):
        node.update(author.constraints(node["type"]))
    elif "type" in node and author.chance(0.7):
        old, other = node["type"], author.expression()
        node["type"] = pick(
            [f"{old} | null", f"{old} | {other}", f"{other} | {old}", old.split(" | ")[0], other]
        )
        for keyword in CONSTRAINTS if author.chance(0.5) else ():
            node.pop(keyword, None)
    else:
        extras = {
            "optional": True,
            "open": True,
            "extends": author.named(),
            "wire": pick(WIRES),
            "explode": False,
        }
        extras |= {"in": pick(["query", "header", "body"]), "default": pick([6, "a", [], None])}
        node.update([pick(list(extras.items()))])


def mutate(author):
    document, pick = author.document, author.pick
    fields = pick(list(field_lists({key: document[key] for key in ("types", "errors", "capabilities")})))
    capability = pick(list(document["capabilities"].values()))
    kind = author.random.randrange(12)
    if kind < 5 and fields:
        change_declaration(author, pick(list(fields.values())))
    elif kind < 7:
        change_declaration(author, pick(list(document["types"].values())))
    elif kind < 9:
        fields[pick(FIELDS)] = (
            author.field() if author.chance(0.7) or not fields else fields.pop(pick(list(fields)))
        )
    elif kind == 9:
        route = f"{pick(METHODS)} {capability['http'].split()[1]}"
        changes = {
            "http": route,
            "output": author.output(),
            "encoding": pick(["json", "form"]),
            "input": author.named(),
        }
        capability.update([pick(list(changes.items()))])
    elif kind == 10 and isinstance(output := capability.get("output"), str):
        capability["output"] = pick(
            [f"{output} | null", output.split(" | ")[0], output.replace("number", "integer")]
        )
    else:
        # A literal in place of a parameter, which may take requests from the route that it came from.
        route = capability["http"].partition("{")[0] + pick(["a", "7", "true", "12"])
        document["capabilities"][author.capability_name()] = {
            "summary": "New.",
            "access": "read",
            "http": route,
        }


def evolve(author, old):
    """Keep each random change that leaves `diff` with nothing breaking."""
    for _ in range(ATTEMPTS):
        before = copy.deepcopy(author.document)
        mutate(author)
        new = accepted(author.document)
        if new is None or any(finding.verdict == "breaking" for finding in review(old, new).findings):
            author.document = before


def tolerant(schema):
    """What a reader of the old OpenAPI document may count on: all but closed objects and closed enums."""
    loose = map_subschemas(schema, tolerant)
    return {key: value for key, value in loose.items() if key != "enum" and value is not False}


def exercise(folder, seed):
    random = Random(seed)
    author = Author(random, f"before{seed}")
    old = Project(folder / "old", text_of(author.write()))
    evolve(author, old.spec)
    assert review(old.spec, accepted(author.document)).findings
    author.document["service"]["name"] = f"after{seed}"  # Both packages are imported into this process.
    new = Project(folder / "new", text_of(author.document))
    script, requests, answers = Script(new), Values(random, old.spec), Values(random, new.spec)
    schemas, completed = Schemas(old.spec), 0
    with script.serving() as url, old.module("client").Client(url, token=TOKEN, retries=0) as client:
        for name, capability in old.spec.capabilities.items():
            for _ in range(12):
                with contextlib.suppress(NoValue):
                    request, script.answer = (
                        requests.request(capability),
                        answers.answer(new.spec.capabilities[name]),
                    )
                    context = (name, request, script.answer)
                    answer = call(old, client, capability, request)
                    assert script.called.pop() == name, context
                    if capability.output:
                        schema = schemas.of(capability.output) | {
                            "$defs": schemas.definitions([capability.output])
                        }
                        for item in answer if capability.shape == "stream" else [answer]:
                            Draft202012Validator(tolerant(schema)).validate(item)
                    completed += 1
    assert completed >= 6 * len(old.spec.capabilities), "Half the tries found no value to send."


@settings(max_examples=8, phases=["generate"])
@given(seed=st.integers(0, 10**6))
def test_what_is_not_breaking_keeps_working(tmp_path_factory, seed):
    exercise(tmp_path_factory.mktemp("verdicts"), seed)
