"""Which files are in force: those of the shipped share/, overlaid by the folder in KAIRO_SHARE."""

import hashlib
import os
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from capsmith.runtime import nonempty_env
from capsmith.source.diagnostics import Position, Source

VARIABLE = "KAIRO_SHARE"
PROMPTS = "prompts"
NAMES = ("models", "model_policies", "features", "config", "placeholders")
ACCEPTED = "accept"  # The findings of `registry diff` that are meant.
FOREIGN_PROMPTS = (".prompt", ".prompty", ".json")
YAML = (".yaml", ".yml")

_SMALL_FILE_BYTES = 2**16
_PACKAGE = Path(__file__).parent
# A wheel carries the files inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent / "share"


class ShareFile(NamedTuple):
    location: str  # Every local command lists the files, and a `Path` costs as much as reading one.
    # A shipped file among a user's own. It may not fit them, and that is not the user's mistake.
    inherited: bool = False
    replaces_shipped: bool = False
    own: bool = False

    @property
    def path(self) -> Path:
        return Path(self.location)


def own_folder() -> Path | None:
    setting = nonempty_env(VARIABLE)
    return Path(os.path.expanduser(setting)).absolute() if setting else None


def share_files(*, prompts: bool = True) -> dict[str, ShareFile]:
    """Each file by its name: lower case, relative and without the suffix, as in `prompts/reply`."""
    folder = own_folder()
    return overlaid(folder, prompts) if folder else alone(SHIPPED, prompts)


def alone(folder: Path, prompts: bool = True) -> dict[str, ShareFile]:
    return {name: ShareFile(path) for name, path in files_in(folder, prompts).items()}


def overlaid(folder: Path, prompts: bool = True) -> dict[str, ShareFile]:
    shipped, own = files_in(SHIPPED, prompts), files_in(folder, prompts)
    return {
        **{name: ShareFile(path, inherited=True) for name, path in shipped.items() if name not in own},
        **{name: ShareFile(path, replaces_shipped=name in shipped, own=True) for name, path in own.items()},
    }


def own_names(files: dict[str, ShareFile]) -> set[str]:
    """The user's files among these. Stray YAML, as in the wrong folder, does not count."""
    own = (name for name, file in files.items() if file.own)
    return {name for name in own if name in NAMES or name.startswith(f"{PROMPTS}/")}


def has_own_files() -> bool:
    return bool(own_names(share_files()))


def shipped_prompt_keys() -> set[str]:
    """A shipped prompt's file is named after its key."""
    return {path.stem for path in (SHIPPED / PROMPTS).glob("*.yaml")}


def unread_prompt_files() -> list[Path]:
    """What lies among the user's prompts and is not YAML."""
    folder = own_folder()
    entries = _prompt_entries(_listed(folder)) if folder else []
    return [Path(entry) for entry in entries if not entry.name.lower().endswith(YAML)]


def fingerprint() -> str:
    """A hash that changes whenever a file in force does. Sizes and times could miss an edit."""
    digest = hashlib.sha256()
    for name, file in share_files().items():
        content = _content(file)
        digest.update(f"{name!a} {file.inherited} {len(content)} ".encode() + content)
    return digest.hexdigest()


def _content(file: ShareFile) -> bytes:
    """A small file's bytes, at a third of the cost of a `Source`. That bounds or explains any other."""
    with suppress(OSError):
        descriptor = os.open(file.location, os.O_RDONLY)
        try:
            content = os.read(descriptor, _SMALL_FILE_BYTES)
            if not os.read(descriptor, 1):
                return content
        finally:
            os.close(descriptor)
    return Source.read(file.path).text.encode()


def files_in(folder: Path, prompts: bool = True) -> dict[str, str]:
    """Each file's path, by its name."""
    found: dict[str, str] = {}
    try:
        entries = _listed(folder)
        if prompts:
            entries += _prompt_entries(entries)
    except OSError as error:
        hint = f"{VARIABLE} must name a folder that can be read"
        raise Source("", error.filename).fatal(Position(), "unreadable", str(error.strerror), hint) from None
    start = len(os.path.join(folder, ""))
    for entry in entries:
        relative = entry.path[start:].lower().replace(os.sep, "/")
        if relative.endswith(YAML):
            first = found.setdefault(relative.rpartition(".")[0], entry.path)
            if first != entry.path:
                message = f"{Path(first).name} is here too, and only one of them can count"
                raise Source("", entry.path).fatal(
                    Position(), "duplicate-file", message, "remove one of them"
                )
    return found


def _listed(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        # Hidden entries are editors' leftovers, or the second copy in a mounted ConfigMap.
        return sorted((entry for entry in entries if entry.name[0] != "."), key=attrgetter("name"))


def _prompt_entries(top_level: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    return [entry for top in top_level if top.name.lower() == PROMPTS for entry in _below(top)]


def _below(top: os.DirEntry[str]) -> list[os.DirEntry[str]]:
    files, waiting, seen = [], [top], set()
    for entry in waiting:
        # The entry's own `is_dir` raises for a link that leads in a circle.
        if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
            files.append(entry)
        elif (real := os.path.realpath(entry)) not in seen:
            seen.add(real)
            waiting += _listed(entry)
    return files
