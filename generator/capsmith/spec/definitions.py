"""Builds the named types: those that the spec declares, and those that it implies."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap, plain
from capsmith.spec import grammar, names
from capsmith.spec.expressions import PRIMITIVES, one_of
from capsmith.spec.hints import read_actions, read_schema_source
from capsmith.spec.model import (
    NULL,
    Alias,
    Constant,
    Default,
    Enum,
    Field,
    Named,
    NamedType,
    Record,
    TaggedUnion,
    TypeRef,
    Variant,
)
from capsmith.spec.python_names import python_name
from capsmith.spec.reader import Namespace, Reader, describe, mapping_at
from capsmith.spec.scope import MAX_CHAIN, Scope


def deprecation(node: YamlMap) -> str | None:
    value = node.get("deprecated", False)
    return None if value is False else "" if value is True else str(value).strip()


def built_in_field(name: str, ref: TypeRef, position: Position, **details: Any) -> Field:
    """A field that the language adds, such as a page's cursor or a union's tag."""
    return Field(
        name=name,
        type=ref,
        wire=name,
        key=name,
        flag=names.kebab(name) or "tag",
        position=position,
        **details,
    )


class Definitions:
    def __init__(self, reader: Reader, scope: Scope) -> None:
        self.scope = scope
        self.types: dict[str, NamedType] = {}
        # Read again once every type is known: each with its type, its declaration and where to report it.
        self.defaults: list[tuple[Default, TypeRef, YamlMap, Position | None]] = []
        self._reader = reader
        self._classes = Namespace(reader, "class name")
        self._taken: set[str] = set()
        self._waiting: list[tuple[str, YamlMap, Position]] = []
        self._extending: list[str] = []
        self._depths: dict[str, int] = {}
        for name, (_, _, position) in scope.declared.items():
            self.claim(names.class_name(name), name, position)
        for name in scope.declared:
            self._declared(name)
            self._finish_inline_records()

    def claim(self, name: str, owner: str, position: Position) -> bool:
        self._taken.add(name)
        return self._classes.claim(name, owner, position)

    def derived_name(self, wanted: str, position: Position) -> str:
        """A name for a type that the spec does not name. It steps aside for those that it does."""
        name = names.unused(wanted, self._taken)
        self.claim(name, name, position)
        return name

    def record(self, name: str) -> Record:
        record = self._declared(name)
        assert isinstance(record, Record)
        return record

    def add_record(
        self,
        name: str,
        node: YamlMap,
        position: Position,
        *,
        added: Iterable[Field] = (),
        parameters: Container[str] = (),
        in_error: bool = False,
    ) -> Record:
        """An inline record. `parameters` names the fields that are outside the body without saying so."""
        record = self._record(name, node, position, tuple(added), parameters, in_error)
        self._finish_inline_records()
        return record

    def _finish_inline_records(self) -> None:
        """A field's record waits for its owner, which it may extend."""
        while self._waiting:
            self._record(*self._waiting.pop())

    def _common(self, name: str, node: YamlMap, position: Position) -> dict[str, Any]:
        return {
            "name": name,
            "inline": name not in self.scope.declared,
            "doc": node.get("doc", "").strip(),
            "deprecated": deprecation(node),
            "position": position,
            "positions": node.key_positions,
        }

    def _declared(self, name: str) -> NamedType:
        if name in self.types:
            return self.types[name]
        form, node, position = self.scope.declared[name]
        secret = self.scope.is_secret((name,))
        if "default" in node:
            self._default(Named(name), node)
        if form is grammar.RECORD:
            self._record(name, node, position)
        elif form is grammar.UNION:
            self._union(name, node, position)
        elif form is grammar.ENUM:
            if self._enum(name, node, position) != Named(name):
                hint = f"write '{name} | null' where it is used"
                self._reader.error(node.at("enum"), "bad-enum", "a named enum cannot hold null", hint)
        else:
            common = self._common(name, node, position)
            self.types[name] = Alias(type=self.scope.aliases[name], secret=secret, **common)
        return self.types[name]

    def _enum(self, name: str, node: YamlMap, position: Position) -> TypeRef:
        listed = node.get("enum")
        values: dict[Any, None] = {}
        numeric = bool(listed) and all(type(value) is int or value is None for value in node["enum"])
        for index, value in enumerate(listed or ()):
            where = node["enum"].at(index)
            if value is None:
                continue
            if not numeric and type(value) is not str:
                message = f"an enum's values are all text or all integers, and {describe(value)} is not text"
                self._reader.error(where, "bad-enum", message, "quote this")
            elif value in values:
                self._reader.error(
                    where, "duplicate-value", f"{describe(value)} is listed twice", "remove one"
                )
            else:
                values[value] = None
        if listed is not None and all(value is None for value in listed):
            self._reader.error(node.at("enum"), "bad-enum", "an enum needs at least one value")
        tones = {}
        spelled = [str(value) for value in values]
        for value, tone in node.get("tones", {}).items():
            if value not in spelled:
                self._reader.unknown(node["tones"].at_key(value), "value", value, spelled)
            tones[value] = self._reader.value(tone, grammar.TONE, node["tones"].at(value), "a tone")
        self.types[name] = Enum(values=tuple(values), tones=tones, **self._common(name, node, position))
        return one_of([Named(name), NULL]) if listed and None in listed else Named(name)

    def _union(self, name: str, node: YamlMap, position: Position) -> None:
        tag = node.get("tag", "").strip()
        listed: YamlMap = node.get("union", YamlMap())
        if "union" in node and not listed:
            self._reader.error(node.at("union"), "bad-union", "a union needs at least one variant")
        variants = []
        for value, target in listed.items():
            where = listed.at_key(value)
            subject = f"the variant {describe(value)}"
            text = self._reader.value(target, grammar.NAME, listed.at(value), subject)
            if text is None or not (record := self.scope.record_name(text, listed.at(value), subject)):
                continue
            added = [built_in_field(tag, Constant(value), node.at("tag"))]
            for field in self.record(record).fields:
                if field.key == tag:
                    place = self._reader.place(field.position, where)
                    message = f"the tag '{tag}' is also a field of '{record}' ({place})"
                    self._reader.error(
                        where, "name-clash", message, "remove the field: the union adds the tag"
                    )
                    added = []
            wanted = names.class_name(name) + names.pascal(value)[: names.MAX_NAME_LENGTH]
            tagged = self.derived_name(wanted + "Variant" if wanted in self._taken else wanted, where)
            self._record(tagged, mapping_at(where, extends=record), where, tuple(added))
            variants.append(Variant(value, record, tagged, where))
        self.types[name] = TaggedUnion(
            tag=tag, variants=tuple(variants), **self._common(name, node, position)
        )

    def _base(self, name: str, node: YamlMap) -> Record | None:
        where = node.at("extends")
        base_name = self.scope.record_name(node["extends"], where, "what a record extends")
        if base_name is None:
            return None
        self._extending.append(name)
        base = None
        if base_name in self._extending:
            loop = " -> ".join([*self._extending[self._extending.index(base_name) :], base_name])
            self._reader.error(where, "type-cycle", f"'{name}' extends itself: {loop}")
        elif len(self._extending) <= MAX_CHAIN and self._depth_of(base_name) < MAX_CHAIN:
            base = self.record(base_name)
            self._depths[name] = self._depth_of(base_name) + 1
        else:
            self._reader.error(where, "too-deep", f"more than {MAX_CHAIN} records extend one another")
        self._extending.pop()
        return base

    def _depth_of(self, record: str) -> int:
        self.record(record)
        return self._depths.get(record, 0)

    def _record(
        self,
        name: str,
        node: YamlMap,
        position: Position,
        added: tuple[Field, ...] = (),
        parameters: Container[str] = (),
        in_error: bool = False,
    ) -> Record:
        base = self._base(name, node) if "extends" in node else None
        own = self._fields(name, node["fields"], in_error) if "fields" in node else ()
        fields = self._distinct((*(base.fields if base else ()), *own, *added), parameters)
        columns = base.columns if base else ()
        row_key = node.get("key", base.row_key if base else None)
        if "columns" in node or "key" in node:
            known = [field.name for field in fields]
            columns = self._reader.references(node.get("columns"), "field", known) or columns
            if "key" in node and row_key not in known:
                self._reader.unknown(node.at("key"), "field", node["key"], known)
        record = self.types[name] = Record(
            fields=fields,
            extends=base.name if base else None,
            open=node.get("open", base.open if base else False),
            columns=columns,
            row_key=row_key,
            actions=read_actions(self._reader, node),
            **self._common(name, node, position),
        )
        if base and base.open and not record.open:
            message = f"'{name}' cannot be closed, since it extends the open record '{base.name}'"
            self._reader.error(node.at("open"), "bad-value", message)
        return record

    def _distinct(self, fields: tuple[Field, ...], parameters: Container[str]) -> tuple[Field, ...]:
        """Give each field its key, and report those that would land on one name."""
        if len(set(map(python_name, fields))) == len({f.wire for f in fields}) == len(fields):
            return fields
        wires = Counter(field.wire for field in fields)
        declared: dict[str, Field] = {}
        attributes = Namespace(self._reader, "Python name", "rename one, and keep its JSON name with 'wire'")
        keys = Namespace(self._reader, "JSON name")
        for field in fields:
            outside = field.location in ("path", "query", "header") or field.name in parameters
            if outside and wires[field.wire] > 1:
                field = replace(field, key=field.name)
            if (first := declared.setdefault(field.name, field)) is not field:
                place = self._reader.place(first.position, field.position)
                message = f"'{field.name}' is already a field, declared on {place}"
                hint = "no field can be inherited and declared, and page<T> adds 'cursor' and 'limit' itself"
                self._reader.error(field.position, "name-clash", message, hint)
            elif attributes.claim(python_name(field), field.name, field.position):
                keys.claim(field.key, field.name, field.position)
        return tuple(declared.values())

    def _fields(self, owner: str, node: YamlMap, in_error: bool) -> list[Field]:
        fields = []
        for name, value in node.items():
            position = node.key_positions[name]
            if name.startswith("x-"):
                if "in" in value if isinstance(value, dict) else str(value) in PRIMITIVES:
                    hint = f"for a header, give the field another name and 'wire: {name}'"
                    self._reader.warning(
                        position, "ignored-key", "keys that start with 'x-' are ignored", hint
                    )
                continue
            if not names.words(name) or not name.isprintable() or len(name) > names.MAX_NAME_LENGTH:
                message = (
                    f"a field's name needs a Latin letter or a digit, and at most {names.MAX_NAME_LENGTH}"
                )
                hint = "give it a plain name, and keep this one with 'wire'"
                self._reader.error(position, "bad-name", f"{message} printable characters", hint)
            fields.append(self._field(owner, name, value, node, in_error))
        return fields

    def _field(self, owner: str, name: str, value: Any, parent: YamlMap, in_error: bool) -> Field:
        position = parent.key_positions[name]
        if type(value) is str:
            form, node = grammar.FIELD, _BARE
            parsed = self.scope.expression(value, parent.value_positions[name])
        else:
            form, node = self._reader.declaration(value, grammar.FIELD_FORMS, position, f"the field '{name}'")
            parsed = self.scope.expression(node.get("type"), node.at("type"))
        ref = parsed.type
        details = self.scope.inherited(ref) | node
        if form is grammar.ENUM_FIELD or form is grammar.RECORD_FIELD:
            ref = self._inline(names.class_name(owner) + names.pascal(name), node, position)
        elif len(node) > 1:
            ref = self.scope.constrain(ref, node)
        optional = parsed.optional or node.get("optional", False)
        secret = node.get("secret", False) or self.scope.is_secret(parsed.names)
        default = None
        if "default" in node:
            default = self._default(ref, node)
        elif "default" in details and not optional:  # So that a PATCH can use an alias that has a default.
            default = self._default(ref, details["default"], position if ref != parsed.type else None)
        wire = node.get("wire", name).rstrip("\n")
        return Field(
            name=name,
            type=ref,
            required=not optional and default is None,
            default=default,
            doc=details.get("doc", "").strip(),
            deprecated=deprecation(node),
            secret=secret,
            display=details.get("display"),
            blank=node.get("blank", "").strip(),
            schema_from=read_schema_source(self._reader, node),
            location=node.get("in"),
            explode=node.get("explode", True),
            style=node.get("style"),
            wire=wire,
            key=wire,
            in_error=in_error,
            flag=names.kebab(name),
            position=position,
            positions=node.key_positions,
        )

    def _default(self, ref: TypeRef, stated: YamlMap, position: Position | None = None) -> Default:
        default = Default(plain(stated["default"]))
        self.defaults.append((default, ref, stated, position))
        return default

    def _inline(self, wanted: str, node: YamlMap, position: Position) -> TypeRef:
        name = self.derived_name(wanted, position)
        # The field keeps its own description.
        structure = mapping_at(
            node.position, **{k: v for k, v in node.items() if k not in ("doc", "deprecated")}
        )
        structure.key_positions, structure.value_positions = node.key_positions, node.value_positions
        if "enum" in node.key_positions:
            return self._enum(name, structure, position)
        self._waiting.append((name, structure, position))
        return Named(name)


_BARE = YamlMap()
