"""A decimal keeps every digit, on every surface."""

import json
from decimal import Decimal

import httpx2
import pytest
from openapi_spec_validator import validate

from capsmith.runtime.mock.samples import Samples
from capsmith.runtime.portable.validation import CLIENT_RULES
from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import load_spec, parse_spec
from capsmith.spec.model import Named, Primitive
from capsmith.spec.python_names import python_name
from tests.support.paths import node_tool
from tests.support.project import Project

LONG = "12345678901234567890123456789012345.10"
HEAD = "capsmith: 1\nservice: {name: till, version: '1', summary: Add up., handlers: till.handlers}\n"
SPEC = f"""{HEAD}
types:
  Money: {{type: decimal, scale: 2, minimum: 0.10, maximum: '{LONG}'}}
  Tip: {{type: Money, default: 0.50}}
  Decimal: {{fields: {{rate: {{type: decimal, exclusiveMinimum: 0.001, exclusiveMaximum: 0.002}}}}}}
  Bill:
    fields:
      amount: Money
      tip: Tip
      parts: {{type: list<decimal>, default: [1.10]}}
      by_name: optional map<decimal>
      either: optional decimal | integer
      step: {{type: optional decimal, multipleOf: 0.025, scale: 2}}
      nested: optional Decimal
capabilities:
  bills.echo:
    summary: Give it back.
    access: public
    effect: read
    input: Bill
    output: Bill
    examples:
      - input: {{amount: {LONG}, by_name: {{a: 0.0000001}}, either: 5, nested: {{rate: 0.00150}}}}
        output: {{amount: {LONG}, tip: 0.5, parts: [1.10], by_name: {{a: 0.0000001}}, either: 5}}
      - input: {{amount: '0.105'}}
        error: invalid_input
  bills.divide:
    summary: Divide.
    access: public
    http: GET /divide/{{amount}}
    input: {{amount: decimal, by: list<decimal>}}
    output: Money
    examples: [{{input: {{amount: 100, by: [0.10]}}, output: 1000}}]
  bills.sum: {{summary: Add up., access: public, input: {{parts: list<decimal>}}, output: decimal}}
  bills.rate: {{summary: Show it., access: public, output: Decimal}}
"""
HANDLERS = """
def bills_echo(ctx, request):
    return request

def bills_divide(ctx, request):
    return request.amount / request.by[0]

def bills_sum(ctx, request):
    return sum(request.parts)

def bills_rate(ctx, request):
    return {"rate": 0.0015}
"""


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("till"), SPEC, {"bills": HANDLERS})


@pytest.fixture(scope="module")
def http(till):
    with till.serve() as url, httpx2.Client(base_url=url) as http:
        yield http


def test_every_digit_comes_back(http):
    sent = {"amount": LONG, "by_name": {"a": "-0.0000000100"}, "either": "5", "step": "0.0500"}
    assert http.post("/bills/echo", json=sent).json() == sent | {"tip": "0.50", "parts": ["1.10"]}


@pytest.mark.parametrize(
    ("amount", "cause"),
    [
        *(
            (bad, "as text")
            for bad in (1.5, 2, True, "", "NaN", "1e9999", "1,5", "1_0", " 1", "١", "1" * 101)
        ),
        ("0.09", "greater than or equal to 0.10"),
        (LONG[:-1] + "1", "less than or equal to"),
        ("1." + "0" * 40 + "1", "scale of at most 2"),
    ],
)
def test_a_refusal_names_the_cause(http, amount, cause):
    [error] = http.post("/bills/echo", json={"amount": amount}).json()["errors"]
    assert error["field"] == "amount"
    assert cause in error["message"]


def test_an_answer_is_never_rounded_and_has_no_exponent(http):
    assert http.get("/divide/100?by=0.10").json() == "1000"
    assert http.get("/divide/1?by=3").status_code == 500
    assert http.post("/bills/rate").status_code == 500


def test_the_python_client_has_decimals_and_refuses_floats(till, http):
    with till.module("client").Client(str(http.base_url)) as client:
        assert repr(client.bills.echo(amount=Decimal(LONG)).amount) == f"Decimal('{LONG}')"
        assert repr(client.bills.divide(amount=Decimal("1E+2"), by=[Decimal(8)])) == "Decimal('12.5')"
        for bad in (1.5, Decimal("NaN"), Decimal("Infinity"), Decimal("1E+999999999")):
            with pytest.raises(till.module("errors").InvalidInput, match="amount"):
                client.bills.echo(amount=bad)


def test_a_client_reads_what_a_newer_server_allows(till):
    shape = till.module("service").SERVICE.operation("bills.divide").output_shape
    assert shape.read('"0.001"', CLIENT_RULES, json=True) == Decimal("0.001")


@pytest.mark.parametrize("words", [["--amount", LONG, "--parts", "-2.50"], ["--input", "-"]])
def test_the_command_line_keeps_what_was_typed(till, words):
    result = till.run("bills", "echo", *words, input=f"amount: {LONG}\nparts: [-2.50]")
    assert json.loads(result.stdout) == {"amount": LONG, "tip": "0.50", "parts": ["-2.50"]}


@pytest.mark.parametrize("words", [["--input", "bill.yaml"], ["--amount", "1", "--nested", "@rate.yaml"]])
def test_yaml_needs_no_quotes_at_any_depth(till, words):
    till.write("bill.yaml", "{amount: 1, nested: {rate: 0.00150}, by_name: {a: 1.10}, either: 5}")
    till.write("rate.yaml", "rate: 0.00150")
    bill = json.loads(till.run("bills", "echo", *words).stdout)
    assert bill["nested"] == {"rate": "0.00150"}
    assert "--nested" in words or (bill["by_name"], bill["either"]) == ({"a": "1.10"}, 5)


def test_a_programs_int_is_a_decimal_unless_it_may_be_an_integer(till, http):
    assert http.post("/bills/sum", json={"parts": []}).json() == "0"
    with till.module("client").Client(str(http.base_url)) as client:
        bill = client.bills.echo(amount=3, either=5)
    assert repr((bill.amount, bill.either)) == "(Decimal('3'), 5)"


def test_a_flag_that_may_also_be_a_number_is_not_rounded(till):
    result = till.run("bills", "echo", "--amount", "1", "--either", "1.00000000000000000001")
    assert json.loads(result.stdout)["either"] == "1.00000000000000000001"


def test_the_examples_hold_on_every_surface(till):
    node_tool(".bin/tsc")
    result = till.capsmith("verify")
    assert result.returncode == 0, result.stdout + result.stderr


def test_an_agent_is_told_the_bounds(till):
    assert f"Decimal with maximum {LONG}, minimum 0.10" in (till.generated / "mcp/tools.json").read_text()


def test_the_mock_makes_up_valid_values(till):
    operation = till.module("service").SERVICE.operation
    made = Samples(operation("bills.echo").output_shape).complete(..., [{"amount": "1.005", "step": "x"}])
    assert made == {"amount": "0.10"}
    assert Samples(operation("bills.rate").output_shape).complete(..., [{"rate": 1}]) == {"rate": "0.0015"}


def test_it_survives_openapi_and_import(till):
    [document] = till.generated.glob("**/openapi.json")
    validate(json.loads(document.read_bytes()))
    result = till.capsmith("import", document, "--spec", "imported.yaml")
    assert result.returncode == 0, result.stderr
    imported = load_spec(till.folder / "imported.yaml")
    assert imported.types["Money"].type == till.spec.types["Money"].type
    assert imported.record("Bill").fields == till.spec.record("Bill").fields


def with_field(field, types="{}"):
    capability = f"{{summary: Take it., access: public, input: {{price: {field}}}}}"
    return f"{HEAD}types: {types}\ncapabilities: {{a.b: {capability}}}"


def test_a_spec_keeps_its_own_type_of_that_name():
    assert parse_spec(with_field("decimal")).record("ABInput").fields[0].type == Primitive("decimal")
    own = parse_spec(with_field("{type: decimal, default: 1.5}", "{decimal: number}"))
    [field] = own.record("ABInput").fields
    assert (field.type, field.default.value, python_name(own.types["decimal"])) == (
        Named("decimal"),
        1.5,
        "Decimal",
    )


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("{type: decimal, scale: 2, default: 0.105}", "does not meet scale 2"),
        ("{type: decimal, maximum: 0.1, default: 0.10000000000000000001}", "does not meet maximum"),
        ("{type: decimal, default: 1e3}", "expected a decimal"),
        ("{type: decimal, minimum: 0x10}", "must be a decimal"),
        ("{type: decimal, scale: 1, minimum: 0.11, maximum: 0.19}", "no value can meet"),
        ("{type: decimal, multipleOf: 0.00}", "greater than 0"),
        ("{type: Cents, scale: 3}", "can only narrow"),
        ("{type: number, scale: 2}", "is for a decimal"),
        ("{type: number, minimum: '1'}", "must be a number"),
    ],
)
def test_a_mistake_gets_a_diagnostic(field, message):
    with pytest.raises(InvalidSource) as raised:
        parse_spec(with_field(field, "{Cents: {type: decimal, scale: 2}}"))
    [diagnostic] = raised.value.diagnostics
    assert message in diagnostic.message
