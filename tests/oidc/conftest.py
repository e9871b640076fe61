import contextlib
import socket
import threading
from pathlib import Path

import httpx2
import pytest
import uvicorn

from capsmith.runtime.http import create_app
from capsmith.runtime.service import Service
from tests.oidc.provider import running
from tests.support.project import Project
from tests.support.servers import wait_for

HANDLERS = """
def seen(ctx, request):
    caller = ctx.caller
    return {"subject": caller.subject, "tenant": caller.tenant, "permissions": sorted(caller.permissions)}

notes_about = notes_me = notes_write = notes_burn = notes_shared = notes_tear = seen

async def notes_read(ctx, request):
    return seen(ctx, request)

def notes_follow(ctx, request):
    yield seen(ctx, request)
"""
USERS = {"ada": {"roles": ["writer"], "tenant": ["north", "south"]}, "robot": {"roles": ["reader"]}}


@pytest.fixture(scope="session")
def diary(tmp_path_factory):
    project = Project(
        tmp_path_factory.mktemp("diary"), Path(__file__).with_name("spec.yaml"), {"notes": HANDLERS}
    )
    project.module()
    return project


@pytest.fixture(scope="session")
def _provider():
    with running(["notes.read", "notes.write", "notes.burn"]) as provider:
        yield provider


@pytest.fixture
def provider(_provider):
    _provider.set(mode="up", lifetime=600, user="ada", claims=USERS, refuse=False, requests=[])
    return _provider


@pytest.fixture(scope="session")
def http():
    with httpx2.Client(timeout=60) as client:
        yield client


@pytest.fixture
def serve(diary, provider, monkeypatch):
    """Serves the diary from a thread, which spares each test a process. The audience is its URL."""

    def start(handlers=None, wrap=lambda app: app, path="", **settings):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        defaults = {"OIDC_ISSUER": provider.url, "OIDC_AUDIENCE": url, "TOKENS": "own=reader"}
        with monkeypatch.context() as patch:
            for name, value in (defaults | settings).items():
                if value is not None:
                    patch.setenv(f"DIARY_{name}", value)
            app = wrap(create_app(Service.load(diary.package), handlers))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        wait_for(lambda: server.started)
        return url

    with contextlib.ExitStack() as stack:
        yield start


def bearer(token, **headers):
    return {"authorization": f"Bearer {token}"} | {
        name.replace("_", "-"): one for name, one in headers.items()
    }
