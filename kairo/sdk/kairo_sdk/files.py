"""What outlives the process: the snapshot, and beside it the batches that could not be sent."""

import json
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

logger = logging.getLogger("kairo_sdk")


class Files:
    """Each file belongs to one token. A failure here is logged, and never reaches a render."""

    def __init__(self, snapshot: str | os.PathLike[str], fingerprint: str) -> None:
        self.path = Path(snapshot).absolute()
        self._fingerprint = fingerprint
        self._batch_prefix = f"{self.path.name}.unsent-{fingerprint[:8]}-"

    def load(self) -> tuple[str, Any] | None:
        """The ETag and the snapshot."""
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["fingerprint"] == self._fingerprint:
                return stored["etag"], stored["snapshot"]
            logger.warning("%s is not used, since it was written for another token.", self.path)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TypeError, KeyError) as error:
            logger.warning("%s is not used, since it cannot be read: %s", self.path, error)
        return None

    def save(self, etag: str, snapshot: Any) -> None:
        stored = {"fingerprint": self._fingerprint, "etag": etag, "snapshot": snapshot}
        _write(self.path, json.dumps(stored).encode())

    def erase(self) -> None:
        if self.load():
            try:
                self.path.unlink(missing_ok=True)
            except OSError as error:
                logger.warning("%s cannot be removed: %s", self.path, error)

    def keep_batch(self, name: str, batch: bytes) -> bool:
        return _write(self.path.with_name(self._batch_prefix + name), batch)

    def kept_batches(self) -> Iterator[bytes]:
        """Each is removed when the next is asked for. Two processes may both send one: it is stored once."""
        with suppress(OSError):
            for path in list(self.path.parent.iterdir()):
                if path.name.startswith(self._batch_prefix):
                    with suppress(FileNotFoundError):
                        yield path.read_bytes()
                        path.unlink()


def _write(path: Path, content: bytes) -> bool:
    """Whole or not at all, and readable by its owner alone."""
    scratch = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(scratch, path)
    except OSError as error:
        logger.warning("%s cannot be written: %s", path, error)
        if scratch:
            with suppress(OSError):
                os.unlink(scratch)
        return False
    return True
