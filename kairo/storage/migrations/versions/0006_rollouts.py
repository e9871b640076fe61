"""Tags and metadata, roll-outs, pins for a label, and what the execution log needs for them and the SDK."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
A_VERSION = ["key", "version"], ["prompt_versions.key", "prompt_versions.version"]


def upgrade() -> None:
    op.add_column("prompts", sa.Column("tags", sa.Text, nullable=False, server_default="[]"))
    op.add_column("prompts", sa.Column("metadata", sa.Text, nullable=False, server_default="{}"))
    op.create_table(
        "prompt_rollouts",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("label", KEY, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("percent", sa.Float, nullable=False),
        sa.Column("sticky_by", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(*A_VERSION),
    )

    # SQLite cannot change a primary key in place.
    pins = op.get_bind().execute(sa.text("SELECT key, tenant, version FROM prompt_pins")).mappings().all()
    op.drop_table("prompt_pins")
    table = op.create_table(
        "prompt_pins",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("tenant", KEY, sa.ForeignKey("tenants.id"), primary_key=True),
        sa.Column("label", KEY, primary_key=True, server_default=""),
        sa.Column("version", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(*A_VERSION),
    )
    op.create_index("prompt_pins_by_tenant", "prompt_pins", ["tenant", "key"])
    op.bulk_insert(table, [{**pin, "label": ""} for pin in pins])

    op.add_column("executions", sa.Column("label", sa.Text))
    op.add_column("executions", sa.Column("arm", sa.Text))
    op.add_column("executions", sa.Column("count", sa.BigInteger, nullable=False, server_default="1"))
    op.add_column("executions", sa.Column("batch", sa.Text))
    marked = sa.text("batch IS NOT NULL")
    op.create_index(
        "executions_by_batch",
        "executions",
        ["batch"],
        unique=True,
        sqlite_where=marked,
        postgresql_where=marked,
    )
