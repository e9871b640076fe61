"""The catalogue that the search reads."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.cockpit.json_layout import reviewable
from capsmith.runtime.search.catalogue import CATALOGUE_FILE
from capsmith.spec.model import Capability, Enum, ListOf, Record, Spec

# A description says what a capability is for at its start, and goes on to the small print.
_DOC_CHARACTERS = 400
_MOST_FIELD_WORDS = 60
_MOST_ENUM_VALUES = 12
_MARKUP = re.compile(r"</?[a-z][^<>]{0,200}>|\]\([^()\s]*\)")


def emit(spec: Spec) -> dict[str, str]:
    catalogue = {
        "served": spec.service.handlers is not None,
        "groups": {name: group.summary for name, group in spec.groups.items() if group.summary},
        "capabilities": [_entry(spec, capability) for capability in spec.capabilities.values()],
    }
    return {f"{spec.service.package}/{CATALOGUE_FILE}": reviewable(catalogue)}


def _entry(spec: Spec, capability: Capability) -> dict[str, Any]:
    outputs = spec.alternatives(capability.output) if capability.output else []
    return {"name": capability.name, "summary": capability.summary} | sparse(
        effect=capability.effect,
        access=capability.access,
        tenant=capability.tenant_required,
        http="http" in capability.surfaces and f"{capability.http.method} {capability.http.target}",
        command="cli" in capability.surfaces and " ".join(capability.command),
        tool=spec.is_tool(capability) and capability.tool,
        many=capability.item is not None or any(isinstance(found, ListOf) for found in outputs),
        deprecated=capability.deprecated is not None,
        doc=f"{_start(capability.doc)} {_start(spec.groups[capability.group].summary)}".strip(),
        fields=" ".join(islice(dict.fromkeys(_field_words(spec, capability)), _MOST_FIELD_WORDS)),
    )


def _start(doc: str) -> str:
    return " ".join(_MARKUP.sub(" ", doc).split())[:_DOC_CHARACTERS]


def _field_words(spec: Spec, capability: Capability) -> Iterator[str]:
    """A task often names the field that it would change or read: "change my avatar"."""
    fields = spec.record(capability.input).fields
    yield from (field.name for field in fields)
    inside = [found for field in fields for found in spec.alternatives(field.type)]
    for found in inside:
        if isinstance(found, Enum) and len(found.values) <= _MOST_ENUM_VALUES:
            yield from map(str, found.values)
    if capability.effect == "read" and capability.output:
        inside += spec.alternatives(capability.output)
    yield from (field.name for found in inside if isinstance(found, Record) for field in found.fields)
