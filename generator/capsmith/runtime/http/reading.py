"""An HTTP request read back as the input's JSON document: the reverse of `portable.requests`."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import falcon
import falcon.media

from capsmith.runtime.http import brackets
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.router import query_pairs
from capsmith.runtime.limits import CONTAINER_WEIGHT, Limits, count_values
from capsmith.runtime.portable.errors import ApiError, InvalidInput, TooLarge
from capsmith.runtime.portable.operation import Operation, Parameter
from capsmith.runtime.portable.responses import read_headers
from capsmith.runtime.portable.text import file_document, from_text
from capsmith.runtime.portable.validation import Shape
from capsmith.source.diagnostics import suggest

MAX_FORM_FIELDS = 10_000

# Ends before a `%`, and so never inside an escape.
_PIECE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)

_multipart = falcon.media.MultipartFormHandler()
_multipart.parse_options.max_body_part_count = MAX_FORM_FIELDS


class Reader:
    def __init__(self, operation: Operation, limits: Limits) -> None:
        self._operation = operation
        self._limits = limits
        self._path, self._query, self._headers, self._parts = (
            {one.name: one for one in operation.parameters if one.location == location}
            for location in ("path", "query", "header", "part")
        )
        self._outside_body = {one.key: one.location for one in operation.parameters if one.location != "part"}
        self._open = operation.open
        required = {
            field.alias or name for name, field in operation.input.model_fields.items() if field.is_required()
        }
        # Text has no way to spell an empty list or map but to leave it out.
        self._empty = {
            one.key: list if one.many else dict
            for one in operation.parameters
            if (one.many or one.style == "flat") and one.key in required
        }
        self._holds_json = any("json" in one.reads for one in operation.parameters)
        self._fixed = query_pairs(operation.path.partition("?")[2])
        self._flat = next((one for one in operation.parameters if one.style == "flat"), None)
        if self._flat:
            del self._query[self._flat.name]  # Its own name is a key like any other.
        self._bracketed: dict[str, Shape] = {}
        if keys := {one.key for one in operation.parameters if one.style}:
            operation.input_shape.adapter.rebuild()  # Until then, an annotation may be a mere name.
            fields = operation.input.model_fields
            annotations = {field.alias or name: field.annotation for name, field in fields.items()}
            self._bracketed = {key: Shape(annotations[key]) for key in keys}

    def count_values(self, content: bytes) -> int:
        """How many values reading this body may make."""
        if self._operation.body in ("form", "multipart"):
            if not any(map(_has_structure, self._parts.values())):
                return 0
            # Its fields are still encoded, so any escape may be a bracket.
            return min(CONTAINER_WEIGHT * sum(map(content.count, b",[{%")), self._limits.values)
        return 0 if self._operation.body == "file" else count_values(content)

    def read(self, exchange: Exchange, path_values: list[bytes], content: bytes | ApiError) -> dict[str, Any]:
        if isinstance(content, ApiError):
            raise content
        document = self._body(exchange, content) if content or self._operation.body == "file" else {}
        for parameter, value in zip(self._path.values(), path_values, strict=True):
            document[parameter.key] = from_text(
                _decoded(value, parameter.key), parameter.reads, parameter.key
            )
        if query := exchange.scope["query_string"]:
            takes_unknown = self._open and self._operation.body is None
            pairs = (pair for pair in _pairs(query) if pair not in self._fixed)
            document |= self._gather(pairs, self._query, "query", takes_unknown=takes_unknown)
        if self._headers:
            texts = {
                name.decode("latin-1"): text.decode("latin-1") for name, text in exchange.headers.items()
            }
            document |= read_headers(self._headers.values(), texts)
        for key, shape in self._bracketed.items():
            if key in document:
                self._limits.check_depth(document[key])
                document[key] = brackets.typed(shape, key, document[key])
        for key, empty in self._empty.items():
            document.setdefault(key, empty())
        if self._holds_json:
            self._limits.check_depth(document)
        return document

    def _body(self, exchange: Exchange, content: bytes) -> dict[str, Any]:
        operation = self._operation
        body: Any
        if operation.body == "file":
            media_type = exchange.header("content-type")
            if not content and media_type is None:
                return {}
            body = file_document(content, media_type, exchange.header("content-disposition"))
        elif operation.body in ("form", "multipart"):
            fields = _form_fields(exchange.header("content-type") or "", content)
            body = self._gather(fields, self._parts, "part", takes_unknown=True)
        else:
            body = self._limits.parse(content)
        if operation.body_key is not None:
            return {operation.body_key: body}
        if not isinstance(body, dict):
            raise InvalidInput.at("", "The body should be a JSON object")
        for key, location in self._outside_body.items():
            if key in body:
                raise InvalidInput.at(key, f"This field goes in the {location}, not in the body")
        return body

    def _gather(
        self,
        given: Iterable[tuple[str, Any]],
        declared: dict[str, Parameter],
        location: Any,
        *,
        takes_unknown: bool,
    ) -> dict[str, Any]:
        found: dict[str, Any] = {}
        values = 0
        for name, value in given:
            parameter = declared.get(name)
            if location == "part":  # A query is too short to hold many.
                values += _values_in(parameter, name, value)
                if values > self._limits.values:
                    raise self._limits.too_many_values()
            if (
                self._bracketed
                and (owner := parameter or declared.get(name.partition("[")[0]))
                and owner.style
            ):
                steps = name.removeprefix(owner.name)
                text = value if isinstance(value, str) else _text(value["data"], owner.key)
                brackets.insert(found, owner.key, steps, text)
                continue
            if parameter is None and self._flat and location == "query":
                brackets.repeat(found.setdefault(self._flat.key, {}), name, value)
                continue
            if parameter is None:
                if not takes_unknown or name in self._outside_body:
                    hint = suggest(name, declared)
                    raise InvalidInput.at(
                        name[:200], f"Unknown {location} field" + (f"; {hint}" if hint else "")
                    )
                parameter = Parameter(name, location)
            key = parameter.key
            if parameter.many:
                items = [value]
                if not parameter.explode and parameter.reads not in ("file", "json"):
                    joined = value if isinstance(value, str) else _text(value["data"], key)
                    items = joined.split(",") if joined else []
                found.setdefault(key, []).extend(_value(parameter, item) for item in items)
            elif key in found:
                raise InvalidInput.at(key[:200], "This field is given twice, but is not a list")
            else:
                found[key] = _value(parameter, value)
        return found


def _has_structure(parameter: Parameter) -> bool:
    return bool(parameter.style) or not parameter.explode or "json" in parameter.reads


def _values_in(parameter: Parameter | None, name: str, value: str | dict[str, Any]) -> int:
    if parameter is None or not _has_structure(parameter):
        return CONTAINER_WEIGHT * name.count("[")
    text: bytes = value.encode() if isinstance(value, str) else value["data"]
    return count_values(text) if parameter.explode else text.count(b",")


def _value(parameter: Parameter, given: str | dict[str, Any]) -> Any:
    if isinstance(given, dict):  # A part, which is a file or text by what the spec declares.
        if "file" in parameter.reads:
            return given
        given = _text(given["data"], parameter.key)
    return from_text(given, parameter.reads, parameter.key)


def _text(data: bytes, field: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InvalidInput.at(field[:200], "Input should be UTF-8 text") from None


def _decoded(encoded: bytes, field: str) -> str:
    if b"%" in encoded:
        # In pieces, since decoding holds 200 bytes for each `%` that it is given.
        encoded = b"".join(map(unquote_to_bytes, _PIECE.findall(encoded)))
    return _text(encoded, field)


def _pairs(encoded: bytes) -> Iterator[tuple[str, str]]:
    if encoded.count(b"&") >= MAX_FORM_FIELDS:
        raise TooLarge(f"The request has more than {MAX_FORM_FIELDS:,} fields.")
    for pair in filter(None, encoded.replace(b"+", b" ").split(b"&")):
        raw_name, _, value = pair.partition(b"=")
        name = _decoded(raw_name, "")
        yield name, _decoded(value, name)


def _form_fields(media_type: str, content: bytes) -> Iterator[tuple[str, Any]]:
    """Either kind of form is read, whichever the spec names: browsers choose between them unasked."""
    if media_type.lower().startswith("application/x-www-form-urlencoded"):
        yield from _pairs(content)
        return
    if not media_type.lower().startswith("multipart/form-data"):
        raise InvalidInput.at(
            "", "The body should be application/x-www-form-urlencoded or multipart/form-data"
        )
    try:
        for part in _multipart.deserialize(io.BytesIO(content), media_type, len(content)):
            data = part.stream.read()
            # A browser's file input with nothing chosen sends an empty part with an empty name.
            if data or part.filename != "":
                # How browsers and HTTP libraries write the characters that would end the name.
                name = re.sub("%22|%0D|%0A", lambda found: unquote(found[0]), part.filename or "")
                described = {"name": name, "media_type": part.content_type}
                yield part.name or "", {key: text for key, text in described.items() if text} | {"data": data}
    except (falcon.HTTPError, ValueError) as error:
        cause = getattr(error, "description", None) or "it is malformed"
        raise InvalidInput.at("", f"The multipart body cannot be read: {cause}") from None
