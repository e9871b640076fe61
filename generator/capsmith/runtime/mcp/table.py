"""The generated table of tools. Listing them needs no models and no handlers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json

from capsmith.runtime.service import Service

TABLE_FILE = "tool_table.json"
TYPES_FILE = "tool_types.json"


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    capability: str
    access: str
    tenant_required: bool
    effect: str
    routed: bool  # It is on HTTP too, so `--url` can reach it.
    stream: bool
    wrapped: bool  # The output is not an object, and goes under `result`.
    real_keys: dict[str, str]  # By the plain keys that stand for them in the input's schema.
    headers: dict[str, str]  # Their keys, by the names that they have as arguments.
    entity_tags: list[str]  # The keys of those whose value HTTP puts in quotes.
    key_argument: str = ""  # The argument that is the idempotency key, and no part of the input.
    definition: dict[str, Any]  # As `tools/list` gives it.

    @property
    def name(self) -> str:
        return str(self.definition["name"])

    @property
    def reads(self) -> bool:
        return self.effect == "read"

    @property
    def destroys(self) -> bool:
        return self.effect == "destroy"

    def within(self, group: str) -> bool:
        return f"{self.capability}.".startswith(f"{group}.")


class PromptSources(NamedTuple):
    list: Tool
    get: Tool


@dataclass(frozen=True, slots=True)
class Table:
    instructions: str
    served: bool  # The API is the spec's own, so its server has `/mcp`.
    tools: dict[str, Tool]
    prompts: PromptSources | None

    @property
    def entries(self) -> list[Tool]:
        """Every capability that a client can reach, as a tool or through prompts."""
        return [*self.tools.values(), *(self.prompts or ())]


def load_table(service: Service) -> Table:
    table = from_json(service.file(TABLE_FILE).read_bytes())
    definitions = from_json(service.file("mcp/tools.json").read_bytes())["tools"]
    tools = {
        definition["name"]: Tool(**entry, definition=definition)
        for entry, definition in zip(table["tools"], definitions, strict=True)
    }
    prompts = PromptSources(*(Tool(**entry) for entry in table["prompts"])) if table["prompts"] else None
    return Table(table["instructions"], table["served"], tools, prompts)
