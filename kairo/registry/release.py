"""The order of releases, by which start-up tells a revert from an old replica that restarts."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from capsmith.runtime import SetupError, nonempty_env
from kairo.folder import own_folder
from kairo.storage.database import Transaction
from kairo.storage.marks import read_mark, write_mark

# For each scale, the `newest` order so far, and the one that was last `withdrawn` by going back.
_MARK = "releases"
_NUMBER = re.compile(r"[vV]?([0-9]{1,20}(?:\.[0-9]{1,20})*)")


@dataclass(frozen=True)
class Release:
    scale: Literal["git", "number"] | None = None  # Orders on different scales cannot be compared.
    order: tuple[int, ...] = ()
    commit: str | None = None

    def age(self, transaction: Transaction) -> Literal["newer", "older", "unknown"]:
        """How it compares with what the database has had. The same release again is `unknown`."""
        scales = read_mark(transaction, _MARK) or {}
        if self.scale not in scales:
            return "newer" if self.scale and not scales else "unknown"
        known, order = scales[self.scale], list(self.order)
        if order < known["newest"] or order == known["withdrawn"]:
            return "older"
        return "newer" if order > known["newest"] else "unknown"

    def record(self, transaction: Transaction) -> None:
        if self.scale is None:
            return
        scales, order = read_mark(transaction, _MARK) or {}, list(self.order)
        known = scales.setdefault(self.scale, {"newest": order, "withdrawn": None})
        if order < known["newest"]:
            # Its replicas may still restart, and must not undo the rollback.
            known["withdrawn"] = known["newest"]
        elif order == known["withdrawn"]:
            known["withdrawn"] = None
        known["newest"] = order
        write_mark(transaction, _MARK, scales)


def current_release() -> Release:
    folder = own_folder()
    from_git = _git_release(folder) if folder else Release()
    commit = nonempty_env("KAIRO_COMMIT") or from_git.commit
    number = nonempty_env("KAIRO_RELEASE")
    if number is None:
        return Release(from_git.scale, from_git.order, commit)
    if not (match := _NUMBER.fullmatch(number)):
        raise SetupError("KAIRO_RELEASE must be a number that grows with each release, such as 412 or 1.4.2")
    return Release("number", tuple(map(int, match[1].split("."))), commit)


def _git_release(folder: Path) -> Release:
    def git(*arguments: str) -> bytes:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=True).stdout

    try:
        # A folder that merely lies inside some other repository has no commit of its own.
        git("ls-files", "--error-unmatch", "--", ".")
        history = [line.split() for line in git("rev-list", "--timestamp", "HEAD", "--").splitlines()]
        dirty = git("status", "--porcelain", "--", ".")
    except (OSError, subprocess.CalledProcessError):
        return Release()
    # The time orders shallow clones. Its maximum and the count put a commit after its ancestors
    # even if it was made in the same second, or by a slow clock.
    order = max(int(time) for time, _ in history), len(history)
    return Release("git", order, history[0][1].decode() + ("-dirty" if dirty else ""))
