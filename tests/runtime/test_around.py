"""`around`, with each kind of hook and of handler, on a real server."""

import asyncio
import contextlib
import sqlite3
import threading
from contextvars import ContextVar
from dataclasses import replace

import httpx2
import pytest

from capsmith.runtime import Context, Progress
from tests.support.in_process import Script
from tests.support.project import Project
from tests.support.servers import wait_for

SPEC = """
    capsmith: 1
    service: {name: strongroom, version: '1', summary: Transactions., errors: [clash]}
    errors: {clash: {status: 409}}
    capabilities:
      do.plain: {summary: Do., access: authenticated, input: {how: string}, output: integer}
      do.waiting: {summary: Do., access: authenticated, input: {how: string}, output: integer}
      do.steps: {summary: Do., access: authenticated, input: {how: string}, output: stream<integer>}
      do.ticks: {summary: Do., access: authenticated, input: {how: string}, output: stream<integer>}
"""
HANDLERS = ["plain", "waiting", "steps", "ticks"]
variable = ContextVar("variable", default=None)


class Vault(Script):
    """Notes what happens to each call, and in which thread."""

    def __init__(self, project, kind):
        super().__init__(project)
        self.clash = project.module("errors").Clash
        self.events, self.threads, self.observed = [], [], []
        self.handlers = replace(self.handlers, around=getattr(self, kind), observe=self.observe)

    def note(self, event):
        self.events.append(event)
        self.threads.append(threading.get_ident())

    def observe(self, ctx, outcome):
        self.observed.append(outcome.status)

    def generator(self, ctx, request):
        if request.how == "refuse":
            raise self.clash()
        self.note(f"begin {ctx.effect}")
        before = variable.set("set")
        try:
            yield "session"
        except BaseException as error:
            self.note("rollback")
            if isinstance(error, sqlite3.IntegrityError):
                raise self.clash() from error
            if request.how != "swallow":
                raise
        else:
            if request.how == "failed commit":
                raise self.clash()
            self.note("commit")
        finally:
            variable.reset(before)

    def returning(self, ctx, request):
        return contextlib.contextmanager(self.generator)(ctx, request)

    async def async_generator(self, ctx, request):
        with self.returning(ctx, request) as session:
            await asyncio.sleep(0)
            yield session

    def returning_async(self, ctx, request):
        return contextlib.asynccontextmanager(self.async_generator)(ctx, request)

    def find(self, capability):
        return getattr(self, capability.partition(".")[2])

    def plain(self, ctx, request):
        self.note(f"handle {ctx.scoped} {variable.get()}")
        failures = {
            "crash": KeyError,
            "swallow": KeyError,
            "exit": SystemExit,
            "taken": sqlite3.IntegrityError,
        }
        if request.how in failures:
            raise failures[request.how]
        return "wrong" if request.how == "bad answer" else 1

    async def waiting(self, ctx, request):
        await asyncio.sleep(0)
        return self.plain(ctx, request)

    def steps(self, ctx, request):
        yield self.plain(ctx, request)
        while request.how == "endless":
            yield 2

    async def ticks(self, ctx, request):
        for item in self.steps(ctx, request):
            yield item


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("strongroom"), SPEC)


@pytest.fixture(scope="module", params=["generator", "returning", "async_generator", "returning_async"])
def served(project, request):
    strongroom = Vault(project, request.param)
    strongroom.plain_hook = "async" not in request.param
    with (
        strongroom.serving() as url,
        httpx2.Client(base_url=url, headers={"authorization": "Bearer t"}) as http,
    ):
        strongroom.http = http
        yield strongroom


@pytest.fixture
def strongroom(served):
    for notes in (served.events, served.threads, served.observed):
        notes.clear()
    return served


def call(strongroom, name, how, **options):
    return strongroom.http.post(strongroom.service.operation(f"do.{name}").path, json={"how": how}, **options)


@pytest.mark.parametrize("name", HANDLERS)
@pytest.mark.parametrize(
    ("how", "status", "end"),
    [
        ("well", 200, ["commit"]),
        ("crash", 500, ["rollback"]),
        ("exit", 500, ["rollback"]),
        ("swallow", 500, ["rollback"]),
        ("bad answer", 500, ["rollback"]),
        ("taken", 409, ["rollback"]),
        ("failed commit", 409, []),
    ],
)
def test_the_handler_and_the_output_check_run_inside(strongroom, name, how, status, end):
    response = call(strongroom, name, how)
    if how == "failed commit" and name in ("steps", "ticks"):
        assert response.text.startswith("data: 1\n\nevent: error") and '"clash"' in response.text
    else:
        assert response.status_code == status
    assert strongroom.events == ["begin write", "handle session set", *end]
    assert strongroom.observed == [status]
    if strongroom.plain_hook:
        shared = strongroom.threads if name in ("plain", "steps") else strongroom.threads[::2]
        assert len(set(shared)) == 1


@pytest.mark.parametrize("name", HANDLERS)
def test_it_is_entered_only_for_a_valid_call_and_may_refuse_it(strongroom, name):
    assert call(strongroom, name, "well", headers={"authorization": ""}).status_code == 401
    assert call(strongroom, name, 7).status_code == 400
    assert call(strongroom, name, "refuse").json()["code"] == "clash"
    assert strongroom.events == []


@pytest.mark.parametrize("name", ["steps", "ticks"])
def test_a_reader_who_leaves_rolls_a_stream_back(strongroom, name):
    with strongroom.http.stream(
        "POST", strongroom.service.operation(f"do.{name}").path, json={"how": "endless"}
    ) as response:
        lines = response.iter_lines()
        next(lines)
        assert strongroom.events == ["begin write", "handle session set"]
    wait_for(lambda: strongroom.observed)
    assert strongroom.events[2:] == ["rollback"]


def test_a_context_for_a_unit_test_takes_one_line():
    seen = []
    ctx = Context[dict](scoped="session", on_progress=seen.append)
    ctx.progress(1, 2, "half")
    assert (ctx.scoped, ctx.caller.anonymous, ctx.time_left) == ("session", True, None)
    assert seen == [Progress(1, 2, "half")]
