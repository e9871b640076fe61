"""The service's own URL, as a caller sees it: through a proxy, or where it is mounted."""

from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.origins import OriginGuard, origin_of
from capsmith.runtime.portable.hosts import is_loopback, is_secure


class Addresses:
    def __init__(self, audiences: Iterable[str], guard: OriginGuard) -> None:
        self._urls = [one.rstrip("/") for one in audiences if is_secure(one)]
        # An audience may be a mere name, until the operator also calls it a public address.
        self._public = [url for url in self._urls if guard.names(origin_of(url))]
        self._guard = guard

    def base_url(self, exchange: Exchange) -> str:
        """Where the caller reaches the service. It rests on `Host`, so no token is ever judged by it."""
        host = quote((exchange.header("host") or "localhost").lower(), safe=":[]")
        root = quote(exchange.scope.get("root_path", "").rstrip("/"))
        named = [url for url in self._urls if urlsplit(url).netloc.lower() == host]
        if known := named or self._public:
            url = known[0].removesuffix("/mcp")
            return url if urlsplit(url).path else url + root
        local = is_loopback(host.rpartition(":")[0].strip("[]")) or is_loopback(host.strip("[]"))
        plain = exchange.scope["scheme"] == "http" and (local or self._guard.names(f"http://{host}"))
        return f"{'http' if plain else 'https'}://{host}{root}"

    def identifier(self, exchange: Exchange) -> str:
        """The `resource` (RFC 8707) that the command line and the Cockpit ask a token for."""
        base = self.base_url(exchange)
        return f"{base}/mcp" if f"{base}/mcp" in self._urls and base not in self._urls else base
