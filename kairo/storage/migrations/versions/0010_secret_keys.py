"""Whether a key is secret, found without reading every tenant's value of it."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_index("config_by_secrecy", "config_entries", ["is_secret", "key"])
