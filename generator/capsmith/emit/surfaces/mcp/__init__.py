"""MCP's tool list and registry manifest, and the table that the running server reads."""

import re

from pydantic_core import to_json

from capsmith.emit.rendering import json_text
from capsmith.emit.surfaces.mcp.manifest import manifest
from capsmith.emit.surfaces.mcp.tools import Tools
from capsmith.runtime.mcp.table import TABLE_FILE, Tool
from capsmith.spec.model import Service, Spec

# What lies deeper stays on one line, or indentation would be most of the file.
_DEEP_INDENT = re.compile(r"\n {25,}")


def emit(spec: Spec) -> dict[str, str]:
    entry, prompts = Tools(spec).entry, spec.service.mcp_prompts
    entries = list(map(entry, filter(spec.is_tool, spec.capabilities.values())))
    sources = [entry(spec.capabilities[name]) for name in (prompts.list, prompts.get)] if prompts else []
    return {
        "mcp/tools.json": _DEEP_INDENT.sub(
            " ", json_text({"tools": [entry.definition for entry in entries]})
        ),
        "mcp/server.json": json_text(manifest(spec.service)),
        f"{spec.service.package}/{TABLE_FILE}": _table(spec.service, sources, entries),
    }


def _table(service: Service, sources: list[Tool], entries: list[Tool]) -> str:
    """JSON loads many times faster than a module. One line a tool, since tools.json is the one to read."""
    instructions = f"{service.summary}\n\n{service.doc}".strip()
    head = json_text({"instructions": instructions}).removesuffix("\n}\n")
    return f'{head},\n  "prompts": {_lines(sources)},\n  "tools": {_lines(entries)}\n}}\n'


def _lines(entries: list[Tool]) -> str:
    lines = b",\n    ".join(map(to_json, entries)).decode()
    return f"[\n    {lines}\n  ]" if lines else "[]"
