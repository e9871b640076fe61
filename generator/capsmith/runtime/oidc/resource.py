"""Telling clients where to sign in: RFC 9728's metadata, and RFC 6750's challenge."""

from functools import partial
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic_core import to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import JSON, Exchange
from capsmith.runtime.http.origins import OriginGuard
from capsmith.runtime.http.pages import Page
from capsmith.runtime.oidc.addresses import Addresses
from capsmith.runtime.oidc.browser_client import BrowserClient
from capsmith.runtime.oidc.verifier import Verifier
from capsmith.runtime.problems import missing_scope
from capsmith.runtime.service import METADATA_PATH, TENANT_HEADER

_TENANT_HEADER = TENANT_HEADER.encode()


class ProtectedResource:
    def __init__(self, verifier: Verifier, guard: OriginGuard) -> None:
        self._settings = verifier.settings
        self._addresses = Addresses(verifier.settings.audiences, guard)
        self.browser_client = BrowserClient(verifier, self._addresses)
        self._challenges = partial(self._challenge, ""), partial(self._challenge, "/mcp")

    def attend(self, exchange: Exchange, path: bytes) -> None:
        is_mcp = path == b"/mcp"
        exchange.challenge = self._challenges[is_mcp]
        if chosen := exchange.headers.get(_TENANT_HEADER):
            exchange.tenant = unquote(chosen)
        elif is_mcp and (query := exchange.scope["query_string"]):  # A hosted client takes only a URL.
            exchange.tenant = parse_qs(query.decode("latin-1")).get("tenant", [""])[0] or None

    def page_at(self, exchange: Exchange, path: bytes) -> Page | None:
        if not path.startswith(METADATA_PATH.encode()):
            return None
        base, rest = (
            self._addresses.base_url(exchange),
            path.decode("latin-1").removeprefix(METADATA_PATH).rstrip("/"),
        )
        # RFC 9728 puts a service's own path after the well-known one, and a proxy may pass that on.
        resource = {"": self._addresses.identifier(exchange), "/mcp": f"{base}/mcp"}.get(
            rest if rest == "/mcp" else rest.removeprefix(urlsplit(base).path)
        )
        if resource is None:
            return None

        async def metadata(exchange: Exchange, executor: Executor) -> None:
            document = {
                "resource": resource,
                "resource_name": executor.service.name,
                "authorization_servers": [self._settings.issuer],
                "scopes_supported": self._settings.scopes,
                "bearer_methods_supported": ["header"],
            }
            if self._settings.client_id:
                document["public_client_id"] = self._settings.client_id
            await exchange.respond(200, JSON, to_json(document))

        return metadata

    def _challenge(self, below: str, exchange: Exchange, problem: dict[str, Any]) -> str | None:
        """The `WWW-Authenticate` that goes with this problem."""
        if scope := missing_scope(problem):
            said = f'error="insufficient_scope", scope="{scope}", '
        elif problem["status"] == 401:
            # Without a `scope`, a client asks for those of the metadata. All of them might not fit a header.
            said = 'error="invalid_token", ' if b"authorization" in exchange.headers else ""
        else:
            return None
        return f'Bearer {said}resource_metadata="{self._addresses.base_url(exchange)}{METADATA_PATH}{below}"'
