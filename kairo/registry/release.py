"""The order of releases, by which start-up tells a revert from an old replica that restarts."""

import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from capsmith.runtime import SetupError, nonempty_env
from kairo.folder import own_folder
from kairo.storage.database import Transaction
from kairo.storage.marks import read_mark, write_mark

# For each scale, the `name` and `order` of the release in force, and the names that it has `replaced`.
_MARK = "releases"
_REMEMBERED = 100
_NUMBER = re.compile(r"[vV]?([0-9]{1,20}(?:\.[0-9]{1,20})*)")


@dataclass(frozen=True)
class Release:
    scale: Literal["git", "number"] | None = None  # Orders on different scales cannot be compared.
    name: str = ""
    order: tuple[int, ...] = ()
    commit: str | None = None
    # A shallow clone has no history, but its commit still names its parents.
    parents: tuple[str, ...] = ()

    def age(self, transaction: Transaction) -> Literal["newer", "older", "unknown"]:
        """How it compares with what the database has had. The same release again is `unknown`."""
        scales = read_mark(transaction, _MARK) or {}
        if self.scale not in scales:
            return "newer" if self.scale and not scales else "unknown"
        known, order = scales[self.scale], list(self.order)
        if self.name == known["name"]:
            return "unknown"
        if self.name in known["replaced"]:  # Also one that was rolled back, whose replicas may restart.
            return "older"
        if known["name"] in self.parents or order > known["order"]:
            return "newer"
        return "older" if order < known["order"] else "unknown"

    def record(self, transaction: Transaction) -> None:
        if self.scale is None:
            return
        scales = read_mark(transaction, _MARK) or {}
        known = scales.get(self.scale)
        earlier = dict.fromkeys([*known["replaced"], known["name"], *self.parents] if known else self.parents)
        replaced = [name for name in earlier if name != self.name][-_REMEMBERED:]
        scales[self.scale] = {"name": self.name, "order": self.order, "replaced": replaced}
        write_mark(transaction, _MARK, scales)


def current_release() -> Release:
    folder = own_folder()
    from_git = _git_release(folder) if folder else Release()
    commit = nonempty_env("KAIRO_COMMIT") or from_git.commit
    number = nonempty_env("KAIRO_RELEASE")
    if number is None:
        return replace(from_git, commit=commit)
    if not (match := _NUMBER.fullmatch(number)):
        raise SetupError("KAIRO_RELEASE must be a number that grows with each release, such as 412 or 1.4.2")
    return Release("number", match[1], tuple(map(int, match[1].split("."))), commit)


def _git_release(folder: Path) -> Release:
    def git(*arguments: str) -> bytes:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=True).stdout

    try:
        # A folder that merely lies inside some other repository has no commit of its own.
        git("ls-files", "--error-unmatch", "--", ".")
        history = [line.split() for line in git("rev-list", "--timestamp", "HEAD", "--").splitlines()]
        header = git("cat-file", "commit", "HEAD").partition(b"\n\n")[0]
        dirty = git("status", "--porcelain", "--", ".")
    except (OSError, subprocess.CalledProcessError):
        return Release()
    # The time orders shallow clones. Its maximum and the count put a commit after its ancestors
    # even if it was made in the same second, or by a slow clock.
    order = max(int(time) for time, _ in history), len(history)
    head = history[0][1].decode()
    parents = tuple(parent.decode() for parent in re.findall(rb"(?m)^parent (\w+)$", header))
    return Release("git", head, order, head + ("-dirty" if dirty else ""), parents)
