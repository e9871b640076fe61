"""Credentials: which of those configured a call takes, how each is written, and keeping them out of sight."""

import base64
import logging
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias
from urllib.parse import quote

from .errors import Unauthenticated
from .text import header_text

# `bearer`, `basic`, `header` or `query`, and the name of the header or the query's key.
Carrier: TypeAlias = tuple[str, str]

TOKEN = "token"
HIDDEN = "[secret]"
_SHORTEST_HIDDEN = 8  # A shorter one would match all over an answer.


def check_credentials(declared: Mapping[str, Carrier], given: Mapping[str, str]) -> None:
    names = [name for name in declared if name != TOKEN]
    for name, value in given.items():
        if name not in names:
            raise ValueError(f"there is no credential {name!r}; the spec has: {', '.join(names) or 'none'}")
        if not isinstance(value, str) or not value.strip():
            raise ValueError(f"the credential {name!r} is empty: leave it out to call without it")


def choose(security: Iterable[tuple[str, ...]], given: Mapping[str, str]) -> tuple[str, ...]:
    """The first set that is complete, or else the token. Part of a set is never sent."""
    begun = [names for names in security if not given.keys().isdisjoint(names)]
    if complete := next((names for names in begun if given.keys() >= set(names)), None):
        return complete
    if begun and TOKEN not in given:
        missing = " and ".join(name for name in begun[0] if name not in given)
        raise Unauthenticated(
            f"The credentials {' and '.join(begun[0])} go together, but {missing} is not set."
        )
    return (TOKEN,) if TOKEN in given else ()


def spelled(name: str, scheme: str, secret: str) -> str:
    """As it stands in its header, or in the query."""
    if scheme == "basic":  # A password may end in a space.
        return "Basic " + base64.b64encode(secret.rstrip("\r\n").encode()).decode()
    if scheme == "query":
        return quote(secret.strip(), safe="")
    return header_text(name, f"Bearer {secret.strip()}" if scheme == "bearer" else secret.strip())


def with_query_key(target: str, key: str, encoded: str) -> str:
    path, _, query = target.partition("?")
    start = f"{quote(key, safe='')}="
    others = [pair for pair in query.split("&") if pair and not pair.startswith(start)]
    return f"{path}?{'&'.join([*others, start + encoded])}"


def _echoes(text: str) -> bytes:
    """A pattern for the text, however a server has escaped it for a URL or for JSON."""

    def either(found: re.Match[str]) -> str:
        sign = found[0]
        in_url = "".join(f"%(?:25)?{byte:02x}" for byte in sign.encode())
        return rf"(?:\\?{re.escape(sign)}|(?i:{in_url}|\\u{ord(sign):04x}))"

    return re.sub("[^A-Za-z0-9]", either, text).encode()


def _secret_half(pair: str) -> str:
    """Of `user:password`. An API that takes its key as the user leaves the password empty."""
    user, _, password = pair.partition(":")
    return password or user


def hide_query_keys(content: bytes, declared: Mapping[str, Carrier], given: Mapping[str, str]) -> bytes:
    """Servers repeat a request's URL in links and redirects."""
    for name, (scheme, key) in declared.items():
        if scheme == "query" and name in given:
            pattern = b"(%b)%b" % (_echoes(f"{key}="), _echoes(given[name].strip()))
            content = re.sub(pattern, rb"\1" + HIDDEN.encode(), content)
    return content


def hide_secrets(content: bytes, declared: Mapping[str, Carrier], given: Mapping[str, str]) -> bytes:
    """For a failure's text, in which a server may quote the credential that it refused."""
    content = hide_query_keys(content, declared, given)
    for secret in given.values():
        for text in (
            secret.strip(),
            _secret_half(secret.strip()),
            spelled("", "basic", secret).split()[-1],
        ):
            if len(text) >= _SHORTEST_HIDDEN:
                content = re.sub(_echoes(text), HIDDEN.encode(), content)
    return content


def hide_in_logs(key: str) -> None:
    """The HTTP library logs each URL."""
    _LOG_FILTER.keys.add(re.escape(quote(key, safe="")))
    logging.getLogger("httpx2").addFilter(_LOG_FILTER)


class _QueryFilter(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self.keys: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        pattern = rf"([?&](?:{'|'.join(self.keys)})=)[^&\s]*"
        record.msg, record.args = re.sub(pattern, rf"\1{HIDDEN}", record.getMessage()), None
        return True


_LOG_FILTER = _QueryFilter()
