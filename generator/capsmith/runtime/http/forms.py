"""The names and values in a query, a URL-encoded form or a multipart form."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast
from urllib.parse import unquote, unquote_to_bytes

from python_multipart.multipart import MultipartParser, parse_options_header

from capsmith.runtime.portable.content import Content, Spool
from capsmith.runtime.portable.errors import InvalidInput, TooLarge

MAX_FIELDS = 10_000
MAX_PART_HEADER_BYTES = 2 * 2**20  # They are slow to parse.
PERCENT = ord("%")  # Among bytes, a number is found several times as fast as a string of one.
_TOO_MANY = f"The request has more than {MAX_FIELDS:,} fields."
# Ends before a `%`, and so never inside an escape.
_PIECE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)
# RFC 7578 forbids this way to name a file, but .NET uses it.
_ENCODED_FILENAME = re.compile(rb";\s*filename\*=utf-8'[\w-]*'([^;\s]+)", re.IGNORECASE)


def utf8(data: Content, field: str) -> str:
    try:
        return bytes(data).decode()
    except UnicodeDecodeError:
        raise InvalidInput.at(field[:200], "Input should be UTF-8 text") from None


def percent_decoded(encoded: bytes, field: str) -> str:
    if PERCENT in encoded:
        # In pieces, since decoding holds 200 bytes for each `%` that it is given.
        encoded = b"".join(map(unquote_to_bytes, _PIECE.findall(encoded)))
    return utf8(encoded, field)


def urlencoded_fields(encoded: bytes) -> Iterator[tuple[str, str]]:
    if encoded.count(b"&") >= MAX_FIELDS:
        raise TooLarge(_TOO_MANY)
    for pair in filter(None, encoded.replace(b"+", b" ").split(b"&")):
        raw_name, _, value = pair.partition(b"=")
        name = percent_decoded(raw_name, "")
        yield name, percent_decoded(value, name)


def form_fields(content_type: bytes, content: bytes) -> Iterable[tuple[str, Any]]:
    """Either kind of form is read, whichever the spec names: browsers choose between them unasked."""
    if parse_options_header(content_type)[0] == b"application/x-www-form-urlencoded":
        return urlencoded_fields(content)
    if not (boundary := boundary_of(content_type)):
        expected = "application/x-www-form-urlencoded, or multipart/form-data with a boundary"
        raise InvalidInput.at("", f"The body should be {expected}")
    form = MultipartForm(boundary, Spool(len(content)))
    form.write(content)
    return form.parts()


def boundary_of(content_type: bytes) -> bytes | None:
    media_type, options = parse_options_header(content_type)
    return options.get(b"boundary") if media_type == b"multipart/form-data" else None


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InvalidInput.at("", f"The multipart body cannot be read: {error}") from None


class MultipartForm:
    """Takes the body in pieces of any size. Each part comes out as a file's document."""

    def __init__(self, boundary: bytes, spool: Spool) -> None:
        # For each part: its headers' names and values by turns, and where its data starts in the spool.
        self._parts: list[tuple[list[bytearray], int]] = []
        self._spool = spool
        self._header_bytes = 0
        self._ended = False
        self._callbacks: dict[str, Any] = {
            "on_part_begin": self._begin_part,
            "on_header_begin": lambda: self._parts[-1][0].extend((bytearray(), bytearray())),
            "on_header_field": lambda data, start, end: self._add_to_header(-2, data[start:end]),
            "on_header_value": lambda data, start, end: self._add_to_header(-1, data[start:end]),
            "on_part_data": lambda data, start, end: spool.write(memoryview(data)[start:end]),
            "on_end": lambda: setattr(self, "_ended", True),
        }
        with _parsing():
            self._parser = MultipartParser(boundary, cast(Any, self._callbacks))

    def write(self, data: bytes) -> None:
        with _parsing():
            self._parser.write(data)

    def _begin_part(self) -> None:
        if len(self._parts) == MAX_FIELDS:
            raise TooLarge(_TOO_MANY)
        self._parts.append(([], self._spool.size))

    def _add_to_header(self, index: int, text: bytes) -> None:
        self._header_bytes += len(text)
        if self._header_bytes > MAX_PART_HEADER_BYTES:
            raise TooLarge(f"The parts' headers are larger than {MAX_PART_HEADER_BYTES:,} bytes together.")
        self._parts[-1][0][index].extend(text)

    def contents_but(self, names: Container[str]) -> list[Content]:
        return [part["data"] for name, part in self.parts() if name not in names]

    def parts(self) -> Iterator[tuple[str, dict[str, Any]]]:
        self._callbacks.clear()  # As a cycle, they would keep the spool until the next collection.
        if not self._ended:
            raise InvalidInput.at("", "The multipart body ends before its last boundary")
        ends = [*(start for _, start in self._parts[1:]), self._spool.size]
        for (texts, start), end in zip(self._parts, ends, strict=False):
            headers = {
                bytes(name).lower(): bytes(value) for name, value in zip(texts[::2], texts[1::2], strict=True)
            }
            disposition = headers.get(b"content-disposition", b"")
            options = parse_options_header(disposition)[1]
            name, data = utf8(options.get(b"name", b""), ""), self._spool.content(start, end)
            # How browsers and HTTP libraries write the characters that would end a file's name.
            filename = re.sub(
                "%22|%0D|%0A", lambda found: unquote(found[0]), utf8(options.get(b"filename", b""), name)
            )
            if encoded := _ENCODED_FILENAME.search(disposition):
                filename = percent_decoded(encoded[1], name)
            # A browser's file input with nothing chosen sends an empty part with an empty file name.
            if data or filename or b"filename" not in options:
                media_type = utf8(headers.get(b"content-type", b"text/plain"), name)
                described = {"name": filename, "media_type": media_type}
                yield name, {key: text for key, text in described.items() if text} | {"data": data}
