"""Asking an identity provider: for its endpoints, and for a machine client's tokens."""

import base64
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

import httpx2

from .errors import Unreachable
from .hosts import is_secure

# A token is replaced this many seconds before it expires, or at half of a shorter life.
_RENEW_EARLY = 30.0


class Connection(Protocol):
    async def send(self, request: httpx2.Request, auth: Any) -> httpx2.Response: ...
    async def read(self, response: httpx2.Response) -> bytes: ...
    async def release(self, response: httpx2.Response) -> None: ...
    async def sleep(self, seconds: float) -> None: ...


class Asker(Protocol):
    """The client that needs a token. The provider is reached through its connection, and so its proxy."""

    @property
    def connection(self) -> Connection: ...
    @property
    def url(self) -> str: ...
    @property
    def timeout(self) -> float | None: ...


class ProviderError(Unreachable):
    """The identity provider did not answer, or refused, so the service saw nothing."""

    code: str | None = None
    """OAuth's `error`, such as `invalid_client`, if the provider refused."""
    status: int | None = None


async def ask(connection: Connection, url: Any, timeout: float | None, **request: Any) -> dict[str, Any]:
    """The JSON object that a provider answers with. With `data` or `json`, the request is a POST."""
    if not is_secure(url):
        raise ProviderError(f"The identity provider's address must start with https://, not {url!r:.200}")
    method = "POST" if request.keys() & {"data", "json"} else "GET"
    headers = {"accept": "application/json", "user-agent": "capsmith"} | request.pop("headers", {})
    extensions = {"timeout": httpx2.Timeout(timeout).as_dict()}
    try:
        # Not `build_request`: the HTTP client's own headers may be credentials for the service.
        sent = httpx2.Request(method, url, headers=headers, extensions=extensions, **request)
        response = await connection.send(sent, None)
        try:
            await connection.read(response)
        finally:
            await connection.release(response)
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        raise ProviderError(f"{url} did not answer: {str(error) or type(error).__name__}") from error
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if response.is_success and isinstance(answer, dict):
        return answer
    said = answer if isinstance(answer, dict) else {"error_description": "not a JSON object"}
    reason = ": ".join(str(said[key])[:300] for key in ("error", "error_description") if said.get(key))
    refusal = ProviderError(f"{url} answered {response.status_code} {reason}".strip())
    refusal.code, refusal.status = said.get("error"), response.status_code
    raise refusal


async def discover(connection: Connection, issuer: str, timeout: float | None) -> dict[str, Any]:
    """The issuer's metadata, by OpenID Connect Discovery or else by RFC 8414."""
    base = urlsplit(issuer.rstrip("/"))
    try:
        metadata = await ask(connection, f"{base.geturl()}/.well-known/openid-configuration", timeout)
    except ProviderError as error:
        if error.status != 404:
            raise
        other = base._replace(path=f"/.well-known/oauth-authorization-server{base.path}")
        metadata = await ask(connection, other.geturl(), timeout)
    if metadata.get("issuer") != issuer:
        raise ProviderError(f"The issuer calls itself {metadata.get('issuer')!r:.200}, not {issuer!r}")
    return metadata


def renewal_time(issued: float, lifetime: float) -> float:
    return issued + max(lifetime - _RENEW_EARLY, lifetime / 2)


class RenewingToken(ABC):
    """A token that expires. Of the threads and tasks that share it, one gets the next and the rest wait."""

    def __init__(self) -> None:
        self._token: str | None = None
        self._renew_at = 0.0
        self._renewing = threading.Lock()

    @abstractmethod
    async def _renew(self, client: Asker) -> tuple[str, float]:
        """A token, and its `renewal_time`."""

    async def get(self, client: Asker) -> str:
        # The wall clock, since the monotonic one stands still while a machine sleeps.
        while self._token is None or time.time() >= self._renew_at:
            if not self._renewing.acquire(blocking=False):  # Blocking would stop an event loop.
                await client.connection.sleep(0.02)
                continue
            try:
                self._token, self._renew_at = await self._renew(client)
                break
            finally:
                self._renewing.release()
        return self._token

    def discard(self, token: str | None) -> None:
        """The service refused it."""
        if token == self._token:
            self._renew_at = 0.0


class ClientCredentials(RenewingToken):
    """A machine client's tokens (RFC 6749, section 4.4), for a client's `token`."""

    def __init__(
        self,
        client_id: str,
        client_secret: str,
        *,
        issuer: str | None = None,
        token_url: str | None = None,
        scopes: Iterable[str] | str = (),
        parameters: Mapping[str, str] | None = None,
    ) -> None:
        """Nothing is sent until the first call.

        Args:
            client_id: As the provider registered it.
            client_secret: Sent to the provider alone.
            issuer: The provider, whose metadata names its token endpoint.
            token_url: That endpoint, in place of `issuer`.
            scopes: What to ask for.
            parameters: The rest of the token request. By default, `resource` is the service's URL.
        """
        super().__init__()
        if (issuer is None) == (token_url is None):
            raise ValueError("give either issuer or token_url")
        if not is_secure(issuer or token_url):
            raise ValueError("the provider's URL must start with https://, unless it is on loopback")
        if not (client_id.strip() and client_secret.strip()):
            raise ValueError("the client's id or secret is empty")
        self._id, self._secret = client_id.strip(), client_secret.strip()
        self._issuer, self._token_url = issuer, token_url
        self._scope = scopes if isinstance(scopes, str) else " ".join(scopes)
        self._parameters = parameters
        self._secret_in_form = False

    async def _renew(self, client: Asker) -> tuple[str, float]:
        connection, timeout = client.connection, client.timeout
        if self._issuer and not self._token_url:
            metadata = await discover(connection, self._issuer, timeout)
            self._token_url = metadata.get("token_endpoint")
        form = {"grant_type": "client_credentials"} | ({"scope": self._scope} if self._scope else {})
        form |= {"resource": client.url.rstrip("/")} if self._parameters is None else self._parameters
        try:
            answer = await ask(connection, self._token_url, timeout, **self._signed(form))
        except ProviderError as error:
            # A client is registered with one of the two ways, and no metadata says which.
            if error.code != "invalid_client" and error.status != 401:
                raise
            self._secret_in_form = not self._secret_in_form
            answer = await ask(connection, self._token_url, timeout, **self._signed(form))
        token, lifetime = answer.get("access_token"), str(answer.get("expires_in"))
        if not token or not isinstance(token, str):
            raise ProviderError(f"{self._token_url} answered without an access_token")
        seconds = float(lifetime) if lifetime.replace(".", "", 1).isdecimal() else math.inf
        return token, renewal_time(time.time(), seconds)

    def _signed(self, form: dict[str, str]) -> dict[str, Any]:
        if self._secret_in_form:
            return {"data": form | {"client_id": self._id, "client_secret": self._secret}}
        pair = f"{quote(self._id, safe='')}:{quote(self._secret, safe='')}"
        return {
            "data": form,
            "headers": {"authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"},
        }
