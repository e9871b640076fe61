"""Which addresses stay on this machine."""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_secure(url: object) -> bool:
    """Whether it is a URL that secrets may go to, and keys come from."""
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        host = parts.port != 0 and parts.hostname
    except ValueError:
        return False
    return bool(host and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host))))
