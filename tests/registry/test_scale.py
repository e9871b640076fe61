"""A call's work must not grow with the database. SQLite counts its instructions, so nothing is timed."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from sqlalchemy import Engine, event, insert, select

from kairo.identity.actors import Actor
from kairo.registry import snapshots
from kairo.registry.revision import Revision
from kairo.storage.sqlite import Sqlite
from kairo.storage.tables import audit_events, executions
from tests.support.site import refused


@pytest.fixture
def instructions():
    counted = []

    def count(connection, record):
        connection.set_progress_handler(lambda: counted.append(1), 1)

    event.listen(Engine, "connect", count)
    yield counted
    event.remove(Engine, "connect", count)


@contextmanager
def statements():
    sent = []

    def note(connection, cursor, statement, *rest):
        sent.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield sent
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def grow(site, numbers):
    for number in numbers[::10]:
        site.prompt(f"filler.{number}", "Text")
    site.sync()
    start = datetime.now(UTC) - timedelta(days=1)
    rows = [{"at": start + timedelta(seconds=number), "actor": "a", "tenant": "acme"} for number in numbers]
    audited = {"action": "filler", "outcome": "succeeded", "target": "filler", "details": {}}
    executed = {"key": "filler", "outcome": "succeeded", "duration_ms": 1, "request_id": "r"}
    with site.connection() as connection:
        connection.execute(insert(audit_events), [row | audited for row in rows])
        connection.execute(insert(executions), [row | executed for row in rows])


def test_renders_and_pages_do_the_same_work_in_a_large_database(laptop, instructions):
    laptop.release("note", "one")
    admin = laptop.member("ada", "acme", "tenant_admin")
    long_ago = (datetime.now(UTC) - timedelta(hours=23, minutes=59)).isoformat()
    either = [{}, {"until": long_ago}]
    audit = [*either, {"action": "filler"}, {"action": "rare"}, {"target": "rare"}, {"actor": "rare"}]
    execution = [*either, {"key": "rare"}, {"outcome": "failed"}, {"actor": "rare"}]
    calls = [
        ("prompts.render", admin, {"key": "note"}),
        ("prompts.list", admin, {"limit": 5}),
        *(("audit.list", token, {"limit": 5, **fields}) for token in (None, admin) for fields in audit),
        *(("executions.list", None, {"limit": 5, **fields}) for fields in execution),
        *(("executions.list", admin, {"limit": 5, **fields}) for fields in either),
    ]

    def work():
        for capability, token, fields in calls:
            cursor = laptop.call(capability, token, **fields).get("next_cursor")
            instructions.clear()
            laptop.call(capability, token, **fields, **({"cursor": cursor} if cursor else {}))
            yield len(instructions)

    grow(laptop, range(200))
    small = list(work())
    grow(laptop, range(200, 3000))
    assert all(small)
    grown = [call for call, before, after in zip(calls, small, work(), strict=True) if after > 1.5 * before]
    assert grown == []


def test_tenants_and_features_add_no_work_to_a_flag_or_a_poll_and_no_query_to_a_batch(laptop, instructions):
    def add(numbers):
        features = [{"key": f"f.n{n}", "module": "f", "name": "F"} for n in range(numbers.stop)]
        laptop.write("features.yaml", json.dumps({"features": features}))
        laptop.sync()
        for number in numbers:
            laptop.call("tenants.create", id=f"t{number}")
            for key in ("shared", f"features.f.n{number}.enabled"):
                laptop.call("config.set", key=key, value=True, tenant=f"t{number}")

    def work(count):
        for key in ("f.n0", "shared"):
            instructions.clear()
            assert laptop.call("ofrep.evaluate", key=key, context={"tenant": "t0"})["value"] is True
            yield len(instructions)
        asked = {"context": {"tenant": "t0"}}
        asked["If-None-Match"] = laptop.call("ofrep.evaluate_all", **asked)["ETag"]
        for _ in range(2):
            instructions.clear()
            with refused("not_modified"):
                laptop.call("ofrep.evaluate_all", **asked)
        yield len(instructions)
        render = dict.fromkeys(["label", "selected_by", "arm"]) | {"key": "example.summarize", "version": 1}
        failed = render | {"error": "render_too_large", "rows": [{"at": 1, "duration_ms": 1}]}
        groups = [failed | {"tenant": f"t{number}"} for number in range(count)]
        with statements() as sent:
            laptop.call("executions.record", batch=str(uuid.uuid4()), groups=groups)
            assert sum(len(one["tenants"]) for one in laptop.items("features.list")) == count
        yield len(sent)

    add(range(3))
    small = list(work(3))
    add(range(3, 20))
    assert all(0 < after <= 1.1 * before for before, after in zip(small, work(20), strict=True))


def test_sdks_that_ask_at_once_after_a_change_share_one_reading_of_the_prompts(laptop):
    laptop.sync()
    actors = [Actor(f"{number}@example.com", id="", name="") for number in range(8)]
    with (
        closing(Sqlite(laptop.default_file)) as database,
        ThreadPoolExecutor(8) as threads,
        statements() as sent,
    ):
        list(threads.map(partial(snapshots.summary, Revision.of(database)), actors))
    assert sent.count("BEGIN IMMEDIATE") == 1


def test_a_slow_read_on_sqlite_holds_up_no_other_read_or_log_row(laptop):
    laptop.sync()
    database = Sqlite(laptop.default_file)
    row = {"at": datetime.now(UTC), "key": "k", "actor": "a", "outcome": "succeeded", "duration_ms": 1}

    def log_and_read():
        with database.transaction(exclusive=False) as transaction:
            transaction.execute(insert(executions).values(request_id="r", **row))
        return database.rows(select(executions.c.key))

    with closing(database), ThreadPoolExecutor(1) as thread:
        assert database.read(lambda _: thread.submit(log_and_read).result(30)) == [{"key": "k"}]
        assert database.rows(select(executions.c.key)) == [{"key": "k"}]
