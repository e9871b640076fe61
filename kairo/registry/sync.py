"""Migrating and loading the declarations in one transaction, unless these are the wrong files."""

import logging
from dataclasses import dataclass

from sqlalchemy import select

from kairo.declarations import Declarations, read_declarations
from kairo.folder import VARIABLE, shipped_prompt_keys
from kairo.logs.audit import Change, Origin, changing
from kairo.registry.apply import apply
from kairo.registry.files import LOADED_FILES, OWN_FOLDER, or_share_invalid, stamp
from kairo.registry.plan import Step, plan
from kairo.registry.release import Release, current_release
from kairo.registry.settings import value_of
from kairo.setting_keys import REGISTRY_SYNC
from kairo.storage import schema
from kairo.storage.database import Database, Row
from kairo.storage.marks import read_mark, write_mark
from kairo.storage.tables import prompts
from kairo_api.errors import SyncRefused

logger = logging.getLogger("kairo")

_NO_FOLDER = (
    f"This database was synced from a folder of your own, but {VARIABLE} is not set, or its folder holds "
    "none of Kairo's files."
)
_MAY_BE_OLD = (
    "With no newer commit or KAIRO_RELEASE, this may be an old replica. "
    "After `kairo registry sync`, %s %s would be %s."
)
_OLDER = "The database has had a newer release than these files."


@dataclass(frozen=True)
class Snapshot:
    """The files, with what identifies them."""

    release: Release
    stamp: Row
    files: Declarations

    @classmethod
    def take(cls) -> "Snapshot":
        # In this order: if the folder changes meanwhile, the next sync still finds that it has work.
        return cls(current_release(), stamp(), or_share_invalid(read_declarations))


def migrate(change: Change) -> str | None:
    """Return the revision from before."""
    previous = schema.migrate(change)
    if previous != schema.REVISION:
        change.record("database.migrated", schema.REVISION, previous_revision=previous)
    return previous


def dry_run(database: Database, snapshot: Snapshot) -> list[Step]:
    with database.for_dry_run() as target, changing(target, Origin()) as change:
        steps = _migrate_and_plan(change, snapshot)
        change.discard()
    return steps


def sync(
    database: Database, origin: Origin, snapshot: Snapshot, *, shared: bool, confirmed: bool
) -> list[Step]:
    """`kairo registry sync`: all of the files, or none. A `shared` database may have other replicas."""
    database.require_file(create=True)
    with changing(database, origin) as change:
        steps = _migrate_and_plan(change, snapshot)
        older = shared and snapshot.release.age(change) == "older"
        doubt = _OLDER if older and steps else _archives_most(change, steps)
        if doubt and not confirmed:
            raise SyncRefused(f"{doubt} See the changes with --dry-run, and make them with --yes.")
        if confirmed or not older:
            snapshot.release.record(change)
        write_mark(change, LOADED_FILES, snapshot.stamp)
        _load(database, change, snapshot, steps)
    return steps


def sync_at_start(database: Database, *, shared: bool) -> None:
    """Nobody is there to confirm, so whatever is in doubt is left as it is, and logged."""
    enabled = schema.known_revision(database) is None or value_of(database, REGISTRY_SYNC)
    snapshot = Snapshot.take() if enabled else None
    with changing(database, Origin()) as change:
        migrate(change)
        if snapshot is None:
            logger.info("The files of share/ are not loaded, since %s is off.", REGISTRY_SYNC)
        elif _lacks_folder(change, snapshot):
            logger.warning("%s No files are loaded.", _NO_FOLDER)
        elif shared and snapshot.release.age(change) == "older":
            logger.warning("%s They are not loaded. `kairo registry sync --yes` goes back to them.", _OLDER)
        elif doubt := _archives_most(change, steps := plan(change, snapshot.files)):
            # Not even the new ones: beside them, the next sync would no longer be archiving most.
            logger.warning("%s No files are loaded. `kairo registry sync --yes` loads them.", doubt)
        else:
            return _load_at_start(database, change, snapshot, steps, shared)
        apply(database, change, [step for step in plan(change, None) if not (shared and step.undoes)])


def _migrate_and_plan(change: Change, snapshot: Snapshot) -> list[Step]:
    migrate(change)
    if _lacks_folder(change, snapshot):
        raise SyncRefused(f"{_NO_FOLDER} Nothing was changed. Set {VARIABLE} to that folder.")
    return plan(change, snapshot.files)


def _load_at_start(
    database: Database, change: Change, snapshot: Snapshot, steps: list[Step], shared: bool
) -> None:
    for warning in snapshot.files.warnings:
        logger.warning("%s", warning)
    if not shared:
        write_mark(change, LOADED_FILES, snapshot.stamp)
    elif snapshot.release.age(change) != "newer":
        for step in steps:
            if step.undoes:
                logger.warning(_MAY_BE_OLD, step.kind, step.key, step.action)
        steps = [step for step in steps if not step.undoes]
    snapshot.release.record(change)
    _load(database, change, snapshot, steps)


def _load(database: Database, change: Change, snapshot: Snapshot, steps: list[Step]) -> None:
    if snapshot.files.own:
        write_mark(change, OWN_FOLDER, True)
    apply(database, change, steps, snapshot.release.commit)


def _lacks_folder(change: Change, snapshot: Snapshot) -> bool:
    return not snapshot.files.own and bool(read_mark(change, OWN_FOLDER))


def _archives_most(change: Change, steps: list[Step]) -> str | None:
    """Shipped prompts do not count, or they would outnumber a small team's own."""
    shipped = shipped_prompt_keys()
    archived = {step.key for step in steps if step.action == "archived"} - shipped
    if len(archived) < 2:
        return None
    own = {row["key"] for row in change.rows(select(prompts.c.key).filter_by(status="active"))} - shipped
    if 2 * len(archived) <= len(own):
        return None
    return f"These files would archive {len(archived)} of your {len(own)} prompts."
