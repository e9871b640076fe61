"""The two requests that the SDK makes. No connection is kept, so a forked process shares none."""

import hashlib
import json
import re
import ssl
from contextlib import suppress
from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError

TIMEOUT = 10


class Failed(Exception):
    """`code` is Kairo's. It is None if something else answered, such as a proxy, or nothing did."""

    def __init__(self, reason: str, code: str | None = None) -> None:
        super().__init__(reason)
        self.code = code


class Server:
    def __init__(self, url: str, token: str) -> None:
        if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
            raise ValueError("Kairo needs a url such as https://kairo.example.com, or KAIRO_URL.")
        if not re.fullmatch(r"[!-~]+", token):
            raise ValueError("Kairo needs a token, or KAIRO_TOKEN. `kairo sessions create` makes one.")
        self.url = url.rstrip("/")
        self.fingerprint = hashlib.sha256(f"kairo_sdk {token}".encode()).hexdigest()[:32]
        self._authorization = f"Bearer {token}"
        # Without the handler for redirects, which would take the token to any host.
        self._opener = request.OpenerDirector()
        self._opener.add_handler(request.ProxyHandler())
        self._opener.add_handler(request.HTTPHandler())
        if url.startswith("https"):
            self._opener.add_handler(request.HTTPSHandler(context=ssl.create_default_context()))
        self._opener.add_handler(request.HTTPErrorProcessor())
        self._opener.add_handler(request.HTTPDefaultErrorHandler())

    def snapshot(self, etag: str | None) -> tuple[str, bytes] | None:
        """The new ETag and body, or None if nothing changed."""
        return self._exchange("snapshot", {"If-None-Match": etag} if etag else {})

    def record(self, batch: bytes) -> None:
        self._exchange("executions", {"Content-Type": "application/json"}, batch)

    def _exchange(
        self, path: str, headers: dict[str, str], body: bytes | None = None
    ) -> tuple[str, bytes] | None:
        headers = {"Authorization": self._authorization, "User-Agent": "kairo_sdk", **headers}
        try:
            sent = request.Request(f"{self.url}/api/{path}", body, headers)
            with self._opener.open(sent, timeout=TIMEOUT) as response:
                return response.headers.get("ETag", ""), response.read()
        except HTTPError as error:
            with error:
                if error.code == 304:
                    return None
                raise _refusal(error) from None
        except (OSError, HTTPException, ValueError) as error:
            raise Failed(str(getattr(error, "reason", error)) or type(error).__name__) from None


def _refusal(error: HTTPError) -> Failed:
    with suppress(OSError, HTTPException, ValueError, TypeError, KeyError):
        if error.headers.get_content_type() == "application/problem+json":
            problem = json.load(error)
            return Failed(problem["detail"], problem["code"])
    moved = f", pointing to {error.headers['Location']}" if "Location" in error.headers else ""
    return Failed(f"it answered {error.code}{moved}")
