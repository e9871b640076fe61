"""Let erasure and retention change the audit log, and nothing else."""

from alembic import op

revision = "0007"
down_revision = "0006"

LOCKED = "NOT EXISTS (SELECT 1 FROM marks WHERE name = 'audit_unlocked')"
REFUSAL = "the audit log is append-only"
# What happened and when stays as it was written, even in an erasure.
FIXED = "id, at, action, outcome"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        refuse = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
        for event in ("update", "delete"):
            op.execute(f"DROP TRIGGER IF EXISTS audit_refuses_{event}")
            op.execute(
                f"CREATE TRIGGER audit_refuses_{event} BEFORE {event} ON audit_events WHEN {LOCKED} {refuse}"
            )
        op.execute(f"CREATE TRIGGER audit_keeps_facts BEFORE UPDATE OF {FIXED} ON audit_events {refuse}")
    else:
        op.execute(
            "CREATE FUNCTION audit_refuses_while_locked() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN IF {LOCKED} THEN RAISE EXCEPTION '{REFUSAL}'; END IF; RETURN NULL; END $$"
        )
        op.execute("DROP TRIGGER IF EXISTS audit_refuses_change ON audit_events")
        op.execute(
            "CREATE TRIGGER audit_refuses_change BEFORE UPDATE OR DELETE ON audit_events "
            "EXECUTE FUNCTION audit_refuses_while_locked()"
        )
        op.execute(
            f"CREATE TRIGGER audit_keeps_facts BEFORE UPDATE OF {FIXED} OR TRUNCATE ON audit_events "
            "EXECUTE FUNCTION audit_refuses_change()"
        )
