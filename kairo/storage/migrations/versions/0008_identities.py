"""Which user an identity provider's account is."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "identities",
        sa.Column("digest", KEY, primary_key=True),
        sa.Column("issuer", KEY, nullable=False),
        sa.Column("email", KEY, sa.ForeignKey("users.email", ondelete="SET NULL")),
        sa.Column("linked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Index("identities_by_user", "email", "issuer", unique=True),
    )
