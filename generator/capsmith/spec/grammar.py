"""Every key of the spec language. The loader and the editor schema are both made of these tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from capsmith.runtime.portable.checks import MAX_DIGITS, TEXT_FORMATS
from capsmith.runtime.portable.wire import REDIRECTS
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec import names
from capsmith.spec.model import Display, Effect, Location, Surface, Tone


@dataclass(frozen=True, slots=True)
class Kind:
    """What a value may be. Whatever is inside a mapping or a list is checked when it is read."""

    expected: str
    types: tuple[type, ...]  # Empty admits anything, null included.
    schema: Mapping[str, Any]
    choices: tuple[str | int, ...] = ()
    pattern: re.Pattern[str] | None = None
    bounds: tuple[float, float] | None = None
    spelled: bool = False  # A number or a boolean counts as the text that was typed: `version: 1.10`.

    def admits(self, value: Any) -> bool:
        if type(value) not in self.types:
            return not self.types
        if self.choices:
            return value in self.choices
        if self.pattern and type(value) is str:
            return self.pattern.fullmatch(value) is not None
        return self.bounds is None or self.bounds[0] <= value <= self.bounds[1]


@dataclass(frozen=True, slots=True)
class Key:
    kind: Kind
    doc: str
    required: bool = False


@dataclass(slots=True)
class Form:
    """A mapping with fixed keys."""

    name: str
    keys: Mapping[str, Key]
    required: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.required = tuple(name for name, key in self.keys.items() if key.required)


def reference(name: str) -> dict[str, Any]:
    return {"$ref": f"#/$defs/{name}"}


def _matching(expected: str, pattern: str) -> Kind:
    schema = {"type": "string", "pattern": f"^(?:{pattern})$"}
    return Kind(expected, (str,), schema, pattern=re.compile(pattern))


def _choice(*choices: str) -> Kind:
    return Kind(f"one of {', '.join(choices)}", (str,), {"enum": list(choices)}, choices)


def _between(low: int, high: int) -> Kind:
    schema = {"type": "integer", "minimum": low, "maximum": high}
    return Kind(f"a whole number from {low:,} to {high:,}", (int,), schema, bounds=(low, high))


def _status(low: int, high: int, *others: int) -> Kind:
    usual = _between(low, high)
    expected = f"{usual.expected}, or {', '.join(map(str, others))}"
    schema = {"anyOf": [usual.schema, {"enum": list(others)}]}
    return Kind(expected, (int,), schema, choices=(*range(low, high + 1), *others))


def _section(form: str) -> Kind:
    return Kind("a mapping", (YamlMap,), reference(form))


def _entries(value: Mapping[str, Any]) -> Kind:
    schema = {"type": "object", "patternProperties": {"^x-": {}}, "additionalProperties": value}
    return Kind("a mapping", (YamlMap,), schema)


def _list(item: Mapping[str, Any]) -> Kind:
    return Kind("a list", (YamlList,), {"type": "array", "items": item})


def _either(expected: str, *kinds: Kind) -> Kind:
    types = tuple(accepted for kind in kinds for accepted in kind.types)
    return Kind(expected, types, {"anyOf": [kind.schema for kind in kinds]})


ANYTHING = Kind("any value", (), {})
TEXT = Kind("text", (str,), {"type": ["string", "number", "boolean"]}, spelled=True)
LINE = Kind("one line of text", (str,), TEXT.schema, pattern=re.compile(r"\s*\S[^\n]*\n*"), spelled=True)
NAME = Kind("a name", (str,), {"type": "string"})
BOOLEAN = Kind("true or false", (bool,), {"type": "boolean"})
NUMBER = Kind(
    "a finite number",
    (int, float, str),  # A decimal's bound may be quoted, like its values.
    {"type": ["number", "string"], "pattern": f"^{TEXT_FORMATS['decimal'].pattern.pattern}$"},
    pattern=TEXT_FORMATS["decimal"].pattern,
    bounds=(-1.7976931348623157e308, 1.7976931348623157e308),
)
COUNT = _between(0, 2**63 - 1)
EXPRESSION = Kind("a type, such as 'string' or 'list<Book>'", (str,), reference("expression"))
SURFACE = _choice(*get_args(Surface))
TONE = _choice(*get_args(Tone))
AUTH_SCHEME = _choice("bearer", "basic")
HEADER_NAME = _matching("a header's name, such as X-API-Key", "[A-Za-z0-9!#$%&'*+.^_`|~-]+")
MEDIA_TYPE = _matching(
    "a media type, such as application/merge-patch+json",
    "[A-Za-z0-9.+_-]+/[A-Za-z0-9.+_-]+(?: ?;[ -~]*[!-~])?",
)
MEDIA_RANGE = _matching(
    "a media type or a range, such as text/csv or image/*",
    "[A-Za-z0-9.+_*-]+/[A-Za-z0-9.+_*-]+(?: ?;[ -~]*[!-~])?",
)
_MEDIA_TYPES = _either("a media type, or a list of them", MEDIA_RANGE, _list(MEDIA_RANGE.schema))
NAMES = _list(NAME.schema)
CARRIER = _either(
    "bearer, basic, {header: NAME} or {query: NAME}",
    AUTH_SCHEME,
    _section("header_auth"),
    _section("query_auth"),
)
_SECURITY = _list({"anyOf": [NAME.schema, NAMES.schema]})
FIELDS = _entries(reference("any_field"))

TYPE_NAME = _matching("letters, digits and '_', starting with a letter", "[A-Za-z][A-Za-z0-9_]*")
ERROR_CODE = _matching("snake case, such as book_not_found", names.SNAKE_CASE)
CAPABILITY_NAME = _matching(
    "'group.name' in snake case, such as books.get", rf"{names.SNAKE_CASE}(?:\.{names.SNAKE_CASE})+"
)
EVENT_NAME = _matching(
    "a letter and then at most 99 letters, digits and . : / _ -, such as invoice.paid",
    "[A-Za-z][A-Za-z0-9.:/_-]{0,99}",
)
PERMISSION_NAME = _matching("letters, digits and . : / _ -", "[A-Za-z0-9][A-Za-z0-9.:/_-]*")
FINDING_ID = _matching("an id that 'capsmith diff' printed", "[A-Z_]+-[0-9a-f]{10}")
ROLE_NAME = _matching("letters, digits and . : _ -", "[A-Za-z0-9][A-Za-z0-9.:_-]*")

_DURATION = Kind("a time, such as 30s", (str, int, float), {"type": ["string", "number"]})
_TENANT = _choice("optional", "required")
_DOC = {"doc": Key(TEXT, "A description, in Markdown.")}
_DESCRIBED = _DOC | {
    "deprecated": Key(_either("text or true", NAME, BOOLEAN), "What to use instead, or true."),
}
CONSTRAINTS = {
    "minimum": Key(NUMBER, "The least number allowed."),
    "maximum": Key(NUMBER, "The greatest number allowed."),
    "exclusiveMinimum": Key(NUMBER, "The number must be greater than this."),
    "exclusiveMaximum": Key(NUMBER, "The number must be less than this."),
    "multipleOf": Key(NUMBER, "The number must be a multiple of this."),
    "scale": Key(_between(0, MAX_DIGITS), "The most digits that a decimal may have after its point."),
    "minLength": Key(COUNT, "The fewest characters allowed."),
    "maxLength": Key(COUNT, "The most characters allowed."),
    "pattern": Key(TEXT, "A regular expression that must match somewhere in the text. No look-around."),
    "format": Key(LINE, "A JSON Schema format, such as email. It is documented, not checked."),
    "minItems": Key(COUNT, "The fewest items allowed."),
    "maxItems": Key(COUNT, "The most items allowed."),
    "uniqueItems": Key(BOOLEAN, "Refuse a list that repeats an item."),
}
_INHERITED = {
    "default": Key(ANYTHING, "The value that the server uses when the field is left out."),
    "secret": Key(BOOLEAN, "Keep the value out of logs, errors, reprs and audit records."),
    "display": Key(_choice(*get_args(Display)), "How tables and cards show the value."),
}
_PLACED = {
    "optional": Key(BOOLEAN, "The field may be absent. That is not the same as null."),
    "wire": Key(LINE, "The name in JSON, a query or a header, when it is not the field's own."),
    "in": Key(_choice(*get_args(Location)), "Where the field travels over HTTP. 'body' is the whole body."),
    "explode": Key(BOOLEAN, "False joins a list in a query with commas, and does not repeat its key."),
    "style": Key(
        _choice("brackets", "flat"),
        "Write a record, map or list in a query or a form as a[b][0]=c; or a map in a query as b=c.",
    ),
}
_ASKED = {
    "blank": Key(LINE, "What leaving the input out means, in a few words, such as 'all tenants'."),
    "schema_from": Key(_section("schema_from"), "The read whose JSON Schema gives a form this map's fields."),
}
_TYPED = {"type": Key(EXPRESSION, "A type expression.", required=True)} | CONSTRAINTS
_ENUM = {
    "enum": Key(
        _list({"type": ["string", "integer", "null"]}),
        "The values: all text, or all integers.",
        required=True,
    ),
    "tones": Key(_entries(TONE.schema), "The colour of each value's badge."),
}
_RECORD = {
    "fields": Key(FIELDS, "Each field's name, with its type or its details."),
    "extends": Key(NAME, "A record whose fields come first."),
    "open": Key(BOOLEAN, "Keep unknown keys, which are otherwise refused."),
    "columns": Key(NAMES, "The fields that a table shows."),
    "key": Key(NAME, "The field that identifies a row."),
    "actions": Key(_list(reference("action")), "The calls that the Cockpit offers on such a record."),
}

FIELD = Form("field", _TYPED | _DESCRIBED | _INHERITED | _PLACED | _ASKED)
ENUM_FIELD = Form("enum_field", _ENUM | _DESCRIBED | _INHERITED | _PLACED | _ASKED)
RECORD_FIELD = Form("record_field", _RECORD | _DESCRIBED | _INHERITED | _PLACED | _ASKED)
ALIAS = Form("alias", _TYPED | _DESCRIBED | _INHERITED)
ENUM = Form("enum", _ENUM | _DESCRIBED | _INHERITED)
RECORD = Form("record", _RECORD | _DESCRIBED)
UNION = Form(
    "union",
    {
        "union": Key(_entries(NAME.schema), "Each value of the tag, with its record.", required=True),
        "tag": Key(LINE, "The key that says which variant a value is.", required=True),
    }
    | _DESCRIBED,
)
# A declaration takes the form of the first of these keys that it has.
FIELD_FORMS = {"enum": ENUM_FIELD, "fields": RECORD_FIELD, "extends": RECORD_FIELD, "type": FIELD}
TYPE_FORMS = {"union": UNION, "enum": ENUM, "fields": RECORD, "extends": RECORD, "type": ALIAS}
OUTPUT_FORMS = {"fields": RECORD, "extends": RECORD}

ACTION = Form(
    "action",
    {
        "call": Key(NAME, "The capability to offer.", required=True),
        "title": Key(LINE, "The words on its button."),
        "input": Key(_entries(NAME.schema), "Inputs of the call, each with the field that fills it."),
        "ask": Key(_entries(NAME.schema), "A map of the call, with the field that names the entry to add."),
        "when": Key(_entries({}), "Fields, with the values that they must have for it to be offered."),
        "switch": Key(NAME, "A boolean field to show as a switch, which sends the opposite value."),
    },
)
SCHEMA_FROM = Form(
    "schema_from",
    {
        "call": Key(NAME, "A read. It gets the form's inputs of the same names.", required=True),
        "field": Key(NAME, "The field of its answer that holds the schema. By default the whole answer."),
    },
)
ERROR = Form(
    "error",
    {
        "status": Key(_status(400, 599, 304), "The HTTP status.", required=True),
        "fields": Key(FIELDS, "What the problem document carries besides its own members."),
    }
    | _DOC,
)
EVENT = Form(
    "event",
    {
        "summary": Key(LINE, "What has happened, in one line.", required=True),
        "payload": Key(
            _either("a type, or a mapping with 'fields'", EXPRESSION, _section("record")),
            "What it carries: a type expression, or a mapping with 'fields'.",
            required=True,
        ),
        "envelope": Key(BOOLEAN, "False sends the payload as the whole body, and not under 'data'."),
    }
    | _DESCRIBED,
)
EXAMPLE = Form(
    "example",
    {
        "name": Key(LINE, "What the example shows."),
        "input": Key(Kind("a mapping", (YamlMap,), {"type": "object"}), "The input, as JSON has it."),
        "output": Key(ANYTHING, "A subset of the answer. For a stream, the list of its items."),
        "error": Key(NAME, "The code of the error that this input gets."),
    },
)
_DATE = _matching("a date, such as 2027-06-30", "[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SIZE_TEXT = _matching("", r"[0-9]{1,20}(?:\.[0-9]{1,20})?\s*(?:[KMGTkmgt][Ii]?)?[Bb]?")
_SIZE = replace(_either("a size, such as 500 kB or 1 GiB", COUNT, _SIZE_TEXT), pattern=_SIZE_TEXT.pattern)
PAGE_SIZE = Form(
    "page_size",
    {
        "default": Key(
            _between(1, 1_000_000), "The items in a page when no 'limit' is given. By default 50."
        ),
        "maximum": Key(_between(1, 1_000_000), "The largest 'limit'. By default 1,000."),
    },
)
PAGING = Form(
    "paging",
    {
        "by": Key(
            _choice("cursor", "last_item", "offset", "page", "url", "link"),
            "What selects the next page.",
            required=True,
        ),
        "items": Key(NAME, "Where the output has its list, such as data.items. By default the whole body."),
        "input": Key(NAME, "The input that selects a page."),
        "next": Key(NAME, "Where the output has the cursor or the URL; or an item's key, by default id."),
        "more": Key(NAME, "Where the output says whether there is more."),
        "total": Key(NAME, "Where the output counts the items of all pages."),
        "pages": Key(NAME, "Where the output counts the pages."),
        "current": Key(NAME, "Where the output has its own page number or offset."),
        "first": Key(_between(0, 1), "The first page's number or offset. By default page 1, and offset 0."),
        "backward": Key(NAME, "The input that asks for what comes before an item."),
        "first_only": Key(NAMES, "Inputs that only the first request may have."),
    },
)
FOREIGN_CODE = Kind("text or a whole number", (str, int), {"type": ["string", "integer"]})
ERROR_FORMAT = Form(
    "error_format",
    {
        "body": Key(
            Kind("a mapping", (YamlMap,), {"type": "object"}),
            "The JSON, with $code, $detail, $status, $title and $path.NAME as values.",
            required=True,
        ),
        "codes": Key(_entries(FOREIGN_CODE.schema), "What $code is for each error."),
        "other_code": Key(FOREIGN_CODE, "What $code is for the rest. By default their own code."),
        "media_type": Key(MEDIA_TYPE, "The Content-Type, if it is not application/json."),
    },
)
CAPABILITY = Form(
    "capability",
    {
        "summary": Key(LINE, "What it does, in one line.", required=True),
        "access": Key(NAME, "Who may call it: public, authenticated, or a permission.", required=True),
        "tenant": Key(_TENANT, "'required' refuses a caller who acts for no tenant."),
        "security": Key(
            _SECURITY, "The credentials that it takes: any one of these names or lists of names."
        ),
        "http": Key(NAME, "The method and route, such as GET /books/{isbn}. By default POST /group/name."),
        "status": Key(
            _status(200, 299, *REDIRECTS), "The status on success. By default 200, or 204 without output."
        ),
        "max_body": Key(_SIZE, "The largest request body, such as 1 GiB. By default the server's limit."),
        "page_size": Key(_section("page_size"), "The default and the maximum of a page's 'limit'."),
        "receiver": Key(BOOLEAN, "For webhooks: ctx.raw_body is set, and unknown query keys are ignored."),
        "deprecated_on": Key(_DATE, "The day from which it is deprecated, for the Deprecation header."),
        "sunset": Key(_DATE, "The day on which it will be removed, for the Sunset header."),
        "prefix": Key(NAME, "What comes before this route, in place of the service's prefix. / for nothing."),
        "encoding": Key(_choice("json", "form", "multipart"), "How the request's body is encoded."),
        "media_type": Key(
            _MEDIA_TYPES, "The Content-Type of a JSON, text or file body, or those it may have."
        ),
        "produces": Key(_MEDIA_TYPES, "The answer's media types, the preferred one first."),
        "paging": Key(_section("paging"), "How to get the next page of an output that is no page<T>."),
        "framing": Key(_choice("sse", "ndjson"), "How a stream's items are framed."),
        "effect": Key(
            _choice(*get_args(Effect)), "By default GET reads, DELETE destroys and the rest write."
        ),
        "timeout": Key(_DURATION, "How long a call may take, such as 30s. It then fails with status 504."),
        "idempotent": Key(BOOLEAN, "A write that is repeated with its Idempotency-Key runs only once."),
        "open": Key(BOOLEAN, "The input keeps unknown keys, which are otherwise refused."),
        "input": Key(_either("fields, or a record's name", FIELDS, NAME), "Fields, or a record's name."),
        "output": Key(
            _either("a type, or a mapping with 'fields'", EXPRESSION, _section("record")),
            "A type expression, page<T>, stream<T>, or a mapping with 'fields'.",
        ),
        "errors": Key(NAMES, "The declared errors that it may raise."),
        "error_format": Key(_section("error_format"), "The shape of its errors, if a protocol sets one."),
        "surfaces": Key(_list(SURFACE.schema), "Where it is offered. By default everywhere."),
        "cli": Key(_either("the command's words", NAME, NAMES), "Other words for its command."),
        "mcp": Key(
            _matching(
                "at most 64 letters, digits, '_' and '-'", f"[A-Za-z0-9_-]{{1,{names.MAX_TOOL_LENGTH}}}"
            ),
            "Another name for its tool.",
        ),
        "examples": Key(
            _list(reference("example")), "Calls with their answers, for docs, the mock and verify."
        ),
    }
    | _DESCRIBED,
)
HEADER_AUTH = Form("header_auth", {"header": Key(HEADER_NAME, "The header with the token.", required=True)})
QUERY_AUTH = Form("query_auth", {"query": Key(LINE, "The key of the query with the token.", required=True)})
MCP_PROMPTS = Form(
    "mcp_prompts",
    {
        "list": Key(NAME, "The capability behind prompts/list.", required=True),
        "get": Key(NAME, "The capability behind prompts/get.", required=True),
    },
)
AUTHOR = _matching(
    "a name, or one with an address: Acme <dev@acme.example>",
    r"[^\s<>\x00-\x1f\x7f-\x9f][^<>\x00-\x1f\x7f-\x9f\u2028\u2029]*"
    r"(?:<[A-Za-z0-9_+-]+(?:\.[A-Za-z0-9_+-]+)*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*>)?",
)
LINK_LABEL = _matching("up to 32 letters, digits and spaces", "[A-Za-z0-9][A-Za-z0-9 _-]{0,31}")
LINK = _matching("a URL that starts with http:// or https://", r"https?://[^\s<>\x00-\x1f\x7f-\x9f]+")
_PYTHON_NAME = _matching("a name such as acme-ledger", "[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?")
_NPM_NAME = _matching(
    "a lower-case name such as '@acme/ledger'", "(?:@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*"
)
PYTHON_PACKAGE = Form(
    "python_package", {"name": Key(_PYTHON_NAME, "What pip installs it as.", required=True)}
)
NPM_PACKAGE = Form("npm_package", {"name": Key(_NPM_NAME, "What npm installs it as.", required=True)})
PACKAGES = Form(
    "packages",
    {
        "python": Key(_section("python_package"), "The Python client."),
        "typescript": Key(_section("npm_package"), "The TypeScript client."),
        "cli": Key(_section("python_package"), "The command line and MCP server for customers."),
        "license": Key(NAME, "An SPDX expression, such as MIT or LicenseRef-Proprietary."),
        "authors": Key(_list(AUTHOR.schema), "Each a name, or Name <address>."),
        "links": Key(_entries(LINK.schema), "URLs by label: homepage, documentation, repository, issues."),
    },
)
SERVICE = Form(
    "service",
    {
        "name": Key(
            _matching("lower-case words joined by '-' or '_'", names.SERVICE_NAME),
            "The name of the command and of the generated packages.",
            required=True,
        ),
        "version": Key(LINE, "The version of this API, such as 1.0.0.", required=True),
        "summary": Key(LINE, "What the service does, in one line.", required=True),
        "prefix": Key(NAME, "What comes before every route, such as /api."),
        "handlers": Key(
            _matching("a Python package, such as shop.handlers", r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"),
            "The Python package with a module of handlers for each group.",
        ),
        "url": Key(
            _matching("a URL that starts with http:// or https://", r"https?://[^\s/?#]+[^\s?#]*"),
            "The server that clients call by default.",
        ),
        "imported": Key(BOOLEAN, "Whether this describes another server's API, from its OpenAPI document."),
        "auth": Key(CARRIER, "How the token travels. By default bearer."),
        "credentials": Key(_entries(CARRIER.schema), "Further secrets, each with how it travels."),
        "security": Key(_SECURITY, "The default of every capability that is not public."),
        "tenant": Key(_TENANT, "Every capability's default."),
        "errors": Key(NAMES, "Errors that every capability may raise."),
        "sign_in": Key(NAME, "A public capability that trades a one-time 'code' for a 'token'."),
        "sign_out": Key(NAME, "A capability that ends the caller's session."),
        "mcp_prompts": Key(_section("mcp_prompts"), "The capabilities that serve MCP prompts."),
        "packages": Key(
            _section("packages"), "The names, licence, authors and links of what customers install."
        ),
    }
    | _DOC,
)
SPEC = Form(
    "spec",
    {
        "capsmith": Key(
            Kind("1", (int,), {"const": 1}, bounds=(1, 1)),
            "The version of the spec language: 1.",
            required=True,
        ),
        "service": Key(_section("service"), "The service's name, version and summary.", required=True),
        "include": Key(NAMES, "Files with more declarations, from this file's folder: teams/*.yaml."),
        "groups": Key(_entries(LINE.schema), "Each group's summary."),
        "permissions": Key(_entries(TEXT.schema), "Each permission, with one sentence."),
        "roles": Key(_entries(NAMES.schema), "Each role, with its permissions."),
        "types": Key(_entries(reference("any_type")), "Records, enums, tagged unions and aliases."),
        "errors": Key(_entries(reference("error")), "The errors that capabilities may raise."),
        "events": Key(_entries(reference("event")), "The webhooks that the service sends to its customers."),
        "accept": Key(
            _entries(TEXT.schema), "Findings of 'capsmith diff' that are meant: id, and the reason."
        ),
        "capabilities": Key(
            _entries(reference("capability")), "Each operation, as group.name.", required=True
        ),
    },
)
INCLUDING = Form("spec", {**SPEC.keys, "capabilities": replace(SPEC.keys["capabilities"], required=False)})
INCLUDABLE = ("groups", "permissions", "types", "errors", "events", "capabilities")
INCLUDED = Form(
    "included", {name: replace(SPEC.keys[name], required=False) for name in ("capsmith", *INCLUDABLE)}
)
FORMS = (
    ERROR_FORMAT,
    *(SPEC, SERVICE, HEADER_AUTH, QUERY_AUTH, MCP_PROMPTS, CAPABILITY, PAGING, EXAMPLE, ERROR),
    *(PACKAGES, PYTHON_PACKAGE, NPM_PACKAGE),
    PAGE_SIZE,
    EVENT,
    *(ACTION, SCHEMA_FROM),
    *(RECORD, ENUM, UNION, ALIAS, FIELD, ENUM_FIELD, RECORD_FIELD),
)
