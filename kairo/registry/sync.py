"""Migrating and loading the declarations, all in one transaction."""

from kairo.declarations import Declarations
from kairo.logs.audit import Change, Origin, changing
from kairo.registry.apply import apply
from kairo.registry.files import LOADED_FILES
from kairo.registry.plan import Step, plan
from kairo.storage import schema
from kairo.storage.database import Database, Row
from kairo.storage.marks import write_mark


def migrate(change: Change) -> str | None:
    """Return the revision from before."""
    previous = schema.migrate(change)
    if previous != schema.REVISION:
        change.record("database.migrated", schema.REVISION, previous_revision=previous)
    return previous


def sync(
    database: Database,
    origin: Origin,
    files: Declarations | None,
    *,
    stamp: Row | None = None,
    may_undo: bool = True,
    dry_run: bool = False,
) -> list[Step]:
    """Return every step, those that were held back too. `stamp` says which files these are."""
    database.require_file(create=True)
    with changing(database, origin) as change:
        migrate(change)
        steps = plan(change, files)
        if dry_run:
            change.discard()
            return steps
        if stamp:
            write_mark(change, LOADED_FILES, stamp)
        if taken := [step for step in steps if may_undo or not step.undoes]:
            apply(database, change, taken)
    return steps
