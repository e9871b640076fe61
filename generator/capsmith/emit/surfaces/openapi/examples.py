"""A capability's examples, where OpenAPI tools look for them."""

from collections.abc import Iterator
from typing import Any

from capsmith.spec.model import (
    FILE,
    Capability,
    Example,
    Field,
    ListOf,
    MapOf,
    Named,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
)


def of_field(capability: Capability, field: Field) -> dict[str, Any]:
    return _listed({name: e.input[field.key] for name, e in _valid(capability) if field.key in e.input})


def of_body(capability: Capability) -> dict[str, Any]:
    elsewhere = {parameter.field.key for parameter in capability.http.parameters}
    return _listed(
        {
            name: {key: value for key, value in example.input.items() if key not in elsewhere}
            for name, example in _valid(capability)
        }
    )


def of_output(spec: Spec, capability: Capability) -> dict[str, Any]:
    """An example's output may name only a part of the answer, which the schema would refuse."""
    return _listed(
        {
            name: example.output.value
            for name, example in _valid(capability)
            if example.output
            and capability.output
            and _is_whole(spec, capability.output, example.output.value)
        }
    )


def as_declared(capability: Capability) -> list[dict[str, Any]]:
    return [
        {
            **({"name": example.name} if example.name else {}),
            "input": example.input,
            **({"output": example.output.value} if example.output else {}),
            **({"error": example.error} if example.error else {}),
        }
        for example in capability.examples
    ]


def _valid(capability: Capability) -> Iterator[tuple[str, Example]]:
    for number, example in enumerate(capability.examples, 1):
        if example.error != "invalid_input":
            yield f"{number}. {example.name}" if example.name else f"Example {number}", example


def _listed(values: dict[str, Any]) -> dict[str, Any]:
    return {"examples": {name: {"value": value} for name, value in values.items()}} if values else {}


def _is_whole(spec: Spec, ref: TypeRef, value: Any) -> bool:
    """Whether no required member is missing. An untagged union of objects or lists is left in doubt."""
    if not isinstance(value, dict | list):
        return True
    kinds = ListOf if isinstance(value, list) else (Record, TaggedUnion, MapOf)
    alternatives = spec.alternatives(ref)
    match [found for found in alternatives if isinstance(found, kinds)], value:
        case [ListOf(item, constraints)], list():
            enough = len(value) >= dict(constraints).get("minItems", 0)
            return enough and all(_is_whole(spec, item, member) for member in value)
        case [MapOf(item)], dict():
            return all(_is_whole(spec, item, member) for member in value.values())
        case [Record(fields=fields)], dict():
            return all(
                _is_whole(spec, f.type, value[f.key]) if f.key in value else not f.required for f in fields
            )
        case [TaggedUnion(tag=tag, variants=variants)], dict():
            return any(
                v.value == value.get(tag) and _is_whole(spec, Named(v.tagged), value) for v in variants
            )
        case [], _:
            return FILE not in alternatives or "data" in value
    return False
