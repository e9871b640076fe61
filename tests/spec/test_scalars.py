"""Every language maps every scalar, and the spec loader, the server and Kairo judge a value alike."""

import json

import pytest

from capsmith.emit.surfaces.python.annotations import PLAIN_TYPES, PYTHON_TYPES
from capsmith.runtime.checking import check_input
from capsmith.runtime.portable import types
from capsmith.runtime.portable.errors import InvalidInput
from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import parse_spec
from capsmith.spec.scalars import SCALARS
from kairo.kernel.limits import Budget
from kairo.kernel.schemas import Schema
from tests.support.every_scalar import every_scalar
from tests.support.paths import node_tool
from tests.support.project import Project

DAY = "2027-01-31"
ID = "123e4567-e89b-12d3-a456-426614174000"
# A field, the values that it takes, and those that it refuses.
CASES = [
    ({"type": "integer"}, [1, 1.0, -0.0, 1e3, 10**30], [1.5, 1e30, "1", True]),
    ({"type": "integer", "multipleOf": 3}, [9, 9.0, 3 * 10**30], [10, 10**30]),
    ({"type": "integer", "maximum": 2**53}, [2**53], [2**53 + 1]),
    ({"enum": [1, 2]}, [1, 2.0], [3, True, "1"]),
    ({"type": "number", "exclusiveMinimum": 0.1}, [0.11, 1], [0.1, True, "1"]),
    ({"type": "number", "multipleOf": 0.1}, [0.3, 0.1 + 0.2, 0.7, -1.1, 3, 1e20], [0.35, 0.3000001]),
    ({"type": "number", "multipleOf": 0.01}, [19.99, 0.07, 123456789012.34], [19.995, 1234567890.123]),
    ({"type": "number", "multipleOf": 2}, [4, 4.0, 10**20], [3, 4.5, 10**20 + 1, 2e9 + 0.5]),
    ({"type": "boolean"}, [True], [1, "true"]),
    ({"type": "string", "pattern": r"^\d+$"}, ["123"], ["١٢٣", "１２３", "123\n", ""]),
    ({"type": "string", "pattern": r"^\w{1,255}$"}, ["a_1"], ["é"]),
    ({"type": "string", "pattern": r"^{[\w-.]+}$"}, ["{a-b.c}"], ["{a,b}"]),
    ({"type": "string", "pattern": r"^\p{L}+$"}, ["é中"], ["1"]),
    ({"type": "string", "maxLength": 1}, ["😀"], ["e\u0301"]),
    (
        {"type": "date"},
        [DAY, "2028-02-29"],
        ["2027-02-29", "20270131", "0000-01-01", "٢٠٢٧-01-31", f"{DAY}\n"],
    ),
    (
        {"type": "datetime"},
        [DAY + time for time in ("T09:30:00+0100", "t09:30:00z", " 09:30-01:00", "T09:30:00,1234567891Z")],
        [DAY + time for time in ("", "T09:30:00", "T24:00:00Z", "T23:59:60Z", "T09:30+01", "T09:30+01:60")],
    ),
    ({"type": "uuid"}, [ID, ID.upper()], [ID.replace("-", ""), f"{{{ID}}}", f"{ID}-", ID.replace("1", "١")]),
    ({"type": "list<json>", "uniqueItems": True}, [[1, True], [0, False, [], {}]], [[1, 1.0], [[1], [1.0]]]),
]


def spec_with(capabilities):
    service = {"name": "verdicts", "version": "1", "summary": "Judge."}
    return json.dumps({"capsmith": 1, "service": service, "capabilities": capabilities}, ensure_ascii=False)


def taking(field, **rest):
    return {"summary": "Take it.", "access": "public", "input": {"value": field}, **rest}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    spec = spec_with({f"case.n{number}": taking(field) for number, (field, _, _) in enumerate(CASES)})
    return Project(tmp_path_factory.mktemp("verdicts"), spec).module("service").SERVICE


def passes(check, refusal):
    try:
        check()
    except refusal:
        return False
    return True


def json_schema(field):
    if scalar := SCALARS.get(field.get("type")):
        return field | {"type": scalar.json} | ({"format": scalar.format} if scalar.format else {})
    return field if "enum" in field else field | {"type": "array"}


@pytest.mark.parametrize(
    ("number", "value", "valid"),
    [
        (number, value, values is good)
        for number, (_, good, bad) in enumerate(CASES)
        for values in (good, bad)
        for value in values
    ],
)
def test_the_loader_the_server_and_kairo_agree(service, number, value, valid):
    field = CASES[number][0]
    spec = spec_with({"case.one": taking(field, examples=[{"input": {"value": value}}])})
    operation = service.operation(f"case.n{number}")
    verdicts = {
        "loader": passes(lambda: parse_spec(spec), InvalidSource),
        "server": passes(lambda: check_input(operation, {"value": value}), InvalidInput),
        "kairo": not Schema(json_schema(field)).problems(value, Budget()),
    }
    assert verdicts == dict.fromkeys(verdicts, valid)


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [("integer", 2.0, "2"), ("datetime", f"{DAY} 09:30+0100", f'"{DAY}T09:30:00+01:00"')],
)
def test_a_default_is_published_in_its_standard_spelling(kind, written, read):
    spec = parse_spec(spec_with({"case.one": taking({"type": kind, "default": written})}))
    assert json.dumps(spec.record("CaseOneInput").fields[0].default.value) == read


@pytest.mark.parametrize("name", SCALARS)
def test_python_maps_every_scalar(name):
    if SCALARS[name].format:
        assert PYTHON_TYPES[name] in types.__all__
        assert PYTHON_TYPES[name] in PLAIN_TYPES
    else:
        assert PYTHON_TYPES[name] in ("str", "int", "float", "bool", "None")


def test_every_scalar_travels_on_every_surface(tmp_path):
    node_tool(".bin/tsc")
    result = every_scalar(tmp_path).capsmith("verify")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "typescript" in result.stdout.lower()
