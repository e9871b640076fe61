"""What is known of the issuer: its metadata and its signing keys."""

import asyncio
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic
from typing import Any

import httpx2
import jwt

from capsmith.runtime.log import logger
from capsmith.runtime.portable.oauth import ProviderError, ask, discover
from capsmith.runtime.portable.proxies import http_client
from capsmith.runtime.portable.transport import AsyncConnection

# Seconds.
TIMEOUT = 5  # For the metadata and the keys together.
MAX_AGE = 300  # Older keys are fetched again, so that one which was withdrawn stops counting.
PAUSE = 3  # After a fetch that failed, or that an unknown key asked for.


class Issuer:
    """One fetch runs at a time, in a thread: it then belongs to no call, and to no event loop."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.metadata: dict[str, Any] = {}
        self.keys: list[dict[str, Any]] = []  # As JWKs. Another list, once they have changed.
        self._fetching: Future[None] | None = None
        self._stale_at = self._paused_until = 0.0

    def keep_fresh(self) -> None:
        """Never waits: the keys at hand serve until new ones have come."""
        if monotonic() >= self._stale_at:
            self._start(pause=False)

    async def fetch_now(self) -> None:
        """Wait for the newest keys, unless the issuer was asked a moment ago. It may leave none."""
        if fetching := self._start(pause=bool(self.keys)):
            await asyncio.wrap_future(fetching)

    def _start(self, *, pause: bool) -> Future[None] | None:
        if self._fetching and not self._fetching.done():
            return self._fetching
        if monotonic() < self._paused_until:
            return None
        self._fetching = fetching = Future[None]()
        fetching.set_running_or_notify_cancel()  # So that no waiter cancels it for the others.
        threading.Thread(target=lambda: asyncio.run(self._fetch(fetching, pause)), daemon=True).start()
        return fetching

    async def _fetch(self, fetching: Future[None], pause: bool) -> None:
        try:
            async with http_client(httpx2.AsyncClient, self.url) as http, asyncio.timeout(TIMEOUT):
                await self._read(AsyncConnection(http))
            self._stale_at = monotonic() + MAX_AGE
        except Exception as error:
            pause, cause = True, str(error) or f"no answer within {TIMEOUT} seconds"
            logger.warning("cannot get the keys of %s: %s", self.url, cause)
        finally:
            self._paused_until = monotonic() + (PAUSE if pause else 0)
            fetching.set_result(None)

    async def _read(self, connection: AsyncConnection) -> None:
        metadata = await discover(connection, self.url, None)
        published = await ask(connection, metadata.get("jwks_uri"), None)
        keys = list(_signing_keys(published.get("keys")))
        if not keys:
            raise ProviderError("it publishes no public key for signatures")
        self.metadata = metadata
        if keys != self.keys:
            self.keys = keys


def _signing_keys(published: Any) -> Iterator[dict[str, Any]]:
    for key in published if isinstance(published, list) else ():
        if isinstance(key, dict) and key.get("kty") != "oct" and key.get("use", "sig") == "sig":
            with suppress(jwt.PyJWTError, ValueError, TypeError):  # One of an unknown kind spoils no other.
                jwt.PyJWK(key)
                yield key
