"""Crashes, contention and outages."""

import itertools
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest
from sqlalchemy import select
from sqlalchemy.event import listen

from kairo.storage.address import database_at
from kairo.storage.postgres import CONNECTIONS
from kairo_api.errors import DatabaseUnavailable
from tests.support.postgres import PASSWORD, pgbouncer
from tests.support.servers import wait_for
from tests.support.site import Site, http

RENDER = "/api/prompts/note/render"


def test_a_killed_server_loses_nothing_that_it_acknowledged(site):
    site.release("note", "one")
    token = site.member("chief", portal_role="portal_admin")
    site.restart()  # No other connection may tidy up after the server.
    keys, renders = [], []

    def write(session, name):
        try:
            for number in itertools.count():
                key = f"k.{name}.{number}"
                session.post("/api/config", json={"key": key, "value": number}).raise_for_status()
                keys.append(key)
                renders.append(session.post(RENDER, json={}).raise_for_status().headers["x-request-id"])
        except httpx2.TransportError:
            return

    for crash in (1, 2):
        with site.serve() as server, http(server, token) as session, ThreadPoolExecutor(8) as threads:
            writers = [threads.submit(write, session, f"{crash}.{name}") for name in range(8)]
            try:
                wait_for(lambda enough=60 * crash: len(keys) >= enough)
            finally:
                server.process.kill()
            for writer in writers:
                writer.result()

    stored = {entry["key"] for entry in site.items("config.list", prefix="k.")}
    assert stored >= set(keys)
    assert sorted(
        event["target"] for event in site.items("audit.list", action="config.entry.changed")
    ) == sorted(stored)
    assert {row["request_id"] for row in site.items("executions.list")} >= set(renders)


@pytest.fixture(params=["sqlite", "pgbouncer"])
def contended(request, tmp_path):
    with ExitStack() as stack:
        url = f"sqlite:///{tmp_path / 'kairo.db'}"
        if request.param == "pgbouncer":
            cluster = request.getfixturevalue("cluster")
            url = stack.enter_context(pgbouncer(cluster, cluster.new_database()))
        yield stack.enter_context(Site(tmp_path, url))


def test_32_writers_in_two_processes_all_succeed(contended):
    site = contended
    site.release("note", "one")
    token = site.member("chief", portal_role="portal_admin")
    with (
        site.serve() as first,
        site.serve() as second,
        http(first, token) as left,
        http(second, token) as right,
    ):

        def write(name):
            session = (left, right)[name % 2]
            for number in range(4):
                entry = {"key": f"k.{name}.{number}", "value": 1}
                headers = {"idempotency-key": entry["key"]} if number % 2 else {}
                session.post("/api/config", json=entry, headers=headers).raise_for_status()
                if number == 1:
                    again = (right, left)[name % 2].post("/api/config", json=entry, headers=headers)
                    assert (again.json()["revision"], again.headers["idempotent-replayed"]) == (1, "true")
                session.post(RENDER, json={}).raise_for_status()
                assert session.get("/api/users", headers={"Authorization": "Bearer x"}).status_code == 401

        with ThreadPoolExecutor(32) as threads:
            list(threads.map(write, range(32)))
        assert "locked" not in first.log() + second.log()
    assert len(site.items("config.list", prefix="k.")) == len(site.items("executions.list")) == 128
    assert sum(event["count"] for event in site.items("audit.list", action="capability.denied")) == 128


def test_while_postgresql_is_away_requests_get_503_and_then_recover(cluster, tmp_path):
    with Site(tmp_path, cluster.new_database()) as site:
        site.release("note", "one")
        token = site.member("chief", portal_role="portal_admin")
        site.restart()
        with site.serve() as server, http(server, token) as session:

            def answers():
                calls = [(RENDER, {}), ("/api/config", {"key": "a", "value": 1})] * 3
                with ThreadPoolExecutor(len(calls)) as threads:
                    responses = list(threads.map(lambda call: session.post(call[0], json=call[1]), calls))
                assert session.get("/readyz").status_code == responses[0].status_code
                return {(response.status_code, response.json().get("code")) for response in responses}

            served, away = {(200, None)}, {(503, "database_unavailable")}
            assert answers() == served

            cluster.stop()
            try:
                assert answers() == away
                refusal = site.run("serve", "--port", "0")
            finally:
                cluster.start()
            assert answers() == served
            assert refusal.returncode != 0
            assert "Traceback" not in refusal.stderr

            # A restart between two requests leaves dead connections in the pool.
            cluster.stop()
            cluster.start()
            assert answers() == served

            frozen = cluster.processes()
            try:
                for process in frozen:
                    os.kill(process, signal.SIGSTOP)
                assert answers() == away
            finally:
                for process in frozen:
                    os.kill(process, signal.SIGCONT)
            assert answers() == served
            assert PASSWORD not in server.log() + refusal.stderr


def test_a_frozen_server_costs_a_call_two_waits_at_most_however_many_there_are(cluster):
    """Counts waits, not seconds: a call that queued behind another's wait would make one of its own."""
    database = database_at(cluster.new_database())
    database.rows(select(1))
    attempts, frozen = [], cluster.processes()
    listen(database.engine, "do_connect", lambda *_: attempts.append(1), insert=True)

    def read():
        database.rows(select(1))

    def write():
        with database.transaction():
            pass

    try:
        for process in frozen:
            os.kill(process, signal.SIGSTOP)
        with ThreadPoolExecutor(50) as threads:
            calls = [threads.submit(call) for call in (read, write) * 100]
    finally:
        for process in frozen:
            os.kill(process, signal.SIGCONT)
    assert {type(call.exception()) for call in calls} == {DatabaseUnavailable}
    assert len(attempts) <= 3 * CONNECTIONS
    write()
    database.close()


def test_a_full_disk_makes_a_server_unready(laptop):
    laptop.release("note", "one")
    token = laptop.member("ada")
    laptop.restart()
    with laptop.serve() as server, http(server, token) as session:
        assert session.get("/readyz").status_code == 200
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (200_000, unlimited[1]))
        wait_for(lambda: session.post(RENDER, json={}).status_code == 503)
        assert [session.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert session.get("/readyz").status_code == 200
