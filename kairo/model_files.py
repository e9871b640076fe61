"""The catalogue and policies in force. A file is read again once it has changed."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from capsmith.source.diagnostics import Diagnostic, InvalidSource, Source
from kairo.catalogue.policies import read_policies
from kairo.catalogue.reader import read_catalogue
from kairo.folder import has_own_files, own_folder, share_files

Parsed = TypeVar("Parsed")

logger = logging.getLogger("kairo")


class _State(NamedTuple, Generic[Parsed]):
    stamp: object
    last_good: Parsed | None
    mistakes: list[Diagnostic]


class LiveFile(Generic[Parsed]):
    """While the file has a mistake, its last good content stays in force."""

    def __init__(self, name: str, read: Callable[[Source], Parsed]) -> None:
        self._name = name
        self._read = read
        self._state: _State[Parsed] = _State(None, None, [])

    def current(self) -> tuple[Parsed, list[Diagnostic]]:
        """The content, and the mistakes that keep it from being newer. Raises if it was never good."""
        state, folder = self._state, own_folder()
        stamp: object = _stamp(folder)
        try:
            path = _path(self._name, folder, stamp)
            stamp = path, _stamp(path)
            if stamp != state.stamp:
                source = Source.read(path)
                parsed = self._read(source)
                source.raise_if_failed()
                state = _State(stamp, parsed, [])
        except InvalidSource as error:
            if stamp != state.stamp and state.last_good is not None:
                logger.error("The last good %s.yaml stays in force.\n%s", self._name, error)
            state = _State(stamp, state.last_good, list(error.diagnostics))
        self._state = state
        if state.last_good is None:
            raise InvalidSource(state.mistakes)
        return state.last_good, state.mistakes


class ModelFiles:
    def __init__(self) -> None:
        self.catalogue = LiveFile("models", read_catalogue)
        self.policies = LiveFile("model_policies", read_policies)

    @cached_property
    def shipped_alone(self) -> bool:
        with suppress(InvalidSource):  # Reading a file says what is wrong with the folder.
            return not has_own_files()
        return False

    def preload(self) -> None:
        """So that a server has something good to keep, even if a file breaks before its first call."""
        with suppress(InvalidSource):
            self.catalogue.current()
            self.policies.current()


def _stamp(path: Path | None) -> tuple[int, ...]:
    try:
        status = os.stat(path or "")
    except OSError:
        return ()  # Reading it will say what is wrong.
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=4)
def _path(name: str, folder: Path | None, folder_stamp: object) -> Path:
    return share_files(prompts=False)[name].path
