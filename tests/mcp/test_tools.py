"""The official client, on both transports and under both revisions."""

import base64
import json

import pytest
from mcp import MCPError

from tests.support.servers import wait_for


def test_the_list_is_the_generated_manifest(artist, studio):
    listed = [tool.model_dump(by_alias=True, exclude_unset=True) for tool in artist.list_tools().tools]
    assert {"tools": listed} == json.loads((studio.generated / "mcp/tools.json").read_text())
    assert "about_hidden" not in artist.tool_names()


def test_the_server_introduces_itself(artist):
    assert (artist.server_info.name, artist.server_info.version) == ("studio", "2.1.0")
    assert artist.instructions == "Keep sketches.\n\nSketches belong to a board."


def test_outputs_of_each_shape(artist):
    assert artist.output("about_me") == {"subject": "artist", "tenant": "atelier", "surface": "mcp"}
    assert artist.output("about_hours") == {"result": [9, 17]}
    assert artist.output("sketches_burn") == {}


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"note": None},
        {"note": "é \u2028 \n 🎨"},
        {"extra": [2**63 - 1, 10**30, 0.1, {"a": None}]},
        {"shape": {"kind": "square", "side": 2.5}},
    ],
)
def test_values_arrive_as_they_were_sent(artist, arguments):
    assert artist.output("sketches_echo", **arguments) == {"result": arguments}


def test_odd_keys_are_restored_only_where_the_schema_has_them(artist):
    free = {"labels": {"size": "s"}, "extra": {"z_index": 1}}
    layer = {"name": "a", "layers": [{"name": "b", "z_index": 2}]}
    assert artist.output("sketches_echo", size=3, layer=layer, **free)["result"] == free | {
        "page[size]": 3,
        "layer": {"name": "a", "layers": [{"name": "b", "z index": 2}]},
    }


def test_wrong_arguments_are_named_as_the_client_knows_them(artist):
    problem = artist.problem("sketches_echo", size="1", colour="red")
    assert problem["code"] == "invalid_input"
    assert {error["field"] for error in problem["errors"]} == {"size", "colour"}


def test_deep_arguments_are_refused(artist):
    assert artist.problem("sketches_echo", extra=json.loads("[" * 120 + "]" * 120))["code"] == "too_large"


def test_large_arguments_are_refused(artist):
    with pytest.raises(MCPError, match="larger than 100,000 bytes"):
        artist.call_tool("sketches_echo", {"note": "x" * 100_000})


def test_a_crash_tells_nothing(artist):
    problem = artist.problem("sketches_crash", key="hunter2")
    assert problem["code"] == "internal"
    assert "hunter2" not in str(problem) and "RuntimeError" not in str(problem)


@pytest.mark.parametrize("name", ["nothing", "about_hidden", "about.me"])
def test_an_unknown_tool_is_a_protocol_error(artist, name):
    with pytest.raises(MCPError, match="There is no tool") as raised:
        artist.call_tool(name, {})
    assert raised.value.code == -32602


@pytest.mark.parametrize(
    ("media_type", "data", "readable"),
    [
        ("application/zip", bytes(range(256)), []),
        ("text/plain", b"\xff", []),
        ("text/csv; charset=utf-8", "é,1".encode(), [{"type": "text", "text": "é,1"}]),
        ("image/png", b"png", [{"type": "image", "mime_type": "image/png", "data": "cG5n"}]),
    ],
)
def test_files(artist, media_type, data, readable):
    file = {"name": "a b", "media_type": media_type, "data": base64.b64encode(data).decode()}
    result = artist.call_tool("sketches_copy", {"file": file})
    assert result.structured_content == file
    assert [block.model_dump(exclude_none=True) for block in result.content[1:]] == readable


@pytest.mark.parametrize("count", [0, 20])
def test_a_stream_is_a_list(artist, count):
    assert artist.output("sketches_strokes", count=count) == {"result": list(range(count))}


def test_an_endless_stream_is_cut_closed_and_observed(artist, events):
    assert artist.output("sketches_strokes", count=10**12) == {"result": list(range(20)), "truncated": True}
    wait_for(lambda: len(events()) == 2)
    assert events()[0] == {"closed": 10**12}
    assert events()[1]["capability"] == "sketches.strokes"


@pytest.mark.parametrize("count", [0, 2])
def test_a_stream_that_fails_is_an_error(artist, count):
    problem = artist.problem("sketches_strokes", count=count, then="fail")
    assert (problem["code"], problem["drawn"]) == ("out_of_ink", count)


@pytest.mark.parametrize(
    ("arguments", "headers"),
    [
        ({"revision": "1", "trace": "a"}, {"If-Match": '"1"', "X-Trace": "a"}),
        ({"revision": 1}, {"If-Match": '"1"'}),
        ({"revision": 'W/"1"'}, {"If-Match": 'W/"1"'}),
        ({"revision": "*"}, {"If-Match": "*"}),
        ({"If-Match": '"1"', "X-Trace": "a"}, {"If-Match": '"1"', "X-Trace": "a"}),
    ],
)
def test_a_header_goes_by_its_field_s_name_and_plain_value(artist, arguments, headers):
    assert artist.output("sketches_echo", **arguments) == {"result": headers}


def test_a_wrong_header_is_named_by_its_field(artist):
    assert artist.problem("sketches_echo", revision="one")["errors"][0]["field"] == "revision"
