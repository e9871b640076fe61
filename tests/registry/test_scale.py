"""A call's work must not grow with the database. SQLite counts its instructions, so nothing is timed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import Engine, event, insert, select

from kairo.storage.sqlite import Sqlite
from kairo.storage.tables import audit_events, executions


@pytest.fixture
def instructions():
    counted = []

    def count(connection, record):
        connection.set_progress_handler(lambda: counted.append(1), 1)

    event.listen(Engine, "connect", count)
    yield counted
    event.remove(Engine, "connect", count)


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
