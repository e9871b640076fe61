"""The document's operations, and their paths as routes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote

from capsmith.importer import swagger
from capsmith.importer.document import Document
from capsmith.importer.nodes import EXTENSION, Amended, Node, location_of, mapping, mappings, sequence, text
from capsmith.importer.path_parameters import declared_segments, name_and_segments
from capsmith.spec.placeholders import WRITTEN_PLACEHOLDER
from capsmith.spec.routes import METHODS, PLACEHOLDER

_HOST = re.compile(r"([\w-]+\.)+[A-Za-z]{2,}(:\d+)?(/|$)")
_KEPT_IN_PATH = "/!$&'()*+,;=:@"


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    method: str
    path: str  # With the document's own names in its placeholders.
    query: tuple[tuple[str, str], ...]  # What some documents write into the path, to tell operations apart.
    label: str
    server: str
    node: Node
    parameters: list[Node]
    patterns: dict[str, str]  # Of the placeholders that span segments.
    sent_as: set[str] = field(default_factory=set)  # The body's media types whose schemas the spec has.

    @property
    def segments(self) -> list[str]:
        return self.path.strip("/").split("/")


def read_operations(document: Document) -> Iterator[Operation]:
    for key, listed in mapping(document.root, "paths").items():
        if not key.startswith("x-"):
            item = document.follow(listed)
            if text(item, "$ref"):
                document.fail(item, "missing-operations", f"the operations of {key} cannot be read")
            yield from _of_item(document, key, item)


def webhook_items(document: Document) -> dict[str, Any]:
    """By name. Before OpenAPI 3.1, documents listed them under `x-webhooks`."""
    listed = {**mapping(document.root, "x-webhooks"), **mapping(document.root, "webhooks")}
    return {key: item for key, item in listed.items() if not key.startswith("x-")}


def read_webhooks(document: Document) -> Iterator[tuple[str, Operation]]:
    for key, listed in webhook_items(document).items():
        yield from ((key, operation) for operation in _of_item(document, "/", document.follow(listed)))


def _of_item(document: Document, path: str, item: Node) -> Iterator[Operation]:
    further = {**mapping(item, "additionalOperations"), **mapping(item, "x-oai-additionalOperations")}
    for method, node in {**item, **further}.items():
        if method.upper() in METHODS and isinstance(node, dict):
            yield _operation(document, path, item, method.upper(), document.follow(node))
        elif method in further:
            document.warn(item, "skipped", f"a spec has no method {method}, so this operation is left out")


def _operation(document: Document, key: str, item: Node, method: str, node: Node) -> Operation:
    declared = map(document.follow, (*sequence(item, "parameters"), *sequence(node, "parameters")))
    # An operation's parameter replaces the path's.
    parameters = list({(location_of(found), _identity(found)): found for found in declared}.values())
    parameters = [one for one in parameters if f"{EXTENSION}idempotency_key" not in one]
    if document.version == "2.0":
        responses = {status: document.follow(one) for status, one in mapping(node, "responses").items()}
        node, parameters = swagger.upgrade_operation(document.root, node, parameters, responses)
    if mapping(node, "callbacks"):
        document.warn(node, "skipped", "callbacks are requests that the API makes, so they are left out")
    key, patterns = _plain_placeholders(key, parameters)
    target, _, label = key.partition("#")
    path, _, query = target.partition("?")
    return Operation(
        method=method,
        path=_as_route(document, node, path),
        query=tuple(pair for pair in parse_qsl(query, keep_blank_values=True) if "{" not in "".join(pair)),
        label=label,
        server=_server(node) or _server(item) or _server(document.root),
        node=node,
        parameters=[_as_query(document, parameter) for parameter in parameters],
        patterns=patterns,
    )


def _plain_placeholders(path: str, parameters: list[Node]) -> tuple[str, dict[str, str]]:
    """The path with only a name in each placeholder, and the pattern of each that spans segments."""
    declared = {text(node, "name"): node for node in parameters if location_of(node) == "path"}
    patterns = {}

    def plain(found: re.Match[str]) -> str:
        name, segments = name_and_segments(found[1], set(declared))
        name = found[1] if found[1] in declared and not re.search("[/?#{]", found[1]) else name
        if segments := segments or declared_segments(declared.get(name, {}), path):
            patterns[name] = segments
        return f"{{{name}}}"

    return WRITTEN_PLACEHOLDER.sub(plain, re.sub(r"/\*\*$", "/{**}", path)), patterns


def _as_query(document: Document, parameter: Node) -> Node:
    """A form that is the whole query string reads like an object whose keys are the query's."""
    form = document.follow(mapping(parameter, "content").get("application/x-www-form-urlencoded"))
    if location_of(parameter) != "querystring" or not form:
        return parameter
    changes = {"in": "query", "name": text(parameter, "name") or "query", "content": {}}
    return Amended(parameter, changes | {"schema": form.get("schema") or {"type": "object"}})


def _identity(parameter: Node) -> str:
    name = text(parameter, "name")
    return name.lower() if location_of(parameter) == "header" else name


def _as_route(document: Document, node: Node, path: str) -> str:
    segments = path.strip().removeprefix("/").split("/")
    kept = [s for at, s in enumerate(segments, 1) if s not in (".", "..") and (s or at == len(segments))]
    pieces = PLACEHOLDER.split("/" + "/".join(kept).replace("}{", "_"))
    if len(kept) < len(segments) or "}{" in path:
        message = "a route has no empty segment, '.', '..' or adjacent parameters, so this path is respelled"
        document.warn(node, "changed", message)
    return "".join(f"{{{piece}}}" if at % 2 else _encoded(piece) for at, piece in enumerate(pieces))


def _encoded(literal: str) -> str:
    escaped = quote(literal, safe=_KEPT_IN_PATH)
    return re.sub("%25(?=[0-9A-Fa-f]{2})", "%", escaped).replace("/:", "/%3A")


def _server(node: Node) -> str:
    for server in mappings(node, "servers"):
        variables = mapping(server, "variables")
        url = text(server, "url").strip()
        for name in variables:
            url = url.replace(f"{{{name}}}", text(mapping(variables, name), "default") or f"{{{name}}}")
        return url.rstrip("/")
    return ""


def _usual_server(document: Document, found: Sequence[Operation]) -> str:
    (usual, _), *others = Counter(operation.server for operation in found).most_common()
    for operation in found if others else ():
        if operation.server != usual:
            message = f"a service has one URL, so give this operation its own: {operation.server or '/'}"
            document.warn(operation.node, "other-server", message)
    return usual


def url_and_prefix(document: Document, found: Sequence[Operation]) -> tuple[str, str, str]:
    """The default URL, the path that a relative server adds, and the start that all paths share."""
    url, added = _usual_server(document, found) if found else _server(document.root), ""
    if url.startswith("//") or _HOST.match(url):
        url = f"https://{url.removeprefix('//')}"
    if url and not re.match(r"[^/]*:|.*\{", url):
        path = re.split("[?#]", url)[0].removeprefix(".")
        added = _as_route(document, document.root, path).rstrip("/")
    if not re.fullmatch(r"https?://[^\s/?#{}]+[^\s?#{}]*", url):
        url = ""
    if document.is_own:
        return url, added, text(mapping(document.root, f"{EXTENSION}service"), "prefix")
    shared = ""
    for steps in zip(*(operation.segments[:-1] for operation in found), strict=False):
        # What names a resource belongs in the routes, even if all of them have it.
        if len(set(steps)) > 1 or not re.fullmatch(r"(?i)api|rest|public|v?\d[\w.-]*", steps[0]):
            break
        shared += f"/{steps[0]}"
    return url, added, shared
