import httpx2
import pytest

from tests.support.project import Project

SPEC = """
    capsmith: 1
    service: {name: scoped, version: '1', summary: Variables., handlers: scoped}
    capabilities:
      who.plain: {summary: Tell., access: public, http: GET /plain, output: string}
      who.waiting: {summary: Tell., access: public, http: GET /waiting, output: string}
      who.steps: {summary: Tell., access: public, http: GET /steps, output: stream<string>, framing: ndjson}
"""
HANDLERS = {
    "__init__": """
        from contextvars import ContextVar
        from capsmith.runtime import Caller

        user = ContextVar("user", default="nobody")

        def authenticate(state, token):
            user.set(token)
            return Caller(token)
    """,
    "who": """
        from scoped import user

        def who_plain(ctx, request):
            return user.get()

        async def who_waiting(ctx, request):
            return user.get()

        def who_steps(ctx, request):
            yield user.get()
            before = user.set("inner")
            yield user.get()
            yield user.get()
            user.reset(before)
            yield user.get()
    """,
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("scoped"), SPEC, HANDLERS)
    with project.serve() as url, httpx2.Client(base_url=url, timeout=60) as client:
        yield client


@pytest.mark.parametrize("name", ["plain", "waiting"])
def test_what_authenticate_sets_reaches_its_own_call_and_no_other(client, name):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": f"who_{name}"}}
    for token in ("ann", "bob", None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        assert client.get(f"/{name}", headers=headers).json() == (token or "nobody")
        answer = client.post(
            "/mcp", json=call, headers=headers | {"accept": "application/json, text/event-stream"}
        )
        assert answer.json()["result"]["structuredContent"] == {"result": token or "nobody"}


def test_a_plain_stream_keeps_its_variables_across_yields(client):
    assert client.get("/steps", headers={"authorization": "Bearer ann"}).text.split() == [
        f'"{name}"' for name in ("ann", "inner", "inner", "ann")
    ]
