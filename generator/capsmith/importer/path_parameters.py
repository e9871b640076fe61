"""Which of a document's path parameters span segments."""

import re

from capsmith.importer.nodes import EXTENSION, Node, mapping, text
from capsmith.spec.placeholders import ANY_SEGMENTS, read_placeholder

# OpenAPI 3.2's, Azure's and GitHub's.
_KEEPS_SLASHES = ("allowReserved", "x-ms-skip-url-encoding", "x-multi-segment")
_RESOURCE_NAME = re.compile(r"\^((?:[\w-]+/\[\^/\]\+/)*[\w-]+/(?:\[\^/\]\+|\.[*+])(?:/[\w-]+)?)\$")


def name_and_segments(written: str, declared: set[str]) -> tuple[str, str]:
    """Of a placeholder, which may also hold a router's own constraint: `{id:[0-9]+}`."""
    name, segments = read_placeholder(written)
    if written in ("*", "**"):
        return "path", ANY_SEGMENTS
    if not segments and name not in declared and ":" in name[1:]:
        name, _, constraint = name.partition(":")
        spans = re.search(r"/|(?<!\\)\.[*+]", re.sub(r"\[\^[^\]]*\]", "", constraint))
        return name.strip(), ANY_SEGMENTS if spans else ""
    return name, ANY_SEGMENTS if segments.count(ANY_SEGMENTS) > 1 else segments


def declared_segments(parameter: Node, path: str) -> str:
    """The pattern that the parameter itself states, if it spans segments."""
    if own := text(parameter, f"{EXTENSION}segments"):
        return own
    schema = mapping(parameter, "schema") or parameter
    if found := _RESOURCE_NAME.fullmatch(text(schema, "pattern").replace("\\/", "/")):
        return re.sub(r"\.[*+]", ANY_SEGMENTS, found[1].replace("[^/]+", "*"))
    marked = any(parameter.get(key) is True for key in _KEEPS_SLASHES) or text(schema, "format") == "path"
    # Kubernetes' documents leave out the mark that its routes have.
    proxied = text(parameter, "name") == "path" and path.endswith("/proxy/{path}")
    return ANY_SEGMENTS if marked or proxied else ""
