"""Signing in at an identity provider. The OAuth steps are the MCP SDK's, which every service has anyway."""

import asyncio
import json
import threading
import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import click
import httpx2
from mcp.client import oauth

from capsmith.runtime.cli.logins import Login
from capsmith.runtime.oidc.sign_in import no_client_message, parameters_to_ask, scopes_to_ask
from capsmith.runtime.portable.hosts import is_secure
from capsmith.runtime.portable.oauth import ProviderError, ask, discover
from capsmith.runtime.portable.proxies import http_client
from capsmith.runtime.portable.transport import DEFAULT_TIMEOUT, AsyncConnection
from capsmith.runtime.service import Service, SetupError
from capsmith.source.diagnostics import printable

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_BROWSER_SECONDS = 600
_POLL_SECONDS = 5  # RFC 8628's default, and its step for `slow_down`.
_STEPS = oauth.OAuthSteps()


async def sign_in(
    service: Service, metadata: dict[str, Any], scopes: Sequence[str], *, device: bool | None, port: int
) -> dict[str, Any]:
    """The grant. `metadata` is the server's. With `device` None, the device flow is for want of a browser."""
    issuer = metadata["authorization_servers"][0]
    async with http_client(httpx2.AsyncClient, issuer) as http:
        connection = AsyncConnection(http)
        endpoints = await discover(connection, issuer, DEFAULT_TIMEOUT)
        device_url = endpoints.get("device_authorization_endpoint")
        if device and not device_url:
            raise SetupError(f"{issuer} has no device flow: leave out --device")
        device = bool(device_url and not _has_browser()) if device is None else device
        server = oauth.AuthorizationServerMetadata.model_validate(endpoints)
        discovery = oauth.Discovery(authorization_server=server, resource=metadata["resource"])
        scopes = scopes_to_ask(endpoints, scopes or metadata.get("scopes_supported", ()))
        asked = parameters_to_ask(endpoints, discovery.resource)
        resource = asked.pop("resource")
        left_out = {} if resource else {"resource": None}
        client_id = metadata.get("public_client_id")
        with _explained(service), _CallbackServer(port) as listener:
            grant_types = ["authorization_code", "refresh_token", *([_DEVICE_GRANT] if device else [])]
            settings = oauth.ServerSettings(
                client=oauth.RegisteredClient(issuer=issuer, client_id=client_id) if client_id else None,
                registration_params={"grant_types": grant_types, "scope": None},
                authorization_params=asked | left_out,
                token_params=left_out,
                redirect_uri=f"{listener.origin}/callback",
                # A provider's own registration must be able to name it. The port is this login's alone.
                allow_fixed_redirect_uri=True,
                assume_pkce_support=True,  # Entra ID and Cognito have it, and do not say so.
            )
            context = replace(_context(issuer), settings=settings, client_name=f"{service.name} command line")
            client = await _STEPS.get_client(context, discovery, scopes)
            if device:
                form = {"client_id": client.client_id, "scope": " ".join(scopes)}
                form |= {"resource": resource} if resource else {}
                offer = await ask(connection, device_url, DEFAULT_TIMEOUT, data=form)
                tokens = await _poll(context, discovery, client, scopes, offer)
            else:
                pending = await _STEPS.start_authorization(context, discovery, client, scopes)
                tokens = await _STEPS.finish_authorization(context, pending, await listener.visit(pending))
    return _stored(tokens) | left_out


async def refresh(login: Login) -> dict[str, Any] | None:
    """The next grant, or None if the provider has ended the login."""
    tokens = oauth.Tokens.model_validate_json(json.dumps(login.grant))
    try:
        return _stored(await _STEPS.refresh(_context(tokens.authorization_server.issuer), tokens))
    except oauth.AuthorizationRequiredError:
        return None
    except oauth.OAuthError as error:
        raise ProviderError(f"The login could not be refreshed. {_reason(error)}") from None


async def revoke(login: Login) -> None:
    tokens = oauth.Tokens.model_validate_json(json.dumps(login.grant))
    try:
        if tokens.refresh_token:  # A JWT cannot be called back.
            await _STEPS.revoke(_context(tokens.authorization_server.issuer), tokens)
    except oauth.OAuthError as error:
        _say(f"Warning: the provider did not revoke the login. {_reason(error)}")


def _context(issuer: str) -> oauth.StepContext:
    return oauth.StepContext(
        server_url=issuer, http_client_factory=lambda: http_client(httpx2.AsyncClient, issuer)
    )


def _stored(tokens: oauth.Tokens) -> dict[str, Any]:
    return tokens.model_dump(mode="json", exclude={"extra"})  # That holds the ID token, which is not needed.


def _reason(error: oauth.OAuthError) -> str:
    return f"{error}{f': {error.description}' if error.description else ''}"


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


@contextmanager
def _explained(service: Service) -> Iterator[None]:
    try:
        yield
    except oauth.PreRegistrationRequiredError as error:
        raise SetupError(
            no_client_message(error.issuer, "http://127.0.0.1/callback", service.env_prefix)
        ) from None
    except oauth.OAuthError as error:
        raise SetupError(f"not signed in. {_reason(error)}") from None


def _has_browser() -> bool:
    try:
        return webbrowser.get().name not in ("www-browser", "links", "elinks", "lynx", "w3m")
    except webbrowser.Error:
        return False


async def _poll(
    context: oauth.StepContext,
    discovery: oauth.Discovery,
    client: oauth.RegisteredClient,
    scopes: Sequence[str],
    offer: dict[str, Any],
) -> oauth.Tokens:
    page = offer.get("verification_uri_complete") or offer["verification_uri"]
    _say(f"To sign in, open this page on any device:\n  {page}\nThe code is {offer['user_code']}")
    interval, deadline = float(offer.get("interval", _POLL_SECONDS)), time.time() + float(offer["expires_in"])
    grant = {"grant_type": _DEVICE_GRANT, "device_code": offer["device_code"], "scope": None}
    while time.time() < deadline:
        await asyncio.sleep(interval)
        try:
            return await _STEPS.request_tokens(context, discovery, client, scopes, **grant)
        except oauth.OAuthError as error:
            if error.error_code == "slow_down" or isinstance(error, oauth.OAuthUnavailableError):
                interval += _POLL_SECONDS
            elif error.error_code != "authorization_pending":
                raise
    raise SetupError("not signed in: the code expired")


class _Callback(BaseHTTPRequestHandler):
    server: "_CallbackServer"

    def do_GET(self) -> None:
        if parse_qs(urlsplit(self.path).query).get("state") != [self.server.state]:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("content-type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"You can close this tab, and go back to the terminal.")
        self.server.answer = self.server.origin + self.path

    def log_message(self, format: str, *args: Any) -> None:
        """The address holds the code."""


class _CallbackServer(ThreadingHTTPServer):
    """Where the browser comes back to (RFC 8252, section 7.3)."""

    timeout = 0.1

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Callback)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.state = self.answer = ""

    async def visit(self, pending: oauth.PendingAuthorization) -> str:
        """Send the user to the provider, and give the address that they come back with."""
        if not is_secure(pending.url):
            raise SetupError("the provider's sign-in page is not at an https:// address")
        self.state, deadline = pending.state, time.time() + _BROWSER_SECONDS
        _say(f"Sign in with your browser. If it does not open, go to:\n  {pending.url}")
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[pending.url], daemon=True).start()
        while not self.answer:
            if time.time() > deadline:
                raise SetupError("not signed in: the browser did not come back")
            await asyncio.to_thread(self.handle_request)
        return self.answer
