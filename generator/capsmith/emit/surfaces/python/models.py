"""The pydantic models, one module for each group and several for what groups share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import jinja2

from capsmith.emit.python_source import import_from, literal, natural, plain_text
from capsmith.emit.surfaces.python.annotations import import_block
from capsmith.emit.surfaces.python.model_layer import (
    Declaration,
    PythonCode,
    alias_source,
    class_source,
    field_source,
)
from capsmith.emit.surfaces.python.model_modules import modules_of
from capsmith.emit.surfaces.python.ordering import in_definition_order
from capsmith.emit.surfaces.python.pydantic_annotations import CheckedAnnotations
from capsmith.spec.model import (
    NULL,
    Alias,
    Definition,
    Enum,
    Event,
    Field,
    NamedType,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    names_in,
)
from capsmith.spec.python_names import python_name
from capsmith.spec.scalars import FORMATTED_TEXT, SCALARS

_SAME_IN_PYTHON = SCALARS.keys() - FORMATTED_TEXT.keys()


def model_files(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    homes = modules_of(spec)
    types: dict[str, dict[str, NamedType]] = defaultdict(dict)
    for name, definition in spec.types.items():
        types[homes[name]][name] = definition
    second_names: dict[str, dict[str, str]] = defaultdict(dict)
    for capability in spec.capabilities.values():
        if capability.input_name != python_name(spec.types[capability.input]):
            second_names[python_name(spec.groups[capability.group])][capability.input_name] = capability.input
    modules = sorted({*types, *second_names}, key=natural)
    exports = {
        module: sorted(
            [*(python_name(definition) for definition in types[module].values()), *second_names[module]]
        )
        for module in modules
    }
    template = environment.get_template("models.py.jinja")
    return {
        f"models/{module}.py": template.render(
            _Module(spec, module, homes).write(types[module], second_names[module])
        )
        for module in modules
    } | {"models/__init__.py": environment.get_template("models_index.py.jinja").render(exports=exports)}


def described(thing: Definition | Field | Event) -> str:
    notice = "" if thing.deprecated is None else f"Deprecated. {thing.deprecated}"
    return plain_text(f"{thing.doc.strip()}\n\n{notice}")


class _Module(CheckedAnnotations):
    def __init__(self, spec: Spec, name: str, homes: Mapping[str, str]) -> None:
        super().__init__(spec)
        self._name = name
        self._homes = homes
        self._imported: dict[str, set[str]] = defaultdict(set)
        self._undefined: set[str] = set()

    def named(self, name: str) -> str:
        written = python_name(self.spec.types[name])
        if self._homes[name] != self._name:
            self._imported[self._homes[name]].add(written)
        return written

    def write(self, types: dict[str, NamedType], second_names: dict[str, str]) -> dict[str, Any]:
        self._undefined = set(types)
        blocks = []
        for definition in in_definition_order(types):
            blocks.append(self._definition(definition).strip())
            self._undefined.remove(definition.name)
        if second_names:
            blocks.append(
                "\n".join(f"{name} = {self.named(record)}" for name, record in second_names.items())
            )
        local = [
            self.core_import(".."),
            *(import_from(f".{home}", self._imported[home]) for home in sorted(self._imported, key=natural)),
        ]
        return {
            "imports": import_block(self.standard_imports(), self.library_imports(), local),
            "blocks": blocks,
        }

    def _definition(self, definition: NamedType) -> str:
        name, doc = python_name(definition), described(definition)
        lazy = isinstance(definition, Alias) and self._forward(names_in(definition.type))
        match definition:
            case Record():
                base, inherited = self._base(definition)
                fields = [self._field(field) for field in definition.fields[len(inherited) :]]
                return class_source(name, doc, fields, base)
            case Enum():
                value = self.field(self.literals(definition.values), {}, required=True)
            case TaggedUnion():
                value = self._tagged(definition)
            case Alias() if lazy:
                value = self.field(literal(self.of(definition.type)), {}, required=True)
            case Alias():
                value = self.field(*self.apart(definition.type), required=True)
        self.use("TypeAliasType" if lazy else "TypeAlias")
        return alias_source(name, doc, value, lazy=lazy)

    def _base(self, record: Record) -> tuple[str, tuple[Field, ...]]:
        if record.extends:
            base = self.spec.record(record.extends)
            # A type checker would refuse a subclass that changes what it inherits.
            if base.open == record.open and base.fields == record.fields[: len(base.fields)]:
                return self.named(base.name), base.fields
        return self.use("Open" if record.open else "BaseModel"), ()

    def _tagged(self, union: TaggedUnion) -> Declaration:
        first = self.spec.record(union.variants[0].tagged)
        tag = next(python_name(field) for field in first.fields if field.key == union.tag)
        variants = " | ".join(self.named(variant.tagged) for variant in union.variants)
        return self.field(variants, {}, required=True, extras={"discriminator": tag})

    def _forward(self, names: Iterable[str]) -> bool:
        return not self._undefined.isdisjoint(names)

    def _field(self, field: Field) -> str:
        omittable, forward = self.omittable(field), self._forward(names_in(field.type))
        annotation, constraints = (
            (self.of(field.type), {}) if omittable or forward else self.apart(field.type)
        )
        # Only the type is quoted, so that the alias and the secret mark hold before it is resolved.
        annotation = literal(annotation) if forward else annotation
        name = python_name(field)
        declaration = self.field(
            f"{self.use('Omittable')}[{annotation}]" if omittable else annotation,
            constraints,
            alias=field.key if field.key != name else None,
            required=field.required,
            has_default=not field.required,
            default=self._default(field),
            extras={"repr": False} if field.secret else {},
        )
        return field_source(name, described(field), declaration)

    def _default(self, field: Field) -> Any:
        if field.default is None:
            return None
        value = field.default.value
        plain = all(
            isinstance(found, Enum) or (isinstance(found, Primitive) and found.name in _SAME_IN_PYTHON)
            for found in self.spec.alternatives(field.type)
            if found != NULL
        )
        if plain and isinstance(value, str | int | float):
            return value
        if value == []:
            return PythonCode(f"{self.use('Field')}(default_factory=list)")
        # Validating turns JSON into dates and models, and marks a null as a default that outputs state.
        return PythonCode(f"{self.use('Field')}(default={literal(value)}, validate_default=True)")
