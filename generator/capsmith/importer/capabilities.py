"""Operations as the capabilities of a spec."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal
from urllib.parse import quote

from capsmith.importer.capability_names import capability_names, tool_names, twin_name
from capsmith.importer.drafts import Draft, Fields
from capsmith.importer.inputs import BodyLayout, Input, Inputs
from capsmith.importer.nodes import EXTENSION, Node, deprecation, location_of, own_keys, prose, text
from capsmith.importer.operations import Operation
from capsmith.importer.outputs import Output, Outputs
from capsmith.importer.paging import infer_paging
from capsmith.importer.repairs import describe_default
from capsmith.importer.schemas import Schemas
from capsmith.importer.security import Security
from capsmith.importer.stable_names import Earlier
from capsmith.importer.summaries import summary_and_doc, summary_from_names
from capsmith.importer.type_writer import TypeWriter
from capsmith.importer.watches import split_watch
from capsmith.importer.yaml_writer import Block, Spaced
from capsmith.runtime.portable.idempotency import HEADER, new_key
from capsmith.spec import names
from capsmith.spec.capabilities import EFFECTS
from capsmith.spec.model import Capability, ListOf, Named, TypeRef
from capsmith.spec.placeholders import outline
from capsmith.spec.routes import SERVED

# A review of two documents goes by schemas alone, without examples. For the wire, each JSON body is one
# field too, so that the specs differ only where requests and responses do.
Purpose = Literal["spec", "review", "wire review"]


@dataclass(frozen=True, slots=True)
class _Capability:
    name: str
    operation: Operation
    access: str
    input: Input
    output: Output


def _layout(earlier: Capability | None) -> BodyLayout | None:
    """Callers go on passing a body as they did."""
    if earlier and earlier.http.whole_body:
        return "whole"
    return "fields" if earlier and earlier.http.body_fields else None


def _takes_a_uuid(schema: Node) -> bool:
    size, longest, shortest = len(new_key()), schema.get("maxLength"), schema.get("minLength")
    return (
        schema.get("type") in ("string", ["string", "null"])
        and schema.get("format") in (None, "uuid")
        and not schema.keys() & {"pattern", "enum", "const", "default"}
        and not (isinstance(longest, int) and longest < size)
        and not (isinstance(shortest, int) and shortest > size)
    )


class Capabilities:
    def __init__(
        self,
        schemas: Schemas,
        security: Security,
        operations: Sequence[Operation],
        shared: str,
        earlier: Earlier | None,
        purpose: Purpose,
    ) -> None:
        """`shared` is the start of each path, which the service's prefix takes over."""
        self._drafts = schemas.drafts
        self._document = schemas.document
        self._own = schemas.document.is_own
        self._shared = shared
        self._purpose = purpose
        self._security = security if purpose == "spec" else None
        self._earlier = earlier.spec.capabilities if earlier else {}
        whole_bodies = purpose == "wire review" and not self._own
        inputs = Inputs(schemas, security)
        outputs = Outputs(schemas, whole_bodies=whole_bodies, for_review=purpose != "spec")
        if self._own:
            given = [text(operation.node, "operationId") for operation in operations]
        else:
            given = capability_names(schemas.document, operations, shared, earlier)
        self._all: list[_Capability] = []
        self.operations: dict[str, Operation] = {}
        for name, operation in zip(given, operations, strict=True):
            access = text(operation.node, f"{EXTENSION}access") or security.access(operation)
            plain, watch = split_watch(schemas.document, operation)
            variants = {name: (plain, True)}
            old = self._earlier.get(name)
            if inputs.needs_upload_twin(operation, old.http.encoding if old else None):
                variants = {name: (plain, False), twin_name(name, "with_files", given): (plain, True)}
            if watch:
                variants[twin_name(name, "watch", given)] = watch, True
            for own, (variant, with_files) in variants.items():
                layout = "whole" if whole_bodies else _layout(self._earlier.get(own))
                read = inputs.read(variant, None if self._own else layout, files=with_files)
                self._all.append(_Capability(own, variant, access, read, outputs.read(variant)))
                self.operations[own] = operation
        for capability in self._all:
            if capability.operation.method == "PATCH" and not self._own:
                self._drop_defaults(capability.input.draft)

    @property
    def roots(self) -> dict[Draft, str]:
        """Each input and output, with the name that its record has in generated code."""
        found = {}
        for capability in self._all:
            found[capability.input.draft] = f"{names.pascal(capability.name)}Input"
            if capability.output.draft:
                found[capability.output.draft] = f"{names.pascal(capability.name)}Output"
        return found

    def earlier_roots(self) -> Iterator[tuple[TypeRef, Draft]]:
        """Each input and output, after the type that it had in the earlier import."""
        for capability in self._all:
            if old := self._earlier.get(capability.name):
                yield Named(old.input), capability.input.draft
                if old.output and capability.output.draft:
                    yield old.output, capability.output.draft

    def written(self, writer: TypeWriter, service: str, prefix: str) -> Block:
        routes = self._routes(prefix)
        earlier = {name: old.tool for name, old in self._earlier.items()}
        tools = {} if self._own else tool_names(list(self.operations), service, earlier)
        groups = list(dict.fromkeys(name.partition(".")[0] for name in self.operations))
        places = {group: place for place, group in enumerate(groups)}
        ordered = sorted(self._all, key=lambda capability: places[capability.name.partition(".")[0]])
        return Spaced(
            {
                one.name: self._declaration(writer, one, routes[one.name], tools.get(one.name))
                for one in ordered
            }
        )

    def _drop_defaults(self, draft: Draft) -> None:
        """Under PATCH, a server that applied a default would reset what was left out."""
        bases = draft.form.bases if isinstance(draft.form, Fields) else []
        for record in filter(None, map(self._drafts.record, (draft.ref, *bases))):
            for member in record.members:
                if member.location in (None, "body"):
                    describe_default(member)

    def _routes(self, prefix: str) -> dict[str, str]:
        routes, taken = {}, set()
        for capability in self._all:
            operation = capability.operation
            own = text(operation.node, f"{EXTENSION}prefix")
            path = capability.input.path.removeprefix(own.rstrip("/") if own else self._shared) or "/"
            query = "&".join(
                quote(key, safe="") + (value and f"={quote(value, safe='')}")
                for key, value in operation.query
            )
            route = f"{operation.method} {path}" + (query and f"?{query}")
            shape = outline(route)
            shared = shape in taken or SERVED.fullmatch(prefix if path == "/" else prefix + path)
            label = operation.label if self._own else capability.name if shared else ""
            routes[capability.name] = route + (label and f"#{label}")
            taken.add(shape)
        return routes

    def _declaration(
        self, writer: TypeWriter, capability: _Capability, route: str, tool: str | None
    ) -> Block:
        node, stem = capability.operation.node, names.pascal(capability.name)
        plain = summary_from_names(capability.name, text(node, "operationId"))
        written = Block(summary_and_doc(prose(node, "summary"), prose(node, "description"), plain))
        if deprecated := deprecation(node):
            written["deprecated"] = deprecated
        with suppress(ValueError):
            written["sunset"] = date.fromisoformat(text(node, "x-sunset")[:10]).isoformat()
        written |= own_keys(node, "deprecated_on", "max_body", "page_size", "receiver")
        written |= {
            "access": capability.access,
            **(self._security.keys(capability.operation) if self._security else {}),
            "http": route,
            **capability.input.keys,
            **capability.output.keys,
        }
        if tool:
            written["mcp"] = tool
        written |= own_keys(
            node, "tenant", "effect", "surfaces", "cli", "mcp", "media_type", "produces", "framing"
        )
        written |= own_keys(node, "prefix", "error_format", "timeout")
        if written.get("effect") == EFFECTS.get(capability.operation.method, "write"):
            del written["effect"]
        written |= self._input(writer, capability, f"{stem}Input")
        if capability.output.draft:
            written["output"] = self._output(
                writer, capability.output.draft, capability.output.shape, f"{stem}Output"
            )
        if paging := self._paging(capability):
            written["paging"] = paging
        elif self._is_idempotent(capability, written.get("effect")):
            written["idempotent"] = True
        return Block(written | (own_keys(node, "errors", "examples") if self._own else {}))

    def _is_idempotent(self, capability: _Capability, effect: str | None) -> bool:
        """Another API's write is taken to be, if it has the header and a UUID fits there."""
        operation = capability.operation
        if self._own or f"{EXTENSION}idempotent" in operation.node:
            return operation.node.get(f"{EXTENSION}idempotent") is True
        reads = (effect or EFFECTS.get(operation.method)) == "read"
        if self._purpose != "spec" or reads or capability.output.shape not in ("none", "value"):
            return False
        for parameter in operation.parameters:
            if location_of(parameter) == "header" and text(parameter, "name").lower() == HEADER.lower():
                return _takes_a_uuid(self._document.follow(parameter.get("schema", parameter)))
        return False

    def _paging(self, capability: _Capability) -> Any:
        operation, output = capability.operation, capability.output
        if f"{EXTENSION}paging" in operation.node:
            return operation.node[f"{EXTENSION}paging"]
        # A review goes by what the documents say, and an inference is not theirs.
        if self._own or self._purpose != "spec" or output.shape != "value" or output.draft is None:
            return None
        return infer_paging(self._drafts, operation.method, capability.input.draft, output.draft)

    def _input(self, writer: TypeWriter, capability: _Capability, name: str) -> dict[str, Any]:
        draft = capability.input.draft
        if isinstance(draft.form, Named):
            return {"input": writer.expression(draft.form, name)}
        assert isinstance(draft.form, Fields)
        if capability.output.shape == "page":
            draft.form.members = [
                member for member in draft.form.members if member.wire not in ("cursor", "limit")
            ]
        if writer.is_extension(draft):
            return {"input": writer.mention(draft)}
        implied = ("path",) if capability.input.has_body else ("path", "query")
        written = {"open": draft.form.open, "input": writer.fields(draft, name, implied=implied)}
        return {key: value for key, value in written.items() if value}

    def _output(self, writer: TypeWriter, draft: Draft, shape: str, name: str) -> Any:
        if isinstance(draft.form, Fields):
            return writer.record(draft, name)
        (ref,) = draft.refs()
        if shape != "value":
            return f"{shape}<{writer.expression(ref, name, 'Item')}>"
        if isinstance(ref, Named) and writer.is_inline_record(ref):
            return writer.record(self._drafts[ref.name], name)
        return writer.expression(ref, name, "Item" if isinstance(ref, ListOf) else "Result")
