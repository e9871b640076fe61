"""An input, as a JSON document, laid out as an HTTP request."""

import base64
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from pydantic_core import to_json

from .content import Content
from .errors import InvalidInput
from .media import JSON_PATCH, first_match
from .text import check_path_value, file_headers, header_text, to_text
from .types import File
from .wire import MEDIA_TYPES, Parameter, Wire

_ACCEPT = {"file": "*/*", "sse": MEDIA_TYPES["sse"], "ndjson": MEDIA_TYPES["ndjson"]}


@dataclass(slots=True)
class Request:
    target: str  # The path and the query, encoded.
    headers: dict[str, str]
    content: Content | None = None
    parts: list[tuple[str, tuple[str | None, Content, str | None]]] = field(default_factory=list)


def build_request(wire: Wire, document: dict[str, Any]) -> Request:
    rest = dict(document)
    request = Request(wire.path, {"accept": _accept(wire)})
    query: list[tuple[str, str]] = []
    for parameter in wire.parameters:
        if parameter.location == "part" or parameter.key not in rest:
            continue
        value = rest.pop(parameter.key)
        if parameter.location == "path":
            request.target = request.target.replace(f"{{{parameter.name}}}", _path_text(parameter, value))
        elif parameter.location == "query":
            query += _pairs(parameter, value)
        else:
            for text in texts(parameter, value):
                request.headers[parameter.name.lower()] = header_text(parameter.key, text)
    if wire.body is None:
        query += _flat(rest)  # What an open input holds beyond its fields.
    elif wire.body_key is not None and (unknown := sorted(rest.keys() - {wire.body_key})):
        raise InvalidInput.at(unknown[0], "Unknown field")
    if query:
        request.target += ("&" if "?" in wire.path else "?") + urlencode(query, safe=",", quote_via=quote)
    if wire.body and (wire.body_key is None or wire.body_key in rest):
        _add_body(request, wire, rest if wire.body_key is None else rest[wire.body_key])
    return request


def _accept(wire: Wire) -> str:
    if wire.produces:
        return ", ".join([wire.produces[0], *(f"{other};q=0.9" for other in wire.produces[1:])])
    return f"{_ACCEPT.get(wire.answer, 'application/json')}, application/problem+json;q=0.9, */*;q=0.1"


def _path_text(parameter: Parameter, value: Any) -> str:
    check_path_value(parameter, value)
    items = value if isinstance(value, list) else [value]
    return ",".join(quote(to_text(item), safe="/" if parameter.segments else "") for item in items)


def _pairs(parameter: Parameter, value: Any) -> list[tuple[str, str]]:
    if parameter.style == "brackets":
        return list(_bracketed(parameter.name, value))
    if parameter.style == "flat":
        return _flat(value)
    return [(parameter.name, text) for text in texts(parameter, value)]


def _flat(entries: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        pair for key, value in entries.items() for pair in _pairs(Parameter(key, "query", many=True), value)
    ]


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield from [] if value is None else [(name, to_text(value))]
    else:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key == "" or "[" in str(key) or "]" in str(key):
                raise InvalidInput.at(name, "This is sent in brackets, so no key may be empty or hold one")
            yield from _bracketed(f"{name}[{key}]", item)


def texts(parameter: Parameter, value: Any) -> list[str]:
    """One text for each time that the parameter's name is sent."""
    values = _values(parameter, value)
    if parameter.reads == "json":
        return [to_json(item).decode() for item in values]
    written = [to_text(item) for item in values]
    if parameter.explode:
        return written
    if any("," in text for text in written):
        raise InvalidInput.at(parameter.key, "This list is sent joined by commas, so no item may hold one")
    return [",".join(written)] if written or parameter.location == "header" else []


def _values(parameter: Parameter, value: Any) -> list[Any]:
    if value is None and "json" not in parameter.reads:
        return []
    if value == [] and parameter.filled:
        raise InvalidInput.at(
            parameter.key, "An empty list cannot be sent here: it would read as the default"
        )
    return value if parameter.many and isinstance(value, list) else [value]


def _add_body(request: Request, wire: Wire, body: Any) -> None:
    if wire.body == "json":
        request.content = to_json(body)
        patch = isinstance(body, list) and first_match(wire.other_media_types, JSON_PATCH)
        request.headers.setdefault("content-type", patch or wire.media_type or MEDIA_TYPES["json"])
        return
    if wire.body == "text" and wire.media_type:
        request.content, request.headers["content-type"] = body.encode(), wire.media_type
        return
    if wire.body == "file":
        name, request.content, media_type = _file_part(body)
        if wire.media_type and not first_match(wire.other_media_types, media_type):
            media_type = wire.media_type
        request.headers = file_headers(name, media_type) | request.headers
        return
    declared = {parameter.key: parameter for parameter in wire.parameters if parameter.location == "part"}
    pairs: list[tuple[str, str]] = []
    in_json = {one.name for one in declared.values() if one.reads == "json" and not one.style}
    for key, value in body.items():
        parameter = declared.get(key) or Parameter(key, "part", many=True)
        if parameter.reads == "file":
            request.parts += [(parameter.name, _file_part(file)) for file in _values(parameter, value)]
        else:
            pairs += _pairs(parameter, value)
    if wire.body == "form":
        request.content = urlencode(pairs).encode()
        request.headers["content-type"] = MEDIA_TYPES["form"]
    elif not pairs and not request.parts:
        # The HTTP library would send no body at all.
        boundary = os.urandom(16).hex()
        request.content = f"--{boundary}--\r\n".encode()
        request.headers["content-type"] = f"multipart/form-data; boundary={boundary}"
    else:
        request.parts[:0] = [
            (name, (None, text.encode(), "application/json" if name in in_json else None))
            for name, text in pairs
        ]


def _file_part(file: dict[str, Any]) -> tuple[str, Content, str]:
    named = File.model_construct(None, **file)
    data = base64.b64decode(file["data"]) if isinstance(file["data"], str) else file["data"]
    return named.name, data, header_text("media_type", named.media_type)
