"""Puts the JSON files that Kairo serves inside its package. An editable install reads them in place."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for name in ("openapi.json", "mcp/tools.json", "llms.txt"):
                build_data["force_include"][f"generated/{name}"] = f"kairo_api/{name}"
