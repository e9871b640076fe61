"""MCP's tool list and registry manifest, and the table that the running server reads."""

import re

from pydantic_core import to_json

from capsmith.emit.rendering import json_text
from capsmith.emit.surfaces.mcp.manifest import manifest
from capsmith.emit.surfaces.mcp.tools import Tools
from capsmith.runtime.mcp.table import TABLE_FILE, Tool
from capsmith.spec.model import Spec

# What lies deeper stays on one line, or indentation would be most of the file.
_DEEP_INDENT = re.compile(r"\n {25,}")


def emit(spec: Spec) -> dict[str, str]:
    entries = list(map(Tools(spec).entry, spec.on("mcp")))
    return {
        "mcp/tools.json": _DEEP_INDENT.sub(
            " ", json_text({"tools": [entry.definition for entry in entries]})
        ),
        "mcp/server.json": json_text(manifest(spec.service)),
        f"{spec.service.package}/{TABLE_FILE}": _table(spec, entries),
    }


def _table(spec: Spec, entries: list[Tool]) -> str:
    """JSON loads many times faster than a module. One line a tool, since tools.json is the one to read."""
    service, prompts = spec.service, spec.service.mcp_prompts
    instructions = f"{service.summary}\n\n{service.doc}".strip()
    sources = prompts and [spec.capabilities[name].tool for name in (prompts.list, prompts.get)]
    head = json_text({"instructions": instructions, "prompts": sources}).removesuffix("\n}\n")
    lines = b",\n    ".join(map(to_json, entries)).decode()
    return f'{head},\n  "tools": [\n    {lines}\n  ]\n}}\n'
