"""The same call gives the same result, or the same error code, on every surface."""

import base64
import json
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from tests.support.paths import ROOT

text = st.text(max_size=8) | st.sampled_from(["a/b?c#d", "%2F", "-x", "@file", "null", "1", "..", "\u2028"])
integers = st.integers(-5, 5) | st.sampled_from([2**63 - 1, -(2**63), 2**53 + 1, 10**30])
numbers = integers | st.floats(allow_nan=False, allow_infinity=False)
anything = st.recursive(
    st.none() | st.booleans() | numbers | text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(text, inner, max_size=2),
    max_leaves=4,
)
trees = st.recursive(
    st.fixed_dictionaries({"label": text}),
    lambda inner: st.fixed_dictionaries(
        {"label": text}, optional={"children": st.lists(inner, max_size=2), "Twin-Tree": inner}
    ),
    max_leaves=3,
)
FIELDS = {
    "echo.values": {
        "text": text,
        "maybe": st.none() | text,
        "count": integers,
        "ratio": numbers,
        "flag": st.booleans(),
        "day": st.dates().map(str),
        "moment": st.datetimes(timezones=st.just(UTC)).map(lambda moment: moment.isoformat()),
        "id": st.uuids().map(str),
        "blob": st.binary(max_size=5).map(lambda data: base64.b64encode(data).decode()),
        "anything": anything,
        "answer": st.sampled_from(["YES", "NO"]),
        "level": st.integers(1, 3),
        "either": integers | text,
        "tags": st.lists(text, max_size=3, unique=True),
        "scores": st.dictionaries(text, integers, max_size=2),
        "tree": trees,
        "stamped": trees,
        "nest": st.recursive(integers, lambda inner: st.lists(inner, max_size=2), max_leaves=3),
        "shape": st.fixed_dictionaries({"kind": st.just("square"), "side": integers}),
        "wheel": st.fixed_dictionaries({"Wheel-Kind": st.just("round"), "radius": numbers}),
        "loose": st.fixed_dictionaries({"known": text, "more": anything}),
    },
    "echo.names": dict.fromkeys(
        ["from", "class", "default", "json", "help", "token", "self", "userId"], text
    ),
    "echo.patch": {"text": text, "maybe": st.none() | text},
    "echo.located": {
        "tags": st.lists(text, min_size=1, max_size=2),
        "sizes": st.lists(integers, min_size=1, max_size=2),
        "flag": st.booleans(),
        "X-Trace": st.sampled_from(["a b", "1"]),
    },
    "echo.form": {"count": integers, "note": st.fixed_dictionaries({"title": text})},
    "echo.list": {},
    "bench.fail": {},
}
REQUIRED = {
    "echo.patch": {"name": text},
    "echo.located": {"name": text, "number": integers},
    "echo.form": {"text": text},
    "echo.list": {"items": st.lists(integers, max_size=3)},
    "bench.fail": {"how": st.sampled_from(["declared", "header", "crash", "wrong_output", "extra_output"])},
}
# The rest travel over plain HTTP by `--url`, which lays a call out in the path, the query or a form.
JSON_ROUTES = {
    "echo.values": "/v1/echo/values",
    "echo.names": "/v1/echo/names",
    "bench.fail": "/v1/bench/fail",
}
WRAPPED = {"echo.patch", "echo.located", "echo.form", "echo.list"}


@st.composite
def calls(draw):
    name = draw(st.sampled_from(["echo.values"] * 4 + list(FIELDS)))
    document = draw(st.fixed_dictionaries(REQUIRED.get(name, {}), optional=FIELDS[name]))
    if name in JSON_ROUTES and draw(st.integers(0, 2)) == 0:
        document[draw(st.sampled_from([*FIELDS[name], "unknown"]))] = draw(anything)
    return name, document


@pytest.fixture(scope="module")
def outcomes(workshop, workshop_url):
    """Makes one call on every surface, and gives `{surface: (error code, result)}`."""
    env = workshop.env | {"WORKSHOP_TOKEN": "master", "WORKSHOP_LOG": "off"}
    with ExitStack() as stack:
        http = stack.enter_context(
            httpx2.Client(base_url=workshop_url, headers={"authorization": "Bearer master"})
        )
        driver = [sys.executable, "-P", ROOT / "tests/support/forking_cli.py", workshop.package]
        cli = stack.enter_context(subprocess.Popen(driver, env=env, stdin=-1, stdout=-1, text=True))
        portal = stack.enter_context(start_blocking_portal())
        sessions = {
            surface: stack.enter_context(
                portal.wrap_async_context_manager(
                    Client(
                        StdioServerParameters(
                            command=sys.executable, args=["-m", workshop.package, *words], env=env
                        )
                    )
                )
            )
            for surface, words in {"mcp": ["mcp"], "mcp --url": ["--url", workshop_url, "mcp"]}.items()
        }

        def by_cli(name, document, *options):
            path = workshop.write("input.json", json.dumps(document))
            print(
                json.dumps([*options, "--json", *name.split("."), "--input", str(path)]),
                file=cli.stdin,
                flush=True,
            )
            status, out, err = json.loads(cli.stdout.readline())
            return (json.loads(err)["code"], None) if status else (None, json.loads(out))

        def from_tool(name, result):
            if result.get("isError"):
                return json.loads(result["content"][0]["text"])["code"], None
            return None, result["structuredContent"]["result"] if name in WRAPPED else result[
                "structuredContent"
            ]

        def call(name, document):
            tool = name.replace(".", "_")
            found = {
                "cli": by_cli(name, document),
                "cli --url": by_cli(name, document, "--url", workshop_url),
            }
            for surface, session in sessions.items():
                result = portal.call(session.call_tool, tool, document)
                found[surface] = from_tool(name, result.model_dump(by_alias=True))
            message = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": tool, "arguments": document},
            }
            answer = http.post(
                "/mcp", json=message, headers={"accept": "application/json, text/event-stream"}
            )
            found["/mcp"] = from_tool(name, answer.json()["result"])
            if name in JSON_ROUTES:
                response = http.post(JSON_ROUTES[name], json=document)
                found["http"] = (
                    (None, response.json()) if response.is_success else (response.json()["code"], None)
                )
            return found

        yield call


@settings(max_examples=60)
@given(call=calls())
@example(call=("echo.patch", {"name": "a/b?c", "maybe": None}))
@example(call=("echo.patch", {"name": "x", "text": None}))
@example(call=("echo.values", {"count": "1"}))
@example(call=("echo.values", {"count": 1.0, "ratio": 1e300}))
def test_every_surface_gives_the_same_outcome(outcomes, call):
    found = outcomes(*call)
    assert found == dict.fromkeys(found, found["cli"])


def test_awkward_values_come_back_unchanged(outcomes):
    document = {
        "count": 2**63 - 1,
        "maybe": None,
        "blob": "/+8=",
        "answer": "NO",
        "shape": {"kind": "circle", "radius": 0.5},
        "wheel": {"Wheel-Kind": "round", "radius": 1.5},
        "tree": {"label": "a", "children": [{"label": "b", "children": []}]},
    }
    found = outcomes("echo.values", document)
    assert found == dict.fromkeys(found, (None, document))
