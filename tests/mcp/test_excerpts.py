import json

import pytest

from capsmith.runtime.mcp.excerpts import LONGEST_RESULT, Excerpt

PAGE = {"items": [{"id": 1, "a.b": 2, "by": {"name": "Ann", "age": 3}}, {"id": 2}], "next_cursor": "c"}


def excerpt(output, *fields, repeatable=True):
    return json.loads(Excerpt(list(fields), repeatable=repeatable)(json.dumps(output).encode()))


@pytest.mark.parametrize(
    ("fields", "items"),
    [
        (["items.id"], [{"id": 1}, {"id": 2}]),
        (["id"], [{"id": 1}, {"id": 2}]),
        (["items[].by.name", "items[*].id"], [{"id": 1, "by": {"name": "Ann"}}, {"id": 2}]),
        (["items[0].a\\.b"], [{"a.b": 2}]),
        (["items[1:]"], [{"id": 2}]),
        (["items[5:].id"], []),
        (["items", "items.id"], PAGE["items"]),
    ],
)
def test_fields_choose_and_a_page_keeps_its_cursor(fields, items):
    assert excerpt(PAGE, *fields) == {"items": items, "next_cursor": "c"}


def test_an_empty_list_or_a_null_changes_no_choice():
    rows = [{"tags": [], "by": None}, {"tags": [{"a": 1, "b": 2}], "by": None}]
    rows_left = excerpt({"rows": rows}, "tags.a", "by.name")
    assert rows_left == {"rows": [rows[0], {"tags": [{"a": 1}], "by": None}]}


def test_a_wrong_field_is_named_and_loses_nothing():
    assert excerpt({"a": 1, "b": 2}, "a", "c") == {"a": 1, "_omitted": {"no_such_fields": ["c"]}}
    assert excerpt(PAGE, "items.ids") == PAGE | {"_omitted": {"no_such_fields": ["items.ids"]}}


@pytest.mark.parametrize(
    "large", ['é"\n' * 20_000, list(range(20_000)), {f"key.{n}": n for n in range(5_000)}], ids=type
)
def test_following_the_notes_gives_all_of_a_long_value(large):
    output, fields, parts = {"key": "k", "items": [{"deep": large}]}, [], []
    while fields is not None:
        part = excerpt(output, *fields)
        assert (
            len(json.dumps(part, ensure_ascii=False, separators=(",", ":")).encode()) < LONGEST_RESULT + 500
        )
        assert fields or part["key"] == "k"
        parts += part["items"][0]["deep"]
        fields = [part["_omitted"]["too_long"][0].split()[0]] if "_omitted" in part else None
    assert parts == list(large)


def test_nobody_is_told_to_repeat_a_write():
    assert "do not repeat" in excerpt({"text": "x" * 99_000}, repeatable=False)["_omitted"]["how"]
