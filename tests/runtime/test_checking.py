import json

import pytest

from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: till, version: '1', summary: Take money., handlers: till.handlers}
capabilities:
  sales.add:
    summary: Add a sale.
    access: public
    input:
      amounts: {type: list<Amount>, default: []}
      counts: optional map<list<integer>>
      kind: {enum: [cash, "cheque's stub"], optional: true}
      reason: {enum: [illness, travel], optional: true, secret: true}
types:
  Amount: {type: number, multipleOf: 0.01, minimum: 0}
"""


@pytest.fixture(scope="module")
def complaint(tmp_path_factory):
    till = Project(tmp_path_factory.mktemp("till"), SPEC, {"sales": "def sales_add(ctx, request): ..."})

    def add(**fields):
        result = till.run("sales", "add", "--json", "--input", json.dumps(fields))
        return (
            [error["message"] for error in json.loads(result.stderr)["errors"]] if result.returncode else []
        )

    return add


def test_whole_cents_are_multiples_at_any_size(complaint):
    amounts = [cents / 100 for cents in range(7, 10**12, 3_333_333_331)]
    assert complaint(amounts=[*amounts, 0.1 + 0.2, 2**63 - 1]) == []
    assert complaint(amounts=[123456789.995]) == ["Input should be a multiple of 0.01"]
    assert complaint(amounts=[-1]) == ["Input should be greater than or equal to 0"]


def test_a_whole_float_is_an_integer_at_any_depth(complaint):
    assert complaint(counts={"a": [1], "b": [1, 2.0, 3.0], "c": []}) == []
    assert complaint(counts={"a": [1.0], "b": [2.5]}) == ["Input should be a valid integer"]


def test_a_near_enum_value_gets_a_suggestion_unless_it_is_secret(complaint):
    kind, reason = complaint(kind="Cheques stub", reason="ilness")
    assert kind.endswith("""did you mean "cheque's stub"?""")
    assert reason == "Input should be 'illness' or 'travel'"
