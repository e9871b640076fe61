"""What the rows of revision 0003 mean now, where it allowed what is no longer allowed."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import MetaData, insert

from kairo.identity.tokens import digest
from kairo.storage import schema
from kairo.storage.address import database_at
from tests.support.site import refused

NOW = datetime.now(UTC)
# Each user's portal role and their role in acme. `gone` was removed.
USERS = {
    "chief": ("portal_admin", "tenant_member"),
    "admin": ("portal_user", "tenant_admin"),
    "demoted": ("portal_user", "tenant_member"),
    "program": ("portal_user", "tenant_member"),
}
# Each token's user, who issued it, and with which token, if the audit log says so.
TOKENS = {
    "admins": ("admin", None, None),
    "gones": ("gone", None, None),
    "borrowed": ("admin", "gone", "gones"),
    "laundered": ("program", "admin", "borrowed"),
    "honest": ("program", "admin", "admins"),
    "ancient": ("program", "demoted", None),
    "self-made": ("demoted", "demoted", None),
}
# Each value's key, tenant and author, and the value.
SETTINGS = [
    ("features.kairo.config.registry.enabled", "", None, False),
    ("features.kairo.config.registry.enabled", "acme", "admin", True),
    ("features.kairo.prompt.registry.enabled", "", "chief", False),
    ("features.kairo.prompt.registry.enabled", "acme", "chief", True),
    ("features.kairo.feature.registry.enabled", "acme", None, False),
    ("pay.key", "", None, "plain text"),
    ("pay.key", "acme", "admin", {"ref": "env"}),
    ("motto", "acme", "admin", "old"),
]


def actor(name):
    return f"{name}@example.com" if name else "local:root"


def id_of(token):
    return f"00000000-0000-4000-8000-{list(TOKENS).index(token):012}" if token else None


def old_rows():
    made = {"created_at": NOW}
    yield "tenants", {"id": "acme", "name": "Acme", "status": "active", **made}
    for name, (portal_role, role) in USERS.items():
        user = {"email": actor(name), **made}
        yield "users", user | {"id": name, "name": name, "search_text": name, "portal_role": portal_role}
        yield "memberships", user | {"tenant": "acme", "role": role}
    for token, (name, issuer, parent) in TOKENS.items():
        event = {"at": NOW, "action": "session.created", "outcome": "succeeded", "target": id_of(token)}
        details = json.dumps({"email": actor(name)})
        yield (
            "audit_events",
            event | {"actor": actor(issuer), "session_id": id_of(parent), "details": details},
        )
        if name in USERS:
            session = {
                "id": id_of(token),
                "token_hash": digest(token),
                "email": actor(name),
                "tenant": "acme",
            }
            terms = {"expires_at": NOW + timedelta(1), "may_administer_portal": issuer is None}
            yield "sessions", session | terms | made | {"issued_by": actor(issuer)}
    for key, tenant, author, value in SETTINGS:
        place = {"key": key, "tenant": tenant, "layer": 4 if tenant else 2, "description": ""}
        content = {"value": json.dumps(value), "is_secret": isinstance(value, dict)}
        yield "config_entries", place | content | {"updated_at": NOW, "updated_by": actor(author)}


@pytest.fixture(scope="module")
def upgraded(unsynced):
    with closing(database_at(unsynced.url)) as database:
        database.require_file(create=True)
        with database.transaction() as transaction:
            schema.migrate(transaction, "0003")
            tables = MetaData()
            tables.reflect(transaction.connection)
            for table, row in old_rows():
                transaction.execute(insert(tables.tables[table]).values(row))
    unsynced.sync()
    return unsynced


def test_a_portal_admins_old_switch_wins(upgraded):
    assert [feature["enabled"] for feature in upgraded.items("features.list", "admins")] == [
        False,
        False,
        True,
    ]
    with refused("forbidden"):
        upgraded.call("config.remove", "admins", key="features.kairo.feature.registry.enabled")


def test_old_plain_text_under_a_secret_key_is_hidden(upgraded):
    assert [row["value"] for row in upgraded.items("config.list", prefix="pay.")] == [None, {"ref": "env"}]
    assert "plain text" not in str(upgraded.dump()["config_history"])


def test_an_old_value_is_the_first_revision(upgraded):
    upgraded.call("config.set", "admins", key="motto", value="new", revision=1)
    assert upgraded.call("config.restore", "admins", key="motto", to_revision=1)["value"] == "old"


def test_old_tokens_end_with_their_issuers_rights(upgraded):
    ended = ["borrowed", "laundered", "ancient"]
    for token in ended:
        with refused("unauthenticated"):
            upgraded.call("me.entitlements", token)
    assert {event["target"] for event in upgraded.items("audit.list", action="session.revoked")} == set(
        map(id_of, ended)
    )
    for token in ("admins", "honest", "self-made"):
        assert upgraded.call("me.entitlements", token)["tenant"]["id"] == "acme"
    admin = {"email": actor("admin"), "tenant": "acme"}
    [session] = upgraded.call("memberships.set", role="tenant_member", **admin)["revoked_sessions"]
    upgraded.call("memberships.set", role="tenant_admin", **admin)
    assert (session["id"], session["issuers"]) == (id_of("honest"), [actor("admin")])
