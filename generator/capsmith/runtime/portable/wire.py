"""The wire plan: how one capability travels over HTTP.

It is settled while the spec is bound. The server, both clients and the Cockpit are given it under these
names, so a new member reaches all of them by itself; `cockpit/assets/client/wire.ts` types it for TypeScript.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, TypeAlias

Location: TypeAlias = Literal["path", "query", "header", "part"]
Body: TypeAlias = Literal["json", "form", "multipart", "file", "text"]
Answer: TypeAlias = Literal["none", "json", "file", "text", "page", "sse", "ndjson"]

REDIRECTS = (301, 302, 303, 307, 308)
MEDIA_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "multipart": "multipart/form-data",
    "file": "application/octet-stream",
    "sse": "text/event-stream",
    "ndjson": "application/x-ndjson",
}


class Parameter(NamedTuple):
    """A field that travels outside any JSON body. A `part` belongs to a form."""

    key: str
    location: Location
    reads: str = "string"  # `file`, or what its text may stand for; see `text.from_text`.
    many: bool = False
    explode: bool = True  # False for a list that is sent once, joined by commas.
    style: Literal["brackets", "flat"] | None = None  # Written as `a[b][0]=c`, or as `b=c`.
    wire: str = ""  # Only where it differs from the key.
    filled: bool = False  # An empty list would be sent as nothing, and so read as a default that has items.
    segments: str = ""  # Of a path's value that keeps its slashes: `shelves/*/boxes/*`, or `**` for any.

    @property
    def name(self) -> str:
        return self.wire or self.key


class Paging(NamedTuple):
    """How to get from one page to the next. Each tuple but `first_only` is a path of keys into the output."""

    by: Literal["cursor", "last_item", "offset", "page", "url", "link"]
    items: tuple[str, ...] = ()
    input: str = ""  # The key of the input that selects a page.
    reads: str = "string"  # As that input's `Parameter.reads`.
    next: tuple[str, ...] = ()  # The cursor, the URL or the Link header. Under `last_item`, within the item.
    more: tuple[str, ...] = ()  # False on the last page.
    total: tuple[str, ...] = ()  # How many items there are.
    pages: tuple[str, ...] = ()  # How many pages there are.
    current: tuple[str, ...] = ()  # This page's number or offset.
    first: int = 0  # The first page's.
    backward: str = ""  # The input that asks for what comes before an item.
    first_only: tuple[str, ...] = ()  # Inputs that later pages leave out.


@dataclass(frozen=True)
class Wire:
    method: str
    path: str  # With the query that the route fixes, if any.
    _: KW_ONLY
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    media_type: str | None = None  # Of a JSON, text or file body, if it is not the usual one.
    other_media_types: tuple[str, ...] = ()  # For a file that has one of them, or a list as JSON Patch.
    body_key: str | None = None  # The field that is the whole body.
    open: bool = False  # Keys that the input does not declare travel too: in the body, or else the query.
    answer: Answer = "json"
    produces: tuple[str, ...] = ()  # The answer's media types, the preferred one first, if not the usual one.
    item_keys: tuple[tuple[str, ...], ...] = ()  # The required keys of each object that an event may hold.
    output_headers: tuple[Parameter, ...] = ()
    output_key: str | None = None  # The output's field that is the whole body.
    status: int = 200
    paging: Paging | None = None  # For an output of its own form. A `page` has a fixed one.
    security: tuple[
        tuple[str, ...], ...
    ] = ()  # Each set of credentials that it takes, if not just the token.
    timeout: float | None = None  # The seconds that the server gives a call.
    max_body: int | None = None  # In bytes, in place of the server's limit.
    receiver: bool = False  # The handler gets the body's own bytes too, and unknown query keys are ignored.
    idempotent: bool = False  # It takes an Idempotency-Key, so clients send one, and may send it again.
    not_modified: str | None = None  # The code of the error that a 304 stands for.
    deprecated: str | None = None  # What to use instead; empty if the spec does not say.
    deprecated_on: str | None = None  # Both are dates: 2027-06-30.
    sunset: str | None = None

    @property
    def redirects(self) -> bool:
        """The redirect is the answer, so no client follows it."""
        return self.status in REDIRECTS

    @property
    def key_input(self) -> str:
        """The key of the input that is the header Idempotency-Key, if the spec declares that itself."""
        headers = (one for one in self.parameters if one.location == "header")
        return next((one.key for one in headers if one.name.lower() == "idempotency-key"), "")

    @property
    def streams(self) -> bool:
        return self.answer in ("sse", "ndjson")
