"""An input written as the words of a command line, for help, the reference page and `verify`."""

import json
from collections.abc import Mapping
from typing import Any

from capsmith.spec.model import NULL, Capability, Field, Spec
from capsmith.spec.text_kinds import reads


def positionals(capability: Capability) -> list[Field]:
    return [parameter.field for parameter in capability.http.path_parameters]


def example_words(spec: Spec, capability: Capability, document: Mapping[str, Any]) -> list[str]:
    """The words after the program's name. What no flag can say exactly goes into `--input`."""
    in_path = [field.key for field in positionals(capability)]
    plain = all(key in document and not isinstance(document[key], list) for key in in_path)
    arguments = [_text(document[key]) for key in in_path] if plain else []
    rest = {key: value for key, value in document.items() if not (arguments and key in in_path)}
    options: list[str] = []
    fields = spec.record(capability.input).fields
    flags = {field.flag for field in fields}
    for field in fields:
        if (
            field.key in rest
            and field.key not in in_path
            and (words := _option(spec, field, rest[field.key], flags))
        ):
            options += words
            del rest[field.key]
    whole = ["--input", _text(rest)] if rest else []
    dashed = any(argument.startswith("-") for argument in arguments)
    after = [*options, "--", *arguments] if dashed else [*arguments, *options]
    if "input" in flags:
        return [*whole, *capability.command, *after]
    return [*capability.command, *(whole + after if dashed else after + whole)]


def _option(spec: Spec, field: Field, value: Any, flags: set[str]) -> list[str]:
    kinds, many = reads(spec, field.type)
    is_union = sum(found != NULL for found in spec.alternatives(field.type)) > 1
    if value is False and f"no-{field.flag}" in flags:
        return []
    if kinds == "boolean" and isinstance(value, bool) and not many:
        return [f"--{field.flag}" if value else f"--no-{field.flag}"]
    items = value if many else [value]
    if kinds == "file" or " " in kinds or is_union or not isinstance(items, list) or None in items:
        return []
    texts = [json.dumps(item, ensure_ascii=False) if kinds == "json" else _text(item) for item in items]
    return (
        []
        if any("\0" in text for text in texts)
        else [word for text in texts for word in (f"--{field.flag}", text)]
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
