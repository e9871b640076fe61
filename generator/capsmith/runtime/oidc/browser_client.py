"""The Cockpit as the provider's client. The browser signs in by itself, and is told where and as whom."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_core import to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import JSON, Exchange
from capsmith.runtime.http.origins import origin_of
from capsmith.runtime.oidc.addresses import Addresses
from capsmith.runtime.oidc.issuer import TIMEOUT
from capsmith.runtime.oidc.sign_in import no_client_message, parameters_to_ask, scopes_to_ask
from capsmith.runtime.oidc.verifier import Verifier
from capsmith.runtime.portable.hosts import is_secure
from capsmith.runtime.portable.oauth import ProviderError, ask
from capsmith.runtime.portable.proxies import http_client
from capsmith.runtime.portable.transport import AsyncConnection
from capsmith.runtime.problems import IssuerUnavailable, problem_of
from capsmith.runtime.service import Service

_CALLED = ("token_endpoint", "revocation_endpoint")
# A redirect URI rests on `Host`, which must not let a stranger have clients registered without end.
_MOST_CLIENTS = 20


class BrowserClient:
    def __init__(self, verifier: Verifier, addresses: Addresses) -> None:
        self._addresses = addresses
        self._settings = verifier.settings
        self._issuer = verifier.issuer
        self.provider = urlsplit(verifier.issuer.url).hostname or ""
        self._registered: dict[str, str] = {}
        self._registering = asyncio.Lock()

    def origins(self) -> list[str]:
        """Those that the page must be allowed to call."""
        urls: list[Any] = [self._issuer.url, *map(self._issuer.metadata.get, _CALLED)]
        return sorted({origin_of(url) for url in urls if is_secure(url)})

    async def describe(self, exchange: Exchange, executor: Executor) -> None:
        if not self._issuer.metadata:
            await self._issuer.fetch_now()
        endpoints, settings = self._issuer.metadata, self._settings
        redirect_uri = f"{self._addresses.base_url(exchange)}/cockpit"
        try:
            if not is_secure(endpoints.get("authorization_endpoint")):
                raise ProviderError("The identity provider's sign-in page cannot be found now.")
            client_id = settings.client_id or await self._register(executor.service, redirect_uri)
        except ProviderError as error:
            return await exchange.refuse(problem_of(IssuerUnavailable(str(error))))
        request = {
            "client_id": client_id,
            "redirect_uri": redirect_uri,
            "scope": " ".join(scopes_to_ask(endpoints, settings.scopes)),
        }
        more = parameters_to_ask(endpoints, self._addresses.identifier(exchange))
        request |= {name: value for name, value in more.items() if value}
        shown = (
            "issuer",
            "authorization_endpoint",
            "authorization_response_iss_parameter_supported",
            *_CALLED,
        )
        described = {"request": request, "endpoints": {name: endpoints.get(name) for name in shown}}
        await exchange.respond(200, [*JSON, (b"cache-control", b"no-store")], to_json(described))

    async def _register(self, service: Service, redirect_uri: str) -> str:
        """By RFC 7591. It is done here, since providers do not let a page do it."""
        async with self._registering:
            if redirect_uri not in self._registered:
                advice = no_client_message(self._issuer.url, redirect_uri, service.env_prefix)
                url = self._issuer.metadata.get("registration_endpoint")
                if not url or len(self._registered) >= _MOST_CLIENTS:
                    raise ProviderError(advice)
                client = {
                    "client_name": f"{service.name} Cockpit",
                    "redirect_uris": [redirect_uri],
                    "grant_types": ["authorization_code", "refresh_token"],
                    "token_endpoint_auth_method": "none",
                }
                try:
                    async with http_client(httpx2.AsyncClient, url) as http:
                        answer = await ask(AsyncConnection(http), url, TIMEOUT, json=client)
                except ProviderError as error:
                    raise ProviderError(f"{advice} ({error})") if error.status else error from None
                self._registered[redirect_uri] = answer["client_id"]
            return self._registered[redirect_uri]
