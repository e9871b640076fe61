"""Making a database ready for calls, and deciding whether this process may change it."""

from kairo.folder import own_folder
from kairo.registry.files import LOADED_FILES, OWN_FOLDER, stamp
from kairo.storage import schema
from kairo.storage.database import Database
from kairo.storage.marks import read_mark


def prepare(database: Database, *, configured: bool, serving: bool) -> None:
    if configured and not serving:
        # A laptop's files must not change a shared database in passing.
        database.require_file(create=False)
        schema.require_current(database)
        return
    database.require_file(create=True)
    if serving or schema.known_revision(database) != schema.REVISION or _has_new_files(database):
        # Imported here, since most commands find nothing to sync.
        from kairo.registry.sync import sync_at_start

        sync_at_start(database, shared=configured)


def _has_new_files(database: Database) -> bool:
    if own_folder() is None and read_mark(database, OWN_FOLDER):
        return False
    return bool(read_mark(database, LOADED_FILES) != stamp())
