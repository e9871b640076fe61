"""Erasing users and tenants, and the audit log's retention period."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy

from kairo.erasure import sweep
from kairo.logs import retention
from kairo.storage import database
from kairo.storage.tables import audit_events
from tests.support.servers import wait_for
from tests.support.site import Site, refused

ZOE = "zoë.quill@example.com"


def traces(site, *words):
    """Every cell of every table that holds one of the words, and SQLite's files if they do."""
    spellings = {
        spelling.lower() for word in words for spelling in (word, ascii(word)[1:-1].replace("\\x", "\\u00"))
    }
    cells = [
        (table, column, str(value))
        for table, rows in site.dump().items()
        for row in rows
        for column, value in row.items()
    ]
    cells += [
        (path.name, "", path.read_bytes().decode(errors="ignore")) for path in site.folder.glob("kairo.db*")
    ]
    return {cell[:2] for cell in cells if any(word in cell[2].lower() for word in spellings)}


def history(site):
    facts = ("id", "at", "action", "outcome", "count")
    audit = [[event[name] for name in facts] for event in site.items("audit.list")]
    return audit, [(row["id"], row["at"], row["key"]) for row in site.items("executions.list")]


def leave_traces(site, tenant):
    """Zoë administers the tenant, and does a little of everything. Returns the token that she gave Bob."""
    site.member("bob", tenant)
    site.call("tenants.update", id=tenant, name="Umbrella Holdings")
    site.call("users.create", email=ZOE, name="Zoë Quill")
    site.call("users.update", email=ZOE, name="Zoë Marchetti")
    site.call("memberships.set", email=ZOE, tenant=tenant, role="tenant_admin")
    site.call("sessions.link", email=ZOE, tenant=tenant)
    zoe = site.call("sessions.create", email=ZOE, tenant=tenant)["token"]
    bob = site.call("sessions.create", zoe, email="bob@example.com", name=f"From <{ZOE.title()}>.")["token"]
    for value in ({"to": [ZOE]}, "nobody"):
        site.call("config.set", zoe, key=f"contact.{tenant}", value=value)
    site.call("prompts.pins.set", zoe, key="example.summarize", version=1)
    for _ in range(3):
        site.call("prompts.render", zoe, key="example.summarize", values={"text": "Tides."})
        with refused("forbidden"):
            site.call("features.list", zoe, tenant="another")
    with refused("placeholder_validation_failed"):
        site.call("prompts.render", zoe, key="example.summarize")
    return bob


def test_an_erased_user_is_named_nowhere_and_the_records_stay(site, monkeypatch):
    monkeypatch.setattr(sweep, "ROWS_AT_ONCE", 3)
    monkeypatch.setattr(sweep, "_SEARCHED_AT_ONCE", 4)
    bob = leave_traces(site, "umbrella")
    audit, executions = history(site)
    tallies = {row["tally"] for row in site.dump()["audit_tallies"]}
    assert len(traces(site, "quill", "marchetti")) > 10

    answer = site.call("users.erase", email=ZOE.upper())

    assert traces(site, "quill", "marchetti", "zoë") == set()
    assert not tallies & {row["tally"] for row in site.dump()["audit_tallies"]}
    after = history(site)
    assert (after[0][-len(audit) :], after[1]) == (audit, executions)
    assert len(site.items("executions.list", actor=answer["alias"])) == 4
    erased = site.items("audit.list", action="user.erased", target=answer["alias"])
    assert sum(event["details"]["rewritten"] for event in erased) == answer["rewritten"]
    assert [session["issuers"] for session in answer["revoked_sessions"]] == [[answer["alias"]]]
    assert site.items("sessions.list", status="revoked")[0]["issued_by"] == answer["alias"]
    with refused("unauthenticated"):
        site.call("features.list", bob)
    with refused("user_not_found"):
        site.call("users.erase", email=ZOE)


def test_a_removed_user_is_erased_and_nobody_with_a_like_address(site):
    others = ["nada@example.com", "x.ada@example.com", "o'ada@example.com", "ada@example.com.au"]
    for email in ("ada@example.com", *others):
        site.call("users.create", email=email)
        site.call("sessions.create", email=email)
    site.call("users.remove", email="ada@example.com")
    site.call("config.set", key="contact", value="Write to ada@example.com.")
    site.call("config.set", key="other", value=others)
    site.release("p", "Ask\nada@example.com")

    answer = site.call("users.erase", email="ada@example.com")

    assert answer["still_named_in"] == ["the setting contact", "version 1 of the prompt p"]
    assert site.call("config.get", key="contact")["value"] == "Write to ada@example.com."
    issued = {event["details"]["email"] for event in site.items("audit.list", action="session.created")}
    created = {event["target"] for event in site.items("audit.list", action="user.created")}
    assert issued == created == {answer["alias"], *others}


def test_who_may_erase(site):
    root = site.member("root", portal_role="portal_admin")
    confined = site.member("root", "acme", "tenant_admin")
    for token in (confined, site.member("eve", "acme", "tenant_admin")):
        for capability, fields in (
            ("users.erase", {"email": "eve@example.com"}),
            ("tenants.erase", {"id": "acme"}),
            ("audit.prune", {"older_than_days": 0}),
            ("audit.retention.set", {"days": 1}),
        ):
            with refused("forbidden"):
                site.call(capability, token, **fields)
    with refused("last_admin"):
        site.call("users.erase", root, email="root@example.com")
    site.member("heir", portal_role="portal_admin")
    site.call("users.erase", root, email="root@example.com")
    assert traces(site, "root@example.com") == set()


def test_an_erased_tenant_is_named_nowhere_and_its_id_starts_afresh(site):
    site.write("config.yaml", "settings: [{key: tone, value: dry, scope: tenant, tenant: umbrella}]")
    site.sync()
    leave_traces(site, "umbrella")
    bob = site.member("bob", "acme", "tenant_admin")
    site.call("config.set", bob, key="tone", value="warm")
    audit, executions = history(site)
    untouched = site.items("audit.list", bob)

    answer = site.call("tenants.erase", id="umbrella", with_users=True)

    assert (answer["erased_users"], answer["remaining_users"]) == (1, ["bob@example.com"])
    assert answer["still_named_in"] == ["the default of tone in config.yaml"]
    after = history(site)
    assert (after[0][-len(audit) :], after[1]) == (audit, executions)
    assert {row["tenant"] for row in site.items("executions.list")} == {answer["alias"]}
    assert site.items("audit.list", bob) == untouched
    site.write("config.yaml", "settings: []")
    site.sync()
    assert site.call("tenants.erase", id="umbrella")["still_named_in"] == []
    assert traces(site, "umbrella", "quill", "marchetti") == set()
    with refused("tenant_not_found"):
        site.call("tenants.erase", id="umbrella")
    heir = site.member("heir", "umbrella", "tenant_admin")
    assert len(site.items("audit.list", heir)) == 3
    assert site.items("executions.list", heir) == site.items("prompts.pins.list", heir) == []


@pytest.mark.parametrize(
    ("at_once", "domains"), [(2, "com org com org"), (4, "com org com org"), (4, "com org net edu")]
)
def test_users_erased_together_each_get_their_own_alias(site, monkeypatch, at_once, domains):
    monkeypatch.setattr(database, "_LISTED_AT_ONCE", at_once)
    names = zip(("ada", 'a"b', "zoë", "a_c"), domains.split(), strict=True)
    leaving, staying = [f"{name}@example.{domain}" for name, domain in names], "nada@example.com"
    site.call("tenants.create", id="umbrella")
    site.call("users.create", email=staying)
    for email in leaving:
        site.call("users.create", email=email)
        site.call("memberships.set", email=email, tenant="umbrella", role="tenant_member")
        token = site.call("sessions.create", email=email, tenant="umbrella")["token"]
        site.call("prompts.render", token, key="example.summarize", values={"text": "Tides."})
    for value in (" and ".join([*leaving, staying]).title(), "nobody"):
        site.call("config.set", key="contact", value=value)

    assert site.call("tenants.erase", id="umbrella", with_users=True)["erased_users"] == 4

    aliases = [row["actor"] for row in reversed(site.items("executions.list"))]
    assert len(set(aliases)) == 4
    assert {event["target"] for event in site.items("audit.list", action="user.erased")} == set(aliases)
    assert {one["target"] for one in site.items("audit.list", action="user.created")} == {*aliases, staying}
    assert site.items("config.history", key="contact")[1]["value"] == " And ".join(
        [*aliases, staying.title()]
    )


def add_old_records(site, *ages):
    event = {"action": "old", "outcome": "succeeded", "actor": "system", "details": {}}
    with site.connection() as connection:
        rows = [event | {"at": datetime.now(UTC) - timedelta(days=age), "target": str(age)} for age in ages]
        connection.execute(sqlalchemy.insert(audit_events), rows)


def test_pruning_is_audited_and_opens_the_log_to_nobody_else(site, monkeypatch):
    monkeypatch.setattr(retention, "ROWS_AT_ONCE", 2)
    add_old_records(site, 29, 32, 33, 34)
    with refused("unauthenticated"):
        site.call("features.list", "no token")
    with refused("invalid_input"):
        site.call("audit.prune")
    assert site.call("audit.retention.set", days=30) == site.call("audit.retention.get") == {"days": 30}
    assert site.call("audit.prune")["deleted"] == 3
    assert [event["target"] for event in site.items("audit.list", action="old")] == ["29"]
    assert site.call("audit.retention.remove") == {"days": None}
    newest = max(event["id"] for event in site.items("audit.list"))

    site.call("audit.prune", older_than_days=0)

    left = site.items("audit.list")
    assert {event["action"] for event in left} == {"audit.log.pruned", "audit.retention.changed"}
    assert left[0]["id"] > newest
    assert left[-1]["details"] == {"days": 30, "previous": {"days": None}}
    assert site.dump()["audit_tallies"] == []
    unlock = "INSERT INTO marks VALUES ('audit_unlocked', 'true')"
    for statements in (["DELETE FROM audit_events"], [unlock, "UPDATE audit_events SET outcome = 'failed'"]):
        with pytest.raises(sqlalchemy.exc.DBAPIError, match="append-only"), site.connection() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)


def test_a_server_keeps_to_the_period_by_itself(laptop, monkeypatch):
    monkeypatch.setattr(retention, "CHECK_EVERY", 0.02)
    laptop.start("serve")
    add_old_records(laptop, 5, 500)
    laptop.call("audit.retention.set", days=365)
    wait_for(lambda: laptop.items("audit.list", action="audit.log.pruned", actor="system"))
    assert [event["target"] for event in laptop.items("audit.list", action="old")] == ["5"]


def test_a_postgresql_backup_restores_whole(cluster, tmp_path):
    def run(program, *arguments):
        subprocess.run([cluster._binaries / program, *arguments], check=True, cwd=tmp_path)

    with Site(tmp_path, cluster.new_database()) as site, Site(tmp_path, cluster.new_database()) as copy:
        site.sync()
        bob = leave_traces(site, "umbrella")
        run("pg_dump", "--format=custom", "--file=kairo.dump", site.url)
        run(
            "pg_restore",
            "--no-owner",
            "--no-privileges",
            "--single-transaction",
            "--dbname",
            copy.url,
            "kairo.dump",
        )
        assert copy.dump() == site.dump()
        assert copy.call("config.get", bob, key="contact.umbrella")["value"] == "nobody"
        copy.call("users.erase", email=ZOE)
        assert traces(copy, "quill") == set()
        with pytest.raises(sqlalchemy.exc.DBAPIError, match="append-only"), copy.connection() as connection:
            connection.exec_driver_sql("DELETE FROM audit_events")
