"""Where a spec's files are, and which of them a pattern names. A git revision answers by the same rules."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from capsmith.source.diagnostics import Source


class FileTree:
    """The files on disk, each folder as it was when a pattern first looked there."""

    def __init__(self) -> None:
        self._listings: dict[Path, list[tuple[str, bool]]] = {}

    def read(self, file: Path) -> Source:
        return Source.read(file)

    def entries(self, folder: Path) -> dict[str, bool]:
        """Each name in the folder, and whether it is a folder that `**` enters."""
        try:
            with os.scandir(folder) as found:
                return {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def find(self, folder: Path, pattern: str) -> list[Path]:
        """In order of their paths, which is the same on every system."""
        steps = [step for step in pattern.replace("\\", "/").split("/") if step not in ("", ".")]
        found = set(self._descend(folder, [*steps, "*"] if steps[-1:] == ["**"] else steps))
        return sorted(found, key=Path.as_posix)

    def _descend(self, start: Path, steps: Sequence[str]) -> Iterator[Path]:
        waiting, seen = [(start, 0)], set()
        while waiting:
            folder, depth = place = waiting.pop()
            if place in seen or depth == len(steps):
                continue
            seen.add(place)
            step = steps[depth]
            if step == "..":
                waiting.append((Path(os.path.normpath(folder / step)), depth + 1))
                continue
            if step == "**":
                waiting.append((folder, depth + 1))
            for name, is_folder in self._candidates(folder, step):
                # As in a shell, a wildcard passes over hidden files, such as an editor's.
                if name.startswith(".") and not step.startswith("."):
                    continue
                if step == "**":
                    waiting += [(folder / name, depth)] if is_folder else []
                elif name == step or fnmatchcase(name, step):
                    if depth + 1 < len(steps):
                        waiting.append((folder / name, depth + 1))
                    elif not is_folder:
                        yield folder / name

    def _candidates(self, folder: Path, step: str) -> Iterator[tuple[str, bool]]:
        """The entries that begin as the step does. A spec may name each of a folder's files by itself."""
        if folder not in self._listings:
            self._listings[folder] = sorted(self.entries(folder).items())
        listing, start = self._listings[folder], re.split(r"[*?\[]", step)[0]
        index = bisect_left(listing, (start,))
        while index < len(listing) and listing[index][0].startswith(start):
            yield listing[index]
            index += 1


class WatchedTree(FileTree):
    """Notes what a spec was loaded from. It looks again, since a system's watch ends with a replaced file."""

    def __init__(self, spec_path: Path) -> None:
        super().__init__()
        self._saves = {spec_path: _last_save(spec_path)}
        self._matches: dict[tuple[Path, str], list[Path]] = {}

    def read(self, file: Path) -> Source:
        self._saves[file] = _last_save(file)
        return super().read(file)

    def find(self, folder: Path, pattern: str) -> list[Path]:
        return self._matches.setdefault((folder, pattern), super().find(folder, pattern))

    def has_changed(self) -> bool:
        find = FileTree().find
        return any(_last_save(file) != saved for file, saved in self._saves.items()) or any(
            find(*search) != found for search, found in self._matches.items()
        )


def _last_save(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
