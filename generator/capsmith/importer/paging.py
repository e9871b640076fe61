"""How an operation pages, where its parameters and its answer leave no doubt."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from capsmith.importer.drafts import Draft, Drafts, Fields, Member
from capsmith.spec.model import FILE, ListOf, Primitive, TypeRef

# Names are compared in lower case, with letters and digits only.
_ITEMS = "data|items|results?|values?|records|entries|resources|content|elements|hits|list|objects|rows"
_NOT_ITEMS = "errors|warnings|messages|links|included|unreachable|schemas|sort|facets"
_ENVELOPES = f"{_ITEMS}|embedded|response"
_ABOUT_PAGES = (
    r"(response|page|list)?meta(data)?|pagination|paging|pages?|(page|result)info|links|cursors?|next"
)
_CURSOR_INPUTS = (
    "(page|start|next|after)?cursor|(next)?pagetoken|(next|pagination|continuation|starting)token|continue"
    "|continuation|marker|bookmark|(page)?after|next|page|offset"
)
_CURSOR_OUTPUTS = "next(page)?(cursor|token)|endcursor|next|(next)?continuationtoken"
_ECHOES = "cursor|marker|(page|pagination)token|page|offset"  # In an answer, these may be the request's own.
_URLS = "(odata)?next(page)?(url|uri|link|href)"
_MORE = "has(more|next)(page|results|items)?|more|more(results|items)(available)?|istruncated"
_TOTAL = "total(count|items|results|elements|records|entries|size)?"
_PAGES = "total(number)?pages|(total)?pages?count|numpages|nbpages|pages"
_SIZES = "limit|perpage|pagesize|(page)?(size|limit)|count|maxresults|top|take|rows"
_COUNTS_FROM = re.compile(
    r"(?i)\b(?:(?:start|begin)\w* (?:at|from|with)|first page is|defaults? (?:is|to)) `?(0|1|zero|one)\b"
    r"|\b(0|1|zero|one)[- ](?:based|indexed)"
)


class _Found(NamedTuple):
    path: tuple[str, ...]
    member: Member

    @property
    def written(self) -> str:
        return ".".join(self.path)


def _plain(member: Member) -> str:
    name = re.sub("(?i)^x-(pagination-)?", "", member.wire) if member.location == "header" else member.wire
    return re.sub("[^a-z0-9]", "", name.lower())


def _is(member: Member, pattern: str) -> bool:
    return re.fullmatch(pattern, _plain(member)) is not None


def infer_paging(drafts: Drafts, method: str, request: Draft, output: Draft) -> dict[str, Any] | None:
    """The capability's `paging`."""
    record = drafts.record(request.ref)
    if record is None or method not in ("GET", "POST", "QUERY"):
        return None
    return _Listing(drafts, record.members, output.ref).paging(is_get=method == "GET")


class _Listing:
    def __init__(self, drafts: Drafts, inputs: list[Member], output: TypeRef) -> None:
        self._drafts = drafts
        wires = [member.wire for member in inputs]
        self._inputs = [one for one in inputs if one.location != "path" and wires.count(one.wire) == 1]
        members = self._members(output)
        whole = next((one for one in members if one.location == "body"), None)
        self._body = whole.type if whole else output
        self._headers = [_Found((one.wire,), one) for one in members if one.location == "header"]
        self._items = self._find_items()
        self._has_size = bool(self._inputs_like(_SIZES, "integer"))
        self._about = [*self._scalars(self._body, ()), *self._headers]

    def paging(self, *, is_get: bool) -> dict[str, Any] | None:
        if self._items is None:
            return None
        # Any other method may change something, so it takes a cursor to tell that it lists.
        ways = [self._by_cursor]
        if is_get:
            ways += [self._by_url, self._by_link, self._by_last_item, self._by_page, self._by_offset]
        found = next(filter(None, (way() for way in ways)), None)
        if found is None:
            return None
        stated = {
            "by": found["by"],
            "items": self._items.written,
            **found,
            "more": self._path(_MORE, "boolean"),
        }
        return {key: value for key, value in stated.items() if value not in ("", [])}

    def _members(self, ref: TypeRef) -> list[Member]:
        """Of the one record that it is, leaving aside null and the answers in other media types."""
        forms = [self._drafts.form(one) for one in self._in_json(ref)]
        return forms[0].members if len(forms) == 1 and isinstance(forms[0], Fields) else []

    def _in_json(self, ref: TypeRef) -> list[TypeRef]:
        return [one for one in self._drafts.non_null(ref) if one not in (FILE, Primitive("string"))]

    def _item_of(self, ref: TypeRef) -> TypeRef | None:
        found = self._in_json(ref)
        return found[0].item if len(found) == 1 and isinstance(found[0], ListOf) else None

    def _kind(self, member: Member) -> str:
        names = {one.name if isinstance(one, Primitive) else "" for one in self._drafts.non_null(member.type)}
        name = names.pop() if len(names) == 1 else ""
        return {"number": "integer", "uuid": "string", "bytes": "string"}.get(name, name)

    def _find_items(self) -> _Found | None:
        if self._item_of(self._body):
            return _Found((), Member(wire="", type=self._body))
        members = [one for one in self._members(self._body) if one.location != "header"]
        near = [_Found((one.wire,), one) for one in members]
        within = [
            _Found((outer.wire, one.wire), one)
            for outer in members
            if _is(outer, _ENVELOPES)
            for one in self._members(outer.type)
        ]
        for candidates in (near, within):
            lists = [one for one in candidates if self._item_of(one.member.type)]
            named = [one for one in lists if _is(one.member, _ITEMS)]
            likely = named or [one for one in lists if not _is(one.member, _NOT_ITEMS)]
            # Slack's list is called messages, and so are the notices beside Cloudflare's single result.
            if not likely and not any(_is(one, _ENVELOPES) for one in members):
                likely = [one for one in lists if _is(one.member, "messages")]
            if likely:
                return likely[0] if len(likely) == 1 else None
        return None

    def _scalars(self, ref: TypeRef, path: tuple[str, ...]) -> Iterator[_Found]:
        """What the answer says beside its items, and in the records that are about pages."""
        members = [one for one in self._members(ref) if one.location != "header"]
        yield from (_Found((*path, one.wire), one) for one in members if self._kind(one))
        for one in members if len(path) < 2 else ():
            if _is(one, _ABOUT_PAGES) or (self._items and (*path, one.wire) == self._items.path[:-1]):
                yield from self._scalars(one.type, (*path, one.wire))

    def _outputs(self, pattern: str, kind: str) -> list[_Found]:
        return [one for one in self._about if _is(one.member, pattern) and self._kind(one.member) == kind]

    def _path(self, pattern: str, kind: str = "integer") -> str:
        return next((one.written for one in self._outputs(pattern, kind)), "")

    def _inputs_like(self, pattern: str, *kinds: str) -> list[Member]:
        return [one for one in self._inputs if _is(one, pattern) and self._kind(one) in kinds]

    def _input(self, pattern: str, *kinds: str) -> Member | None:
        found = self._inputs_like(pattern, *kinds or ["integer"])
        return found[0] if len(found) == 1 else None

    def _is_url(self, found: _Found) -> bool:
        member, outer = found.member, [re.sub("[^a-z]", "", key.lower()) for key in found.path[:-1]]
        if _is(member, _URLS) or (_is(member, "href|url|uri|link") and outer[-1:] == ["next"]):
            return True
        formats = {
            dict(one.constraints).get("format")
            for one in self._drafts.non_null(member.type)
            if isinstance(one, Primitive)
        }
        says_so = re.search(r"(?i)\b(url|uri|link)\b", member.doc) and not re.search(
            "(?i)cursor|token", member.doc
        )
        return _is(member, "next(page)?") and bool(
            formats & {"uri", "url", "uri-reference"} or "links" in outer or says_so
        )

    def _by_cursor(self) -> dict[str, Any] | None:
        inputs = self._inputs_like(_CURSOR_INPUTS, "string", "integer")
        opaque = [one for one in inputs if self._kind(one) == "string" and not _is(one, "page|offset")]
        pairs = [
            (given, found)
            for given in inputs
            for found in self._outputs(f"next{_plain(given)}", self._kind(given))
        ]
        pairs += [
            (given, found)
            for given in inputs
            for found in self._outputs(_plain(given), "string")
            if self._kind(given) == "string" and self._leads_on(found)
        ]
        if len(opaque) == 1:
            pairs += [(opaque[0], found) for found in self._outputs(_CURSOR_OUTPUTS, "string")]
        for given, found in pairs:
            if not self._is_url(found):
                # Kubernetes refuses a version beside `continue`, which holds one already.
                pinned = [one.wire for one in self._inputs if _is(one, "resourceversion(match)?")]
                return {
                    "by": "cursor",
                    "input": given.wire,
                    "next": found.written,
                    "first_only": pinned if given.wire == "continue" else [],
                }
        return None

    def _leads_on(self, found: _Found) -> bool:
        says_so = re.search("(?i)next|more|subsequent|continu", found.member.doc)
        return not _is(found.member, _ECHOES) or bool(says_so) or "next" in found.path[:-1]

    def _by_url(self) -> dict[str, Any] | None:
        urls = (one for one in self._about if self._kind(one.member) == "string" and self._is_url(one))
        return next(({"by": "url", "next": one.written} for one in urls), None)

    def _by_link(self) -> dict[str, Any] | None:
        has_header = any(
            one.member.wire.lower() == "link" and self._kind(one.member) == "string" for one in self._headers
        )
        return {"by": "link"} if has_header else None

    def _by_last_item(self) -> dict[str, Any] | None:
        assert self._items
        given = self._input("startingafter|after(id)?", "string", "integer")
        # By itself, `after` may be a time, or count in another order than the list's.
        if given is None or not (
            _is(given, "startingafter")
            or (self._path(_MORE, "boolean") and not re.search("(?i)date|time", given.doc))
        ):
            return None
        item = self._item_of(self._items.member.type)
        for one in self._drafts.non_null(item) if item else ():
            if not any(
                member.wire == "id" and self._kind(member) == self._kind(given)
                for member in self._members(one)
            ):
                return None
        backward = self._input("endingbefore|before(id)?", self._kind(given))
        return {"by": "last_item", "input": given.wire, "backward": backward.wire if backward else ""}

    def _by_page(self) -> dict[str, Any] | None:
        if (given := self._input("page(number|num|no|index)?")) is None:
            return None
        ends = {"pages": self._path(_PAGES), "total": self._path(_TOTAL)}
        current = self._path("(current)?page(number|num|no|index)?|number")
        counted = any(ends.values()) or self._path(_MORE, "boolean")
        first = self._first(given)
        if not (counted or self._has_size) or (first is None and not (counted and self._minimum(given) != 0)):
            return None
        return {
            "by": "page",
            "input": given.wire,
            **ends,
            "current": current,
            "first": 0 if first == 0 else "",
        }

    def _by_offset(self) -> dict[str, Any] | None:
        total = self._path(_TOTAL)
        given = self._input("(page)?offset|skip|start(at|index)" + ("|start" if total else ""))
        if given is None or not (total or self._has_size):
            return None
        is_scim = self._path("itemsperpage") and _is(given, "startindex")
        first = 1 if is_scim or self._first(given) == 1 else ""
        return {"by": "offset", "input": given.wire, "total": total, "first": first}

    def _minimum(self, member: Member) -> Any:
        only = self._drafts.non_null(member.type)[0]
        return dict(only.constraints).get("minimum") if isinstance(only, Primitive) else None

    def _first(self, member: Member) -> int | None:
        """Where the document says that counting starts."""
        if member.default and member.default.value in (0, 1):
            return int(member.default.value)
        if found := _COUNTS_FROM.search(member.doc):
            return int((found[1] or found[2]).lower() in ("1", "one"))
        return 1 if self._minimum(member) == 1 else None
