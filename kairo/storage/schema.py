"""Which revision a database has, and bringing it up to date."""

import logging
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from kairo.storage.database import Database, Transaction
from kairo_api.errors import DatabaseUnavailable

# The last migration. Stated here, so that a database that has it is used without importing Alembic.
REVISION = "0010"

_revisions = table("alembic_version", column("version_num"))


def known_revision(database: Database) -> str | None:
    return database.read(_known_revision)


def require_current(database: Database) -> None:
    found = known_revision(database)
    if found != REVISION:
        state = "has no tables of Kairo's" if found is None else f"is at revision {found}, not {REVISION}"
        raise DatabaseUnavailable(f"The database {state}. Run `kairo registry sync` or `kairo db migrate`.")


def migrate(transaction: Transaction, revision: str = REVISION) -> str | None:
    """Migrate as part of the transaction, and return the revision from before."""
    found = _known_revision(transaction.connection)
    if found != revision:
        # It narrates its own start-up, and the audit log has the migration.
        logging.getLogger("alembic").setLevel(logging.WARNING)
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": transaction.connection})
        folder = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, revision)
    return found


def _known_revision(connection: Connection) -> str | None:
    """None for an empty database. Raises for one that a later Kairo, or another program, has migrated."""
    if not inspect(connection).has_table(_revisions.name):
        return None
    found: str | None = connection.scalar(select(_revisions))
    if found is not None and not (found.isdecimal() and found <= REVISION):
        raise DatabaseUnavailable(
            f"The database is at revision {found}, and this Kairo knows only those up to {REVISION}. "
            "Upgrade Kairo, or check KAIRO_DATABASE_URL."
        )
    return found
