"""How a capability is called on each of its surfaces, with the inputs that it requires."""

import json
from collections.abc import Iterator

from capsmith.emit.command_line import positionals
from capsmith.spec.model import Capability, Field, Primitive, Spec
from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path

_BOOLEAN = Primitive("boolean")


def calls(spec: Spec, capability: Capability) -> Iterator[tuple[str, str]]:
    required = [field for field in spec.record(capability.input).fields if field.required]
    if "cli" in capability.surfaces:
        yield "Command", _command(spec, capability, required)
    if "http" in capability.surfaces:
        yield "Route", f"{capability.http.method} {capability.http.route}"
    if spec.is_tool(capability):
        yield "Tool", capability.tool
    if "http" in capability.surfaces:
        keywords = ", ".join(f"{python_name(field)}=..." for field in required)
        yield "Python", f"client.{'.'.join(python_path(capability))}({keywords})"
        members = ", ".join(f"{_property(field.key)}: ..." for field in required)
        yield (
            "TypeScript",
            f"client.{'.'.join(typescript_path(capability))}({members and f'{{ {members} }}'})",
        )


def places(spec: Spec, capability: Capability) -> list[tuple[Field, str]]:
    """Each input, with where it travels over HTTP."""
    located = {one.field.name: one.location for one in capability.http.parameters}
    body = "whole body" if capability.http.whole_body else "body"
    return [(field, located.get(field.name, body)) for field in spec.record(capability.input).fields]


def _command(spec: Spec, capability: Capability, required: list[Field]) -> str:
    positional = positionals(capability)
    words = [spec.service.name, *capability.command, *(field.name.upper() for field in positional)]
    for field in required:
        if field in positional:
            continue
        switch = spec.alternatives(field.type) == [_BOOLEAN]
        words.append(f"--[no-]{field.flag}" if switch else f"--{field.flag} {field.name.upper()}")
    return " ".join(words)


def _property(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
