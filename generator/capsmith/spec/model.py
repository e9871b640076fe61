"""The finished model of a spec: resolved, checked and bound. Emitters and `diff` read nothing else.

Each client language derives its names from these, in a module such as `python_names.py`. Positions never
take part in comparisons.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, TypeAlias

from capsmith.runtime.portable.checks import json_identity
from capsmith.runtime.portable.credentials import TOKEN, Carrier
from capsmith.runtime.portable.wire import Wire
from capsmith.source.diagnostics import Diagnostic, Position
from capsmith.spec.names import class_name, pascal

PrimitiveName: TypeAlias = str  # A key of `scalars.SCALARS`, "file" or "json".
Location: TypeAlias = Literal["path", "query", "header", "body"]
Effect: TypeAlias = Literal["read", "write", "destroy"]
Surface: TypeAlias = Literal["cli", "http", "mcp"]
Display: TypeAlias = Literal["long_text", "diff", "badge", "age", "report", "verdict"]
Tone: TypeAlias = Literal["good", "info", "warning", "bad", "muted"]
Security: TypeAlias = tuple[tuple[str, ...], ...]  # Each set of credentials that admits a caller.
# JSON Schema's keywords and values, sorted by keyword: (("maxLength", 200), ("minLength", 1)).
Constraints: TypeAlias = tuple[tuple[str, Any], ...]


def _position() -> Any:
    return field(default=Position(), compare=False, repr=False)


def _key_positions() -> Any:
    """Where each key of the declaration stands, such as `access` or `minLength`."""
    return field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Primitive:
    name: PrimitiveName
    constraints: Constraints = ()


@dataclass(frozen=True, slots=True)
class Named:
    """A key of `Spec.types`. An alias that a field constrains further is replaced by its merged type."""

    name: str


@dataclass(frozen=True, slots=True)
class ListOf:
    item: "TypeRef"
    constraints: Constraints = ()


@dataclass(frozen=True, slots=True)
class MapOf:
    value: "TypeRef"


@dataclass(frozen=True, slots=True)
class OneOf:
    """An untagged union; the first match wins. No member is a `OneOf`, and null comes last."""

    members: "tuple[TypeRef, ...]"


@dataclass(frozen=True, slots=True)
class Constant:
    """The type of a tag inside one variant of a tagged union."""

    value: str


TypeRef: TypeAlias = Primitive | Named | ListOf | MapOf | OneOf | Constant
NULL = Primitive("null")
FILE = Primitive("file")
JSON = Primitive("json")


@dataclass(frozen=True, slots=True)
class Default:
    """Boxed JSON, so that a default of null differs from none."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Default) and json_identity(self.value) == json_identity(other.value)

    def __hash__(self) -> int:
        return hash(json_identity(self.value))


@dataclass(frozen=True, slots=True)
class SchemaSource:
    """The read whose answer, or a field of it, is the JSON Schema of an input."""

    call: str
    field: str | None
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Action:
    """A call that the Cockpit offers on a record. A field of the record is a dotted path of names."""

    call: str
    title: str
    input: Mapping[str, str]  # An input's name -> the field that fills it.
    ask: Mapping[str, str]  # A map's name -> the field that holds the key of its new entry.
    when: Mapping[str, Any]  # A field -> the value that it must have.
    switch: str | None
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    """`doc`, `default`, `secret` and `display` include what the field inherits from an alias."""

    name: str
    type: TypeRef
    required: bool = True
    default: Default | None = None
    doc: str = ""
    deprecated: str | None = None  # What to use instead; empty if the spec only says `true`.
    secret: bool = False  # Also true for a list, map or union of a secret alias.
    display: Display | None = None
    blank: str = ""  # What leaving it out means, in words.
    schema_from: SchemaSource | None = None
    location: Location | None = None  # What `in` says. `Http` has where an input really travels.
    explode: bool = True
    style: Literal["brackets", "flat"] | None = None
    wire: str = ""  # In an HTTP body, query or header.
    # In the record as one JSON object: MCP, `--input`, examples, TypeScript, validation errors. It is
    # `wire`, except that a parameter whose wire name another input has too goes by its own name.
    key: str = ""
    in_error: bool = False  # Declared by an error, whose classes have members of their own.
    flag: str = ""  # Without the dashes.
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """What all named types share."""

    name: str
    # True when the spec did not name it: an inline `enum` or `fields`, a capability's input or output,
    # a page, an error's fields, or a variant with its tag.
    inline: bool = False
    doc: str = ""
    deprecated: str | None = None
    group: str = ""  # The only group that reaches it; empty if there are several, or none.
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Definition):
    fields: tuple[Field, ...] = ()  # All of them, inherited ones first.
    extends: str | None = None
    open: bool = False
    columns: tuple[str, ...] = ()  # Names of the fields that a table shows; empty leaves it to the view.
    row_key: str | None = None  # Name of the field that identifies a row (`key` in the spec).
    actions: tuple[Action, ...] = ()  # Not inherited.


@dataclass(frozen=True, slots=True, kw_only=True)
class Enum(Definition):
    values: tuple[str, ...] | tuple[int, ...] = ()
    tones: Mapping[str, Tone] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Variant:
    value: str
    record: str  # As the spec names it: `Card`.
    tagged: str  # The inline record that extends it with the tag as a required `Constant`: `PaymentCard`.
    position: Position = _position()


@dataclass(frozen=True, slots=True, kw_only=True)
class TaggedUnion(Definition):
    tag: str = ""  # The tag's name in JSON.
    variants: tuple[Variant, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Alias(Definition):
    """May contain itself only through a list, a map or a record."""

    type: TypeRef = JSON
    secret: bool = False


NamedType: TypeAlias = Record | Enum | TaggedUnion | Alias


@dataclass(frozen=True, slots=True, kw_only=True)
class Error:
    code: str
    status: int
    doc: str = ""
    record: str | None = None  # The inline record of its fields, if it has any.
    built_in: bool = False
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True)
class Parameter:
    field: Field
    location: Literal["path", "query", "header"]
    name: str  # The route's placeholder, the query's key or the header's name.


@dataclass(frozen=True, slots=True, kw_only=True)
class Http:
    """Bound for every capability, since the CLI takes its positional arguments from the route."""

    method: str
    path: str  # With the service's prefix. A placeholder may fill part of a segment: `/calls/{id}.json`.
    own_prefix: str | None = None  # What stands in `path` in place of the service's.
    query: str = ""  # What the route fixes, still encoded: `beta=true`.
    label: str = ""  # Tells apart capabilities that share a route. It is never sent.
    status: int
    encoding: Literal["json", "form", "multipart"] = "json"
    parameters: tuple[Parameter, ...] = ()  # Path parameters first, in the route's order.
    body_fields: tuple[Field, ...] = ()  # Members of an object body.
    whole_body: Field | None = None  # The `in: body` field; then `body_fields` is empty.
    output_headers: tuple[Field, ...] = ()
    whole_output: Field | None = None  # An output field with `in: body`; the others are then headers.
    wire: Wire  # The plan that the server and every client follow.

    @property
    def path_parameters(self) -> list[Parameter]:
        return list(takewhile(lambda one: one.location == "path", self.parameters))

    @property
    def target(self) -> str:
        return self.wire.path

    @property
    def route(self) -> str:
        """The target, with the pattern of each parameter that spans segments: `/files/{path=**}`."""
        route = self.target
        for one in self.wire.parameters:
            if one.segments:
                route = route.replace(f"{{{one.name}}}", f"{{{one.name}={one.segments}}}")
        return route

    @property
    def labelled_target(self) -> str:
        return f"{self.target}#{self.label}" if self.label else self.target


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    name: str = ""
    input: Mapping[str, Any] = field(default_factory=dict)  # By each field's `key`.
    output: Default | None = None  # A subset of the answer; for a stream, the list of its items.
    error: str | None = None
    position: Position = _position()


@dataclass(frozen=True, slots=True, kw_only=True)
class Capability:
    name: str
    group: str  # The name's first word.
    summary: str
    doc: str = ""
    deprecated: str | None = None
    access: str  # "public", "authenticated" or a permission.
    tenant_required: bool = False
    effect: Effect
    surfaces: frozenset[Surface]
    input: str  # Always a record: the one the spec names, or the inline `BooksGetInput`, even if empty.
    # `BooksGetInput`. Where the spec names a record as the input, this is a second name for its class.
    input_name: str
    shape: Literal["none", "value", "page", "stream"]
    output: TypeRef | None = None  # A page's inline `{items, next_cursor}` record; a stream's item.
    item: TypeRef | None = None  # The T of `page<T>` and `stream<T>`.
    paged_item: TypeRef | None = None  # An item of an output with `paging`, whose plan is in `http.wire`.
    secret_output: bool = False  # As `Field.secret`, for an output that no field holds.
    errors: tuple[str, ...] = ()  # Its own and then the service's, as codes.
    http: Http
    error_format: Mapping[str, Any] | None = None  # As the spec gives it.
    command: tuple[str, ...]  # ("books", "get")
    tool: str  # books_get
    handler: str  # books_get
    examples: tuple[Example, ...] = ()
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()

    def type_names(self) -> list[str]:
        """Those that its input and its output mention directly."""
        return [self.input, *(names_in(self.output) if self.output else ())]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """What the service sends to its customers' endpoints."""

    name: str
    summary: str
    doc: str = ""
    deprecated: str | None = None
    payload: TypeRef
    envelope: bool = True  # The body is `{type, timestamp, data}`, and not the payload itself.
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    name: str
    summary: str = ""  # From the optional top-level `groups`.
    capabilities: tuple[Capability, ...]


@dataclass(frozen=True, slots=True)
class Auth:
    scheme: str = "bearer"  # Or `basic`, or `header`.
    header: str = "Authorization"
    # The named ones; and `token`, if clients send it in the query. The server takes it as bearer too.
    credentials: Mapping[str, Carrier] = field(default_factory=dict)
    security: Security = ()  # Every capability's default, unless it is public.

    @property
    def carriers(self) -> Mapping[str, Carrier]:
        return {TOKEN: (self.scheme, self.header), **self.credentials}


@dataclass(frozen=True, slots=True)
class McpPrompts:
    """The two capabilities that serve MCP's `prompts/list` and `prompts/get`.

    `list` has no required input, and gives a list or a page of `{name, title?, description?,
    arguments: list<{name, description?, required}>}`. `get` takes `{name, arguments: map<string>}`
    and gives `{description?, messages: list<{role, content}>}`.
    """

    list: str
    get: str

    def __str__(self) -> str:
        return f"{self.list} and {self.get}"


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    email: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Packages:
    """What customers install: each package's name on its index, and what all of them say of themselves."""

    python: str
    typescript: str
    cli: str
    named: frozenset[str]  # Those of the three whose name the spec gives.
    license: str | None
    authors: tuple[Author, ...]
    links: tuple[tuple[str, str], ...]  # Labels and URLs.


@dataclass(frozen=True, slots=True, kw_only=True)
class Service:
    name: str
    version: str
    summary: str
    doc: str = ""
    prefix: str = ""
    handlers: str | None = None
    url: str | None = None
    imported: bool = False  # The spec describes another server's API, from its OpenAPI document.
    auth: Auth = Auth()
    errors: tuple[str, ...] = ()  # Codes that every capability, and `authenticate`, may raise.
    sign_in: str | None = None  # A public capability that trades a one-time `code` for a `token`.
    sign_out: str | None = None  # A capability without required input that ends the caller's session.
    mcp_prompts: McpPrompts | None = None
    packages: Packages
    package: str  # bookshop_api
    env_prefix: str  # BOOKSHOP
    position: Position = _position()
    positions: Mapping[str, Position] = _key_positions()


@dataclass(frozen=True, slots=True)
class Permission:
    name: str
    doc: str
    position: Position = _position()


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    permissions: tuple[str, ...]
    position: Position = _position()


@dataclass(frozen=True, slots=True)
class Acceptance:
    """A finding of `capsmith diff` that the spec's author means."""

    finding: str
    reason: str
    position: Position = _position()


@dataclass(frozen=True, kw_only=True)
class Spec:
    """All mappings keep the file's order. `errors` starts with the built-in ones."""

    path: str = field(compare=False)
    service: Service
    permissions: Mapping[str, Permission]
    roles: Mapping[str, Role]
    types: Mapping[str, NamedType]
    errors: Mapping[str, Error]
    capabilities: Mapping[str, Capability]
    groups: Mapping[str, Group]
    events: Mapping[str, Event]
    acceptances: Mapping[str, Acceptance] = field(default_factory=dict, compare=False)
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False)
    positions: Mapping[str, Position] = _key_positions()

    @cached_property
    def mentions(self) -> Mapping[str, list[str]]:
        """The `dependencies` of each type."""
        return {name: list(dependencies(definition)) for name, definition in self.types.items()}

    @cached_property
    def class_names(self) -> set[str]:
        """Those of the types and the errors, before any language escapes them."""
        return {*map(class_name, self.types), *map(pascal, self.errors)}

    def record(self, name: str) -> Record:
        record = self.types[name]
        assert isinstance(record, Record)
        return record

    def records(self, found: "Alternative") -> list[Record]:
        """A record itself, or each variant of a tagged union with its tag."""
        if isinstance(found, TaggedUnion):
            return [self.record(variant.tagged) for variant in found.variants]
        return [found] if isinstance(found, Record) else []

    def error_fields(self, error: Error) -> tuple[Field, ...]:
        return self.record(error.record).fields if error.record else ()

    def on(self, surface: Surface) -> list[Capability]:
        return [capability for capability in self.capabilities.values() if surface in capability.surfaces]

    def payload_types(self) -> list[str]:
        return [name for event in self.events.values() for name in names_in(event.payload)]

    def is_tool(self, capability: Capability) -> bool:
        """The two behind MCP's prompts reach a client as prompts only."""
        prompts = self.service.mcp_prompts
        serves_prompts = prompts is not None and capability.name in (prompts.list, prompts.get)
        return "mcp" in capability.surfaces and not serves_prompts

    def alternatives(self, ref: TypeRef) -> "list[Alternative]":
        """What a value of this type may be, in order, with aliases and untagged unions opened up."""
        if isinstance(ref, OneOf):
            return [found for member in ref.members for found in self.alternatives(member)]
        if not isinstance(ref, Named):
            return [ref]
        definition = self.types[ref.name]
        return self.alternatives(definition.type) if isinstance(definition, Alias) else [definition]

    def sole(self, ref: TypeRef) -> "Alternative | None":
        """The one thing that a value of this type is unless it is null; None where there are several."""
        found = [each for each in self.alternatives(ref) if each != NULL]
        return found[0] if len(found) == 1 else None

    def is_object(self, ref: TypeRef) -> bool:
        """Whether it is one kind of JSON object. MCP wraps any other output in `result`."""
        first, *others = self.alternatives(ref)
        return not others and (isinstance(first, Record | MapOf) or first == FILE)

    def nullable(self, ref: TypeRef) -> bool:
        return any(found in (NULL, JSON) for found in self.alternatives(ref))


Alternative: TypeAlias = Primitive | ListOf | MapOf | Constant | Record | Enum | TaggedUnion


def names_in(ref: TypeRef) -> Iterator[str]:
    """The named types that a type expression mentions."""
    if type(ref) is Named:
        yield ref.name
    elif type(ref) is ListOf:
        yield from names_in(ref.item)
    elif type(ref) is MapOf:
        yield from names_in(ref.value)
    elif type(ref) is OneOf:
        for member in ref.members:
            yield from names_in(member)


def dependencies(definition: NamedType) -> Iterator[str]:
    """The named types that a definition mentions directly."""
    match definition:
        case Record():
            if definition.extends:
                yield definition.extends
            for member in definition.fields:
                if type(member.type) is not Primitive:
                    yield from names_in(member.type)
        case TaggedUnion():
            yield from (variant.tagged for variant in definition.variants)
        case Alias():
            yield from names_in(definition.type)
