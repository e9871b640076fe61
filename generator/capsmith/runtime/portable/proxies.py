"""An HTTP client that is stopped only by a proxy which its own server needs."""

import ipaddress
import ssl
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)
_UNUSABLE = (ImportError, ValueError, httpx2.InvalidURL)


class _TlsOnDemand(ssl.SSLContext):
    """Reading the trusted certificates takes longer than a call, and only a redirect may need them."""

    @cached_property
    def _usual(self) -> ssl.SSLContext:
        return httpx2.create_ssl_context()

    def set_alpn_protocols(self, alpn_protocols: Iterable[str]) -> None:
        self._usual.set_alpn_protocols(alpn_protocols)

    def wrap_socket(self, *arguments: Any, **options: Any) -> ssl.SSLSocket:
        return self._usual.wrap_socket(*arguments, **options)

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return self._usual.wrap_bio(*arguments, **options)


def http_client(kind: type[Http], url: str, **options: Any) -> Http:
    """Raises `ValueError` if the proxy for this URL cannot be used."""
    if url.lower().startswith("http://"):
        options["verify"] = _TlsOnDemand(ssl.PROTOCOL_TLS_CLIENT)
    # httpx sets up every proxy in the environment at once, even one that NO_PROXY rules out.
    with suppress(*_UNUSABLE):
        return kind(**options)
    server, proxies = urlsplit(url), getproxies()
    scheme = server.scheme if server.scheme in proxies else "all"
    direct = proxy_bypass(server.netloc) or _in_networks(server.hostname or "", proxies.get("no", ""))
    proxy = None if direct else proxies.get(scheme)
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    transport: Any = httpx2.HTTPTransport if kind is httpx2.Client else httpx2.AsyncHTTPTransport
    try:
        return kind(transport=transport(proxy=proxy, verify=options.get("verify", True)), **options)
    except _UNUSABLE as error:
        # The proxy's URL is not quoted, since it may hold a password.
        cure = (
            "`pip install socksio`"
            if isinstance(error, ImportError)
            else "give an http(s):// or socks5:// URL"
        )
        raise ValueError(
            f"the proxy in {scheme.upper()}_PROXY cannot be used: {cure}, or put the host in NO_PROXY"
        ) from None


def _in_networks(host: str, no_proxy: str) -> bool:
    """httpx takes `10.0.0.0/8` and `::1` in NO_PROXY, and urllib does not."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return False
