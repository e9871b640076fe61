"""Two servers on one database."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from kairo.storage.tables import audit_events
from kairo_api import errors
from tests.support.site import Site, client


@pytest.fixture(scope="module")
def pair(unsynced):
    unsynced.prompt("note", "one")
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:
        servers = list(threads.map(stack.enter_context, [unsynced.serve(), unsynced.serve()]))
        started = unsynced.items("audit.list")
        token = unsynced.member("chief", portal_role="portal_admin")
        first, second = (stack.enter_context(client(server, token)) for server in servers)
        yield SimpleNamespace(site=unsynced, servers=servers, first=first, second=second, started=started)


def test_they_start_together_and_sync_once(pair):
    actions = [event["action"] for event in pair.started]
    assert actions.count("registry.sync.completed") == actions.count("database.migrated") == 1
    assert not any("#code=" in server.log() for server in pair.servers)


def test_a_change_on_one_holds_on_the_others_next_request(pair):
    site, here = pair.site, pair.first
    site.release("note", "two")
    member = {"email": "ada@example.com", "tenant": "acme"}
    with client(pair.servers[1], site.member("ada", "acme", "tenant_admin")) as there:
        assert there.prompts.render(key="note").text == "two"
        here.prompts.activate(key="note", version=1)
        assert there.prompts.render(key="note").text == "one"
        site.release("note", "three")
        assert there.prompts.render(key="note").text == "three"
        here.prompts.pins.set(key="note", version=2, tenant="acme")
        assert there.prompts.render(key="note").text == "two"

        here.config.set(key="prompt.render_logging_enabled", value=False, tenant="acme")
        there.prompts.render(key="note")
        assert len(there.executions.list().items) == 4

        here.memberships.set(role="tenant_member", **member)
        with pytest.raises(errors.Forbidden):
            there.executions.list()

        here.sessions.revoke(id=here.sessions.list(**member).items[0].id)
        with pytest.raises(errors.Unauthenticated):
            there.prompts.render(key="note")


def race(*calls):
    """Start the calls at the same moment. Returns each one's error code, or None."""
    barrier = threading.Barrier(len(calls))

    def outcome(call):
        barrier.wait()
        try:
            call()
        except errors.ApiError as error:
            return error.code
        return None

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(outcome, calls))


def test_an_admin_cannot_outrun_their_demotion(pair):
    token = pair.site.member("stubborn", portal_role="portal_admin")
    user = {"email": "stubborn@example.com"}
    with client(pair.servers[1], token) as own:
        for _ in range(5):
            pair.first.users.update(portal_role="portal_admin", **user)
            insisting = [partial(own.users.update, portal_role="portal_admin", **user)] * 4
            race(partial(pair.first.users.update, portal_role="portal_user", **user), *insisting)
            assert own.me.entitlements().account.role == "portal_user"


def test_of_two_admins_who_demote_each_other_one_stays(pair):
    token = pair.site.member("rival", portal_role="portal_admin")
    emails = ["chief@example.com", "rival@example.com"]
    with client(pair.servers[1], token) as rival:
        for _ in range(5):
            outcomes = race(
                partial(rival.users.update, email=emails[0], portal_role="portal_user"),
                partial(pair.first.users.update, email=emails[1], portal_role="portal_user"),
            )
            for email in emails:
                pair.site.call("users.update", email=email, portal_role="portal_admin")
            assert set(outcomes) == {None, "forbidden"}


def test_of_two_edits_of_one_revision_one_is_refused(pair):
    for revision in range(5):
        edits = [
            partial(api.config.set, key="raced", value=1, revision=revision)
            for api in (pair.first, pair.second)
        ]
        assert set(race(*edits)) == {None, "revision_conflict"}


def test_both_count_repeats_in_one_record(pair):
    renders = [partial(api.prompts.render, key="absent") for api in (pair.first, pair.second)]
    assert race(*renders * 4) == ["prompt_not_found"] * 8
    assert sum(event.count for event in pair.first.audit.list(target="absent").items) == 8
    assert len(pair.first.audit.list(target="absent").items) == 1


def test_concurrent_activations_labels_and_syncs(pair, tmp_path):
    site, rounds = pair.site, 4
    site.release("busy", "first", "second")

    def sync(name):
        with Site(tmp_path / name, site.url) as own:
            # The environment is the process's, so each sync is a process of its own.
            for number in range(2):
                own.prompt("busy", f"{name} {number}")
                own.prompt("note", "three")
                result = own.run("registry", "sync")
                assert result.returncode == 0, result.stderr

    def release(writer, reader, label, syncs):
        done = 0
        while done < rounds or not all(running.done() for running in syncs):
            version = done % 2 + 1
            writer.prompts.activate(key="busy", version=version)
            writer.prompts.labels.set(key="busy", label="contested", version=version)
            writer.prompts.labels.set(key="busy", label=label, version=version)
            assert reader.prompts.render(key="busy", label=label).text == ("first", "second")[version - 1]
            versions = reader.prompts.versions.list(key="busy").items
            assert sum("contested" in row.labels for row in versions) == 1
            assert sum(row.active for row in versions) == 1
            done += 1

    with ThreadPoolExecutor(4) as threads:
        syncs = [threads.submit(sync, name) for name in ("left", "right")]
        releases = [
            threads.submit(release, pair.first, pair.second, "a", syncs),
            threads.submit(release, pair.second, pair.first, "b", syncs),
        ]
        for task in syncs + releases:
            task.result()

    versions = site.items("prompts.versions.list", key="busy")
    assert [row["version"] for row in versions] == [6, 5, 4, 3, 2, 1]
    assert len({row["content_hash"] for row in versions}) == 6
    # Each activation began from where the one before it ended: none was lost or interleaved.
    active = None
    with site.connection() as connection:
        events = connection.execute(select(audit_events).filter_by(target="busy").order_by("id")).all()
    for event in events:
        if event.action == "prompt.version.activated":
            assert event.details["previous_version"] == active
        if not event.action.startswith("prompt.label"):
            active = event.details["version"]
    assert pair.first.prompts.get(key="busy").version == pair.second.prompts.get(key="busy").version == active
