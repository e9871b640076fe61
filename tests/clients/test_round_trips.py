"""What every client sends to a real server, and reads back."""

from functools import partial

import pytest

from tests.clients.callers import Failed


@pytest.fixture
def workshop_call(call, workshop_url):
    return partial(call, workshop_url, token="master")


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"maybe": None},
        {"text": 'é 漢 😀 \u2028 "\\ \0 9007199254740993'},
        {"count": 2**53 - 1, "ratio": 1e300, "flag": False},
        {
            "anything": {
                "big": [2**64 + 1, -(2**53) - 1],
                "__proto__": {"a": None},
                "long": 0.1234567890123456,
            }
        },
        {"day": "2027-02-28", "moment": "2027-02-28T23:59:59.123456+05:30"},
        {"answer": "YES", "level": 2, "scores": {"constructor": 1}},
        {"either": 5},
        {"either": "5"},
        {"nest": [1, [2, [[3]]], []]},
        {
            "tree": {
                "label": "a",
                "children": [{"label": "b", "children": []}],
                "Twin-Tree": {"label": "c", "children": []},
            }
        },
        {"shape": {"kind": "circle", "radius": 1.5}, "wheel": {"Wheel-Kind": "round", "radius": 2.5}},
        {"shape": {"kind": "square", "side": 3}},
        {"loose": {"known": "a", "other": [1]}},
    ],
)
def test_values_come_back_as_they_went(workshop_call, values):
    assert workshop_call("echo.values", values) == values


def test_fields_may_have_names_that_a_language_or_the_client_uses(workshop_call):
    words = ("from", "class", "default", "json", "schema", "token", "model_config", "self", "userId")
    names = {word: word for word in words} | {"timeout": 0, "list": [{"from": "a"}], "base": {"class": 1}}
    assert workshop_call("echo.names", names) == names


@pytest.mark.parametrize("given", [{}, {"maybe": None}, {"maybe": "a", "text": ""}])
def test_a_patch_tells_null_from_absent(workshop_call, given):
    assert workshop_call("echo.patch", {"name": "n", **given}) == sorted(["name", *given])


@pytest.mark.parametrize("name", ["a/b?#", "%2F 100%", "é/漢", "../up", "{number}", "a+b&c=d;e", "$&"])
def test_a_path_value_arrives_whole(workshop_call, name):
    assert workshop_call("echo.located", {"name": name, "number": -7})["name"] == name


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_a_path_value_that_urls_collapse_is_refused(workshop_call, name):
    with pytest.raises(Failed, match="name: A value in a path cannot be empty") as caught:
        workshop_call("echo.patch", {"name": name})
    assert caught.value.kinds[0] == "InvalidInput"


def test_query_and_header_inputs_arrive(workshop_call):
    given = {
        "name": "n",
        "number": 2**63 - 1,
        "tags": ["a,b", "", "c&d=+ é"],
        "sizes": [1, 2],
        "day": "2027-01-02",
    }
    given |= {"flag": False, "X-Trace": "a b"}
    assert workshop_call("echo.located", given) == given | {"answer": "NO"}


def test_a_header_cannot_be_split(workshop_call):
    with pytest.raises(Failed, match="only printable ASCII"):
        workshop_call("echo.located", {"name": "n", "number": 1, "X-Trace": "a\r\nX-Other: b"})


def test_bodies_other_than_a_json_object(workshop_call):
    assert workshop_call("echo.list", {"items": [3, 1]}) == [3, 1]
    form = {"text": "a&b=+\n é", "count": 0, "tags": ["x", "y"], "note": {"title": "t", "pinned": True}}
    assert workshop_call("echo.form", form) == form


def test_an_output_takes_fields_from_headers(workshop_call):
    assert workshop_call("echo.headed", {"tag": "123"}) == {"ETag": "123", "length": 3}


def test_no_output_is_nothing(workshop_call):
    assert workshop_call("bench.clear") is None


def test_iterating_a_page_goes_to_the_last_item(workshop_call):
    assert workshop_call("count.pages.list", {"to": 5, "limit": 2}) == [{"side": side} for side in range(5)]


def test_streams_of_both_framings(workshop_call):
    assert workshop_call("count.events", {"to": 3}) == [0, 1, 2]
    assert workshop_call("count.lines", {"to": 2}) == [{"side": 0}, {"side": 1}]
    assert workshop_call("count.events", {"to": 0}) == []


@pytest.mark.parametrize("capability", ["count.events", "count.lines"])
@pytest.mark.parametrize("fail_at", [0, 2])
def test_a_stream_that_fails_raises_the_declared_error(workshop_call, capability, fail_at):
    with pytest.raises(Failed) as caught:
        workshop_call(capability, {"fail_at": fail_at})
    assert (caught.value.kinds[0], caught.value.status, caught.value.fields["degrees"]) == (
        "TooHot",
        409,
        fail_at,
    )


def test_an_error_takes_fields_from_headers(workshop_call):
    with pytest.raises(Failed) as caught:
        workshop_call("bench.fail", {"how": "header"})
    assert (caught.value.kinds[:2], caught.value.retry_after) == (["SlowDown", "ApiError"], 7)
    assert list(caught.value.fields.values()) == [7]


@pytest.mark.parametrize(("token", "error"), [(None, "Unauthenticated"), ("apprentice", "Forbidden")])
def test_built_in_errors_are_typed(workshop_call, token, error):
    with pytest.raises(Failed) as caught:
        workshop_call("bench.clear", token=token)
    assert caught.value.kinds[:2] == [error, "ApiError"]


def test_invalid_input_names_the_field(workshop_call):
    with pytest.raises(Failed, match="code: String should match") as caught:
        workshop_call("echo.values", {"code": "TOO LONG"})
    assert caught.value.kinds[0] == "InvalidInput"
    assert [error["field"] for error in caught.value.fields["errors"]] == ["code"]
