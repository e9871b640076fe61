"""Every sender against every case of wire_cases.yaml, with the standard library's server at the other end."""

import base64
import email.policy
from pathlib import Path

import pytest
import yaml

from tests.clients.callers import CliCaller, Failed, cockpit_caller
from tests.clients.scripted import Scripted, answer
from tests.support.project import Project

SPEC = Path(__file__).with_name("wire_spec.yaml").read_text("utf-8")
CASES = yaml.safe_load(Path(__file__).with_name("wire_cases.yaml").read_text("utf-8"))


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("keyed"), SPEC)


@pytest.fixture(scope="module")
def recorder():
    with Scripted() as server:
        yield server


@pytest.fixture(scope="module", params=["python", "async", "typescript", "cli", "cockpit"])
def send(request, callers, keyed, recorder):
    if request.param == "cockpit":
        with cockpit_caller(keyed, recorder.url) as caller:
            yield caller
    else:
        yield CliCaller(keyed) if request.param == "cli" else callers(request.param, keyed)


def parts_of(request):
    head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode()
    for part in email.message_from_bytes(head + request.body, policy=email.policy.HTTP).iter_parts():
        about = part["content-disposition"].params | {"type": part["content-type"]}
        yield {key: text for key, text in about.items() if text} | {
            "text": part.get_payload(decode=True).decode()
        }


def outcome_of(send, url, case):
    options = {"token": case["token"]} if "token" in case else {}
    try:
        return {"output": send(url, case["call"], case.get("input"), **options)}
    except Failed as error:
        return {"error": error.code, "message": str(error)}


def test_a_url_may_have_a_path(kind, callers, keyed, scripted):
    server = scripted(answer("a"))
    callers(kind, keyed)(f"{server.url}/base/", "wire.text")
    assert server.received[0].target == "/base/text"


def test_a_token_in_its_own_header_stays_with_its_origin(kind, callers, keyed, scripted):
    other = scripted(answer("moved"))
    server = scripted(answer(b"", 307, location=other.url))
    assert callers(kind, keyed)(server.url, "wire.text", token="secret\n") == "moved"
    assert server.received[0].headers["x-api-key"] == "secret"
    assert "secret" not in str(other.received[0].headers)


@pytest.fixture(scope="module")
def basic(tmp_path_factory):
    spec = SPEC.replace("keyed", "basic").replace("{header: X-API-Key}", "basic")
    return Project(tmp_path_factory.mktemp("basic"), spec)


def test_basic_auth(kind, callers, basic, scripted):
    server = scripted(answer("a"))
    callers(kind, basic)(server.url, "wire.text", token="user:pä:ss \n")
    encoded = base64.b64encode("user:pä:ss ".encode()).decode()
    assert server.received[0].headers["authorization"] == f"Basic {encoded}"


# Last, since no event loop can start in this thread until the Cockpit's browser has closed.
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(send, recorder, case):
    assert case.keys() <= {"call", "input", "token", "sends", "refused", "answer", "output", "error"}
    reply = case.get("answer", {"status": 204})
    recorder.answers = [
        answer(reply.get("body", "").encode(), reply.get("status", 200), **reply.get("headers", {}))
    ]
    recorder.received.clear()
    outcome = outcome_of(send, recorder.url, case)
    if "refused" in case:
        assert (outcome.get("error"), recorder.received) == ("invalid_input", [])
        assert case["refused"] in outcome["message"]
        return
    assert (outcome.get("output"), outcome.get("error")) == (case.get("output"), case.get("error")), outcome
    [request] = recorder.received
    expected = case.get("sends", {})
    sent = {
        "line": f"{request.method} {request.target}",
        "headers": {name: request.headers[name] for name in expected.get("headers", ())},
        "body": request.body.decode(),
        "parts": list(parts_of(request)),
    }
    assert {key: sent[key] for key in expected} == expected
