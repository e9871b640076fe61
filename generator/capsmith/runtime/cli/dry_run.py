"""`--dry-run`: the request that a command would send."""

import json
from dataclasses import replace
from typing import Any

import click
import httpx2

from capsmith.runtime.checking import check_input
from capsmith.runtime.cli.connection import Connection
from capsmith.runtime.portable.content import IN_MEMORY
from capsmith.runtime.portable.credentials import HIDDEN
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.secrets import masked
from capsmith.runtime.service import Service

# A request cannot be built without a server. This one is left out of what is shown.
_NO_SERVER = "http://localhost"


def describe_request(
    service: Service, connection: Connection, operation: Operation, document: dict[str, Any], key: str | None
) -> dict[str, Any]:
    if "http" not in operation.surfaces:
        raise click.UsageError(f"--dry-run shows a request, and {operation.name} is not offered over HTTP.")
    checked = check_input(operation, document)
    transport = replace(connection.remote(connection.url or _NO_SERVER).transport, token=connection.token)
    if operation.idempotent:
        transport = transport.with_key(key)
    document = operation.document(checked)
    transport.request(operation, document)  # Refuses what the real call would.
    # Masked before it is encoded, since a secret has many spellings afterwards.
    hidden = dict.fromkeys(transport.credentials, HIDDEN)
    transport = replace(transport, token=HIDDEN if transport.token else None, credentials=hidden)
    request = transport.request(operation, masked(checked, document))
    headers = {
        name: value for name, value in request.headers.items() if name not in ("host", "content-length")
    }
    if headers.get("authorization", "").startswith("Basic "):
        headers["authorization"] = f"Basic {HIDDEN}"
    url = str(request.url) if connection.url else request.url.raw_path.decode()
    return {"method": request.method, "url": url, "headers": headers} | _body(operation, request)


def _body(operation: Operation, request: httpx2.Request) -> dict[str, Any]:
    size = int(request.headers.get("content-length", 0))
    if size and operation.raw_files and (operation.body == "file" or size > IN_MEMORY):
        return {"body_size": size}
    content = request.read()
    if not content:
        return {}
    if operation.body == "json":
        return {"body": json.loads(content)}
    return {"body": content.decode(errors="replace")}
