"""Finds each side of a comparison: a file, or the spec at a git revision."""

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from capsmith.source.diagnostics import Position, Source
from capsmith.spec.file_tree import FileTree
from capsmith.spec.load import read_spec
from capsmith.spec.model import Spec

_DEEPEN = "this clone is shallow: run 'git fetch --unshallow', or give actions/checkout 'fetch-depth: 0'"
_OPENAPI_VERSION = re.compile(r"""(?:openapi|swagger)["']?\s*:\s*["']?\d""")
_SPEC_VERSION = re.compile(r"""(?m)^capsmith *:|[{,]\s*["']?capsmith["']?\s*:\s*\d+\s*[,}]""")


class NoSuchSide(Exception):
    """A side of the comparison cannot be found. The message says why."""


class Side(NamedTuple):
    source: Source
    path: Path
    read_beside: Callable[[Path], Source | None] | None = None  # At a revision, the other files there.
    tree: FileTree | None = None

    @classmethod
    def of_file(cls, path: Path) -> "Side":
        return cls(Source.read(path), path)

    def load(self) -> Spec:
        return read_spec(self.source, self.path, self.tree)

    @property
    def is_openapi(self) -> bool:
        """Told by the version key, since parsing a large spec twice would be slow."""
        text = self.source.text
        return bool(_OPENAPI_VERSION.search(text)) and not _SPEC_VERSION.search(text)


def read_side(side: str, spec_path: Path) -> Side:
    """`side` is a file, a revision, or `revision:path`. A file wins."""
    if os.path.lexists(side) and not os.path.isdir(side):
        return Side.of_file(Path(side))
    revision, _, path = side.partition(":")
    repository = _Repository(spec_path, side)
    return repository.read(repository.commit(revision), revision, path)


def read_merge_base(branch: str, spec_path: Path) -> Side:
    """The spec where the checked-out history left `branch`."""
    repository = _Repository(spec_path, branch)
    base = repository.merge_base(branch)
    return repository.read(base, base[:10], "")


def read_tree(revision: str, folder: Path, *, merge_base: bool) -> FileTree:
    """The files, at a revision, of the repository that holds the folder."""
    repository = _Repository(folder / "_", revision)
    commit = repository.merge_base(revision) if merge_base else repository.commit(revision)
    return _Revision(repository, commit, revision)


class _Repository:
    def __init__(self, spec_path: Path, side: str) -> None:
        self._spec = spec_path.resolve()
        self._folder = next(folder for folder in self._spec.parents if folder.is_dir())
        try:
            found = self.git("rev-parse", "--show-toplevel")
        except FileNotFoundError:
            raise NoSuchSide(
                f"'{side}' is not a file, and git is not installed to look for a revision"
            ) from None
        if found.returncode:
            reason = found.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
            raise NoSuchSide(f"'{side}' is not a file, and git cannot look for a revision: {reason}")
        self._root = Path(os.fsdecode(found.stdout.rstrip(b"\n"))).resolve()

    def git(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["git", *arguments], cwd=self._folder, capture_output=True, input=given)

    def ask(self, *arguments: str) -> str | None:
        answer = self.git(*arguments)
        return None if answer.returncode else answer.stdout.decode().strip()

    def explain(self, message: str) -> str:
        return (
            f"{message}; {_DEEPEN}" if self.ask("rev-parse", "--is-shallow-repository") == "true" else message
        )

    def _resolve(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        if commit := self._resolve(revision):
            return commit
        message = f"'{revision}' is neither a file nor a git revision"
        if ".." in revision and "/.." not in f"/{revision}":
            raise NoSuchSide(f"{message}; in place of a range, give OLD and NEW, or --merge-base OLD")
        if self._resolve(f"origin/{revision}"):
            raise NoSuchSide(f"{message}; did you mean 'origin/{revision}'?")
        raise NoSuchSide(
            self.explain(message) if self._resolve("HEAD") else f"{message}; there is no commit yet"
        )

    def merge_base(self, branch: str) -> str:
        base = self.ask("merge-base", self.commit(branch), self.commit("HEAD"))
        if base is None:
            raise NoSuchSide(self.explain(f"HEAD and '{branch}' have no commit in common"))
        return base

    def read(self, commit: str, label: str, path: str) -> Side:
        """As git has it, a path starts at the repository's root, unless it starts with `./` or `../`."""
        file = Path(path).resolve() if path.startswith(("./", "../")) else self._root / (path or self._spec)
        tree = _Revision(self, commit, label)
        if (source := tree.read_if_there(file)) is None:
            raise NoSuchSide(
                f"{self.inside(file)} does not exist at {label}, so there is nothing to compare; "
                f"if the spec had another path then, write {label}:THAT/PATH"
            )
        return Side(source, file, tree.read_if_there, tree)

    def inside(self, file: Path) -> str:
        return Path(os.path.relpath(file, self._root)).as_posix()


class _Revision(FileTree):
    """The files of a commit, under the paths that a checkout of it would give them."""

    def __init__(self, repository: _Repository, commit: str, label: str) -> None:
        self._repository = repository
        self._commit = commit
        self._label = label

    def read(self, file: Path) -> Source:
        if (source := self.read_if_there(file)) is None:
            raise Source("", self._name(file)).fatal(Position(), "unreadable", "git has no such file")
        return source

    def read_if_there(self, file: Path) -> Source | None:
        _, kind, content = self._object(file)
        return Source.decode(content, self._name(file)) if kind == "blob" else None

    def entries(self, folder: Path) -> dict[str, bool]:
        identity, kind, _ = self._object(folder)
        listing = (
            self._repository.git("ls-tree", "--full-tree", "-z", identity).stdout if kind == "tree" else b""
        )
        rows = (row.partition(b"\t") for row in listing.split(b"\0") if row)
        return {os.fsdecode(name): b" blob " not in details for details, _, name in rows}

    def _name(self, file: Path) -> str:
        return f"{self._label}:{self._repository.inside(file)}"

    def _object(self, path: Path) -> tuple[str, str, bytes]:
        """Its id, kind and content. Only a batch follows symbolic links, as the file system does."""
        inside = self._repository.inside(path)
        if "\n" in inside or "\0" in inside:
            return "", "", b""
        request = os.fsencode(f"{self._commit}:{'' if inside == '.' else inside}\n")
        answer = self._repository.git("cat-file", "--batch", "--follow-symlinks", given=request).stdout
        found = re.match(rb"([0-9a-f]+) (blob|tree) \d+\n", answer)
        return (found[1].decode(), found[2].decode(), answer[found.end() : -1]) if found else ("", "", b"")
