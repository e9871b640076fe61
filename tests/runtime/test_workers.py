import itertools
import json
import os
import signal
import socket

import httpx2
import pytest

from tests.bench.load import request, seconds_per_exchange
from tests.soak.checks import workers_of
from tests.support.project import Project
from tests.support.servers import wait_for

SPEC = """
    capsmith: 1
    service: {name: crew, version: '1', summary: Workers., handlers: crew}
    capabilities:
      pid.get: {summary: Name the process., access: public, http: GET /pid, output: integer}
"""
HANDLERS = {
    "__init__": """
        import os
        from capsmith.runtime import SetupError

        def lifespan():
            if os.path.exists("outage"):
                raise SetupError("no database")
            print("started", flush=True)
            yield
    """,
    "pid": "import os\nasync def pid_get(ctx, request): return os.getpid()",
}


@pytest.fixture
def server(tmp_path):
    with Project(tmp_path, SPEC, HANDLERS).serve("--workers", "2") as url:
        wait_for(lambda: url.log().count("started") == 2)
        yield url


def listens(url):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", httpx2.URL(url).port)) == 0


def test_a_worker_that_cannot_restart_is_tried_again_and_none_outlives_the_supervisor(server, tmp_path):
    victim, survivor = workers_of(server)
    (tmp_path / "outage").touch()
    os.kill(victim, signal.SIGKILL)
    wait_for(lambda: "status 3" in server.log())
    assert httpx2.get(f"{server}/pid").json() == survivor
    (tmp_path / "outage").unlink()
    wait_for(lambda: server.log().count("started") == 3)

    server.process.kill()
    wait_for(lambda: not listens(server), 20)


def test_the_server_stops_once_no_worker_can_start(server, tmp_path):
    (tmp_path / "outage").touch()
    for worker in workers_of(server):
        os.kill(worker, signal.SIGKILL)
    assert server.process.wait(60) == 3


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_every_answered_call_is_in_the_log_when_the_workers_stop(server, stop):
    workers = workers_of(server)
    calls = itertools.repeat((request("GET", "/pid"), b""), 2000)
    seconds_per_exchange(server, calls, connections=64, seconds=60)
    for worker in workers:
        os.kill(worker, stop)
    server.process.terminate()
    server.process.wait(60)
    logged = [json.loads(line) for line in server.log().splitlines() if '"call"' in line]
    assert len({line["request_id"] for line in logged}) == len(logged) == 2000


def test_a_process_that_a_handler_forks_does_not_repeat_the_call_log(tmp_path):
    forking = """
        import logging, multiprocessing

        async def pid_get(ctx, request):
            child = multiprocessing.get_context("fork").Process(target=logging.warning, args=["forked"])
            child.start()
            child.join()
            return child.pid
    """
    with Project(tmp_path, SPEC, {"pid": forking}).serve() as server:
        seconds_per_exchange(
            server, itertools.repeat((request("GET", "/pid"), b""), 24), connections=8, seconds=60
        )
        log = server.log()
    assert (log.count('"forked"'), log.count('"call"')) == (24, 24)
