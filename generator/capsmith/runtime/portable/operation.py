"""How one capability travels. The server, the client and the CLI read the same declaration."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from .validation import Shape, shape_of


class Parameter(NamedTuple):
    """A field that travels as text, outside any JSON body. A `part` belongs to a form."""

    key: str
    location: Literal["path", "query", "header", "part"]
    reads: str = "string"  # What its text may stand for; see `text.from_text`.
    many: bool = False
    explode: bool = True
    style: Literal["brackets", "flat"] | None = None  # Written as `a[b][0]=c`, or as `b=c`.
    wire: str = ""  # Only where it differs from the key.
    filled: bool = False  # A list whose default is not empty, so leaving it out does not mean "none".

    @property
    def name(self) -> str:
        return self.wire or self.key


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    method: str
    path: str  # With the query that the route fixes, if any.
    _: KW_ONLY
    access: str
    effect: Literal["read", "write", "destroy"]
    input: Any
    parameters: tuple[Parameter, ...] = ()
    body: Literal["json", "form", "multipart", "file"] | None = None
    media_type: str | None = None  # Of a JSON or file body, if it is not the usual one.
    body_key: str | None = None  # The field that is the whole body.
    answer: Literal["none", "json", "file", "page", "sse", "ndjson"] = "json"
    output: Any = None  # For a stream, the type of one item.
    output_headers: tuple[Parameter, ...] = ()
    output_key: str | None = None  # The output's field that is the whole body.
    status: int = 200
    errors: tuple[str, ...] = ()
    tenant_required: bool = False
    surfaces: tuple[str, ...] = ("cli", "http", "mcp")

    @property
    def streams(self) -> bool:
        return self.answer in ("sse", "ndjson")

    @cached_property
    def input_shape(self) -> Shape:
        return shape_of(self.input)

    @cached_property
    def output_shape(self) -> Shape:
        return shape_of(self.output)


def by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}
