"""An HTTP request read back as the input's JSON document: the reverse of `portable.requests`."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from capsmith.runtime.http import brackets
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.forms import MultipartForm, form_fields, percent_decoded, urlencoded_fields, utf8
from capsmith.runtime.http.router import query_pairs
from capsmith.runtime.limits import CONTAINER_WEIGHT, Limits, count_values
from capsmith.runtime.portable.content import Content
from capsmith.runtime.portable.errors import ApiError, InvalidInput
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.responses import read_headers
from capsmith.runtime.portable.text import file_document, from_text
from capsmith.runtime.portable.validation import Shape, field_types
from capsmith.runtime.portable.wire import Parameter
from capsmith.source.diagnostics import suggest

# A body, or its refusal. A large upload is on disk by now.
Received: TypeAlias = Content | MultipartForm | ApiError


class RequestDecoder:
    def __init__(self, operation: Operation, limits: Limits) -> None:
        self._operation = operation
        self.limits = replace(limits, body=operation.max_body or limits.body)
        self._path = [one for one in operation.parameters if one.location == "path"]
        self._query, self._headers, self._parts = (
            {one.name: one for one in operation.parameters if one.location == location}
            for location in ("query", "header", "part")
        )
        self._outside_body = {one.key: one.location for one in operation.parameters if one.location != "part"}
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
            annotations = field_types(operation.input)
            self._bracketed = {key: Shape(annotations[key]) for key in keys}

    def count_values(self, content: bytes) -> int:
        """How many values reading this body may make."""
        if self._operation.body in ("form", "multipart"):
            if not any(map(_has_structure, self._parts.values())):
                return 0
            # Its fields are still encoded, so any escape may be a bracket.
            return min(CONTAINER_WEIGHT * sum(map(content.count, b",[{%")), self.limits.values)
        return 0 if self._operation.body in ("file", "text") else count_values(content)

    def decode(self, exchange: Exchange, path_values: list[bytes], content: Received) -> dict[str, Any]:
        if isinstance(content, ApiError):
            raise content
        document = (
            self._body(exchange, content) if content or self._operation.body in ("file", "text") else {}
        )
        for index, value in enumerate(path_values):
            parameter = self._path[index]
            if parameter.many:  # Split first, since a comma within an item is escaped.
                document[parameter.key] = [_path_item(parameter, item) for item in value.split(b",")]
            else:
                document[parameter.key] = _path_item(parameter, value)
        if query := exchange.scope["query_string"]:
            takes_unknown = self._operation.open and self._operation.body is None
            pairs = (pair for pair in urlencoded_fields(query) if pair not in self._fixed)
            document |= self._gather(pairs, self._query, "query", takes_unknown=takes_unknown)
        if self._headers:
            texts = {
                name.decode("latin-1"): text.decode("latin-1") for name, text in exchange.headers.items()
            }
            document |= read_headers(self._headers.values(), texts)
        for key, shape in self._bracketed.items():
            if key in document:
                self.limits.check_depth(document[key])
                document[key] = brackets.typed(shape, key, document[key])
        for key, empty in self._empty.items():
            document.setdefault(key, empty())
        if self._holds_json:
            self.limits.check_depth(document)
        return document

    def _body(self, exchange: Exchange, content: Content | MultipartForm) -> dict[str, Any]:
        operation = self._operation
        body: Any
        if isinstance(content, MultipartForm):
            body = self._gather(content.parts(), self._parts, "part", takes_unknown=True)
        elif operation.body == "file":
            media_type = exchange.header("content-type")
            if not content and media_type is None:
                return {}
            body = file_document(content, media_type, exchange.header("content-disposition"))
        elif operation.body == "text":
            if not content and exchange.header("content-type") is None:
                return {}
            body = utf8(content, operation.body_key or "")
        elif operation.body in ("form", "multipart"):
            fields = form_fields(exchange.headers.get(b"content-type", b""), bytes(content))
            body = self._gather(fields, self._parts, "part", takes_unknown=True)
        else:
            body = self.limits.parse(bytes(content))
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
                if values > self.limits.values:
                    raise self.limits.too_many_values()
            if (
                self._bracketed
                and (owner := parameter or declared.get(name.partition("[")[0]))
                and owner.style
            ):
                steps = name.removeprefix(owner.name)
                text = value if isinstance(value, str) else utf8(value["data"], owner.key)
                brackets.insert(found, owner.key, steps, text)
                continue
            if parameter is None and self._flat and location == "query":
                brackets.repeat(found.setdefault(self._flat.key, {}), name, value)
                continue
            if parameter is None:
                if not takes_unknown or name in self._outside_body:
                    if self._operation.receiver and location == "query":
                        continue
                    hint = suggest(name, declared)
                    raise InvalidInput.at(
                        name[:200], f"Unknown {location} field" + (f"; {hint}" if hint else "")
                    )
                if self._operation.receiver:
                    # A sender may repeat its own keys, or attach files, which `raw_body` holds.
                    with suppress(InvalidInput):
                        brackets.repeat(found, name, _value(Parameter(name, location), value))
                    continue
                parameter = Parameter(name, location)
            key = parameter.key
            if parameter.many:
                items = [value]
                if not parameter.explode:
                    joined = value if isinstance(value, str) else utf8(value["data"], key)
                    items = joined.split(",") if joined else []
                found.setdefault(key, []).extend(_value(parameter, item) for item in items)
            elif key in found:
                raise InvalidInput.at(key[:200], "This field is given twice, but is not a list")
            else:
                found[key] = _value(parameter, value)
        return found


def _path_item(parameter: Parameter, encoded: bytes) -> Any:
    return from_text(percent_decoded(encoded, parameter.key), parameter.reads, parameter.key)


def _has_structure(parameter: Parameter) -> bool:
    return bool(parameter.style) or not parameter.explode or "json" in parameter.reads


def _values_in(parameter: Parameter | None, name: str, value: str | dict[str, Any]) -> int:
    if parameter is None or not _has_structure(parameter):
        return CONTAINER_WEIGHT * name.count("[")
    text: bytes = value.encode() if isinstance(value, str) else bytes(value["data"])
    return count_values(text) if parameter.explode else text.count(b",")


def _value(parameter: Parameter, given: str | dict[str, Any]) -> Any:
    if isinstance(given, dict):  # A part, which is a file or text by what the spec declares.
        if "file" in parameter.reads:
            return given
        given = utf8(given["data"], parameter.key)
    return from_text(given, parameter.reads, parameter.key)
