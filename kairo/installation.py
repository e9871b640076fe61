"""What one process knows of its Kairo. This is `ctx.state`.

Storage is imported on first use, since `models` commands and `registry check` need none.
"""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from capsmith.runtime import Context, nonempty_env

if TYPE_CHECKING:
    from kairo.idempotency import KeyStore
    from kairo.logs.writer import LogWriter
    from kairo.model_files import ModelFiles
    from kairo.storage.database import Database


class Installation:
    def __init__(self, scratch: Path | None = None) -> None:
        """With `scratch`, the database is a file in that folder, whatever is configured."""
        self._scratch = scratch
        self._url = None if scratch else nonempty_env("KAIRO_DATABASE_URL")
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._logs: LogWriter | None = None

    @property
    def configured(self) -> bool:
        """Whether KAIRO_DATABASE_URL names the database, which others may then share."""
        return bool(self._url)

    @cached_property
    def model_files(self) -> "ModelFiles":
        from kairo.model_files import ModelFiles

        return ModelFiles()

    @cached_property
    def idempotency_store(self) -> "KeyStore":
        from kairo.idempotency import KeyStore

        return KeyStore(self.database)

    @property
    def unprepared_database(self) -> "Database":
        """The database as it is, which may be empty or out of date."""
        from kairo.storage import address

        with self._lock:
            if self._database is None:
                self._database = (
                    address.database_at(self._url) if self._url else address.default(self._scratch)
                )
            return self._database

    @property
    def database(self) -> "Database":
        return self.logs.database

    @property
    def logs(self) -> "LogWriter":
        return self._logs or self.prepare(serving=False)

    def prepare(self, *, serving: bool) -> "LogWriter":
        """Make the database ready for calls. After a failure, the next call tries again."""
        from kairo.logs.writer import LogWriter
        from kairo.registry.startup import prepare

        with self._lock:
            if self._logs is None:
                prepare(self.unprepared_database, configured=self.configured, serving=serving)
                self._logs = LogWriter(self.unprepared_database)
            return self._logs

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def installation_of(ctx: Context) -> Installation:
    installation: Installation = ctx.state
    return installation


def database_of(ctx: Context) -> "Database":
    return installation_of(ctx).database
