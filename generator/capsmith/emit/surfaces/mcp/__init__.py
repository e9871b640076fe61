"""MCP's tool list and registry manifest, and the table that the running server reads."""

import re
from dataclasses import fields

from capsmith.emit.rendering import json_text
from capsmith.emit.surfaces.mcp.manifest import manifest
from capsmith.emit.surfaces.mcp.named_types import named_types
from capsmith.emit.surfaces.mcp.tools import Tools
from capsmith.runtime.mcp.table import TABLE_FILE, TYPES_FILE, Tool
from capsmith.spec.model import Service, Spec

# What lies deeper stays on one line, or indentation would be most of the file.
_DEEP_INDENT = re.compile("\n" + " " * 25 + " *")  # Spelt out, it is found several times as fast.


def emit(spec: Spec) -> dict[str, str]:
    tools, prompts = Tools(spec), spec.service.mcp_prompts
    entry = tools.entry
    entries = list(map(entry, filter(spec.is_tool, spec.capabilities.values())))
    sources = [entry(spec.capabilities[name]) for name in (prompts.list, prompts.get)] if prompts else []
    return {
        "mcp/tools.json": _DEEP_INDENT.sub(
            " ", json_text({"tools": [entry.definition for entry in entries]})
        ),
        "mcp/server.json": json_text(manifest(spec.service)),
        f"{spec.service.package}/{TABLE_FILE}": _table(spec.service, sources, entries),
        f"{spec.service.package}/{TYPES_FILE}": named_types(spec, tools),
    }


def _table(service: Service, sources: list[Tool], entries: list[Tool]) -> str:
    """The tools' definitions are not repeated: the server reads them from tools.json, in the same order."""
    tools = [
        {field.name: getattr(entry, field.name) for field in fields(entry) if field.name != "definition"}
        for entry in entries
    ]
    instructions = f"{service.summary}\n\n{service.doc}".strip()
    served = service.handlers is not None
    return json_text({"instructions": instructions, "served": served, "prompts": sources, "tools": tools})
