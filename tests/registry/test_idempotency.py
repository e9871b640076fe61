"""Kairo's own store for idempotency keys."""

import asyncio
import json
import os
from unittest import mock

import pytest

from capsmith.runtime import Launch
from capsmith.runtime.backend import Call
from capsmith.runtime.executor import Executor
from tests.support.site import SERVICE


@pytest.fixture(scope="module")
def send(shared):
    """Makes one call on each of two replicas, at the same moment."""
    token = shared.member("root", portal_role="portal_admin")
    replicas = [Executor(SERVICE, Launch("cli")) for _ in range(2)]

    async def on_both(capability, key, fields):
        calls = (
            one.execute(Call(capability, "http", lambda _: fields, token, idempotency_key=key))
            for one in replicas
        )
        return [reply.problem or json.loads(reply.body) for reply in await asyncio.gather(*calls)]

    with asyncio.Runner() as runner:
        with mock.patch.dict(os.environ, shared.env, clear=True):
            for replica in replicas:
                runner.run(replica.start())
                replica.state.prepare(serving=False)
        yield lambda capability, key, /, **fields: runner.run(on_both(capability, key, fields))
        for replica in replicas:
            runner.run(replica.stop())


def test_two_replicas_issue_one_token_and_store_none(shared, send):
    first, second = send("sessions.create", "k1", email="root@example.com", name="twice")
    assert first == second
    stored = shared.dump()
    assert [row["name"] for row in stored["sessions"]].count("twice") == 1
    assert first["token"] not in repr(stored)


def test_a_repeat_makes_no_second_revision_or_audit_record(shared, send):
    before = len(shared.items("audit.list"))
    assert [entry["revision"] for entry in send("config.set", "k2", key="a.b", value=1)] == [1, 1]
    assert len(shared.items("audit.list")) == before + 1
    assert send("config.set", "k2", key="a.b", value=2)[0]["code"] == "idempotency.key_reused"


def test_a_refusal_is_repeated_and_leaves_no_lock(send):
    assert [one["status"] for one in send("tenants.create", "k3", id="acme")] == ["active"] * 2
    assert [one["code"] for one in send("tenants.create", "k4", id="acme")] == ["tenant_exists"] * 2
    assert [one["id"] for one in send("tenants.create", "k5", id="globex")] == ["globex"] * 2


def test_a_repeat_neither_names_an_erased_user_nor_brings_them_back(shared, send):
    assert send("users.create", "k6", email="ada@example.com")[1]["email"] == "ada@example.com"
    shared.call("users.erase", email="ada@example.com")
    assert send("users.create", "k6", email="ada@example.com")[0]["code"] == "idempotency.answer_withheld"
    stored = shared.dump()
    assert {bytes(row["record"]) for row in stored["idempotency_records"]} == {b""}
    assert "ada@" not in repr(stored)
