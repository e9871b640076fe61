"""A file's content: bytes, or a stretch of an open file that is read only as it is needed."""

import io
import os
import re
import stat
import threading
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

PIECE = 256 * 1024
# What arrives over HTTP goes to disk above this. Below it, a program may keep any number of files.
IN_MEMORY = 10 * 2**20


class OpenFile:
    """Any thread may read it. It is closed once nothing refers to it."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    def read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self.file.seek(offset)
            data = self.file.read(size)
        if len(data) < size:
            raise OSError(f"{self.file.name} became shorter while it was being read")
        return data


class OnDisk:
    """Stands for bytes: `len`, `bytes`, slices and `==` work as theirs do."""

    on_disk = True  # Each generated package has its own copy of this class, so `isinstance` cannot tell.

    def __init__(self, source: OpenFile, start: int, size: int) -> None:
        self.source = source
        self._start = start
        self._size = size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, stretch: slice) -> bytes:
        start, stop, _ = stretch.indices(self._size)
        return self.source.read_at(self._start + start, max(0, stop - start))

    def __bytes__(self) -> bytes:
        return self[:]

    def __eq__(self, other: Any) -> bool:
        if not (isinstance(other, bytes) or is_on_disk(other)) or len(other) != self._size:
            return False
        return all(map(bytes.__eq__, pieces(self), pieces(other)))

    def __deepcopy__(self, _: object) -> "OnDisk":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)

    def is_in(self, file: BinaryIO) -> bool:
        return os.path.sameopenfile(self.source.file.fileno(), file.fileno())

    @property
    def version(self) -> str:
        """Differs once the file has been written to."""
        return f"{os.fstat(self.source.file.fileno()).st_mtime_ns:x}-{self._start + self._size:x}"


Content: TypeAlias = bytes | OnDisk


def is_on_disk(value: object) -> bool:
    return getattr(type(value), "on_disk", False)


def pieces(content: Content, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    stop = len(content) if stop is None else stop
    for offset in range(start, stop, PIECE):
        yield content[offset : min(offset + PIECE, stop)]


def reader(content: Content) -> BinaryIO:
    """With a position of its own."""
    return io.BytesIO(content) if isinstance(content, bytes) else io.BufferedReader(_Reader(content))


class _Reader(io.RawIOBase):
    def __init__(self, content: OnDisk) -> None:
        self._content = content
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, len(self._content))[whence]
        if position < 0:
            raise OSError("cannot seek to before the start of a file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._take(len(self._content))

    def _take(self, size: int) -> bytes:
        data = self._content[self._position : self._position + size]
        self._position += len(data)
        return data


class Spool:
    """Gathers bytes in memory, and past a size in a temporary file.

    That file has no name, so not even a process that is killed leaves it behind.
    """

    def __init__(self, in_memory: int = IN_MEMORY) -> None:
        self.size = 0
        self.disk: OpenFile | None = None
        self._in_memory = in_memory
        self._file: BinaryIO = io.BytesIO()

    def write(self, data: bytes | memoryview) -> None:
        self.size += len(data)
        if self.disk is None and self.size > self._in_memory:
            import tempfile

            self.disk = OpenFile(tempfile.TemporaryFile())  # noqa: SIM115
            self._file.seek(0)
            held, self._file = self._file.read(), self.disk.file
            self._file.write(held)
        self._file.write(data)

    def content(self, start: int = 0, stop: int | None = None) -> Content:
        """Call it once all is written."""
        size = (self.size if stop is None else stop) - start
        self._file.seek(start)  # It also flushes.
        return self._file.read(size) if self.disk is None else OnDisk(self.disk, start, size)


def spooled(stream: Iterable[bytes]) -> Content:
    spool = Spool()
    for piece in stream:
        spool.write(piece)
    return spool.content()


def content_at(path: str | os.PathLike[str]) -> Content:
    """A large file stays open, so it may be renamed or removed before it is sent."""
    source = OpenFile(open(path, "rb"))  # noqa: SIM115
    status = os.fstat(source.file.fileno())
    if stat.S_ISREG(status.st_mode) and status.st_size > PIECE:
        return OnDisk(source, 0, status.st_size)
    # A small file, or a pipe, which can be read only once.
    return spooled(iter(lambda: source.file.read(PIECE), b""))


def described_by(path: str | os.PathLike[str]) -> dict[str, str]:
    """A file's name, and the media type that its extension suggests."""
    import mimetypes

    name = os.fsencode(os.path.basename(path)).decode(errors="replace")
    media_type, compression = mimetypes.guess_type(name)
    return {"name": name, **({"media_type": media_type} if media_type and not compression else {})}


def without_folders(name: str) -> str:
    """A name from elsewhere is likely to be used for saving, and must not lead to another folder."""
    last = re.split(r"[/\\]", name)[-1]
    return last if last.strip(".") else "file"


def write_to(target: Path, content: Content) -> None:
    """By way of another name: the content may be that very file's, and a failure must not cut it short."""
    target = target.resolve()
    replaces = target.is_file() or not target.exists()  # Unlike a pipe or a device.
    written = target.with_name(f".{os.urandom(8).hex()}.part") if replaces else target
    try:
        with open(written, "wb") as file:
            if replaces and target.exists():
                written.chmod(target.stat().st_mode)
            file.writelines(pieces(content))
        if replaces:
            written.replace(target)
    finally:
        if replaces:
            written.unlink(missing_ok=True)
