"""One capability as a tool."""

import re
from dataclasses import replace
from typing import Any

from capsmith.emit.idempotency import key_argument
from capsmith.emit.json_schema import Schema, map_subschemas
from capsmith.emit.paging_hint import next_page_hint
from capsmith.emit.surfaces.mcp.host_schemas import InputSchemas, OutputSchemas
from capsmith.emit.surfaces.mcp.inlining import Inliner
from capsmith.runtime.mcp.table import Tool
from capsmith.spec.model import FILE, Capability, Field, ListOf, MapOf, Primitive, Record, Spec

# In characters. A model reads the input's schema with every turn, and seldom the output's.
MAX_INPUT_SCHEMA = 50_000
MAX_OUTPUT_SCHEMA = 20_000
_MAX_KEY = 64
_PLAIN_KEY = re.compile(rf"[a-zA-Z0-9_.-]{{1,{_MAX_KEY}}}")
_ENTITY_TAG_HEADERS = ("if-match", "if-none-match")
_KEY_DOC = "A new UUID. Give the same one when you retry this call, and it runs only once."
_TRUNCATED = {"type": "boolean", "description": "Present when the stream was left before its end."}


class Tools:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._schemas = OutputSchemas(spec)
        self._input_schemas = InputSchemas(spec)
        self._inputs = Inliner(self._input_schemas, limit=MAX_INPUT_SCHEMA, outline=10_000, closed=True)
        # Clients check results against the list that they last fetched, so leave room for new fields.
        self._outputs = Inliner(self._schemas, limit=MAX_OUTPUT_SCHEMA, outline=2_000, closed=False)
        # The field's name for each key that clients would refuse.
        self._odd_keys = {
            field.key: field.name
            for record in spec.types.values()
            if isinstance(record, Record)
            for field in record.fields
            if not _PLAIN_KEY.fullmatch(field.key)
        }

    def entry(self, capability: Capability) -> Tool:
        arguments = self._inputs.standalone(self.arguments(capability))
        renamed = self._new_keys(arguments) if self._odd_keys else {}
        definition: dict[str, Any] = {
            "name": capability.tool,
            "title": capability.summary.removesuffix("."),
            "description": self._description(capability),
            "inputSchema": _with_keys(arguments, renamed) if renamed else arguments,
        }
        output, wrapped = self._output(capability)
        if output is not None:
            definition["outputSchema"] = self._outputs.standalone(output)
        definition["annotations"] = {
            "readOnlyHint": capability.effect == "read",
            "destructiveHint": not (capability.effect == "read" or _only_adds(capability)),
            "idempotentHint": capability.effect == "read" or capability.http.method in ("PUT", "DELETE"),
            "openWorldHint": self._spec.service.imported or self._spec.service.handlers is None,
        }
        return Tool(
            capability=capability.name,
            access=capability.access,
            tenant_required=capability.tenant_required,
            effect=capability.effect,
            routed="http" in capability.surfaces,
            stream=capability.shape == "stream",
            wrapped=wrapped,
            real_keys={new: key for key, new in renamed.items()},
            headers={name: key for key, name in self._header_names(capability).items()},
            entity_tags=self._entity_tags(capability),
            key_argument=self._key_argument(capability),
            definition=definition,
        )

    def arguments(self, capability: Capability) -> Schema:
        """The input, with each header under its field's name. Named types are references."""
        record, names = self._spec.record(capability.input), self._header_names(capability)
        tags = self._entity_tags(capability)

        def argument(field: Field) -> Field:
            if field.key in tags:  # Its constraints describe the quoted form.
                field = replace(field, type=Primitive("string"))
            return replace(field, key=names[field.key]) if field.key in names else field

        fields = list(map(argument, record.fields))
        if name := self._key_argument(capability):
            fields.append(Field(name=name, key=name, type=Primitive("string"), required=False, doc=_KEY_DOC))
        return self._input_schemas.of_fields(fields, open=record.open)

    def _key_argument(self, capability: Capability) -> str:
        fields = self._spec.record(capability.input).fields
        return key_argument(capability, {name for field in fields for name in (field.name, field.key)})

    def _header_names(self, capability: Capability) -> dict[str, str]:
        """By key. A header keeps its key if another field has its name for one."""
        keys = {field.key for field in self._spec.record(capability.input).fields}
        headers = [one.field for one in capability.http.parameters if one.location == "header"]
        return {
            field.key: field.name
            for field in headers
            if field.name == field.key or (field.name not in keys and _PLAIN_KEY.fullmatch(field.name))
        }

    def _entity_tags(self, capability: Capability) -> list[str]:
        """The keys of the headers that HTTP quotes, unless the spec shows that this API takes them bare."""

        def quoted(field: Field) -> bool:
            match self._spec.alternatives(field.type):
                case [Primitive("string", constraints)]:
                    shown = [one.input.get(field.key) for one in capability.examples if not one.error]
                    shown.append(dict(constraints).get("pattern"))
                    return all(text in (None, "*") or '"' in str(text) for text in shown)
            return False

        return [
            one.field.key
            for one in capability.http.parameters
            if one.location == "header" and one.name.lower() in _ENTITY_TAG_HEADERS and quoted(one.field)
        ]

    def _description(self, capability: Capability) -> str:
        parts = [capability.summary, capability.doc.strip()]
        if capability.deprecated is not None:
            parts.append(f"Deprecated. {capability.deprecated}".strip())
        if capability.shape == "page":
            parts.append("For the next page, pass the answer's next_cursor as cursor.")
        if capability.http.wire.paging:
            parts.append(next_page_hint(capability.http.wire.paging))
        if capability.shape == "stream":
            parts.append(
                "Gives a stream's items as a list. A long or slow one is cut short, and marked truncated."
            )
        common = self._spec.service.errors
        errors = [self._spec.errors[code] for code in capability.errors if code not in common]
        parts.append("\n".join(f"Error {error.code}: {error.doc}" for error in errors if error.doc))
        return "\n\n".join(filter(None, parts))

    def _output(self, capability: Capability) -> tuple[Schema | None, bool]:
        """The schema of the result, and whether it holds the output as `result`."""
        if capability.output is None:
            return None, False
        if capability.shape == "stream":
            members = {"result": self._schemas.of(ListOf(capability.output)), "truncated": _TRUNCATED}
        elif self._spec.is_object(capability.output):
            match self._spec.alternatives(capability.output):
                case [Record(name=name)]:  # Spelt out, since the root must be no reference.
                    return self._schemas.definition(name), False
                case [MapOf() as only]:
                    return self._schemas.of(only), False
            return self._schemas.of(FILE), False
        else:
            members = {"result": self._schemas.of(capability.output)}
        return {"type": "object", "properties": members, "required": ["result"]}, True

    def _new_keys(self, schema: Schema) -> dict[str, str]:
        """A plain key for each odd one in the schema, unlike any other that is there."""
        keys: dict[str, None] = {}

        def collect(part: Schema) -> Schema:
            keys.update(dict.fromkeys(part.get("properties", ())))
            return map_subschemas(part, collect)

        collect(schema)
        renamed = {}
        for key in [key for key in keys if key in self._odd_keys]:
            stem = re.sub(r"[^a-zA-Z0-9_.-]+", "_", self._odd_keys[key]).strip("_")[: _MAX_KEY - 8] or "field"
            new, number = stem, 1
            while new in keys:
                number += 1
                new = f"{stem}_{number}"
            keys[new] = None
            renamed[key] = new
        return renamed


def _only_adds(capability: Capability) -> bool:
    """Hosts skip confirmation on this, and any other write may overwrite or revoke something."""
    return (capability.effect, capability.http.method, capability.http.status) == ("write", "POST", 201)


def _with_keys(schema: Schema, renamed: dict[str, str]) -> Schema:
    copy = map_subschemas(schema, lambda part: _with_keys(part, renamed))
    if "properties" in copy:
        copy["properties"] = {renamed.get(key, key): part for key, part in copy["properties"].items()}
    if "required" in copy:
        copy["required"] = [renamed.get(key, key) for key in copy["required"]]
    return copy
