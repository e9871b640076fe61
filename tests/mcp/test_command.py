"""`studio mcp`, mostly through raw pipes, where every byte shows."""

import contextlib
import json
import signal
import subprocess
from functools import partial

import pytest

from tests.support.mcp import over_stdio
from tests.support.project import Project
from tests.support.servers import free_port, wait_for

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
ABOUT = {"about_hours", "about_me", "about_local"}
LOOKING = {"sketches_echo", "sketches_copy", "sketches_strokes"}


def request(id, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}) + "\n"


def call(id, tool, **arguments):
    return request(id, "tools/call", name=tool, arguments=arguments)


def converse(project, options, *lines, env=None):
    """Send everything and close the input. Gives the answers by id, and standard error."""
    done = project.run("mcp", *options, input=request(0, "initialize", **HELLO) + "".join(lines), env=env)
    assert done.returncode == 0, done.stderr
    return {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}, done.stderr


def names(answer):
    return {tool["name"] for tool in answer["result"]["tools"]}


def problem(answer):
    assert answer["result"]["isError"]
    return json.loads(answer["result"]["content"][0]["text"])


@pytest.mark.parametrize(
    ("options", "tools"),
    [
        ([], ABOUT | LOOKING),
        (["--role", "courier"], ABOUT),
        (["--role", "artist", "--read-only"], ABOUT | LOOKING),
        (["--token", "artist", "--role", "courier"], ABOUT),
        (["--writes", "--only", "About", "--only", "sketches.save"], ABOUT | {"sketches_save"}),
    ],
)
def test_what_is_not_offered_is_refused_and_observed(studio, events, options, tools):
    answers, _ = converse(studio, options, request(1, "tools/list"), call(2, "sketches_burn"))
    assert names(answers[1]) == tools
    assert problem(answers[2])["code"] == "forbidden"
    assert (events()[0]["capability"], events()[0]["code"]) == ("sketches.burn", "forbidden")


def test_stray_output_misses_the_protocol(studio):
    lines = call(1, "sketches_save", name="a", seconds=0.1), call(2, "about_me")
    answers, errors = converse(studio, ["--role", "artist", "--tenant", "loft"], *lines)
    assert answers[1]["result"]["structuredContent"] == {"name": "a"}
    assert answers[2]["result"]["structuredContent"]["tenant"] == "loft"
    assert errors.count("noise") == 7
    assert "tools are offered" not in errors


def test_bad_lines_are_answered_and_the_session_goes_on(studio):
    large = {"name": "sketches_echo", "arguments": {"extra": {"id": 99}, "note": "x" * 300_000}}
    answers, _ = converse(
        studio,
        [],
        "\r\nnot json\n",
        request(1, "tools/call", **large),
        json.dumps({"method": "tools/call", "params": large, "jsonrpc": "2.0", "id": "two"}) + "\n",
        '{"jsonrpc": "2.0", "id": 3, "method": "ping", "params": {"a": ' + "[" * 5000 + "\n",
        '{"jsonrpc": "2.0", "id": 4, "method": 5}\n',
        call(5, "sketches_echo", extra=float("nan")),
        "\ufeff" + call(6, "about_hours").replace("\n", "\r\n"),
        call(7, "about_hours").strip(),
    )
    assert [answers[id]["error"]["code"] for id in (None, 3, 4)] == [-32700, -32700, -32600]
    assert answers[1]["error"]["data"]["code"] == answers["two"]["error"]["data"]["code"] == "too_large"
    assert problem(answers[5])["code"] == "invalid_input"
    assert answers[6]["result"] == answers[7]["result"] and not answers[7]["result"]["isError"]


@contextlib.contextmanager
def talking(studio, *options):
    """Gives the process, and a function that sends it a line."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*studio.command, "mcp", *options], env=studio.env, text=True, **pipes) as process:
        yield process, partial(print, file=process.stdin, flush=True)


def cancellation(id):
    return json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})


@pytest.mark.parametrize(("meta", "other", "refusal"), [(ENVELOPE, {}, -32602), ({}, ENVELOPE, -32600)])
def test_later_calls_are_judged_and_answered_as_the_first_is(studio, meta, other, refusal):
    """The first goes through the SDK's server, and the later ones need not."""
    with talking(studio) as (process, send):

        def ask(method, **params):
            send(request(1, method, **params))
            return json.loads(process.stdout.readline())

        if not meta:
            assert "error" in ask("tools/call", name="about_hours")
            ask("initialize", **HELLO)
        echo = partial(ask, "tools/call", name="sketches_echo", arguments={"extra": {"a": None}})
        first = echo(_meta=meta)
        assert first["result"]["structuredContent"] == {"result": {"extra": {"a": None}}}
        assert echo(_meta=meta) == first
        assert echo(_meta=other)["error"]["code"] == refusal
        assert echo(_meta=meta, arguments=[])["error"]["code"] == -32602


def test_every_call_sees_the_context_variables_that_were_set_at_import(tmp_path):
    spec = """
        capsmith: 1
        service: {name: till, version: '1', summary: Count money., handlers: till.handlers}
        capabilities:
          money.rounding: {summary: Show the rounding., access: public, effect: read, output: string}
    """
    handlers = {
        "__init__": "import decimal; decimal.getcontext().rounding = decimal.ROUND_UP",
        "money": "import decimal\ndef money_rounding(ctx, request): return decimal.getcontext().rounding",
    }
    till = Project(tmp_path, spec, handlers)
    with over_stdio([*till.command, "mcp"], till.env) as client:
        results = [client.call_tool("money_rounding", {}).structured_content for _ in range(2)]
    assert results == [{"result": "ROUND_UP"}] * 2


def test_a_later_call_that_is_cancelled_ends_unanswered_before_the_lifespan(studio, events):
    with talking(studio, "--writes") as (process, send):
        send(request(0, "initialize", **HELLO) + call(1, "sketches_save", name="first", seconds=0))
        wait_for(lambda: {"saving": "first"} in events())
        send(call(2, "sketches_strokes", count=7, then="dawdle"))
        wait_for(lambda: {"dawdling": 7} in events())
        send(call(3, "sketches_save", name="last", seconds=0.3) + cancellation(2) + "\n" + cancellation(3))
        answers, _ = process.communicate(timeout=20)
    assert [json.loads(line)["id"] for line in answers.splitlines()] == [0, 1]
    before_the_end = events()[: events().index({"lifespan": "ended"})]
    assert [event.get("capability") for event in before_the_end].count("sketches.save") == 2


def test_cancelled_and_interrupted_calls_end_and_are_observed(studio, events):
    with talking(studio, "--writes") as (process, send):
        send(request(0, "initialize", **HELLO) + call(1, "sketches_save", name="first", seconds=0.5))
        wait_for(lambda: {"saving": "first"} in events())
        send(cancellation(1))
        send(call(2, "sketches_save", name="second", seconds=0.5))
        wait_for(lambda: {"saving": "second"} in events())
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert json.loads(process.stdout.readlines()[-1])["result"]["structuredContent"] == {"name": "second"}
    assert [event["code"] for event in events() if "code" in event] == [None, None]
    assert events()[-1] == {"lifespan": "ended"}


def test_a_stream_that_stalls_gives_what_it_has_and_holds_nothing_up(studio):
    line = call(1, "sketches_strokes", count=2, then="wait")
    answers, errors = converse(studio, [], line, env={"STUDIO_MAX_STREAM_SECONDS": "1"})
    output = answers[1]["result"]["structuredContent"]
    assert output["truncated"] and output["result"] == [0, 1][: len(output["result"])]
    assert "Traceback" not in errors


def test_it_fronts_a_server(studio, server, events):
    env = studio.env | {"STUDIO_TOKEN": "visitor", "STUDIO_URL": server}
    with over_stdio([*studio.command, "mcp"], env) as client:
        assert client.tool_names() == (ABOUT | LOOKING) - {"about_local"}
        assert client.output("about_me")["surface"] == "http"
        assert client.output("sketches_echo", size=2) == {"result": {"page[size]": 2}}
        assert client.output("sketches_strokes", count=10**12)["truncated"]
        assert client.output("sketches_copy", file={"data": "AP8="})["data"] == "AP8="
        assert client.get_prompt("portrait", {"sitter": "me"}).messages[1].content.text == "Draw me."
        assert client.problem("sketches_burn")["code"] == "forbidden"
    assert {
        "capability": "sketches.burn",
        "surface": "http",
        "subject": "visitor",
        "code": "forbidden",
    } in events()


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--only", "briefs"], 1),
        (["--only", "about"], 0),
        (["--token", "visitor"], 1),
        (["--token", "courier"], 0),
    ],
)
def test_prompts_follow_the_options_and_the_servers_permissions(studio, server, options, count):
    answers, _ = converse(
        studio, ["--url", server, "--token", "artist", *options], request(1, "prompts/list")
    )
    assert len(answers[1]["result"]["prompts"]) == count


def test_a_server_that_is_down_fails_the_call_and_not_the_session(studio):
    options = ["--url", f"http://127.0.0.1:{free_port()}", "--token", "artist"]
    answers, _ = converse(studio, options, call(1, "sketches_burn"), request(2, "tools/list"))
    assert problem(answers[1])["code"] == "unreachable"
    assert "sketches_burn" in names(answers[2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--role", "owner"], "'visitor', 'artist', 'courier'"),
        (["--only", "sketch"], "The groups are: about, sketches, briefs"),
        (["--writes", "--read-only"], "contradict"),
        (["--token", "stolen"], "the token is not valid"),
    ],
)
def test_a_wrong_option_stops_it_at_once(studio, options, message):
    done = studio.run("mcp", *options)
    assert done.returncode and not done.stdout
    assert message in done.stderr and "Traceback" not in done.stderr


def test_a_token_that_the_server_refuses_stops_it_at_once(studio, server):
    done = studio.run("mcp", "--url", server, "--token", "stolen")
    assert (done.returncode, done.stdout, "The token is not valid" in done.stderr) == (4, "", True)


def test_many_tools_get_a_warning_and_load_no_models(tmp_path):
    capabilities = {f"g{n}.get": {"summary": "Get.", "access": "public", "effect": "read"} for n in range(41)}
    service = {"name": "many", "version": "1", "summary": "Many.", "handlers": "many"}
    spec = json.dumps({"capsmith": 1, "service": service, "capabilities": capabilities})
    project = Project(tmp_path, spec, {}, env={"PYTHONPROFILEIMPORTTIME": "1"})
    answers, errors = converse(project, [], request(1, "tools/list"))
    assert len(names(answers[1])) == 41
    assert "41 tools are offered" in errors
    assert "many_api.models" not in errors
    assert "prompts" not in answers[0]["result"]["capabilities"]
