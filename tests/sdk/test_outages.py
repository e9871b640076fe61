"""Refreshing, outages, restarts, forks and the execution log."""

import asyncio
import contextlib
import gc
import json
import signal
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from kairo_sdk import AsyncKairo, Kairo, background, errors, reporter, server
from tests.support.servers import free_port, wait_for
from tests.support.site import http
from tests.support.stand_in import stand_in


@pytest.fixture
def user(site):
    """A token of its own, and its rows in the execution log."""

    class User:
        name = uuid.uuid4().hex
        token = site.member(name, "acme")
        email = f"{name}@example.com"

        def rows(self):
            return site.items("executions.list", actor=self.email)

        def count(self):
            return sum(row["count"] for row in site.call("executions.summary", actor=self.email)["items"])

    return User()


@contextlib.contextmanager
def frozen(site):
    site.server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        site.server.process.send_signal(signal.SIGCONT)


def connected(*arguments):
    kairo = Kairo(*arguments)
    kairo.wait_until_fresh(60)
    return kairo


def code_of(call, *arguments):
    try:
        call(*arguments)
    except errors.KairoError as error:
        return error.code


def test_a_change_arrives_and_a_revoked_token_ends_it_all(site, user, tmp_path, quick):
    snapshot = tmp_path / "new" / "snapshot.json"
    with connected(site.server, user.token, snapshot) as kairo:
        assert kairo.render("reply", {"a": "x"}).selected_by == "active"
        site.call("prompts.pins.set", key="reply", version=2, tenant="acme")
        try:
            wait_for(lambda: kairo.render("reply", {"a": "x"}).text == "2: x")
        finally:
            site.call("prompts.pins.remove", key="reply", tenant="acme")
        assert snapshot.stat().st_mode & 0o777 == 0o600 and user.token not in snapshot.read_text()
        site.call("sessions.sign_out", user.token)
        wait_for(lambda: code_of(kairo.render, "hello") == "unauthenticated")
        assert code_of(lambda: kairo.feature("plain", default=True)) == "unauthenticated"
        assert not snapshot.exists()


def test_renders_go_on_through_a_freeze_and_each_is_logged_once(site, user, quick, monkeypatch):
    monkeypatch.setattr(reporter, "MAX_QUEUED", 20)
    with connected(site.server, user.token) as kairo:
        with frozen(site), monkeypatch.context() as patch:
            patch.setattr(server, "TIMEOUT", 0.1)
            with ThreadPoolExecutor(4) as pool:
                assert set(pool.map(lambda _: kairo.render("hello").text, range(1000))) == {"Hello"}
            # Both wait in the server's socket, and are answered after the thaw.
            assert (kairo.flush(), kairo.flush()) == (False, False)
        wait_for(kairo.flush)
    rows = user.rows()
    assert (sum(row["count"] for row in rows), user.count()) == (1000, 1000)
    assert len(rows) < 100


def test_a_restart_serves_the_snapshot_and_later_reports_what_it_rendered(site, user, tmp_path, caplog):
    snapshot, nowhere = tmp_path / "snapshot.json", f"http://127.0.0.1:{free_port()}"
    connected(site.server, user.token, snapshot).close()
    with Kairo(nowhere, user.token, snapshot) as kairo:
        assert [kairo.render("hello").text for _ in range(3)] == ["Hello"] * 3
        assert kairo.setting("colour") == {"of": "all"}
    with Kairo(nowhere, site.tokens["beta"], snapshot) as other:
        assert code_of(other.render, "hello") == "unavailable"
    assert "another token" in caplog.text and user.rows() == []
    with connected(site.server, user.token, snapshot) as kairo:
        assert kairo.flush()
    assert len(user.rows()) == 3 and list(tmp_path.iterdir()) == [snapshot]


def test_only_the_first_call_waits(site, user, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "EXIT_WAIT", 0)
    (tmp_path / "cut.json").write_text('{"fingerprint": ')

    async def first_calls():
        async with AsyncKairo(site.server, user.token) as kairo:
            waiting = asyncio.gather(*(kairo.feature("plain", default=True) for _ in range(100)))
            await asyncio.sleep(0.05)
            assert not waiting.done()  # And yet the loop ran.
            return await waiting

    with (
        frozen(site),
        Kairo(site.server, user.token, tmp_path / "cut.json") as kairo,
        ThreadPoolExecutor() as pool,
    ):
        started, others = time.monotonic(), pool.submit(asyncio.run, first_calls())
        assert [code_of(kairo.render, "hello") for _ in range(20)] == ["unavailable"] * 20
        assert time.monotonic() - started < server.TIMEOUT / 2
        assert others.result() == [True] * 100


@pytest.mark.parametrize(
    ("status", "body"), [(401, "A proxy's"), (200, "A portal's"), (200, {"format": 2}), (302, "")]
)
def test_nothing_else_that_answers_takes_the_state_away(site, user, tmp_path, status, body):
    snapshot = tmp_path / "snapshot.json"
    connected(site.server, user.token, snapshot).close()
    before, paths = snapshot.read_bytes(), set()

    def respond(request):
        paths.add(request.path)
        return status, {"Location": "/elsewhere"}, body

    with stand_in(respond) as other, connected(other.url, user.token, snapshot) as kairo:
        assert kairo.render("hello").text == "Hello"
    assert snapshot.read_bytes() == before and "/elsewhere" not in paths


def test_failures_and_arms_reach_the_logs_without_values(site, user):
    with connected(site.server, user.token) as kairo:
        arm = kairo.render("reply", {"a": "PRIVATE"}, label="production", subject="PRIVATE").arm
        for _ in range(2):
            assert code_of(kairo.render, "reply", {"b": "PRIVATE"}) == "placeholder_validation_failed"
        assert code_of(kairo.render, "\0" * 300) == "prompt_not_found"
        assert kairo.flush()
    rows, events = user.rows(), site.items("audit.list", actor=user.email)
    assert [row["error"] for row in rows] == [
        "prompt_not_found",
        *["placeholder_validation_failed"] * 2,
        None,
    ]
    assert (rows[-1]["label"], rows[-1]["arm"], rows[-1]["tenant"]) == ("production", arm, "acme")
    assert sorted((event["target"], event["count"]) for event in events) == [("?", 1), ("reply", 2)]
    assert "PRIVATE" not in json.dumps([rows, events])


def test_a_client_that_is_dropped_flushes_and_leaves_no_thread(site, user):
    before = set(threading.enumerate())
    connected(site.server, user.token).render("hello")
    gc.collect()
    wait_for(lambda: set(threading.enumerate()) <= before)
    assert user.count() == 1


def test_forked_workers_refresh_and_each_render_is_flushed_once_at_exit(site, user):
    script = """
        import multiprocessing, os, sys, time
        from kairo_sdk import Kairo, background, refresher, reporter

        background.EXIT_WAIT = refresher.FIRST_WAIT = reporter.INTERVAL = 60
        refresher.INTERVAL = 0.1
        kairo = Kairo()
        kairo.render("hello")
        worker = multiprocessing.get_context("fork").Process(target=kairo.render, args=("hello",))
        worker.start()
        worker.join()
        if os.fork():
            print(flush=True)
            os.wait()
        else:
            while not kairo.setting(sys.argv[1], default=False):
                time.sleep(0.02)
        kairo.render("hello")
    """
    env = site.env | {"KAIRO_URL": site.server, "KAIRO_TOKEN": user.token}
    command = [sys.executable, "-c", dedent(script), user.name]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        site.call("config.set", key=user.name, value=True, tenant="acme")
        assert process.wait(120) == 0
    site.call("config.remove", key=user.name, tenant="acme")
    assert user.count() == 4


@pytest.mark.parametrize(
    ("before", "is_down", "status"),
    [("", False, -15), ("signal.signal(15, lambda *_: os._exit(7))", True, 7)],
)
def test_sigterm_loses_no_render_and_keeps_its_effect(site, user, tmp_path, before, is_down, status):
    script = f"""
        import os, signal, sys
        from kairo_sdk import Kairo, background, reporter

        background.SIGTERM_WAIT = reporter.INTERVAL = 60
        {before}
        kairo = Kairo(*sys.argv[1:])
        kairo.render("hello")
        signal.raise_signal(15)
    """
    snapshot = tmp_path / "snapshot.json"
    connected(site.server, user.token, snapshot).close()
    url = f"http://127.0.0.1:{free_port()}" if is_down else site.server
    command = [sys.executable, "-c", dedent(script), url, user.token, snapshot]
    assert subprocess.run(command, env=site.env, timeout=120).returncode == status
    assert user.count() == (not is_down)
    with connected(site.server, user.token, snapshot) as kairo:
        assert kairo.flush()
    assert user.count() == 1


def test_a_batch_cannot_name_another_tenant_or_fill_the_audit_log(site, user):
    group = dict.fromkeys(("tenant", "label", "version", "selected_by", "arm", "error"))
    group |= {"key": "made.up", "rows": [{"at": 1e30, "duration_ms": 1}]}
    with http(site.server, user.token) as client:
        statuses = [
            client.post(
                "/api/executions", json={"batch": str(uuid.uuid4()), "groups": [group | more]}
            ).status_code
            for more in ({"tenant": "beta"}, {"rows": group["rows"] * 5001}, {"error": "render_too_large"})
        ]
    assert statuses == [403, 400, 204]
    assert [row["at"] < "2999" for row in user.rows()] == [True]
    assert site.items("audit.list", target="made.up") == []


def test_snapshots_and_batches_work_on_each_database(unsynced):
    unsynced.release("note", "one")
    token = unsynced.member("backend", portal_role="portal_backend")
    for tenant in ("acme", "quiet"):
        unsynced.call("tenants.create", id=tenant)
    unsynced.call("config.set", key="prompt.render_logging_enabled", value=False, tenant="quiet")
    group = {"key": "note", "version": 1, "selected_by": "active", "label": None, "arm": None, "error": None}
    rows = [{"at": 1.5, "duration_ms": 0, "count": count} for count in (1, 5)]
    batch = {
        "batch": str(uuid.uuid4()),
        "groups": [group | {"tenant": one, "rows": rows} for one in ("acme", "quiet")],
    }
    for _ in range(2):
        unsynced.call("executions.record", token, **batch)
    assert [row["count"] for row in unsynced.call("executions.summary")["items"]] == [6]
    first = unsynced.call("snapshot.get", token)
    unsynced.release("note", "two")
    second = unsynced.call("snapshot.get", token, **{"If-None-Match": first["ETag"]})
    assert second["prompts"]["note"]["versions"] == {"2": '{"body": "two"}'}
