import asyncio
import threading

import httpx2
import pytest

from capsmith.runtime import readiness
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.http import create_app
from tests.support.project import Project

SPEC = """
    capsmith: 1
    service: {name: NAME, version: '1', summary: Probed.}
    capabilities:
      own.get: {summary: Answer., access: public, http: 'GET PATH', input: INPUT, output: string}
"""


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    def service(name, path, fields):
        spec = SPEC.replace("NAME", name).replace("PATH", path).replace("INPUT", fields)
        return Project(tmp_path_factory.mktemp(name), spec).module("service").SERVICE

    return {
        "/other": service("probed", "/other", "{}"),
        "/readyz": service("probed-own", "/readyz", "{}"),
        "/{name}": service("probed-slug", "/{name}", "{name: string}"),
    }


def probe(service, hook, times=1):
    async def run():
        app = create_app(service, Handlers(lambda _: lambda ctx, request: "own", ready=hook))
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as client:
            return [await client.get("http://localhost/readyz") for _ in range(times)]

    return asyncio.run(run())


def failing(state):
    raise ConnectionError("db.internal refused")


async def unwilling(state):
    return False


@pytest.mark.parametrize(
    ("hook", "status"), [(None, 200), (lambda state: None, 200), (failing, 503), (unwilling, 503)]
)
def test_the_hook_decides_and_its_cause_stays_in_the_log(services, hook, status):
    [response] = probe(services["/other"], hook)
    assert (response.status_code, "db.internal" in response.text) == (status, False)


def test_a_hook_that_hangs_is_not_ready_and_is_not_called_again(services, monkeypatch):
    monkeypatch.setattr(readiness, "TIMEOUT_SECONDS", 0.2)
    calls, released = [], threading.Event()
    responses = probe(services["/other"], lambda state: calls.append(state) or released.wait(), times=3)
    assert len(calls) <= 1
    released.set()
    assert {response.json()["code"] for response in responses} == {"server.not_ready"}


@pytest.mark.parametrize(
    ("path", "hook", "own"),
    [("/readyz", failing, True), ("/{name}", None, True), ("/{name}", failing, False)],
)
def test_a_spec_that_has_the_route_keeps_it(services, path, hook, own):
    assert (probe(services[path], hook)[0].json() == "own") == own
