"""Finds each side of a comparison: a file, or the spec at a git revision."""

import io
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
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
        is_spec = "capsmith" in text and _SPEC_VERSION.search(text)
        return not is_spec and bool(_OPENAPI_VERSION.search(text))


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


def read_tree(revision: str, folder: Path, *, merge_base: bool) -> "Revision":
    """The files, at a revision, of the repository that holds the folder."""
    repository = _Repository(folder / "_", revision)
    commit = repository.merge_base(revision) if merge_base else repository.commit(revision)
    return Revision(repository, commit, revision)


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
        tree = Revision(self, commit, label)
        if (source := tree.read_if_there(file)) is None:
            raise NoSuchSide(
                f"{self.inside(file)} does not exist at {label}, so there is nothing to compare; "
                f"if the spec had another path then, write {label}:THAT/PATH"
            )
        return Side(source, file, tree.read_if_there, tree)

    def inside(self, file: Path) -> str:
        return Path(os.path.relpath(file, self._root)).as_posix()


class Revision(FileTree):
    """The files of a commit, under the paths that a checkout of it would give them."""

    def __init__(self, repository: _Repository, commit: str, label: str) -> None:
        super().__init__()
        self._repository = repository
        self._commit = commit
        self._label = label
        # Of the plain files listed so far. By its path, git would read the whole folder again for each.
        self._ids: dict[Path, bytes] = {}

    def read(self, file: Path) -> Source:
        return next(self.read_all([file]))

    def read_all(self, files: Sequence[Path]) -> Iterator[Source]:
        for file, (_, kind, content) in zip(files, self._objects(files), strict=True):
            if kind != "blob":
                raise Source("", self._name(file)).fatal(Position(), "unreadable", "git has no such file")
            yield Source.decode(content, self._name(file))

    def read_if_there(self, file: Path) -> Source | None:
        [(_, kind, content)] = self._objects([file])
        return Source.decode(content, self._name(file)) if kind == "blob" else None

    def entries(self, folder: Path) -> dict[str, bool]:
        if folder in self._ids:
            return {}
        [(identity, kind, _)] = self._objects([folder])
        listing = (
            self._repository.git("ls-tree", "--full-tree", "-z", identity).stdout if kind == "tree" else b""
        )
        found = {}
        for row in filter(None, listing.split(b"\0")):
            details, _, name = row.partition(b"\t")
            found[os.fsdecode(name)] = b" blob " not in details
            if details.startswith(b"100"):  # The mode of a file that is no link.
                self._ids[folder / os.fsdecode(name)] = details.split()[-1]
        return found

    def _name(self, file: Path) -> str:
        return f"{self._label}:{self._repository.inside(file)}"

    def _objects(self, paths: Sequence[Path]) -> Iterator[tuple[str, str, bytes]]:
        """The id, kind and content of each. Only a batch follows symbolic links, as the file system does."""
        requests = b"".join((self._ids.get(path) or self._request(path)) + b"\n" for path in paths)
        answers = io.BytesIO(
            self._repository.git("cat-file", "--batch", "--follow-symlinks", given=requests).stdout
        )
        for _ in paths:
            # What is missing has no size. A link that leads nowhere has no id.
            if head := re.fullmatch(rb"(?:([0-9a-f]+) )?([a-z]+) (\d+)\n", answers.readline()):
                yield (head[1] or b"").decode(), head[2].decode(), answers.read(int(head[3]) + 1)[:-1]
            else:
                yield "", "", b""

    def _request(self, path: Path) -> bytes:
        inside = self._repository.inside(path)
        if "\n" in inside or "\0" in inside:
            return b""  # Git answers that this is missing.
        return os.fsencode(f"{self._commit}:{'' if inside == '.' else inside}")
