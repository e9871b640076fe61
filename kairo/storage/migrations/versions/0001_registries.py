"""Identity, the registries and the two logs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True)


def primary(name: str, *definition: Any) -> sa.Column[Any]:
    return sa.Column(name, *definition, primary_key=True, autoincrement=definition[0] is SERIAL)


def required(name: str, *definition: Any) -> sa.Column[Any]:
    return sa.Column(name, *definition, nullable=False)


def upgrade() -> None:
    create_identity()
    create_registries()
    create_logs()
    make_audit_append_only()


def create_identity() -> None:
    op.create_table(
        "tenants",
        primary("id", KEY),
        required("name", sa.Text),
        required("status", sa.Text),
        required("created_at", MOMENT),
    )
    op.create_table(
        "users",
        primary("email", KEY),
        required("id", KEY),
        required("name", sa.Text),
        required("portal_role", sa.Text),
        required("search_text", sa.Text),
        required("created_at", MOMENT),
    )
    op.create_table(
        "memberships",
        primary("tenant", KEY, sa.ForeignKey("tenants.id")),
        primary("email", KEY, sa.ForeignKey("users.email", ondelete="CASCADE")),
        required("role", sa.Text),
        required("created_at", MOMENT),
        sa.Index("memberships_by_user", "email"),
    )
    op.create_table(
        "sessions",
        primary("id", KEY),
        required("token_hash", KEY),
        required("email", KEY, sa.ForeignKey("users.email", ondelete="CASCADE")),
        sa.Column("tenant", KEY, sa.ForeignKey("tenants.id")),
        sa.Column("name", sa.Text),
        required("may_administer_portal", sa.Boolean),
        required("issued_by", sa.Text),
        required("created_at", MOMENT),
        required("expires_at", MOMENT),
        sa.Column("revoked_at", MOMENT),
        sa.Index("sessions_by_token", "token_hash", unique=True),
        sa.Index("sessions_by_user", "email", "created_at"),
        sa.Index("sessions_by_tenant", "tenant", "created_at"),
        sa.Index("sessions_by_time", "created_at"),
    )
    op.create_table(
        "sign_in_codes",
        primary("code_hash", KEY),
        required("email", KEY, sa.ForeignKey("users.email", ondelete="CASCADE")),
        sa.Column("tenant", KEY, sa.ForeignKey("tenants.id")),
        required("issued_by", sa.Text),
        required("expires_at", MOMENT),
    )


def create_registries() -> None:
    op.create_table("declarations", primary("kind", KEY), primary("key", KEY), required("document", sa.Text))
    op.create_table(
        "sync_history",
        primary("kind", KEY),
        primary("key", KEY),
        primary("hash", KEY),
        required("latest", sa.Boolean),
    )
    op.create_table("marks", primary("name", KEY), required("value", sa.Text))
    op.create_table(
        "config_entries",
        primary("tenant", KEY),
        primary("key", KEY),
        primary("layer", sa.Integer),
        required("value", sa.Text),
        required("is_secret", sa.Boolean),
        required("description", sa.Text),
        required("updated_at", MOMENT),
        sa.Column("updated_by", sa.Text),
    )
    op.create_table(
        "prompts",
        primary("key", KEY),
        required("name", sa.Text),
        required("description", sa.Text),
        required("search_text", sa.Text),
        required("status", sa.Text),
        required("active_version", sa.Integer),
        required("updated_at", MOMENT),
    )
    op.create_table(
        "prompt_versions",
        primary("key", KEY, sa.ForeignKey("prompts.key")),
        primary("version", sa.Integer),
        required("content_hash", KEY),
        sa.Column("execution_mode", sa.Text),
        sa.Column("context_kind", sa.Text),
        required("created_at", MOMENT),
        required("content", sa.Text),
        sa.Index("prompt_versions_by_hash", "key", "content_hash", unique=True),
    )


def create_logs() -> None:
    op.create_table(
        "audit_events",
        primary("id", SERIAL),
        required("at", MOMENT),
        required("action", KEY),
        required("outcome", sa.Text),
        required("target", KEY),
        required("actor", KEY),
        sa.Column("tenant", KEY),
        sa.Column("surface", sa.Text),
        sa.Column("request_id", sa.Text),
        required("details", sa.Text),
        sa.Column("tally", KEY),
        sa.Index("audit_by_time", "at", "id"),
        sa.Index("audit_by_tenant", "tenant", "at", "id"),
        sa.Index("audit_by_action", "action", "at", "id"),
        sa.Index("audit_by_tenant_action", "tenant", "action", "at", "id"),
        sa.Index("audit_by_tenant_target", "tenant", "target", "at", "id"),
        sa.Index("audit_by_tenant_actor", "tenant", "actor", "at", "id"),
        sa.Index("audit_by_target", "target", "at", "id"),
        sa.Index("audit_by_actor", "actor", "at", "id"),
        sa.Index("audit_by_tally", "tally", unique=True),
    )
    op.create_table(
        "audit_tallies", primary("tally", KEY), required("count", sa.BigInteger), required("last_at", MOMENT)
    )
    op.create_table(
        "executions",
        primary("id", SERIAL),
        required("at", MOMENT),
        required("key", KEY),
        sa.Column("version", sa.Integer),
        required("actor", KEY),
        sa.Column("tenant", KEY),
        required("outcome", KEY),
        sa.Column("error", sa.Text),
        required("duration_ms", sa.Float),
        required("request_id", sa.Text),
        sa.Index("executions_by_time", "at", "id"),
        sa.Index("executions_by_tenant", "tenant", "at", "id"),
        sa.Index("executions_by_key", "key", "at", "id"),
        sa.Index("executions_by_actor", "actor", "at", "id"),
        sa.Index("executions_by_outcome", "outcome", "at", "id"),
    )


def make_audit_append_only() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for event in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_refuses_{event} BEFORE {event} ON audit_events "
                "BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION audit_refuses_change() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE EXCEPTION ''the audit log is append-only''; END'"
        )
        op.execute(
            "CREATE TRIGGER audit_refuses_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events "
            "EXECUTE FUNCTION audit_refuses_change()"
        )
