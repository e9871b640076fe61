"""Activation apart from sync, labels, pins, and why an execution used its version."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def points_to_a_version() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["key", "version"], ["prompt_versions.key", "prompt_versions.version"])


def upgrade() -> None:
    # Until now only sync could make a version active.
    op.add_column("prompts", sa.Column("synced_version", sa.Integer, nullable=False, server_default="0"))
    op.execute("UPDATE prompts SET synced_version = active_version")
    op.create_table(
        "prompt_labels",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("label", KEY, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        points_to_a_version(),
    )
    op.create_table(
        "prompt_pins",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("tenant", KEY, sa.ForeignKey("tenants.id"), primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        points_to_a_version(),
        sa.Index("prompt_pins_by_tenant", "tenant", "key"),
    )
    op.add_column("executions", sa.Column("selected_by", sa.Text))
    op.add_column("executions", sa.Column("operation", sa.Text, nullable=False, server_default="render"))
