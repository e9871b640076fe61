"""As much of each type as the client needs to convert values, as core/conversion.ts declares it."""

from collections.abc import Iterator
from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.typescript.declarations import expressions
from capsmith.spec.constraints import is_wide
from capsmith.spec.model import (
    NULL,
    Alias,
    Constant,
    Enum,
    ListOf,
    MapOf,
    Named,
    NamedType,
    OneOf,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
    dependencies,
    names_in,
)
from capsmith.spec.reachability import reach
from capsmith.spec.scalars import FORMATTED_TEXT

_TEXT = {"string", *FORMATTED_TEXT} - {"bytes"}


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


class Shapes:
    def __init__(self, spec: Spec, received: set[str]) -> None:
        self._spec = spec
        self._received = received
        refs = [ref for definition in spec.types.values() for ref in expressions(definition)]
        refs += [capability.output for capability in spec.on("http") if capability.output]
        refs += [event.payload for event in spec.events.values()]
        # An untagged union picks its member by looking at the value, so these are described in full.
        self._in_unions = reach(
            (name for ref in refs for name in _names_in_unions(ref)),
            lambda name: () if isinstance(spec.types[name], Record) else dependencies(spec.types[name]),
        )
        self._mentioned: list[str] = []

    def of_input(self, record: Record) -> Any:
        """None if no field needs converting."""
        return self.of(Named(record.name)) if self._record(record)["fields"] else None

    def named(self) -> dict[str, Any]:
        """The definition of each type that has been mentioned, and of those that it leads to."""
        shapes: dict[str, Any] = {}
        while self._mentioned:
            if (name := self._mentioned.pop()) not in shapes:
                shapes[name] = self._definition(self._spec.types[name])
        return {name: shapes[name] for name in self._spec.types if name in shapes}

    def _definition(self, definition: NamedType) -> Any:
        match definition:
            case Record():
                return self._record(definition)
            case Enum():
                return {"values": definition.values}
            case TaggedUnion():
                variants = {one.value: self.of(Named(one.tagged)) for one in definition.variants}
                return {"tag": definition.tag, "variants": variants}
            case Alias():
                return self.of(definition.type)

    def _record(self, record: Record) -> dict[str, Any]:
        in_full = record.name in self._in_unions
        checked = in_full or record.name in self._received
        fields = [field for field in record.fields if in_full or not self._is_plain(field.type)]
        return {"fields": {field.key: self.of(_without_null(field.type)) for field in fields}} | sparse(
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

    def of(self, ref: TypeRef) -> Any:
        match ref:
            case Primitive(name):
                return "int64" if is_wide(ref) else "string" if name in _TEXT else name
            case Named(name):
                self._mentioned.append(name)
                return name
            case Constant(value):
                return {"values": [value]}
            case ListOf(item):
                return {"list": self.of(item)}
            case MapOf(value):
                return {"map": self.of(value)}
            case OneOf(members):
                return {"oneOf": [self.of(member) for member in members]}
