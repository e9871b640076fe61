"""Which session made a change."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("audit_events", sa.Column("session_id", sa.Text))
