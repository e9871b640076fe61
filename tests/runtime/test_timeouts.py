import asyncio
import threading
from dataclasses import replace

import httpx2
import pytest

from capsmith.importer import import_openapi
from capsmith.source.diagnostics import InvalidSource
from tests.support.in_process import Script
from tests.support.project import Project
from tests.support.servers import wait_for

SPEC = """
    capsmith: 1
    service: {name: timed, version: '1', summary: Deadlines.}
    errors: {upstream_late: {status: 504}}
    capabilities:
      do.plain: &slow
        {summary: Do., access: public, effect: read, timeout: 1500ms, input: {how: string}, output: integer}
      do.waiting: {<<: *slow, errors: [upstream_late]}
      do.steps: {<<: *slow, output: stream<integer>}
      do.ticks: {<<: *slow, output: stream<integer>}
      do.patiently: {<<: *slow, timeout: 5m}
"""
LATE = "server.deadline_exceeded"


class Timed(Script):
    def __init__(self, project):
        super().__init__(project)
        self.events, self.observed, self.go_on = [], [], threading.Event()
        self.handlers = replace(self.handlers, around=self.around, observe=self.observe)

    def observe(self, ctx, outcome):
        self.observed.append(outcome.code)

    def around(self, ctx, request):
        try:
            yield
        except BaseException:
            self.events.append("rollback")
            raise
        if request.how == "slow commit":
            wait_for(lambda: ctx.time_left == 0)
            threading.Event().wait(0.2)
        self.events.append("commit")

    def find(self, capability):
        return getattr(self, capability.partition(".")[2])

    def plain(self, ctx, request):
        if request.how == "hang":
            self.go_on.wait(60)
        return 1

    async def waiting(self, ctx, request):
        await asyncio.sleep(60 if request.how == "hang" else 0)
        return 1

    def steps(self, ctx, request):
        if request.how != "hang":
            yield 1
        if request.how != "well":
            self.go_on.wait(60)

    async def ticks(self, ctx, request):
        if request.how != "hang":
            yield 1
        await asyncio.sleep(0 if request.how == "well" else 60)

    def patiently(self, ctx, request):
        return round(ctx.time_left / 60)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("timed"), SPEC)


@pytest.fixture(scope="module")
def served(project):
    timed = Timed(project)
    with timed.serving() as timed.url, httpx2.Client(base_url=timed.url, timeout=50) as timed.http:
        # Loading the models counts against no call under test.
        timed.http.post("/do/patiently", json={"how": "well"})
        yield timed


@pytest.fixture
def timed(served):
    for notes in (served.events, served.observed, served.go_on):
        notes.clear()
    yield served
    served.go_on.set()


@pytest.mark.parametrize("name", ["plain", "waiting", "steps", "ticks"])
def test_a_late_call_is_answered_on_time_and_rolled_back(timed, name):
    response = timed.http.post(f"/do/{name}", json={"how": "hang"})
    assert (response.status_code, response.json()["code"]) == (504, LATE)
    if name in ("plain", "steps"):
        assert timed.events == []  # Its thread still works inside the transaction.
        timed.go_on.set()
    assert wait_for(lambda: timed.events) == ["rollback"]
    assert timed.http.post(f"/do/{name}", json={"how": "well"}).status_code == 200
    assert timed.observed == [LATE, None]


@pytest.mark.parametrize("name", ["steps", "ticks"])
def test_a_stream_that_has_begun_ends_with_the_error(timed, name):
    text = timed.http.post(f"/do/{name}", json={"how": "stall"}).text
    assert text.startswith("data: 1\n\nevent: error") and LATE in text
    timed.go_on.set()
    assert (wait_for(lambda: timed.events), timed.observed) == (["rollback"], [LATE])


@pytest.mark.parametrize("name", ["plain", "waiting"])
def test_a_commit_that_began_in_time_is_waited_for(timed, name):
    assert timed.http.post(f"/do/{name}", json={"how": "slow commit"}).json() == 1
    assert timed.events == ["commit"]


def test_a_client_waits_out_the_timeout_and_does_not_try_again(timed, project):
    waits = []
    hooks = {"request": [lambda request: waits.append(request.extensions["timeout"]["read"])]}
    with httpx2.Client(event_hooks=hooks) as http:
        client = project.module("client").Client(timed.url, http=http)
        assert client.do.patiently(how="well") == 5
        client.with_options(timeout=30.0).do.patiently(how="well")
        with pytest.raises(project.module("errors").ApiError, match=r"timeout of 1\.5 seconds"):
            client.do.waiting(how="hang")
    assert waits == [330, 30, 31.5]


def test_openapi_lists_the_failure_and_import_recovers_the_timeout(timed, project):
    paths = timed.http.get("/openapi.json").json()["paths"]
    assert LATE in paths["/do/plain"]["post"]["responses"]["504"]["description"]
    assert "upstream_late" in paths["/do/waiting"]["post"]["responses"]["504"]["description"]
    imported = import_openapi(project.generated / "openapi.json")
    assert (imported.warnings, imported.spec.capabilities["do.plain"].http.wire.timeout) == ([], 1.5)


@pytest.mark.parametrize("text", ["0s", "-1", "25h", "soon", "5 days", ".nan", "true"])
def test_a_timeout_that_is_no_time_is_refused(tmp_path, text):
    with pytest.raises(InvalidSource, match="'timeout' must be a time"):
        Project(tmp_path, SPEC.replace("5m", text))
