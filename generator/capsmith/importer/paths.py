"""The document's operations, and their paths as routes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlsplit

from capsmith.importer.document import Document
from capsmith.importer.nodes import EXTENSION, Node, mapping, mappings, sequence, text
from capsmith.spec.routes import METHODS, PLACEHOLDER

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

    @property
    def segments(self) -> list[str]:
        return self.path.strip("/").split("/")


def operations(document: Document) -> Iterator[Operation]:
    for key, listed in mapping(document.root, "paths").items():
        if key.startswith("x-"):
            continue
        item = document.follow(listed)
        if text(item, "$ref"):
            document.fail(item, "missing-operations", f"the operations of {key} cannot be read")
        for method in item:
            if method.upper() in METHODS and isinstance(item[method], dict):
                node = document.follow(item[method])
                declared = map(
                    document.follow, (*sequence(item, "parameters"), *sequence(node, "parameters"))
                )
                # An operation's parameter replaces the path's.
                parameters = {(location_of(found), _identity(found)): found for found in declared}
                path, _, query = key.partition("#")[0].partition("?")
                fixed = [
                    pair for pair in parse_qsl(query, keep_blank_values=True) if "{" not in "".join(pair)
                ]
                server = _server(node) or _server(item) or _server(document.root)
                usable = _usable(document, node, path)
                yield Operation(
                    method.upper(),
                    usable,
                    tuple(fixed),
                    key.partition("#")[2],
                    server,
                    node,
                    list(parameters.values()),
                )
                if mapping(node, "callbacks"):
                    document.warn(
                        node, "skipped", "callbacks are requests that the API makes, so they are left out"
                    )
    if webhooks := mapping(document.root, "webhooks"):
        document.warn(webhooks, "skipped", "webhooks are requests that the API makes, so they are left out")


def location_of(parameter: Node) -> str:
    return text(parameter, "in").strip().lower()


def _identity(parameter: Node) -> str:
    name = text(parameter, "name")
    return name.lower() if location_of(parameter) == "header" else name


def _usable(document: Document, node: Node, path: str) -> str:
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
    url, added = _usual_server(document, found), ""
    if url.startswith("//"):
        url = f"https:{url}"
    if url.startswith(("/", ".")) and "{" not in url:
        added = _usable(document, document.root, urlsplit(url).path.removeprefix(".")).rstrip("/")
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
