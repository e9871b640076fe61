"""Which hosts and origins may reach the service. This stops a web page from using a visitor's network."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from capsmith.runtime.http.exchange import Exchange, Headers
from capsmith.runtime.portable.errors import Forbidden
from capsmith.runtime.portable.hosts import is_loopback
from capsmith.runtime.service import Service, SetupError

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Not before a top-level domain alone, under which anyone can have a site.
_WILDCARD = re.compile(r"(?<=://)\*\.(?=[^./:]+\.[^./:]|localhost\b)", re.IGNORECASE)
_SUBDOMAINS = rb"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*"


@lru_cache(maxsize=64)
def _host_name(header: bytes) -> str:
    text = header.decode("latin-1").lower()
    return text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]


def origin_of(url: str) -> str:
    """As a browser writes it."""
    try:
        parts = urlsplit(url.lower())
        default_port = parts.port == _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        parts, default_port = urlsplit(""), False
    if not parts.scheme or not parts.hostname or "*" in _WILDCARD.sub("", url, 1):
        examples = "https://app.example.com, or https://*.example.com for its subdomains"
        raise SetupError(f"an origin is one site's URL, such as {examples}, but {url!r} is not")
    host = parts.netloc.removesuffix(f":{parts.port}") if default_port else parts.netloc
    return f"{parts.scheme}://{host if host.isascii() else host.encode('idna').decode()}"


def _matcher(patterns: Iterable[bytes]) -> Callable[[bytes], object]:
    listed = [re.escape(pattern).replace(rb"\*", _SUBDOMAINS) for pattern in patterns]
    return re.compile(b"|".join(listed) or b"(?!)").fullmatch


class OriginGuard:
    def __init__(self, service: Service, origins: Iterable[str], *, check_host: bool) -> None:
        configured = (service.setting("ORIGINS") or "").replace(",", " ").split()
        self._origins = {origin_of(url).encode() for url in (*origins, *configured)}
        self._is_origin = _matcher(self._origins)
        self._is_host = _matcher(_host_name(origin.partition(b"://")[2]).encode() for origin in self._origins)
        self._check_host = check_host
        self._advice = f"To admit it, give its URL to --origin or {service.env_prefix}_ORIGINS."

    def names(self, origin: str) -> bool:
        return bool(self._is_origin(origin.encode()))

    def admit(self, exchange: Exchange) -> None:
        """Raise `Forbidden`, or add the CORS headers that the request has earned."""
        host = exchange.headers.get(b"host", b"localhost")
        if (
            self._check_host
            and not is_loopback(name := _host_name(host))
            and not self._is_host(name.encode())
        ):
            server = exchange.scope.get("server")
            if server and is_loopback(server[0]):
                raise Forbidden(f"This server does not answer for that Host. {self._advice}")
        origin = exchange.headers.get(b"origin")
        if origin and self._is_origin(origin):
            exchange.added += [
                (b"access-control-allow-origin", origin),
                (b"access-control-expose-headers", b"*"),
            ]
        elif origin is not None and origin.lower().partition(b"://")[2] != host.lower():
            raise Forbidden(f"This server does not answer that Origin. {self._advice}")
        if self._origins:
            exchange.added.append((b"vary", b"origin"))


def preflight(exchange: Exchange) -> Headers | None:
    """The answer's headers, if this admitted OPTIONS request is a CORS preflight."""
    method = exchange.headers.get(b"access-control-request-method")
    if method is None or b"origin" not in exchange.headers:
        return None
    return [
        (b"access-control-allow-methods", method),
        (b"access-control-allow-headers", exchange.headers.get(b"access-control-request-headers", b"")),
        (b"access-control-max-age", b"600"),
    ]
