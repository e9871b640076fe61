"""The commit that brought each version, and whether the database was synced from a user's folder."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# What a sync of the shipped files alone left in `sync_history` at revision 0003.
SHIPPED_ALONE = "3ea725cd31a888d37cdf6253853670fd57ff3a7c1b2d001052686f6f13fd3b4e"


def upgrade() -> None:
    op.add_column("prompt_versions", sa.Column("source_commit", sa.Text))
    # A server's start-up did not note whose files it loaded, but what it loaded tells.
    synced = sa.text("SELECT hash FROM sync_history WHERE latest AND kind NOT IN ('permission', 'role')")
    hashes = "".join(sorted(op.get_bind().scalars(synced)))
    if hashes and hashlib.sha256(hashes.encode()).hexdigest() != SHIPPED_ALONE:
        op.execute("INSERT INTO marks (name, value) VALUES ('own_folder', 'true')")
