"""What the core needs at run time, in the forms that core/operation.ts and core/values.ts declare."""

from collections.abc import Iterable, Iterator
from typing import Any

from capsmith.emit.surfaces.typescript.declarations import expressions, reach
from capsmith.emit.surfaces.typescript.syntax import Code
from capsmith.spec.constraints import is_wide
from capsmith.spec.model import (
    FILE,
    NULL,
    Alias,
    Capability,
    Constant,
    Enum,
    Error,
    Field,
    Http,
    ListOf,
    MapOf,
    Named,
    NamedType,
    OneOf,
    Parameter,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
    dependencies,
    names_in,
)
from capsmith.spec.text_kinds import reads

_TEXT = ("string", "date", "datetime", "uuid")


def _stated(**entries: Any) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if value}


def _is_filled(field: Field) -> bool:
    return field.default is not None and isinstance(field.default.value, list) and bool(field.default.value)


def _without_null(ref: TypeRef) -> TypeRef:
    if isinstance(ref, OneOf) and ref.members[1:] == (NULL,):
        return ref.members[0]
    return ref


def _names_in_unions(ref: TypeRef) -> Iterator[str]:
    match _without_null(ref):
        case ListOf(inner) | MapOf(inner):
            yield from _names_in_unions(inner)
        case OneOf():
            yield from names_in(ref)


class Tables:
    def __init__(self, spec: Spec, received: set[str]) -> None:
        self._spec = spec
        self._received = received
        refs = [ref for definition in spec.types.values() for ref in expressions(definition)]
        refs += [capability.output for capability in spec.on("http") if capability.output]
        # An untagged union picks its member by looking at the value, so these are described in full.
        self._in_unions = reach(
            (name for ref in refs for name in _names_in_unions(ref)),
            lambda name: () if isinstance(spec.types[name], Record) else dependencies(spec.types[name]),
        )
        self._mentioned: list[str] = []
        self.operations = {capability.handler: self._operation(capability) for capability in spec.on("http")}
        self.errors = {code: self._error(error) for code, error in spec.errors.items()}
        shapes: dict[str, Any] = {}
        while self._mentioned:
            if (name := self._mentioned.pop()) not in shapes:
                shapes[name] = self._definition(spec.types[name])
        self.shapes = {name: shapes[name] for name in spec.types if name in shapes}

    def _operation(self, capability: Capability) -> dict[str, Any]:
        http = capability.http
        record = self._spec.record(capability.input)
        as_text = [parameter.field for parameter in http.parameters] + self._form_fields(http)
        answer = http.whole_output.type if http.whole_output else capability.output
        streams = capability.shape == "stream"
        return _stated(
            method=http.method,
            path=http.target,
            read=capability.effect == "read",
            input=self._record(record)["fields"] and self._shape(Named(record.name)),
            parameters={parameter.field.key: self._parameter(parameter) for parameter in http.parameters},
            joined=[field.key for field in as_text if self._is_joined(field)],
            bracketed=[field.key for field in as_text if field.style == "brackets"],
            flat=next((field.key for field in as_text if field.style == "flat"), None),
            filled=[field.key for field in as_text if _is_filled(field)],
            body=self._body(http, record),
            mediaType=http.media_type,
            whole=http.whole_body and http.whole_body.key,
            output=capability.output and self._shape(capability.output),
            file=answer and not streams and self._spec.alternatives(answer) == [FILE],
            framing=streams and http.framing,
            outputHeaders=self._headers(http.output_headers),
            wholeOutput=http.whole_output and http.whole_output.key,
        )

    def _body(self, http: Http, record: Record) -> str | None:
        if http.whole_body and self._spec.alternatives(http.whole_body.type) == [FILE]:
            return "file"
        return http.wire.body

    def _form_fields(self, http: Http) -> list[Field]:
        if http.encoding == "json":
            return []
        whole = self._spec.alternatives(http.whole_body.type) if http.whole_body else []
        return [
            *http.body_fields,
            *(field for one in whole if isinstance(one, Record) for field in one.fields),
        ]

    @staticmethod
    def _is_text(found: object) -> bool:
        if isinstance(found, Enum):
            return isinstance(found.values[0], str)
        return isinstance(found, Primitive) and found.name in (*_TEXT, "bytes")

    def _is_joined(self, field: Field) -> bool:
        """JSON holds commas of its own, so such items always repeat their key."""
        return not field.explode and reads(self._spec, field.type)[0] not in ("json", "file")

    def _parameter(self, parameter: Parameter) -> Any:
        renamed = parameter.name != parameter.field.key
        return {"in": parameter.location, "name": parameter.name} if renamed else parameter.location

    def _headers(self, fields: Iterable[Field]) -> dict[str, Any]:
        headers = {}
        for field in fields:
            found = self._spec.alternatives(field.type)[0]
            item = self._spec.alternatives(found.item)[0] if isinstance(found, ListOf) else found
            headers[field.key] = _stated(
                name=field.wire, json=not self._is_text(item), list=item is not found
            )
        return headers

    def _error(self, error: Error) -> dict[str, Any]:
        fields = self._spec.record(error.record).fields if error.record else ()
        return _stated(
            type=Code(f"errors.{error.typescript}"),
            fields=error.record and self._shape(Named(error.record)),
            headers=self._headers(field for field in fields if field.location == "header"),
        )

    def _definition(self, definition: NamedType) -> Any:
        match definition:
            case Record():
                return self._record(definition)
            case Enum():
                return {"values": definition.values}
            case TaggedUnion():
                variants = {one.value: self._shape(Named(one.tagged)) for one in definition.variants}
                return {"tag": definition.tag, "variants": variants}
            case Alias():
                return self._shape(definition.type)

    def _record(self, record: Record) -> dict[str, Any]:
        in_full = record.name in self._in_unions
        checked = in_full or record.name in self._received
        fields = [field for field in record.fields if in_full or not self._is_plain(field.type)]
        return {"fields": {field.key: self._shape(_without_null(field.type)) for field in fields}} | _stated(
            defaults={field.key: field.default.value for field in record.fields if field.default},
            required=[field.key for field in record.fields if checked and field.required],
        )

    def _is_plain(self, ref: TypeRef, in_list: bool = False) -> bool:
        """Whether JSON holds every such value just as TypeScript does."""
        return all(
            not in_list and self._is_plain(found.item, in_list=True)
            if isinstance(found, ListOf)
            else isinstance(found, Enum | Constant)
            or (isinstance(found, Primitive) and found.name in (*_TEXT, "boolean", "null"))
            for found in self._spec.alternatives(ref)
        )

    def _shape(self, ref: TypeRef) -> Any:
        match ref:
            case Primitive(name):
                return "int64" if is_wide(ref) else "string" if name in _TEXT else name
            case Named(name):
                self._mentioned.append(name)
                return name
            case Constant(value):
                return {"values": [value]}
            case ListOf(item):
                return {"list": self._shape(item)}
            case MapOf(value):
                return {"map": self._shape(value)}
            case OneOf(members):
                return {"oneOf": [self._shape(member) for member in members]}
