"""More than a server can take, under a memory cap. Each case gets a new server, and yields its faults."""

import contextlib
import json
import re
import resource
import socket
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from capsmith.runtime.limits import Limits
from tests.bench.load import request
from tests.bench.measuring import resident
from tests.support.paths import ROOT
from tests.support.project import Project
from tests.support.servers import wait_for
from tests.support.site import Site, http

MEMORY_CAP = 2**30
PEAK_TARGET = 500e6
AT_ONCE = 50
CALLS = 1_500
LIMITS = Limits()


def faults():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    print("\n| Overload | Outcome | Peak memory | Slowest /healthz |\n|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        kairo = Site(f"{folder}/kairo")
        source = ROOT / "tests/services/workshop"
        tokens = {"WORKSHOP_TOKENS": "master=master"}
        workshop = Project(f"{folder}/workshop", source / "spec.yaml", source / "handlers", tokens)
        with kairo:
            token = kairo.member("ada", "north")
        cases = {
            f"{AT_ONCE} worst bodies": (kairo, partial(_large_bodies, "/api/prompts/none/render", token)),
            f"{AT_ONCE} worst bodies to /mcp": (kairo, partial(_large_bodies, "/mcp", token)),
            f"{CALLS:,} calls whose callers leave": (workshop, _callers_who_leave),
            f"{AT_ONCE} readers that stall": (workshop, _stalled_readers),
        }
        for name, (service, case) in cases.items():
            with service.serve() as server:
                yield from (f"{name}: {fault}" for fault in _watched(name, server, case))


def _watched(name, server, case):
    # Room for a full pool's stacks, which count though they are hardly touched.
    stacks = (
        LIMITS.threads * resource.getrlimit(resource.RLIMIT_STACK)[0] if case is _callers_who_leave else 0
    )
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP + max(stacks, 0),) * 2)
    stopped = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(_slowest_probe, server, stopped)
        try:
            outcome, passed = case(server)
        finally:
            stopped.set()
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak, slowest = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024, probing.result()
    print(f"| {name} | {outcome} | {peak / 1e6:.0f} MB | {slowest:.2f} s |", flush=True)
    if not passed:
        yield outcome
    # Unread answers pile up for the few seconds that it takes to tell a stalled reader from a slow one.
    if peak > PEAK_TARGET and case is not _stalled_readers:
        yield f"memory peaked at {peak / 1e6:.0f} MB"
    if slowest > 1:
        yield f"/healthz took {slowest:.1f} s"


def _slowest_probe(server, stopped):
    slowest = 0
    with http(server) as client:
        while not stopped.wait(0.05):
            response = client.get("/healthz", headers={"connection": "close"}).raise_for_status()
            slowest = max(slowest, response.elapsed.total_seconds())
    return slowest


def _worst_documents():
    """What costs most to parse: two past the limit of values, and the rest just within it and the size."""
    size, values = LIMITS.body - 1000, LIMITS.values - 100

    def repeated(item, count):
        return b'{"values":{"a":[%b]}}' % b",".join([item] * count)

    yield repeated(b"[[[[]]]]", size // 9)
    yield repeated(b'"[[",{}', size // 8)
    yield repeated(b"[[[[]]]]", values // 17)
    yield repeated(b'{"a":{"b":{"c":{"d":"0123456789abcdef"}}}}', values // 17)
    yield repeated(b'"ab"', values)
    yield b"{%b}" % b",".join(b'"%x":0' % key for key in range(size // 10))
    yield repeated(b'"%b"' % ("😀".encode() + b"x" * (size - 100)), 1)


def _large_bodies(path, token, server):
    bodies = list(_worst_documents())
    if path == "/mcp":
        call = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"prompts_render","arguments":'
        bodies = [call + b'{"key":"none",' + body[1:] + b"}}" for body in bodies]
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}

    def send(number):
        with http(server, token) as client:
            return client.post(
                path, content=bodies[number % len(bodies)], headers=headers, timeout=300
            ).status_code

    with ThreadPoolExecutor(AT_ONCE) as pool:
        statuses = Counter(pool.map(send, range(AT_ONCE)))
    return ", ".join(f"{count} got {status}" for status, count in sorted(statuses.items())), max(
        statuses
    ) < 500


@contextlib.contextmanager
def _unread_calls(server, message, count):
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            connection = socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), timeout=60)
            stack.enter_context(connection).sendall(message)
        yield


def _callers_who_leave(server):
    def logged():
        return [json.loads(line)["code"] for line in server.log().splitlines() if "bench.wait" in line]

    with _unread_calls(server, request("GET", "/v1/wait?seconds=1", None, "master"), CALLS):
        time.sleep(0.5)
    with http(server, "master") as client:
        waited = client.get("/v1/whoami").raise_for_status().elapsed.total_seconds()
    wait_for(lambda: len(logged()) == CALLS)
    ran = logged().count(None)
    return f"{ran} ran; another call waited {waited:.2f} s", ran <= 3 * LIMITS.threads and waited < 1


def _stalled_readers(server):
    descriptors = Path(f"/proc/{server.process.pid}/fd")
    echo = request("POST", "/v1/echo/values", {"text": "x" * (LIMITS.body - 100)}, "master")
    before, started = len(list(descriptors.iterdir())), time.monotonic()
    with _unread_calls(server, echo, AT_ONCE):
        wait_for(lambda: server.log().count("echo.values") == AT_ONCE)
        wait_for(lambda: len(list(descriptors.iterdir())) <= before + 1, 120)
        held = resident(server.process.pid)
    return f"all closed within {time.monotonic() - started:.0f} s, leaving {held / 1e6:.0f} MB", held < 200e6
