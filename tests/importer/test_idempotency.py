import pytest

from tests.importer.documents import INTEGER, STRING, gives, parameter


@pytest.mark.parametrize(
    ("method", "schema", "more", "expected"),
    [
        ("post", STRING, {}, True),
        ("delete", STRING | {"format": "uuid"}, {}, True),
        ("post", STRING | {"maxLength": 20}, {}, False),
        ("post", STRING | {"pattern": "^key_"}, {}, False),
        ("post", INTEGER, {}, False),
        ("post", INTEGER, {"x-capsmith-idempotent": False}, False),
        ("post", STRING, {"x-capsmith-idempotent": False}, False),
        ("get", STRING, {}, False),
    ],
)
def test_a_write_with_the_header_is_idempotent_and_keeps_its_input(imported, method, schema, more, expected):
    operation = {"parameters": [parameter("idempotency-key", "header", schema)], **gives(STRING), **more}
    result = imported({"/pets": {method: operation}})
    assert result.only.get("idempotent", False) is expected
    assert list(result.only["input"]) == ["idempotency_key"]
