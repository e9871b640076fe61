"""Decides where each field of a capability travels over HTTP, and settles the wire plan."""

from collections.abc import Iterable

from capsmith.runtime.portable import wire
from capsmith.runtime.portable.media import is_json
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar
from capsmith.spec.definitions import Definitions
from capsmith.spec.durations import read_seconds
from capsmith.spec.model import (
    FILE,
    NULL,
    Alias,
    Alternative,
    Field,
    Http,
    Named,
    OneOf,
    Parameter,
    Record,
    TaggedUnion,
    TypeRef,
)
from capsmith.spec.placement import Placement, is_string
from capsmith.spec.reader import Reader
from capsmith.spec.routes import Route
from capsmith.spec.scope import UNKNOWN
from capsmith.spec.text_kinds import Types, reads


def plan_parameter(types: Types, field: Field, location: wire.Location, name: str = "") -> wire.Parameter:
    kinds, many = reads(types, field.type)
    name = name or field.wire
    # JSON holds commas of its own, so such items always repeat their name.
    joined = many and kinds not in ("json", "file") and (location in ("path", "header") or not field.explode)
    return wire.Parameter(
        field.key,
        location,
        kinds,
        many,
        explode=not joined,
        style=field.style,
        wire="" if name == field.key else name,
        filled=many and location != "header" and bool(field.default and field.default.value),
    )


class Binder:
    def __init__(self, reader: Reader, definitions: Definitions, placement: Placement) -> None:
        self._reader = reader
        self._definitions = definitions
        self._members = definitions.scope.members
        self._placement = placement

    def alternatives(self, ref: TypeRef) -> list[Alternative]:
        """As `Spec.alternatives`. A type that could not be read is left out."""
        found = (
            self._definitions.types.get(one.name) if isinstance(one, Named) else one
            for one in self._members(ref)
        )
        return [one for one in found if one and not isinstance(one, Alias | OneOf)]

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
                self._placement.refuse(field, f"the route has no {{{field.name}}}", "add it to 'http'")
        for bound in parameters:
            if bound.field.secret and bound.location != "header":
                place = f"the secret '{bound.field.name}' is in a {bound.location}"
                message = f"{place}, which proxies write to their logs"
                self._reader.warning(
                    bound.field.position, "secret-in-url", message, "send it in a header or the body"
                )
        if route.valid:
            self._placement.check_parameters(parameters, route)
            self._placement.check_body(node, route, body, whole)
        headers, whole_output, has_body = self._output(output if shape == "value" else None)
        status = node.get("status", 204 if output is None else 200)
        self._check_no_body(node, route, status, has_body=has_body or shape in ("page", "stream"))
        if "framing" in node and shape != "stream" and output is not UNKNOWN:
            hint = "make the output stream<T>, or remove this"
            self._reader.error(node.at_key("framing"), "bad-binding", "only a stream has a framing", hint)
        encoding, framing = node.get("encoding", "json"), node.get("framing", "sse")
        planned = [plan_parameter(self, bound.field, bound.location, bound.name) for bound in parameters]
        for index, name in enumerate(bound.name for bound in parameters if bound.location == "path"):
            planned[index] = planned[index]._replace(segments=route.segments.get(name, ""))
        media_types, produces = self._media_types(node, "media_type"), self._media_types(node, "produces")
        if media_types and "*" in media_types[0]:
            message = "a body is sent as the first media type, so that cannot be a range"
            self._reader.error(node.at("media_type"), "bad-value", message)
        answer = self._answer(shape, framing, whole_output.type if whole_output else output)
        if produces and answer in ("json", "page", "none") and not is_json(produces[0]):
            answer = self._text_answer(node, whole_output.type if whole_output else output)
        if encoding != "json":
            planned += [plan_parameter(self, field, "part") for field in body]
        plan = wire.Wire(
            route.method,
            f"{route.path}?{route.query}" if route.query else route.path,
            parameters=tuple(planned),
            body=self._body(
                encoding, whole, media_types, has_members=bool(body) or (request.open and route.has_body)
            ),
            media_type=media_types[0] if media_types else None,
            other_media_types=media_types[1:],
            body_key=whole.key if whole else None,
            open=request.open,
            answer=answer,
            produces=produces,
            item_keys=self._item_keys(output) if output and answer == "sse" else (),
            output_headers=tuple(plan_parameter(self, field, "header") for field in headers),
            output_key=whole_output.key if whole_output else None,
            status=status,
            timeout=read_seconds(self._reader, node, "timeout"),
        )
        return Http(
            method=route.method,
            path=route.path,
            own_prefix=route.own_prefix,
            query=route.query,
            label=route.label,
            status=status,
            encoding=encoding,
            parameters=tuple(parameters),
            body_fields=tuple(body),
            whole_body=whole,
            output_headers=headers,
            whole_output=whole_output,
            wire=plan,
        )

    def _check_no_body(self, node: YamlMap, route: Route, status: int, *, has_body: bool) -> None:
        if status in wire.REDIRECTS and has_body:
            hint = "give each field of the output 'in: header'"
            self._reader.error(node.at("status"), "bad-binding", "a redirect has no body", hint)
        elif status in (204, 205) and has_body:
            hint = "use 200, or remove the output"
            self._reader.error(
                node.at("status"), "bad-binding", f"an answer with status {status} has no body", hint
            )
        elif route.method == "HEAD" and has_body:
            hint = "use GET, or give each field of the output 'in: header'"
            self._reader.error(node.at("output"), "bad-binding", "an answer to HEAD has no body", hint)

    def _media_types(self, node: YamlMap, key: str) -> tuple[str, ...]:
        if isinstance(given := node.get(key), str):
            return (
                (given,) if self._reader.value(given, grammar.MEDIA_RANGE, node.at(key), f"'{key}'") else ()
            )
        return tuple(self._reader.items(given, grammar.MEDIA_RANGE, f"'{key}'")) if given else ()

    def _text_answer(self, node: YamlMap, body: TypeRef | None) -> wire.Answer:
        if body is None or not all(
            is_string(one) or one in (FILE, NULL, UNKNOWN) for one in self._members(body)
        ):
            message = "only an output of string or file can prefer a media type other than JSON"
            self._reader.error(node.at("produces"), "bad-binding", message, "list application/json first")
        return "text"

    def _item_keys(self, item: TypeRef) -> tuple[tuple[str, ...], ...]:
        """Nothing, unless each item is a record."""
        found: list[tuple[str, ...]] = []
        for one in self.alternatives(item):
            if isinstance(one, Record):
                found.append(tuple(field.key for field in one.fields if field.required))
            elif isinstance(one, TaggedUnion):
                found.append((one.tag,))
            elif one != NULL:
                return ()
        return tuple(dict.fromkeys(found))

    def _body(
        self, encoding: wire.Body, whole: Field | None, media_types: tuple[str, ...], *, has_members: bool
    ) -> wire.Body | None:
        if whole and self._members(whole.type) == [FILE]:
            return "file"
        if (
            whole
            and media_types
            and not is_json(media_types[0])
            and all(map(is_string, self._members(whole.type)))
        ):
            return "text"
        return encoding if whole or has_members else None

    def _answer(self, shape: str, framing: wire.Answer, body: TypeRef | None) -> wire.Answer:
        if body is None:
            return "none"
        if shape != "value":
            return "page" if shape == "page" else framing
        return "file" if self._members(body) == [FILE] else "json"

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
                self._placement.refuse(
                    field, f"'{field.name}' is in the route, so it cannot be in the {field.location}"
                )
            elif not field.required:
                message = f"'{field.name}' is in the route {route.path}, so it must be required"
                self._placement.refuse(field, message, "remove its 'optional' or its default")
            parameters.append(Parameter(field, "path", placeholder))
        return parameters

    def _whole_body(self, fields: Iterable[Field]) -> Field | None:
        bodies = [field for field in fields if field.location == "body"]
        for field in bodies[1:]:
            message = f"'{field.name}' and '{bodies[0].name}' cannot both be the whole body"
            self._placement.refuse(
                field, message, "remove 'in: body' from both to make them members of a JSON object"
            )
        return bodies[0] if bodies else None

    def _output(self, output: TypeRef | None) -> tuple[tuple[Field, ...], Field | None, bool]:
        """The output's headers, its field that is the whole body, and whether there is a body."""
        match self._members(output) if output else []:
            case [Named(name)] if isinstance(record := self._definitions.types.get(name), Record):
                whole = self._whole_body(record.fields)
                others = [field for field in record.fields if field.location not in ("header", "body")]
                for field in others if whole else ():
                    message = f"'{field.name}' has no place, since another field is the whole answer"
                    self._placement.refuse(field, message, "give it 'in: header'")
                if whole and not whole.required and self._members(whole.type) == [FILE]:
                    message = f"no answer could tell an empty file from an absent '{whole.name}'"
                    self._placement.refuse(whole, message, "make it required")
                return self._placement.headers(record.fields), whole, bool(whole or others or record.open)
        return (), None, output is not None and output is not UNKNOWN
