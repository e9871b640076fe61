"""Checks the capabilities that the service gives a special job: signing in and out, and MCP prompts."""

from collections.abc import Collection, Mapping

from capsmith.source.diagnostics import Position
from capsmith.spec.definitions import Definitions
from capsmith.spec.model import Capability, ListOf, Named, Record, Service, TypeRef
from capsmith.spec.reader import Reader


def check_hooks(
    reader: Reader, definitions: Definitions, service: Service, capabilities: Mapping[str, Capability]
) -> None:
    def find(key: str, name: str | None) -> Capability | None:
        if name is not None and name not in capabilities:
            reader.unknown(service.positions.get(key, Position()), "capability", name, capabilities)
        return None if name is None else capabilities.get(name)

    def require(key: str, capability: Capability, met: object, duty: str) -> None:
        if not met:
            reader.error(service.positions[key], "bad-hook", f"for '{key}', '{capability.name}' must {duty}")

    def keys(ref: TypeRef | None) -> set[str]:
        match definitions.scope.members(ref) if ref else []:
            case [Named(name)] if isinstance(record := definitions.types[name], Record):
                return {field.key for field in record.fields}
        return set()

    def takes(capability: Capability, wanted: Collection[str] = ()) -> bool:
        fields = definitions.record(capability.input).fields
        return {f.key for f in fields if f.required} <= set(wanted) <= {f.key for f in fields}

    if found := find("sign_in", service.sign_in):
        require(
            "sign_in", found, found.access == "public" and "http" in found.surfaces, "be public, over HTTP"
        )
        require("sign_in", found, takes(found, ["code"]), "take 'code' and require nothing else")
        require("sign_in", found, "token" in keys(found.output), "give a record with 'token'")
    if found := find("sign_out", service.sign_out):
        require("sign_out", found, takes(found) and "http" in found.surfaces, "require no input, over HTTP")
    if service.mcp_prompts is None:
        return
    if found := find("mcp_prompts", service.mcp_prompts.list):
        listed = definitions.scope.members(found.output)[0] if found.output else None
        item = found.item if found.shape == "page" else listed.item if isinstance(listed, ListOf) else None
        require("mcp_prompts", found, takes(found) and "mcp" in found.surfaces, "require no input, over MCP")
        described = keys(item) >= {"name", "arguments"}
        require("mcp_prompts", found, described, "list records with 'name' and 'arguments'")
    if found := find("mcp_prompts", service.mcp_prompts.get):
        require("mcp_prompts", found, takes(found, ["name", "arguments"]), "take 'name' and 'arguments'")
        require("mcp_prompts", found, "mcp" in found.surfaces, "be offered over MCP")
        require("mcp_prompts", found, "messages" in keys(found.output), "give a record with 'messages'")
