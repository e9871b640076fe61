"""server.json, in the MCP registry's format."""

import re
from typing import Any
from urllib.parse import urlsplit

from capsmith.spec.model import Service

SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
_MAX_DESCRIPTION = 100
_DOMAIN = re.compile(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]*")


def manifest(service: Service) -> dict[str, Any]:
    """It names no package: the spec does not know which one, if any, the service is published as."""
    # Without handlers the URL is that of an imported API, which has no /mcp.
    url = service.url if service.handlers else None
    host = urlsplit(url or "").hostname or ""
    namespace = ".".join(reversed(host.split("."))) if _DOMAIN.fullmatch(host) else "localhost"
    remote: dict[str, Any] = {
        "type": "streamable-http",
        "url": f"{(url or 'https://{host}').rstrip('/')}/mcp",
    }
    if not url:
        remote["variables"] = {"host": {"description": "Where the service is served.", "isRequired": True}}
    remote["headers"] = [credentials(service)]
    summary = service.summary
    return {
        "$schema": SCHEMA,
        "name": f"{namespace}/{service.name}",
        "title": service.name,
        "description": summary if len(summary) <= _MAX_DESCRIPTION else summary[: _MAX_DESCRIPTION - 1] + "…",
        "version": service.version,
        "remotes": [remote],
    }


def credentials(service: Service) -> dict[str, Any]:
    value, description = {
        "bearer": ("Bearer {token}", "Your token."),
        "basic": ("Basic {token}", "Your user:password, in base64."),
        "header": ("{token}", "Your token."),
    }[service.auth.scheme]
    token = {"description": description, "isSecret": True}
    return {"name": service.auth.header, "value": value, "variables": {"token": token}}
