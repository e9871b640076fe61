"""Routes: what `http` may say, and which of them the server can offer together."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap
from capsmith.spec.placeholders import ANY_SEGMENTS, without_patterns
from capsmith.spec.reader import Namespace, Reader, describe

OPENAPI_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
# The further ones are those in public use that the server's HTTP parser knows.
METHODS = (
    *OPENAPI_METHODS,
    *("QUERY", "SEARCH", "REPORT", "PURGE", "LINK", "UNLINK", "MERGE"),
    *("COPY", "MOVE", "LOCK", "UNLOCK", "MKCOL", "PROPFIND", "PROPPATCH"),
)
PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")

WITHOUT_BODY = ("GET", "DELETE", "HEAD", "OPTIONS", "TRACE")
_NOT_IN_PATH = re.compile(r"[^A-Za-z0-9._~!$&'()*+,;=:@/%-]|%(?![0-9A-Fa-f]{2})")
PART_NAME = re.compile(r'[^"\\\x00-\x1f]+')
SERVED = re.compile(r"/(openapi\.json|mcp|healthz|cockpit(/.*)?)")
FRAMING_HEADERS = frozenset({"connection", "content-length", "content-type", "host", "transfer-encoding"})


class Route(NamedTuple):
    method: str
    path: str
    placeholders: tuple[str, ...] = ()
    valid: bool = True
    has_body: bool = True
    query: str = ""
    label: str = ""
    own_prefix: str | None = None
    segments: Mapping[str, str] = {}  # The pattern of each placeholder that spans segments.


def path_fault(path: str) -> tuple[str, str | None] | None:
    """What is wrong with a route's path, and a hint."""
    literal = PLACEHOLDER.sub("x", path)
    if not path.startswith("/"):
        return "a path starts with '/'", f"write /{path}"
    if "?" in literal:
        return "a path has no query", None
    if "/:" in literal or "<" in literal:
        return "a path parameter is written in braces", "write /books/{isbn}"
    if odd := _NOT_IN_PATH.search(literal):
        hint = "inside { }, quote the whole route" if odd[0] in "{}" else None
        return f"a path cannot hold {describe(odd[0])}", hint
    if "//" in literal or {".", ".."} & set(literal.split("/")):
        return "a path cannot have an empty segment, '.' or '..'", None
    if "}{" in path:
        return "nothing separates two parameters of this path", None
    return None


def read_prefix(reader: Reader, node: YamlMap) -> str:
    prefix: str = node.get("prefix", "").rstrip("/")
    if prefix and (fault := ("a prefix has no parameters", None) if "{" in prefix else path_fault(prefix)):
        reader.error(node.at("prefix"), "bad-route", *fault)
        return ""
    return prefix


class Routes:
    def __init__(self, reader: Reader, prefix: str) -> None:
        self._reader = reader
        self._prefix = prefix
        self._routes = Namespace(reader, "route", "give one of them another method or path with 'http'")

    def read(self, name: str, node: YamlMap) -> Route:
        prefix = read_prefix(self._reader, node) if "prefix" in node else self._prefix
        own = None if prefix == self._prefix else prefix
        return self._read(name, node, prefix)._replace(own_prefix=own)

    def _read(self, name: str, node: YamlMap, prefix: str) -> Route:
        default = Route("POST", f"{prefix}/{name.replace('.', '/')}", valid="http" not in node)
        if "http" not in node:
            return default
        method, _, path = node["http"].strip().replace("\t", " ").partition(" ")
        target, _, label = path.strip().partition("#")
        method, (path, _, query) = method.upper(), target.partition("?")
        path, segments = without_patterns(path)
        placeholders = tuple(PLACEHOLDER.findall(path))
        if not path:
            fault = "'http' is a method and a path", "write GET /books/{isbn}"
        elif method not in METHODS:
            fault = f"{describe(method)} is not a method", self._reader.suggest(method, METHODS) or ""
        elif len(set(placeholders)) < len(placeholders):
            fault = "the path names one parameter twice", ""
        elif any(pattern.count(ANY_SEGMENTS) > 1 for pattern in segments.values()):
            fault = "a parameter's pattern has ** once at most", ""
        elif _NOT_IN_PATH.search(query) or query.endswith("="):
            fault = (
                "a route's query holds only fixed values",
                "declare each query parameter as an input field",
            )
        elif found := path_fault(path):
            fault = found[0], found[1] or ""
        else:
            path = prefix + path if path != "/" else prefix or "/"
            has_body = method not in WITHOUT_BODY or "encoding" in node
            return Route(
                method, path, placeholders, has_body=has_body, query=query, label=label, segments=segments
            )
        self._reader.error(node.at("http"), "bad-route", *fault)
        return default

    def offer(self, name: str, route: Route, position: Position) -> None:
        """Put a route on the server."""
        if SERVED.fullmatch(route.path) and not route.label:
            hint = "choose another path with 'http', or give the service a 'prefix'"
            self._reader.error(position, "reserved-name", f"the server itself answers at {route.path}", hint)
        if route.valid:
            ending = (route.query and f"?{route.query}") + (route.label and f"#{route.label}")
            path = PLACEHOLDER.sub(lambda found: f"{{{route.segments.get(found[1], '')}}}", route.path)
            self._routes.claim(f"{route.method} {path}{ending}", name, position)
