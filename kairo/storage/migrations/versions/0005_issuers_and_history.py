"""A session's chain of issuers, who switched a feature, and the history of settings."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)
SET_BY_HAND = "layer IN (2, 4)"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("issuers", sa.Text, nullable=False, server_default="[]"))
    trace_issuers()

    op.add_column("config_entries", sa.Column("revision", sa.Integer, nullable=False, server_default="0"))
    op.add_column(
        "config_entries", sa.Column("by_portal_admin", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_index("config_by_key", "config_entries", ["key", "tenant"])
    op.create_table(
        "config_history",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("removed", sa.Boolean, nullable=False),
        sa.Column("is_secret", sa.Boolean, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("updated_by", sa.Text),
    )
    op.execute(
        "UPDATE config_entries SET revision = 1, by_portal_admin = (layer = 2"
        " OR (updated_by LIKE 'local:%' AND updated_by NOT IN (SELECT email FROM users))"
        f" OR updated_by IN (SELECT email FROM users WHERE portal_role = 'portal_admin')) WHERE {SET_BY_HAND}"
    )
    secret = "key IN (SELECT key FROM config_entries WHERE is_secret)"
    op.execute(
        "INSERT INTO config_history"
        " (key, tenant, revision, value, removed, is_secret, updated_at, updated_by)"
        f" SELECT key, tenant, 1, CASE WHEN {secret} THEN 'null' ELSE value END, false, {secret},"
        f" updated_at, updated_by FROM config_entries WHERE {SET_BY_HAND}"
    )


def trace_issuers() -> None:
    """Give each active session its issuers, and end those that one of them could no longer issue."""
    now = sa.bindparam("now", datetime.now(UTC), MOMENT)

    def run(statement: str, **values: Any) -> sa.CursorResult[Any]:
        text = sa.text(statement)
        return op.get_bind().execute(text.bindparams(now) if ":now" in statement else text, values)

    # The audit log still has the sessions that went with their users.
    chains: dict[str, list[str]] = {}
    for event in run("SELECT * FROM audit_events WHERE action = 'session.created' ORDER BY id"):
        if event.session_id:
            chain = [*chains.get(event.session_id, []), event.actor]
            chains[event.target] = [one for one in chain if one != json.loads(event.details)["email"]]
    portal_admins = set(run("SELECT email FROM users WHERE portal_role = 'portal_admin'").scalars())
    tenant_admins = set(map(tuple, run("SELECT email, tenant FROM memberships WHERE role = 'tenant_admin'")))

    for session in run("SELECT * FROM sessions WHERE revoked_at IS NULL AND expires_at > :now").all():
        # Before revision 0003 the log did not say which session acted.
        by_another = session.issued_by not in (session.email, "system")
        direct = [session.issued_by] if by_another and not session.issued_by.startswith("local:") else []
        issuers = chains.get(session.id, direct)
        if not issuers:
            continue
        lesser = [issuer for issuer in issuers if issuer not in portal_admins]
        run(
            "UPDATE sessions SET issuers = :issuers, may_administer_portal = :portal WHERE id = :id",
            id=session.id,
            issuers=json.dumps(issuers, separators=(",", ":")),
            portal=bool(session.may_administer_portal and not lesser),
        )
        administers = session.may_administer_portal and session.email in portal_admins
        if lost := [one for one in lesser if administers or (one, session.tenant) not in tenant_admins]:
            run("UPDATE sessions SET revoked_at = :now WHERE id = :id", id=session.id)
            run(
                "INSERT INTO audit_events (at, action, outcome, target, actor, tenant, details)"
                " VALUES (:now, 'session.revoked', 'succeeded', :id, 'system', :tenant, :details)",
                id=session.id,
                tenant=session.tenant,
                details=json.dumps({"email": session.email, "issuer": lost[0]}),
            )
