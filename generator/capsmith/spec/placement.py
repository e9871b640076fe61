"""What each part of an HTTP message can hold."""

from collections.abc import Iterable
from typing import Literal
from urllib.parse import parse_qsl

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
    ListOf,
    MapOf,
    Named,
    Parameter,
    Primitive,
    TypeRef,
)
from capsmith.spec.reader import Namespace, Reader
from capsmith.spec.routes import FRAMING_HEADERS, PART_NAME, Route
from capsmith.spec.scope import UNKNOWN


def is_string(ref: object) -> bool:
    return type(ref) is Primitive and ref.name == "string"


def fits_a_header(value: object) -> bool:
    texts = map(str, value if isinstance(value, list) else [value])
    return all(text.isascii() and text.isprintable() and text == text.strip() for text in texts)


class Placement:
    def __init__(self, reader: Reader, definitions: Definitions, auth: Auth) -> None:
        self._reader = reader
        self._definitions = definitions
        self._members = definitions.scope.members
        self._token_header = auth.header.lower()

    def refuse(self, field: Field, message: str, hint: str | None = None) -> None:
        self._reader.error(field.positions.get("in", field.position), "bad-binding", message, hint)

    def _is_text(self, ref: TypeRef, *, many: bool) -> bool:
        members = self._members(ref)
        if many and len(members) == 1 and type(members[0]) is ListOf:
            return self._is_text(members[0].item, many=False)
        return UNKNOWN in members or all(map(self._is_scalar, members))

    def _is_scalar(self, ref: TypeRef) -> bool:
        if type(ref) is Named:
            return isinstance(self._definitions.types.get(ref.name), Enum)
        return type(ref) is Primitive and ref.name not in ("null", "json", "file")

    def _is_string(self, field: Field) -> bool:
        return all(one is UNKNOWN or is_string(one) for one in self._members(field.type))

    def _check_text(
        self, field: Field, location: Literal["path", "query", "header"], context: str = ""
    ) -> None:
        if self._is_text(field.type, many=True):
            return
        if NULL in self._members(field.type):
            hint = "remove '| null'; an optional field can still be left out"
        elif location == "query":
            hint = "use POST or PUT, whose fields travel in the body"
        else:
            hint = "use text, a number, a boolean or an enum"
        self.refuse(
            field, f"'{field.name}' is {spell(field.type)}, which cannot go in a {location}{context}", hint
        )

    def check_parameters(self, parameters: list[Parameter], route: Route) -> None:
        keys = Namespace(self._reader, "query key", "give one of them another 'wire'")
        fixed = dict(parse_qsl(route.query, keep_blank_values=True)) if route.query else {}
        for second in [one.field for one in parameters if one.field.style == "flat"][1:]:
            self.refuse(second, "another map already takes the query's other keys", "remove one of them")
        for parameter in parameters:
            field = parameter.field
            if field.style and parameter.location != "query":
                self.refuse(field, f"a {parameter.location} has no style", "remove 'style'")
            elif field.style == "flat" and [type(one) for one in self._members(field.type)] != [MapOf]:
                self.refuse(field, f"only a map can be flat, and '{field.name}' is {spell(field.type)}")
            elif parameter.location == "query" and parameter.name in fixed:
                self.refuse(field, f"the route already fixes '{parameter.name}'", "remove one of them")
            elif parameter.location != "header" and not field.style:
                self._check_text(field, parameter.location, f" ({route.method} {route.path})")
            if (
                parameter.location == "path"
                and parameter.name in route.segments
                and not self._is_string(field)
            ):
                self.refuse(field, f"'{field.name}' spans segments of the path, so it must be a string")
            if parameter.location == "query":
                keys.claim(parameter.name, field.name, field.position)
            elif (
                parameter.location == "header"
                and parameter.name.lower() == self._token_header
                and not field.secret
            ):
                self.refuse(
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
            if field.default and not fits_a_header(field.default.value):
                self.refuse(
                    field, f"a header cannot hold the default of '{field.name}'", "use printable ASCII"
                )
            if field.wire.lower() in FRAMING_HEADERS:
                self.refuse(field, f"HTTP itself sets the header {field.wire}", "remove the field")
        return headers

    def check_body(self, node: YamlMap, route: Route, body: list[Field], whole: Field | None) -> None:
        encoding = node.get("encoding", "json")
        if whole and route.method == "GET" and "encoding" not in node:
            hint = "use POST, with 'effect: read'; 'encoding: json' insists on it"
            self.refuse(whole, f"GET {route.path} cannot have a body", hint)
        if "media_type" in node and (encoding != "json" or not (whole or route.has_body)):
            message = "only a JSON, text or file body has a media type to choose"
            self._reader.error(node.at_key("media_type"), "bad-binding", message, "remove 'media_type'")
        for field in body if whole else ():
            message = f"'{field.name}' has no place, since another field is the whole body"
            self.refuse(field, message, "give it 'in: query' or 'in: header'")
        for field in body:
            if field.style == "flat":
                self.refuse(field, "only a query has flat maps", "add 'in: query'")
        if encoding == "json":
            return
        if whole:
            message = f"a {encoding} body is made of the input's fields, so none can be the whole body"
            self.refuse(whole, message, "list its fields in the input, or remove 'encoding'")
        for field in body:
            self._check_part(field, encoding)

    def _check_part(self, field: Field, encoding: str) -> None:
        """A form's field is a file or text, once or repeated. Only text that is JSON can spell null."""
        members = self._members(field.type)
        if field.style and FILE not in members:
            return None
        if len(members) == 1 and type(members[0]) is ListOf:
            members = self._members(members[0].item)
        elif any(type(member) is ListOf for member in members):
            message = f"a form cannot tell which of {spell(field.type)} '{field.name}' is"
            return self.refuse(field, message, "make it a list alone; an optional one can be left out")
        if FILE in members and encoding == "form":
            self.refuse(field, f"a form cannot carry the file '{field.name}'", "use 'encoding: multipart'")
        elif FILE in members and len(members) > 1:
            self.refuse(field, f"the part '{field.name}' must be a file alone, or no file")
        elif NULL in members and any(map(self._is_scalar, members)):
            hint = "remove '| null'; an optional field can still be left out"
            self.refuse(field, f"a form cannot say that '{field.name}' is null", hint)
        if encoding == "multipart" and not PART_NAME.fullmatch(field.wire):
            message = f"a part's name cannot hold a quote, a backslash or a control character: {field.wire}"
            self.refuse(field, message, "give the field another 'wire'")
