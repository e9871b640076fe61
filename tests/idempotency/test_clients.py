"""What the clients send and retry, and what the spec, OpenAPI and the mock make of `idempotent`."""

import json
import socket
import threading
import uuid
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import httpx2
import pytest

from capsmith.runtime.idempotency import SqliteStore
from capsmith.runtime.mock import mock_handlers
from tests.clients.callers import CliCaller, Failed, PythonCaller, TypeScriptCaller, node_bridge
from tests.clients.scripted import DROP, Scripted, answer, problem
from tests.support.in_process import TOKEN, Script
from tests.support.servers import wait_for

UNDER_WAY = problem("idempotency.in_progress", 409)


@pytest.fixture(scope="module", params=["python", "typescript", "cli"])
def call(request, bank):
    with node_bridge() if request.param == "typescript" else nullcontext() as node:
        if node:
            yield TypeScriptCaller(bank, node)
        else:
            yield CliCaller(bank) if request.param == "cli" else PythonCaller(bank)


@pytest.fixture(scope="module")
def script(bank):
    """It has no `around`, so its store shares no transaction."""
    script = Script(bank)
    state = {"idempotency_store": SqliteStore(bank.folder / "keys.db")}
    script.handlers = replace(script.handlers, lifespan=lambda: nullcontext(state))
    with script.serving() as script.url:
        yield script


def keys_sent(server):
    return [request.headers["idempotency-key"] for request in server.received]


@contextmanager
def cutting_first_answer(url):
    """A relay to the server, which hangs up on the first answer's first bytes."""

    def copy(source, target):
        while data := source.recv(65536):
            target.sendall(data)

    def relay():
        for cut in (True, False):
            near, _ = listener.accept()
            with near, socket.create_connection(("127.0.0.1", httpx2.URL(url).port)) as far:
                upload = threading.Thread(target=copy, args=(near, far))
                upload.start()
                reply = far.recv(65536)
                while not reply.endswith(b"}"):
                    reply += far.recv(65536)
                near.sendall(reply[:-3] if cut else reply)
                near.shutdown(socket.SHUT_RDWR)
                upload.join()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_an_answer_that_is_cut_off_is_fetched_again(call, script):
    script.called, script.answer = [], {"id": 7}
    with cutting_first_answer(script.url) as url:
        assert call(url, "pay.send", {"name": "a"}, token=TOKEN) == {"id": 7}
    assert script.called == ["pay.send"]


def test_each_call_has_one_key_and_waits_for_a_first_call(call):
    with Scripted(problem("x", 503), UNDER_WAY, UNDER_WAY, answer({"id": 1})) as server:
        assert call(server.url, "pay.send", {"name": "a"}) == call(server.url, "pay.send", {"name": "a"})
    *first, second = keys_sent(server)
    assert (len(first), len(set(first))) == (4, 1)
    assert uuid.UUID(json.loads(first[0])) != uuid.UUID(json.loads(second))


def test_a_declared_header_is_filled_unless_it_is_given(call):
    with Scripted(answer("")) as server:
        call(server.url, "pay.own_header", {"name": "a"})
        call(server.url, "pay.own_header", {"name": "a", "Idempotency-Key": "mine"})
    made, given = keys_sent(server)
    assert (str(uuid.UUID(made)), given) == (made, "mine")


def test_another_write_has_no_key_and_no_retry(call):
    with Scripted(DROP) as server, pytest.raises(Failed):
        call(server.url, "pay.unprotected", {"name": "a"})
    assert keys_sent(server) == [None]


def test_the_command_line_names_the_key_when_it_gives_up(bank):
    with Scripted(DROP) as server, pytest.raises(Failed) as failure:
        CliCaller(bank)(server.url, "pay.send", {"name": "a"})
    assert keys_sent(server) == [json.dumps(json.loads(str(failure.value))["idempotency_key"])] * 3
    with pytest.raises(Failed, match="is not idempotent"):
        CliCaller(bank)(server.url, "pay.unprotected", {"name": "a"}, None, "--idempotency-key", "k")


def test_without_a_transaction_a_late_answer_is_kept(bank):
    script, release = Script(bank), threading.Event()
    state = {"idempotency_store": SqliteStore(bank.folder / "late.db")}

    def slow(ctx, request):
        script.called.append(request.name)
        if request.name == "late":
            release.wait(60)

    def send(name):
        headers = {"authorization": f"Bearer {TOKEN}", "idempotency-key": name}
        return http.post("/slow", json={"name": name}, headers=headers).status_code

    script.handlers = replace(script.handlers, find=lambda _: slow, lifespan=lambda: nullcontext(state))
    with script.serving() as url, httpx2.Client(base_url=url, timeout=60, verify=False) as http:
        wait_for(lambda: send("late") == 409)
        release.set()
        wait_for(lambda: send("late") == 204)
    assert script.called == ["late"]


def test_the_mock_keeps_keys(bank):
    script = Script(bank)
    script.handlers = mock_handlers(script.service)
    with script.serving() as url, httpx2.Client(headers={"idempotency-key": "k" * 32}, verify=False) as http:
        answers = [http.post(f"{url}/token", json={"name": name, "password": "p"}) for name in "aab"]
    assert [(one.status_code, "idempotent-replayed" in one.headers) for one in answers] == [
        (200, False),
        (200, True),
        (422, False),
    ]


def test_openapi_describes_the_header_and_its_errors(bank):
    document = bank.generated / "openapi.json"
    paths = json.loads(document.read_text())["paths"]
    for path in ("/pay", "/own-header"):
        assert [one["name"] for one in paths[path]["post"]["parameters"]] == ["Idempotency-Key"]
        assert {"409", "410", "422"} <= paths[path]["post"]["responses"].keys()
    assert "422" not in paths["/unprotected"]["post"]["responses"]
