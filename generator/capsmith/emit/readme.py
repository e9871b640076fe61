"""The README of each package that customers install, made from the spec's examples."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from capsmith.emit import typescript_source
from capsmith.emit.command_line import example_words
from capsmith.emit.python_source import literal
from capsmith.emit.rendering import templates
from capsmith.emit.surfaces.reference import markdown
from capsmith.runtime.service import credential_variables
from capsmith.spec.model import Capability, ListOf, MapOf, Primitive, Spec, TypeRef
from capsmith.spec.names import event_class
from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path

MOST_EXAMPLES = 20

Kind = Literal["python", "typescript", "cli"]


def readme(spec: Spec, kind: Kind) -> str:
    """`spec` is the part that customers may see."""
    environment = templates("readme", text=markdown.text, doc=markdown.doc, fenced=_fenced, json=json.dumps)
    environment.filters.update(cell=markdown.cell, event_class=event_class)
    write = _WRITERS[kind]
    examples = [
        (capability, write(spec, capability, document))
        for capability, document in islice(_examples(spec, kind), MOST_EXAMPLES)
    ]
    return environment.get_template(f"{kind}.md.jinja").render(
        service=spec.service,
        name=getattr(spec.service.packages, kind),
        # A name that the spec does not give may be anyone's on the index.
        published=kind in spec.service.packages.named,
        examples=examples,
        events=list(spec.events.values()),
        credentials=credential_variables(spec.service.env_prefix, spec.service.auth.credentials),
        kind=kind,
        variable=f"{spec.service.env_prefix}_TOKEN",
    )


def cli_examples(spec: Spec) -> Iterator[str]:
    """Command lines that only read."""
    return (_cli(spec, one, document) for one, document in _examples(spec, "cli") if one.effect == "read")


def _examples(spec: Spec, kind: Kind) -> Iterator[tuple[Capability, Mapping[str, Any]]]:
    """For each capability, the first example that succeeds, or else a call with no input if that is one."""
    for capability in spec.on("cli" if kind == "cli" else "http"):
        fields = spec.record(capability.input).fields
        inputs = [example.input for example in capability.examples if not example.error]
        if capability.effect == "read" and not any(field.required for field in fields):
            inputs.append({})
        for document in inputs:
            if all(
                _is_plain(spec, field.type, document[field.key]) for field in fields if field.key in document
            ):
                yield capability, document
                break


def _is_plain(spec: Spec, ref: TypeRef, value: Any) -> bool:
    """Whether every client takes the value as JSON spells it. Bytes and files are not taken so."""
    inside: list[tuple[TypeRef, Any]] = []
    for found in spec.alternatives(ref):
        if isinstance(found, Primitive) and found.name in ("bytes", "file") and value is not None:
            return False
        if isinstance(found, ListOf) and isinstance(value, list):
            inside += [(found.item, item) for item in value]
        elif isinstance(found, MapOf) and isinstance(value, dict):
            inside += [(found.value, item) for item in value.values()]
        elif isinstance(value, dict):
            fields = [field for record in spec.records(found) for field in record.fields]
            inside += [(field.type, value[field.key]) for field in fields if field.key in value]
    return all(_is_plain(spec, *pair) for pair in inside)


def _python(spec: Spec, capability: Capability, document: Mapping[str, Any]) -> str:
    fields = spec.record(capability.input).fields
    keywords = [
        f"{python_name(field)}={literal(document[field.key])}" for field in fields if field.key in document
    ]
    call = f"client.{'.'.join(python_path(capability))}({', '.join(keywords)})"
    if capability.item or capability.paged_item:
        return f"for item in {call}:\n    print(item)"
    return call if capability.shape == "none" else f"print({call})"


def _typescript(spec: Spec, capability: Capability, document: Mapping[str, Any]) -> str:
    argument = typescript_source.literal(document) if document else ""
    call = f"client.{'.'.join(typescript_path(capability))}({argument})"
    if capability.item or capability.paged_item:
        return f"for await (const item of {call}) console.log(item);"
    return f"await {call};" if capability.shape == "none" else f"console.log(await {call});"


def _cli(spec: Spec, capability: Capability, document: Mapping[str, Any]) -> str:
    return shlex.join([spec.service.name, *example_words(spec, capability, document)])


_WRITERS: dict[Kind, Callable[[Spec, Capability, Mapping[str, Any]], str]] = {
    "python": _python,
    "typescript": _typescript,
    "cli": _cli,
}


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code}\n{fence}"
