"""Turning pages: from one page's output, as JSON, to the request for the next."""

import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urldefrag, urljoin

from .errors import ApiError
from .responses import unexpected
from .text import from_text, to_text
from .wire import Paging, Wire

_OWN_PAGES = Paging("cursor", items=("items",), input="cursor", next=("next_cursor",))
_LINK = re.compile(r'<([^<>]*)>((?:[^<"]|"[^"]*")*)')
_RELATIONS = re.compile(r';\s*rel\s*=\s*("[^"]*"|[^\s;,]*)', re.IGNORECASE)


def first_turn(wire: Wire, input: dict[str, Any]) -> "Turn":
    return Turn(wire.paging or _OWN_PAGES, input)


def value_at(document: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def with_value(document: Any, path: tuple[str, ...], value: Any) -> Any:
    if not path:
        return value
    return (document or {}) | {path[0]: with_value(value_at(document, path[:1]), path[1:], value)}


def _refusal(reason: str) -> ApiError:
    return unexpected(200, {}, b"", reason)


def next_url(current: str, given: str) -> str:
    """Credentials go along, so it must be at the same origin."""
    import httpx2  # A command that runs locally never needs it.

    try:
        ours, theirs = httpx2.URL(current), httpx2.URL(urldefrag(urljoin(current, given)).url)
    except (ValueError, httpx2.InvalidURL):
        raise _refusal("The URL of the next page cannot be read.") from None
    if (ours.scheme, ours.host, ours.port, b"") != (theirs.scheme, theirs.host, theirs.port, theirs.userinfo):
        origin = f"{theirs.scheme}://{theirs.netloc.decode()}"
        raise _refusal(f"The next page is at another origin, {origin}, which is never followed.")
    return str(theirs)


@dataclass(frozen=True)
class Turn:
    """The request for one page."""

    paging: Paging
    input: dict[str, Any]
    url: str | None = None  # In place of the path and the query.
    _number: int = 0
    _fetched: int = 0  # The items of the pages before.
    _before: list[Any] | None = None
    _seen: dict[str, int] = field(default_factory=dict)  # Each cursor, with the page that it asked for.

    def items(self, output: Any) -> list[Any]:
        items = value_at(output, self.paging.items)
        if not isinstance(items, list | None) or (self.paging.items and not isinstance(output, dict | None)):
            raise _refusal("The answer holds no list of items.")
        if items and items == self._before and self.paging.by in ("offset", "page"):
            raise _refusal("The server gave the same page again, so its pages would never end.")
        return items or []

    def has_more(self, output: Any) -> bool:
        return self._step(output) is not None

    def following(self, output: Any) -> "Turn | None":
        if (step := self._step(output)) is None:
            return None
        items = self.items(output)
        return replace(self.to(*step), _fetched=self._fetched + len(items), _before=items)

    def to(self, key: str, value: Any) -> "Turn":
        """The next page's, which has this value for an input, or as its URL if there is no `key`."""
        text = to_text(value) if key else _from_page(self.url or "", to_text(value))
        number = self._number + 1
        if key in self.input:
            self._seen.setdefault(to_text(self.input[key]), self._number)
        if self._seen.setdefault(text, number) != number:
            raise _refusal("The server gave the same cursor again, so its pages would never end.")
        if not key:
            return replace(self, url=text, _number=number)
        kept = {name: given for name, given in self.input.items() if name not in self.paging.first_only}
        return replace(self, input=kept | {key: from_text(text, self.paging.reads, key)}, _number=number)

    def _step(self, output: Any) -> tuple[str, Any] | None:
        paging, items = self.paging, self.items(output)

        def stated(path: tuple[str, ...]) -> Any:
            return value_at(output, path) if path else None

        if stated(paging.more) is False:
            return None
        if paging.by in ("cursor", "url", "link"):
            found = _next_link(stated(paging.next)) if paging.by == "link" else stated(paging.next)
            if not found and stated(paging.more):
                raise _refusal("The answer says that there is more, but not where it goes on.")
            return (paging.input, found) if found else None
        if not items:
            return None
        if paging.by == "last_item":
            backward = self.input.get(paging.backward) is not None and self.input.get(paging.input) is None
            if (found := value_at(items[0 if backward else -1], paging.next)) is None:
                raise _refusal(
                    f"An item has no {'.'.join(paging.next)}, which the next page is asked for by."
                )
            return paging.backward if backward else paging.input, found
        at = _count(stated(paging.current), _count(self.input.get(paging.input), paging.first))
        step, before = (len(items), at - paging.first) if paging.by == "offset" else (1, self._fetched)
        # A total that is less than what has come is no total: some servers send 0 or -1 for unknown.
        if _count(stated(paging.total), -1) == before + len(items):
            return None
        passed = max(at - paging.first, self._number) + 1
        return None if 0 < _count(stated(paging.pages), 0) <= passed else (paging.input, at + step)


def _from_page(page: str, given: str) -> str:
    """A relative URL starts from the page that gave it, whose own URL may be relative too."""
    if re.match("(?i)/|[a-z][a-z0-9+.-]*:", given):
        return given
    path = re.split("[?#]", page)[0]
    return (path if given.startswith("?") else path[: path.rfind("/") + 1]) + given


def _count(value: Any, otherwise: int) -> int:
    text = to_text(value)
    return int(text) if re.fullmatch("[0-9]{1,20}", text) else otherwise


def _next_link(header: Any) -> str | None:
    for url, parameters in _LINK.findall(header) if isinstance(header, str) else ():
        if (found := _RELATIONS.search(parameters)) and "next" in found[1].strip('"').lower().split():
            return str(url)
    return None
