"""What `serve` does with a connection that offers an upgrade, sends ahead or stops reading."""

import contextlib
import itertools
import json
import socket
import sys
import time
from http.client import HTTPResponse

import httpx2
import pytest

from tests.bench.load import request
from tests.support.servers import serving

OFFER = {
    "connection": "Upgrade, HTTP2-Settings",
    "upgrade": "h2c",
    "http2-settings": "AAMAAABkAAQCAAAAAAIAAAAA",
}
MASTER = {"authorization": "Bearer master"}


@pytest.mark.parametrize("size", [1, 300_000])
@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_to_upgrade_is_declined_and_the_body_kept(http, size, chunked):
    body = json.dumps({"text": "x" * size}).encode()
    for connection in ("Upgrade", "Upgrade", "close, upgrade"):
        headers = OFFER | {"connection": connection}
        response = http.post("/v1/echo/values", content=iter([body]) if chunked else body, headers=headers)
        assert response.json() == json.loads(body)


def test_an_offer_to_upgrade_is_declined_on_mcp(http):
    params = {"name": "echo_values", "arguments": {"text": "kept"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    response = http.post("/mcp", json=call, headers=OFFER | {"accept": "application/json, text/event-stream"})
    assert response.json()["result"]["structuredContent"] == {"text": "kept"}


def test_the_body_of_an_offer_is_never_read_as_a_request(workshop_url):
    inner = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    head = b"POST /nothing HTTP/1.1\r\nHost: localhost\r\nConnection: upgrade\r\nUpgrade: h2c\r\n"
    last = b"GET /nothing HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    with socket.create_connection(("127.0.0.1", httpx2.URL(workshop_url).port), timeout=60) as connection:
        connection.sendall(head + b"Content-Length: %d\r\n\r\n" % len(inner) + inner + last)
        with connection.makefile("rb") as answers:
            assert [part[:3] for part in answers.read().split(b"HTTP/1.1 ")[1:]] == [b"404", b"404"]


def test_a_body_that_another_server_lost_is_refused(workshop):
    command = [sys.executable, "-m", "uvicorn", "--http", "httptools", "workshop_api.asgi:app"]
    with serving(command, workshop.env) as url:
        head = b"Host: localhost\r\nAuthorization: Bearer master\r\nConnection: upgrade\r\nUpgrade: h2c\r\n"
        bodies = b"Content-Length: 2\r\n\r\n{}", b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"
        for path, body in itertools.product((b"/v1/echo/values", b"/mcp"), bodies):
            with socket.create_connection(("127.0.0.1", httpx2.URL(url).port), timeout=60) as connection:
                connection.sendall(b"POST %b HTTP/1.1\r\n%b%b" % (path, head, body))
                with HTTPResponse(connection) as response:
                    response.begin()
                    assert (response.status, b"did not arrive" in response.read()) == (400, True)


@contextlib.contextmanager
def unread(url, path, buffer=4096):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
        connection.settimeout(60)
        connection.connect(("127.0.0.1", httpx2.URL(url).port))
        connection.sendall(
            f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer master\r\n\r\n".encode()
        )
        with HTTPResponse(connection) as response:
            response.begin()
            yield response


def open_sockets(url):
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    # Once its process has closed a socket, it has no inode.
    return sum(
        row[1].endswith(f":{httpx2.URL(url).port:04X}") and row[3] == "01" and row[9] != "0" for row in rows
    )


def test_while_they_hold_too_much_stalled_readers_are_closed_early_but_not_a_slow_one(workshop):
    settings = "p.MAX_UNSENT_BYTES = 2**20; p.BRIEF_STALL_SECONDS = 2"
    code = f"import capsmith.runtime.http.protocol as p, workshop_api.__main__ as m; {settings}; m.main()"
    with (
        serving([sys.executable, "-c", code, "serve"], workshop.env) as url,
        contextlib.ExitStack() as stack,
    ):
        httpx2.put(f"{url}/v1/files/large", content=bytes(10 * 2**20), headers=MASTER, timeout=60)
        slow, size = stack.enter_context(unread(url, "/v1/files/large", buffer=65536)), 0
        for _ in range(5):
            stack.enter_context(unread(url, "/v1/files/large"))
        given_up = time.monotonic() + 30
        while open_sockets(url) > 1 and time.monotonic() < given_up:
            size += len(slow.read(20_000))
            time.sleep(0.1)
        assert open_sockets(url) == 1
        assert size + len(slow.read()) == 10 * 2**20


def test_a_caller_who_has_stopped_sending_still_gets_the_answer(workshop_url):
    for _ in range(20):  # The end of the request races with its answer.
        with socket.create_connection(("127.0.0.1", httpx2.URL(workshop_url).port), timeout=60) as connection:
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            connection.shutdown(socket.SHUT_WR)
            with HTTPResponse(connection) as response:
                response.begin()
                assert json.loads(response.read())["status"] == "ok"


def test_small_and_large_answers_on_one_connection_keep_their_order(workshop_url):
    texts = [letter * size for letter, size in zip("abcdef", (1, 9_000, 9_000, 40_000, 1, 1), strict=True)]
    sent = b"".join(request("POST", "/v1/echo/values", {"text": text}, "master") for text in texts)
    with socket.create_connection(("127.0.0.1", httpx2.URL(workshop_url).port), timeout=60) as connection:
        connection.sendall(sent + request("GET", "/healthz", headers=["Connection: close"]))
        with connection.makefile("rb") as answers:
            bodies = [part.partition(b"\r\n\r\n")[2] for part in answers.read().split(b"HTTP/1.1 ")[1:-1]]
    assert [json.loads(body)["text"] for body in bodies] == texts
