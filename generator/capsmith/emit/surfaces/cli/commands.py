"""A capability as the source of its `Command`."""

import json
import shlex
from typing import Any

from capsmith.emit.command_line import example_words, positionals
from capsmith.emit.python_source import literal, packed, plain_text, wrapped, wrapped_tuple
from capsmith.emit.surfaces.cli.views import Views
from capsmith.spec.model import (
    FILE,
    NULL,
    Alternative,
    Capability,
    Constant,
    Enum,
    Field,
    ListOf,
    MapOf,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
)
from capsmith.spec.scalars import FORMATTED_TEXT
from capsmith.spec.text_kinds import reads, text_items

_EXAMPLES_IN_HELP = 3
_LONGEST_EXAMPLE = 300
_KEYS_IN_HELP = 12
_VARIANTS_IN_HELP = 6


def command_source(spec: Spec, capability: Capability, views: Views) -> str:
    in_path = positionals(capability)
    keys = {field.key for field in in_path}
    flags = [_flag(spec, field, positional=True) for field in in_path]
    flags += [
        _flag(spec, field, False) for field in spec.record(capability.input).fields if field.key not in keys
    ]
    answer = "file" if _answers_with_file(spec, capability) else capability.shape
    output = capability.item or capability.output
    arguments = [literal(capability.name), literal(plain_text(capability.summary))]
    arguments += _keywords(
        doc=plain_text(capability.doc),
        destroys=capability.effect == "destroy",
        idempotent=capability.http.wire.idempotent,
        answer=answer != "value" and answer,
        paged=capability.paged_item is not None,
        look=output and views.look(output),
        **report_fields(spec, capability),
    )
    arguments += _deprecation(capability.deprecated)
    if flags:
        arguments.append(wrapped_tuple(flags, 8, "flags="))
    if examples := _examples(spec, capability):
        arguments.append(wrapped_tuple(list(map(literal, examples)), 8, "examples="))
    return packed(f"{literal(' '.join(capability.command))}: Command(", arguments, ")", 4)


def report_fields(spec: Spec, capability: Capability) -> dict[str, str]:
    """The key of the output's `report` and of its `verdict`, by that hint."""
    match spec.alternatives(capability.output) if capability.output and capability.shape == "value" else []:
        case [Record(fields=fields)]:
            return {one.display: one.key for one in fields if one.display in ("report", "verdict")}
    return {}


def _answers_with_file(spec: Spec, capability: Capability) -> bool:
    whole = capability.http.whole_output
    output = whole.type if whole else capability.output
    return capability.shape == "value" and output is not None and spec.alternatives(output) == [FILE]


def _flag(spec: Spec, field: Field, positional: bool) -> str:
    kinds, many = reads(spec, field.type)
    members = spec.alternatives(field.type)
    if kinds == "json" and any(
        isinstance(member, Primitive) and member.name == "string" for member in members
    ):
        kinds = "json string"
    items = text_items(spec, field.type)
    takes = _takes(field, items, many)
    entries = ""
    if takes == "map" and isinstance(items[0], MapOf):
        entries, nested = reads(spec, items[0].value)
        # In a map of anything, `n=3` could mean text or a number. It is text, and `n:=3` is JSON.
        is_free = spec.alternatives(items[0].value) == [Primitive("json")]
        entries = "string" if is_free else "json" if nested else entries
    enums = [item for item in items if isinstance(item, Enum)]
    choices = [str(value) for enum in enums for value in enum.values] if len(enums) == len(items) else []
    # The first paragraph only: a column of help cannot hold headings, lists or code.
    doc = (field.doc or (enums[0].doc if len(items) == len(enums) == 1 else "")).strip().partition("\n\n")[0]
    default = field.default.value if field.default and not field.secret else None
    arguments = [literal(field.flag), *([literal(kinds)] if kinds != "string" else [])]
    arguments += _keywords(
        takes=takes,
        key=field.key != field.flag.replace("-", "_") and field.key,
        positional=positional,
        required=field.required and field.default is None,
        many=many,
        alone=many and _alone(spec, members),
        nullable=spec.nullable(field.type),
        secret=field.secret,
        choices=tuple(dict.fromkeys(choices)),
        entries=entries,
        default=default not in (None, [], {}) and plain_text(_shown(default)),
        doc=" ".join(plain_text(f"{doc} {_keys(spec, items) if takes == 'record' else ''}").split()),
    )
    return wrapped("Flag(", arguments + _deprecation(field.deprecated), ")", 12)


def _alone(spec: Spec, members: list[Alternative]) -> tuple[str, ...]:
    """The members of a union that a list of one item could not stand in for."""
    items = [item for found in members if isinstance(found, ListOf) for item in spec.alternatives(found.item)]
    alone = []
    for member in members:
        if isinstance(member, Enum) and member not in items:
            alone += [f"={value}" for value in member.values]
        elif isinstance(member, Primitive) and member not in (NULL, *items):
            alone += reads(spec, member)[0].replace("number", "integer number").split()
    return tuple(alone)


def _takes(field: Field, items: list[Alternative], many: bool) -> str:
    match items:
        case [Primitive(name)] if name in FORMATTED_TEXT:
            return name
        case [Primitive("string")] if field.display in ("long_text", "diff"):
            return "long_text"
        case [MapOf()] if not many:
            return "map"
    return "record" if items and all(isinstance(item, Record | TaggedUnion) for item in items) else ""


def _keys(spec: Spec, items: list[Alternative]) -> str:
    """An outline of the JSON that a record's flag takes, such as `{method: "card", number, note?}`."""
    records = [record for item in items for record in spec.records(item)]
    outlines = []
    for record in records[:_VARIANTS_IN_HELP]:
        fields = sorted(
            record.fields, key=lambda field: (not isinstance(field.type, Constant), not field.required)
        )
        keys = [
            f"{field.key}: {json.dumps(field.type.value, ensure_ascii=False)}"
            if isinstance(field.type, Constant)
            else f"{field.key}{'' if field.required else '?'}"
            for field in fields[:_KEYS_IN_HELP]
        ]
        if len(fields) > _KEYS_IN_HELP:
            keys.append("...")
        outlines.append("{" + ", ".join(keys) + "}")
    if len(records) > _VARIANTS_IN_HELP:
        outlines.append("...")
    return f"Keys: {' or '.join(outlines)}."


def _examples(spec: Spec, capability: Capability) -> list[str]:
    lines = (
        shlex.join(example_words(spec, capability, example.input))
        for example in capability.examples
        if example.input and not example.error
    )
    fitting = [line for line in lines if line.isprintable() and len(line) <= _LONGEST_EXAMPLE]
    return list(dict.fromkeys(fitting))[:_EXAMPLES_IN_HELP]


def _shown(default: Any) -> str:
    return default if isinstance(default, str) and default else json.dumps(default, ensure_ascii=False)


def _keywords(**values: Any) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in values.items() if value]


def _deprecation(advice: str | None) -> list[str]:
    return [] if advice is None else [f"deprecated={literal(plain_text(advice))}"]
