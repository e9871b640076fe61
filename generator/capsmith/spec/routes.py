"""Binds a capability to HTTP: its route, and where each field travels."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar
from capsmith.spec.definitions import Definitions
from capsmith.spec.expressions import spell
from capsmith.spec.model import (
    FILE,
    NULL,
    Auth,
    Enum,
    Field,
    Http,
    ListOf,
    Named,
    Parameter,
    Primitive,
    Record,
    TypeRef,
)
from capsmith.spec.reader import Namespace, Reader, describe
from capsmith.spec.scope import UNKNOWN

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")

WITHOUT_BODY = ("GET", "DELETE", "HEAD", "OPTIONS", "TRACE")
_NOT_IN_PATH = re.compile(r"[^A-Za-z0-9._~!$&'()*+,;=:@/%-]|%(?![0-9A-Fa-f]{2})")
PART_NAME = re.compile(r'[^"\\\x00-\x1f]+')
SERVED = re.compile(r"/(openapi\.json|mcp|healthz|cockpit(/.*)?)")
FRAMING_HEADERS = frozenset({"connection", "content-length", "content-type", "host", "transfer-encoding"})


class Route(NamedTuple):
    method: str
    path: str
    placeholders: tuple[str, ...] = ()
    valid: bool = True
    has_body: bool = True
    query: str = ""
    label: str = ""


def path_fault(path: str) -> tuple[str, str | None] | None:
    """What is wrong with a route's path, and a hint."""
    literal = PLACEHOLDER.sub("x", path)
    if not path.startswith("/"):
        return "a path starts with '/'", f"write /{path}"
    if "?" in literal:
        return "a path has no query", None
    if "/:" in literal or "<" in literal:
        return "a path parameter is written in braces", "write /books/{isbn}"
    if odd := _NOT_IN_PATH.search(literal):
        hint = "inside { }, quote the whole route" if odd[0] in "{}" else None
        return f"a path cannot hold {describe(odd[0])}", hint
    if "//" in literal or {".", ".."} & set(literal.split("/")):
        return "a path cannot have an empty segment, '.' or '..'", None
    if "}{" in path:
        return "nothing separates two parameters of this path", None
    return None


class Binder:
    def __init__(self, reader: Reader, definitions: Definitions, prefix: str, auth: Auth) -> None:
        self._reader = reader
        self._definitions = definitions
        self._members = definitions.scope.members
        self._prefix = prefix
        self._token_header = auth.header.lower()
        self._routes = Namespace(reader, "route", "give one of them another method or path with 'http'")

    def route(self, name: str, node: YamlMap) -> Route:
        default = Route("POST", f"{self._prefix}/{name.replace('.', '/')}", valid="http" not in node)
        if "http" not in node:
            return default
        method, _, path = node["http"].strip().replace("\t", " ").partition(" ")
        target, _, label = path.strip().partition("#")
        method, (path, _, query) = method.upper(), target.partition("?")
        placeholders = tuple(PLACEHOLDER.findall(path))
        if not path:
            fault = "'http' is a method and a path", "write GET /books/{isbn}"
        elif method not in METHODS:
            fault = f"{describe(method)} is not a method", self._reader.suggest(method, METHODS) or ""
        elif len(set(placeholders)) < len(placeholders):
            fault = "the path names one parameter twice", ""
        elif _NOT_IN_PATH.search(query) or query.endswith("="):
            fault = (
                "a route's query holds only fixed values",
                "declare each query parameter as an input field",
            )
        elif found := path_fault(path):
            fault = found[0], found[1] or ""
        else:
            path = self._prefix + path if path != "/" else self._prefix or "/"
            has_body = method not in WITHOUT_BODY or "encoding" in node
            return Route(method, path, placeholders, has_body=has_body, query=query, label=label)
        self._reader.error(node.at("http"), "bad-route", *fault)
        return default

    def offer(self, name: str, route: Route, position: Position) -> None:
        """Put a route on the server."""
        if SERVED.fullmatch(route.path) and not route.label:
            hint = "choose another path with 'http', or give the service a 'prefix'"
            self._reader.error(position, "reserved-name", f"the server itself answers at {route.path}", hint)
        if route.valid:
            ending = (route.query and f"?{route.query}") + (route.label and f"#{route.label}")
            self._routes.claim(f"{route.method} {PLACEHOLDER.sub('{}', route.path)}{ending}", name, position)

    def bind(self, node: YamlMap, route: Route, request: Record, output: TypeRef | None, shape: str) -> Http:
        parameters = self._path_parameters(node, route, request)
        in_path = {parameter.field.name for parameter in parameters}
        rest = [field for field in request.fields if field.name not in in_path]
        whole = self._whole_body(rest)
        body = []
        for field in rest:
            paging = whole and shape == "page" and field.name in ("cursor", "limit")
            if field.location == "header":
                parameters.append(Parameter(field, "header", field.wire))
            elif field.location == "query" or (field.location is None and (not route.has_body or paging)):
                parameters.append(Parameter(field, "query", field.wire))
            elif field.location is None:
                body.append(field)
            elif field.location == "path" and route.valid:
                self._misplaced(field, f"the route has no {{{field.name}}}", "add it to 'http'")
        if route.valid:
            self._check_parameters(parameters, route)
            self._check_body(node, route, body, whole)
        headers, whole_output, has_body = self._output(output if shape == "value" else None)
        status = node.get("status", 204 if output is None else 200)
        if status in (204, 205) and (has_body or shape in ("page", "stream")):
            hint = "use 200, or remove the output"
            self._reader.error(
                node.at("status"), "bad-binding", f"an answer with status {status} has no body", hint
            )
        if "framing" in node and shape != "stream" and output is not UNKNOWN:
            hint = "make the output stream<T>, or remove this"
            self._reader.error(node.at_key("framing"), "bad-binding", "only a stream has a framing", hint)
        return Http(
            method=route.method,
            path=route.path,
            query=route.query,
            label=route.label,
            status=status,
            takes_body=route.has_body,
            media_type=node.get("media_type"),
            encoding=node.get("encoding", "json"),
            framing=node.get("framing", "sse"),
            parameters=tuple(parameters),
            body_fields=tuple(body),
            whole_body=whole,
            output_headers=headers,
            whole_output=whole_output,
        )

    def _misplaced(self, field: Field, message: str, hint: str | None = None) -> None:
        self._reader.error(field.positions.get("in", field.position), "bad-binding", message, hint)

    def _path_parameters(self, node: YamlMap, route: Route, request: Record) -> list[Parameter]:
        if not route.placeholders:
            return []
        fields = {field.wire: field for field in request.fields} | {
            field.name: field for field in request.fields
        }
        parameters: list[Parameter] = []
        for placeholder in route.placeholders:
            field = fields.get(placeholder)
            if field is None or any(field is other.field for other in parameters):
                hint = (
                    self._reader.suggest(placeholder, fields) or f"add '{placeholder}: string' to the input"
                )
                message = f"the route's {{{placeholder}}} is not a field of the input"
                self._reader.error(node.at("http"), "bad-route", message, hint)
                continue
            if field.location not in (None, "path"):
                self._misplaced(
                    field, f"'{field.name}' is in the route, so it cannot be in the {field.location}"
                )
            elif not field.required:
                message = f"'{field.name}' is in the route {route.path}, so it must be required"
                self._misplaced(field, message, "remove its 'optional' or its default")
            elif field.secret:
                message = f"the secret '{field.name}' is in a path, which proxies write to their logs"
                self._reader.warning(
                    field.position, "secret-in-url", message, "send it in a header or the body"
                )
            parameters.append(Parameter(field, "path", placeholder))
        return parameters

    def _whole_body(self, fields: Iterable[Field]) -> Field | None:
        bodies = [field for field in fields if field.location == "body"]
        for field in bodies[1:]:
            message = f"'{field.name}' and '{bodies[0].name}' cannot both be the whole body"
            self._misplaced(
                field, message, "remove 'in: body' from both to make them members of a JSON object"
            )
        return bodies[0] if bodies else None

    def _is_text(self, ref: TypeRef, *, many: bool) -> bool:
        members = self._members(ref)
        if many and len(members) == 1 and type(members[0]) is ListOf:
            return self._is_text(members[0].item, many=False)
        return UNKNOWN in members or all(map(self._is_scalar, members))

    def _is_scalar(self, ref: TypeRef) -> bool:
        if type(ref) is Named:
            return isinstance(self._definitions.types.get(ref.name), Enum)
        return type(ref) is Primitive and ref.name not in ("null", "json", "file")

    def _check_text(
        self, field: Field, location: Literal["path", "query", "header"], context: str = ""
    ) -> None:
        if self._is_text(field.type, many=location != "path"):
            return
        if NULL in self._members(field.type):
            hint = "remove '| null'; an optional field can still be left out"
        elif location == "query":
            hint = "use POST or PUT, whose fields travel in the body"
        else:
            hint = "use text, a number, a boolean or an enum"
        self._misplaced(
            field, f"'{field.name}' is {spell(field.type)}, which cannot go in a {location}{context}", hint
        )

    def _check_parameters(self, parameters: list[Parameter], route: Route) -> None:
        keys = Namespace(self._reader, "query key", "give one of them another 'wire'")
        fixed = dict(parse_qsl(route.query, keep_blank_values=True))
        for parameter in parameters:
            field = parameter.field
            if field.brackets and parameter.location != "query":
                self._misplaced(field, "only a query or a form has brackets", "remove 'style'")
            elif parameter.location == "query" and parameter.name in fixed:
                self._misplaced(field, f"the route already fixes '{parameter.name}'", "remove one of them")
            elif parameter.location != "header" and not field.brackets:
                self._check_text(field, parameter.location, f" ({route.method} {route.path})")
            if parameter.location == "query":
                keys.claim(parameter.name, field.name, field.position)
            elif (
                parameter.location == "header"
                and parameter.name.lower() == self._token_header
                and not field.secret
            ):
                self._misplaced(
                    field, f"the header {parameter.name} carries the token", "see the service's 'auth'"
                )
        self.headers(parameter.field for parameter in parameters if parameter.location == "header")

    def headers(self, fields: Iterable[Field]) -> tuple[Field, ...]:
        """Check, and return, those of the fields that are headers."""
        headers = tuple(field for field in fields if field.location == "header")
        taken = Namespace(self._reader, "header", "give one of them another 'wire'")
        for field in headers:
            self._check_text(field, "header")
            self._reader.value(field.wire, grammar.HEADER_NAME, field.position, "'wire'")
            taken.claim(field.wire.lower(), field.name, field.position)
            if field.wire.lower() in FRAMING_HEADERS:
                self._misplaced(field, f"HTTP itself sets the header {field.wire}", "remove the field")
        return headers

    def _check_body(self, node: YamlMap, route: Route, body: list[Field], whole: Field | None) -> None:
        encoding = node.get("encoding", "json")
        if whole and route.method == "GET" and "encoding" not in node:
            hint = "use POST, with 'effect: read'; 'encoding: json' insists on it"
            self._misplaced(whole, f"GET {route.path} cannot have a body", hint)
        if "media_type" in node and (encoding != "json" or not (whole or route.has_body)):
            message = "only a JSON or file body has a media type to choose"
            self._reader.error(node.at_key("media_type"), "bad-binding", message, "remove 'media_type'")
        for field in body if whole else ():
            message = f"'{field.name}' has no place, since another field is the whole body"
            self._misplaced(field, message, "give it 'in: query' or 'in: header'")
        if encoding == "json":
            return
        if whole:
            message = f"a {encoding} body is made of the input's fields, so none can be the whole body"
            self._misplaced(whole, message, "list its fields in the input, or remove 'encoding'")
        for field in body:
            self._check_part(field, encoding)

    def _check_part(self, field: Field, encoding: str) -> None:
        """A form's field is a file or text, once or repeated. Only text that is JSON can spell null."""
        members = self._members(field.type)
        if field.brackets and FILE not in members:
            return None
        if len(members) == 1 and type(members[0]) is ListOf:
            members = self._members(members[0].item)
        elif any(type(member) is ListOf for member in members):
            message = f"a form cannot tell which of {spell(field.type)} '{field.name}' is"
            return self._misplaced(field, message, "make it a list alone; an optional one can be left out")
        if FILE in members and encoding == "form":
            self._misplaced(
                field, f"a form cannot carry the file '{field.name}'", "use 'encoding: multipart'"
            )
        elif FILE in members and len(members) > 1:
            self._misplaced(field, f"the part '{field.name}' must be a file alone, or no file")
        elif NULL in members and any(map(self._is_scalar, members)):
            hint = "remove '| null'; an optional field can still be left out"
            self._misplaced(field, f"a form cannot say that '{field.name}' is null", hint)
        if encoding == "multipart" and not PART_NAME.fullmatch(field.wire):
            message = f"a part's name cannot hold a quote, a backslash or a control character: {field.wire}"
            self._misplaced(field, message, "give the field another 'wire'")

    def _output(self, output: TypeRef | None) -> tuple[tuple[Field, ...], Field | None, bool]:
        """The output's headers, its field that is the whole body, and whether there is a body."""
        match self._members(output) if output else []:
            case [Named(name)] if isinstance(record := self._definitions.types.get(name), Record):
                whole = self._whole_body(record.fields)
                others = [field for field in record.fields if field.location not in ("header", "body")]
                for field in others if whole else ():
                    message = f"'{field.name}' has no place, since another field is the whole answer"
                    self._misplaced(field, message, "give it 'in: header'")
                if whole and not whole.required and self._members(whole.type) == [FILE]:
                    message = f"no answer could tell an empty file from an absent '{whole.name}'"
                    self._misplaced(whole, message, "make it required")
                return self.headers(record.fields), whole, bool(whole or others or record.open)
        return (), None, output is not None and output is not UNKNOWN
