"""A database and a share folder that the release b02feb7 wrote. `answers.jsonl` has what it answered."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.site import refused

WRITTEN = Path(__file__).with_name("b02feb7")


@pytest.fixture
def old(empty):
    shutil.copytree(WRITTEN / "share", empty.share, dirs_exist_ok=True)
    if empty.url.startswith("sqlite"):
        with closing(sqlite3.connect(empty.url.removeprefix("sqlite:///"))) as connection:
            connection.executescript((WRITTEN / "sqlite.sql").read_text("utf-8"))
    else:
        with psycopg.connect(empty.url) as connection:
            connection.execute((WRITTEN / "postgresql.sql").read_text("utf-8"))
    with empty.connection() as connection:
        connection.exec_driver_sql("UPDATE sessions SET expires_at = '2999-01-01 00:00:00.000000'")
    return empty


def as_before(now, before):
    """`now`, without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: as_before(now.get(name), value) for name, value in before.items()}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(as_before, now, before))
    return now


def assert_answers_as_before(site):
    for line in (WRITTEN / "answers.jsonl").read_text("utf-8").splitlines():
        call = json.loads(line)
        answer = site.call(call["capability"], call["token"], **call["input"])
        assert as_before(answer, call["output"]) == call["output"], call["capability"]


def test_migrating_keeps_every_row(old):
    before = old.dump()
    with refused("database_unavailable") as problem:
        old.call("prompts.list")
    assert "kairo db migrate" in problem["detail"]
    assert old.call("db.migrate")["previous_revision"] == "0003"
    after = old.dump()
    del before["alembic_version"]
    for table, rows in before.items():
        kept = [as_before(row, rows[0]) for row in after[table]]
        assert [row for row in rows if row not in kept] == [], table


def test_a_server_starts_on_it_and_answers_as_before(old):
    old.start("serve")
    assert_answers_as_before(old)
    with refused("unauthenticated"):
        old.call("prompts.list", "kairo_fixture-5")  # It was revoked.
    assert [change for change in old.call("registry.sync")["changes"] if change["kind"] == "prompt"] == []
    assert_answers_as_before(old)
    old.release("order", "New")
    assert old.call("prompts.render", key="order")["version"] == 2


def test_a_process_without_the_folder_leaves_it_alone(old):
    with old.connection() as connection:
        connection.exec_driver_sql("DELETE FROM marks")  # As if only servers had synced it.
    del old.env["KAIRO_SHARE"]
    before = old.dump()
    with refused("sync_refused"):
        old.call("registry.sync", yes=True)
    assert old.dump() == before
    old.start("serve")
    for table in ("prompts", "config_entries"):
        assert as_before(old.dump()[table], before[table]) == before[table]
