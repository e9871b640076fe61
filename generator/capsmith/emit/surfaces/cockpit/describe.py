"""Types and capabilities as the browser reads them. Whatever has its usual value is left out."""

from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.links import Linker, path_of
from capsmith.emit.wire import describe
from capsmith.spec.model import (
    Alias,
    Capability,
    Constant,
    Enum,
    Field,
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
)
from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path


def gate(capability: Capability) -> dict[str, Any]:
    """What a caller needs."""
    return sparse(access=capability.access, tenant=capability.tenant_required)


def describe_ref(ref: TypeRef) -> Any:
    match ref:
        case Primitive(name, constraints):
            return {"kind": name, **dict(constraints)} if constraints else name
        case Named(name):
            return {"ref": name}
        case ListOf(item, constraints):
            return {"kind": "list", "item": describe_ref(item), **dict(constraints)}
        case MapOf(value):
            return {"kind": "map", "item": describe_ref(value)}
        case OneOf(members):
            return {"kind": "one_of", "members": [describe_ref(member) for member in members]}
        case Constant(value):
            return {"kind": "constant", "value": value}


def describe_type(definition: NamedType, key: Field | None) -> dict[str, Any]:
    match definition:
        case Record():
            keys = {field.name: field.key for field in definition.fields}
            return {
                "kind": "record",
                **sparse(
                    key=key and key.key,
                    columns=[keys[name] for name in definition.columns],
                    open=definition.open,
                ),
                "fields": [_field(field) for field in definition.fields],
            }
        case Enum():
            return {"kind": "enum", "values": definition.values, **sparse(tones=dict(definition.tones))}
        case TaggedUnion():
            variants = [[variant.value, variant.tagged] for variant in definition.variants]
            return {"kind": "union", "tag": definition.tag, "variants": variants}
        case Alias():
            described = describe_ref(definition.type)
            # A form words its complaint about a pattern with this.
            doc = definition.doc if isinstance(described, dict) and "pattern" in described else ""
            return {"kind": "alias", "type": described, **sparse(doc=doc)}


def describe_capability(spec: Spec, capability: Capability, linker: Linker | None = None) -> dict[str, Any]:
    """Without `linker` for a capability that has no page."""
    words = tuple(capability.name.split("."))
    return {
        "summary": capability.summary,
        **_notes(capability),
        **gate(capability),
        "effect": capability.effect,
        **describe(capability.http.wire),
        "shape": capability.shape,
        **sparse(
            creates=capability.effect == "write" and nouns.creates(capability),
            edits=linker and linker.edits.describe(capability, linker.listed[capability.name]),
            input=_inputs(spec, capability, linker),
            output=capability.output and describe_ref(capability.output),
            secret_output=capability.secret_output,
            no_cli="cli" not in capability.surfaces,
            command=capability.command != words and capability.command,
            python=python_path(capability) != words and python_path(capability),
            typescript=typescript_path(capability) != words and typescript_path(capability),
            examples=[
                {"input": dict(example.input), **sparse(name=example.name)}
                for example in capability.examples
                if example.input and not example.error
            ],
        ),
    }


def _inputs(spec: Spec, capability: Capability, linker: Linker | None) -> list[dict[str, Any]]:
    def described(field: Field) -> dict[str, Any]:
        source = linker and linker.sources[capability.name].get(field.key)
        return {
            **_field(field),
            **sparse(
                flag=field.flag != field.name.replace("_", "-") and field.flag,
                python=python_name(field) != field.name and python_name(field),
                suggest=source
                and {"from": source.lister.name, **gate(source.lister), "at": source.at, "key": source.key},
                scope=linker and linker.scopes.of(capability).get(field.key),
                locates=linker and linker.edits.locates(capability, field),
                guard=nouns.guards(field, capability),
                blank=field.blank,
                schema_from=_schema_source(spec, capability, field),
            ),
        }

    return [described(field) for field in spec.record(capability.input).fields]


def _schema_source(spec: Spec, capability: Capability, field: Field) -> dict[str, Any] | None:
    if field.schema_from is None:
        return None
    giver = spec.capabilities[field.schema_from.call]
    own = {each.name: each.key for each in spec.record(capability.input).fields if each is not field}
    answer, name = giver.output and spec.sole(giver.output), field.schema_from.field
    return {
        "call": giver.name,
        "takes": {each.key: own[each.name] for each in spec.record(giver.input).fields if each.name in own},
        "at": path_of(spec, answer, name) if name and isinstance(answer, Record) else (),
    }


def _field(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        **sparse(key=field.key != field.name and field.key),
        "type": describe_ref(field.type),
        **({"default": field.default.value} if field.default else {}),
        **sparse(optional=not field.required, secret=field.secret, display=field.display),
        **_notes(field),
    }


def _notes(declared: Field | Capability) -> dict[str, Any]:
    deprecation = {} if declared.deprecated is None else {"deprecated": declared.deprecated}
    return sparse(doc=declared.doc) | deprecation
