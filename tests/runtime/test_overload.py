import asyncio
import contextlib
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import httpx2
import pytest

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.problems import Overloaded
from tests.support.project import Project
from tests.support.servers import serving, wait_for

SPEC = """
    capsmith: 1
    service: {name: busy, version: '1', summary: Busy., handlers: busy}
    capabilities:
      work.hold: {summary: Wait to be let go., access: public, http: POST /hold, input: {load: optional json}}
      work.allow: {summary: Let calls go or not., access: public, http: POST /allow, input: {go: boolean}}
      work.begun: {summary: Count the calls that began., access: public, http: GET /begun, output: integer}
      work.watch: {summary: Stay open., access: public, http: POST /watch, output: stream<integer>}
      work.store:
        {summary: Hold a file., access: public, http: PUT /store, max_body: 5 MB,
         input: {content: {type: file, in: body}}}
      work.form:
        {summary: Take a form., access: public, http: POST /form, encoding: form,
         input: {load: optional json, sizes: {type: optional list<integer>, explode: false}}}
"""
WORK = """
    import threading, time

    allowed, begun = threading.Event(), []

    def work_hold(ctx, request):
        begun.append(1)
        allowed.wait()

    work_store = work_hold

    def work_watch(ctx, request):
        while True:
            yield 1
            time.sleep(0.05)

    async def work_allow(ctx, request):
        allowed.set() if request.go else (allowed.clear(), begun.clear())

    async def work_begun(ctx, request):
        return len(begun)

    async def work_form(ctx, request): ...
"""
THREADS, QUEUE, VALUES = 10, 5, 100_000
ONE_CALLERS_THREADS = 9
MCP = {"accept": "application/json, text/event-stream"}


def tool_call(**arguments):
    params = {"name": "work_hold", "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    env = {"BUSY_MAX_THREADS": str(THREADS), "BUSY_MAX_QUEUE": str(QUEUE), "BUSY_MAX_VALUES": str(VALUES)}
    env |= {"BUSY_MAX_BODY": "1000000", "BUSY_MAX_BUFFERED": "2500000"}
    env |= {"BUSY_MAX_STREAMS": "2", "BUSY_MAX_UPLOADS": "2"}
    return Project(tmp_path_factory.mktemp("busy"), SPEC, {"work": WORK}, env)


@pytest.fixture(scope="module")
def server(project):
    with project.serve() as url:
        yield url


@pytest.fixture
def busy(server):
    with httpx2.Client(base_url=server, timeout=60) as client:
        client.post("/allow", json={"go": False})
        yield client
        client.post("/allow", json={"go": True})


@pytest.fixture
def send(server):
    """Sends a call without waiting for its answer."""
    with contextlib.ExitStack() as stack:

        def send(path="/hold", document=None, name="sent"):
            body = json.dumps(document or {})
            connection = stack.enter_context(
                socket.create_connection(("127.0.0.1", httpx2.URL(server).port), 60)
            )
            head = (
                f"POST {path} HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: {name}\r\nAccept: {MCP['accept']}"
            )
            rest = f"\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
            connection.sendall((head + rest).encode())
            return connection

        yield send


def status_of(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status


def logged(server, name):
    return [json.loads(line) for line in server.log().splitlines() if f'"{name}"' in line]


def fill_threads(busy, send):
    held = [send() for _ in range(ONE_CALLERS_THREADS)]
    wait_for(lambda: busy.get("/begun").json() == ONE_CALLERS_THREADS)
    return held


def test_past_the_queue_nothing_runs_and_another_caller_still_gets_a_thread(busy, send, server):
    held = fill_threads(busy, send)
    extra = [send(name="queued") for _ in range(QUEUE + 1)]
    wait_for(lambda: logged(server, "queued"))
    for refusal in (
        busy.post("/mcp", json=tool_call(), headers=MCP),
        busy.post("/mcp", json=tool_call(), headers=MCP | {"mcp-protocol-version": "2025-11-25"}),
        busy.post("/hold"),
    ):
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        assert refusal.json()["code"] == "server.overloaded"

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(busy.post, "/hold", headers={"authorization": "Bearer other"})
        wait_for(lambda: busy.get("/begun").json() == THREADS)
        waited = busy.post("/allow", json={"go": True}).elapsed + refusal.elapsed
    assert other.result().status_code == 204
    assert sorted(map(status_of, held + extra)) == [204] * (len(held) + QUEUE) + [503]
    assert busy.get("/begun").json() == THREADS + QUEUE
    durations = [line["duration_ms"] for line in logged(server, "queued") if line["status"] == 204]
    assert min(durations) > waited.total_seconds() * 1000 / 4


@pytest.mark.parametrize(("path", "document"), [("/hold", {}), ("/mcp", tool_call())])
def test_a_waiting_call_is_dropped_when_its_caller_leaves(busy, send, server, path, document):
    name = f"left-{path[1:]}"
    held = fill_threads(busy, send)
    leaving = [send(path, document, name) for _ in range(QUEUE + 1)]
    wait_for(lambda: logged(server, name))
    for connection in leaving:
        connection.close()
    wait_for(lambda: len(logged(server, name)) == len(leaving))
    busy.post("/allow", json={"go": True})
    for connection in held:
        status_of(connection)
    assert {line["code"] for line in logged(server, name)} == {"server.caller_left", "server.overloaded"}
    assert busy.get("/begun").json() == len(held)


def test_a_waiting_call_that_is_cancelled_on_stdio_is_dropped(project):
    command, env = [*project.command, "mcp", "--writes"], project.env | {"BUSY_MAX_THREADS": "1"}
    with subprocess.Popen(
        command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def tell(method, params, **number):
            message = {"jsonrpc": "2.0", "method": method, "params": params} | number
            print(json.dumps(message), file=process.stdin, flush=True)

        def call(tool, **arguments):
            tell("tools/call", {"name": tool, "arguments": arguments}, id=tool)
            return json.loads(process.stdout.readline())["result"]["structuredContent"]

        try:
            client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
            tell("initialize", {"protocolVersion": "2025-11-25"} | client, id=0)
            process.stdout.readline()
            call("work_allow", go=False)  # Loading these takes the one thread.
            call("work_begun")
            tell("tools/call", {"name": "work_hold"}, id=1)
            wait_for(lambda: call("work_begun") == {"result": 1})
            for number in (2, 3):
                tell("tools/call", {"name": "work_hold"}, id=number)
            call("work_begun")
            tell("notifications/cancelled", {"requestId": 2})
            call("work_begun")
            tell("tools/call", {"name": "work_allow", "arguments": {"go": True}}, id=4)
            assert {json.loads(process.stdout.readline())["id"] for _ in range(3)} == {1, 3, 4}
            assert call("work_begun") == {"result": 2}
        finally:
            process.kill()


def test_a_stream_past_the_limit_is_refused_until_one_closes(send):
    first, second = send("/watch"), send("/watch")
    assert [status_of(first), status_of(second), status_of(send("/watch"))] == [200, 200, 503]
    first.close()
    wait_for(lambda: status_of(send("/watch")) == 200)


def test_an_upload_that_finds_the_disk_full_is_refused_and_does_not_run(project):
    full = "import tempfile; tempfile.TemporaryFile = lambda: open('/dev/full', 'r+b', buffering=0)"
    command = [sys.executable, "-c", f"{full}; import busy_api.__main__ as m; m.main()", "serve"]
    with serving(command, project.env) as url:
        for _ in range(3):  # More than there are turns.
            refusal = httpx2.put(f"{url}/store", content=bytes(2_000_000), timeout=60)
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        assert httpx2.get(f"{url}/begun", timeout=60).json() == 0


def test_uploads_take_turns(busy):
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(busy.put, "/store", content=bytes(2_000_000)) for _ in range(3)]
        wait_for(lambda: busy.get("/begun").json() >= 2)
        assert [busy.get("/begun").json() for _ in range(20)][-1] == 2
        busy.post("/allow", json={"go": True})
    assert [call.result().status_code for call in calls] == [204] * 3


@pytest.mark.parametrize(
    ("load", "at_once"),
    [
        ([0] * 50_000, 2),
        ([[]] * 10_000, 2),
        (dict.fromkeys(map(str, range(25_000))), 2),
        ("😀" + "x" * 350_000, 2),
        ("x" * 900_000, 2),
        ("[," * 50_000, 3),
    ],
    ids=["values", "values in few bytes", "keys", "wide text", "bytes", "text"],
)
def test_large_bodies_take_turns_by_their_values_and_bytes(busy, load, at_once):
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(busy.post, "/hold", json={"load": load}) for _ in range(3)]
        wait_for(lambda: busy.get("/begun").json() >= at_once)
        assert [busy.get("/begun").json() for _ in range(20)][-1] == at_once
        busy.post("/allow", json={"go": True})
    assert [call.result().status_code for call in calls] == [204] * 3


def test_too_many_values_are_refused_wherever_they_come(busy):
    load = [[[[]]]] * (VALUES // 10)
    answers = [
        busy.post("/hold", json={"load": load}),
        busy.post("/mcp", json=tool_call(load=load), headers=MCP),
        busy.post("/form", data={"load": json.dumps(load)}),
        busy.post("/form", files={"load": (None, json.dumps(load))}),
        busy.post("/form", data={"sizes": "1," * VALUES + "1,1"}),
    ]
    assert [(one.status_code, "100,000 values" in one.text) for one in answers] == [(413, True)] * 5


def test_a_flood_of_unknown_fields_is_one_error(busy):
    [error] = busy.post("/hold", json=dict.fromkeys(map(str, range(2_000)))).json()["errors"]
    assert error["message"] == "Input has 2,000 fields, most of them unknown"


def test_lanes_take_turns_and_the_longest_gives_way():
    async def run():
        semaphore, order = FairSemaphore(1, max_waiting=4), []

        async def call(lane):
            await semaphore.acquire(lane, 1)
            await asyncio.sleep(0)
            order.append(lane)
            semaphore.release(lane, 1)

        return order, await asyncio.gather(*map(call, "aaaaabb"), return_exceptions=True)

    order, results = asyncio.run(run())
    assert "".join(order) == "aabab"
    assert [isinstance(result, Overloaded) for result in results] == [False] * 3 + [True] * 2 + [False] * 2


@pytest.mark.parametrize("granted", [False, True])
def test_a_cancelled_wait_keeps_nothing(granted):
    async def run():
        semaphore = FairSemaphore(1, max_waiting=1)
        await semaphore.acquire("a", 1)
        waiting = asyncio.create_task(semaphore.acquire("b", 1))
        await asyncio.sleep(0)
        waiting.cancel()
        if not granted:
            await asyncio.wait([waiting])
        semaphore.release("a", 1)
        await asyncio.wait_for(semaphore.acquire("c", 1), 10)
        return waiting.cancelled()

    assert asyncio.run(run())
