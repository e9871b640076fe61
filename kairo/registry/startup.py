"""Making a database ready for calls, and deciding whether this process may change it."""

import logging

from kairo.logs.audit import Origin
from kairo.registry.files import LOADED_FILES, read_files, stamp
from kairo.registry.settings import value_of
from kairo.setting_keys import REGISTRY_SYNC
from kairo.storage import schema
from kairo.storage.database import Database
from kairo.storage.marks import read_mark

logger = logging.getLogger("kairo")


def prepare(database: Database, *, configured: bool, serving: bool) -> None:
    if configured and not serving:
        # A laptop's files must not change a shared database in passing.
        database.require_file(create=False)
        schema.require_current(database)
        return
    database.require_file(create=True)
    revision = schema.known_revision(database)
    current = None if configured else stamp()
    if current and revision == schema.REVISION and not serving:
        loaded = read_mark(database, LOADED_FILES)
        # A shell that lacks KAIRO_SHARE has removed no file, and must not archive what another serves.
        if loaded == current or (loaded and loaded["own_folder"] and not current["own_folder"]):
            return

    from kairo.registry.sync import sync

    if revision and not value_of(database, REGISTRY_SYNC):
        logger.info("The files of share/ are not loaded, since %s is off.", REGISTRY_SYNC)
        sync(database, Origin(), None, may_undo=not configured)
        return
    files = read_files()
    steps = sync(database, Origin(), files, stamp=current, may_undo=not configured)
    for warning in files.warnings:
        logger.warning("%s", warning)
    for step in steps:
        if configured and step.undoes:
            logger.warning(
                "Left as it is, since this may be an old replica. "
                "After `kairo registry sync`, %s %s would be %s.",
                step.kind,
                step.key,
                step.action,
            )
