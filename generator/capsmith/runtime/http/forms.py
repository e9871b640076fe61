"""The names and values in a query, a URL-encoded form or a multipart form."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from python_multipart.multipart import MultipartParser, parse_options_header

from capsmith.runtime.portable.errors import InvalidInput, TooLarge

MAX_FIELDS = 10_000
MAX_PART_HEADER_BYTES = 2 * 2**20  # They are slow to parse.
_TOO_MANY = f"The request has more than {MAX_FIELDS:,} fields."
# Ends before a `%`, and so never inside an escape.
_PIECE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)
# RFC 7578 forbids this way to name a file, but .NET uses it.
_ENCODED_FILENAME = re.compile(rb";\s*filename\*=utf-8'[\w-]*'([^;\s]+)", re.IGNORECASE)


def utf8(data: bytes, field: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InvalidInput.at(field[:200], "Input should be UTF-8 text") from None


def percent_decoded(encoded: bytes, field: str) -> str:
    if b"%" in encoded:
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
    media_type, options = parse_options_header(content_type)
    if media_type == b"application/x-www-form-urlencoded":
        return urlencoded_fields(content)
    if media_type != b"multipart/form-data" or not options.get(b"boundary"):
        expected = "application/x-www-form-urlencoded, or multipart/form-data with a boundary"
        raise InvalidInput.at("", f"The body should be {expected}")
    try:
        form = MultipartForm(options[b"boundary"])
        form.write(content)
        return form.finish()
    except ValueError as error:
        raise InvalidInput.at("", f"The multipart body cannot be read: {error}") from None


class MultipartForm:
    """Takes the body in pieces of any size. Each part comes out as a file's document."""

    def __init__(self, boundary: bytes) -> None:
        # For each part: its headers' names and values by turns, and its data.
        self._parts: list[tuple[list[bytearray], io.BytesIO]] = []
        self._ended = False
        callbacks: Any = {
            "on_part_begin": self._begin_part,
            "on_header_begin": lambda: self._parts[-1][0].extend((bytearray(), bytearray())),
            "on_header_field": lambda data, start, end: self._parts[-1][0][-2].extend(data[start:end]),
            "on_header_value": lambda data, start, end: self._parts[-1][0][-1].extend(data[start:end]),
            "on_part_data": lambda data, start, end: self._parts[-1][1].write(memoryview(data)[start:end]),
            "on_end": lambda: setattr(self, "_ended", True),
        }
        self.write = MultipartParser(boundary, callbacks).write

    def _begin_part(self) -> None:
        if len(self._parts) == MAX_FIELDS:
            raise TooLarge(_TOO_MANY)
        self._parts.append(([], io.BytesIO()))

    def finish(self) -> Iterator[tuple[str, dict[str, Any]]]:
        if not self._ended:
            raise InvalidInput.at("", "The multipart body ends before its last boundary")
        if sum(len(text) for texts, _ in self._parts for text in texts) > MAX_PART_HEADER_BYTES:
            raise TooLarge(f"The parts' headers are larger than {MAX_PART_HEADER_BYTES:,} bytes together.")
        for texts, buffer in self._parts:
            headers = {
                bytes(name).lower(): bytes(value) for name, value in zip(texts[::2], texts[1::2], strict=True)
            }
            disposition = headers.get(b"content-disposition", b"")
            options = parse_options_header(disposition)[1]
            name, data = utf8(options.get(b"name", b""), ""), buffer.getvalue()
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
