"""Rules for routes, one by one and together."""

import re
from urllib.parse import parse_qsl

from capsmith.diff.pairs import CapabilityPair, Specs, route
from capsmith.diff.rule import WIRE, Note, Notes, Rules
from capsmith.runtime.portable.checks import MEETS
from capsmith.runtime.portable.text import fits_segments
from capsmith.spec.model import Alternative, Capability, Enum, Primitive, Spec
from capsmith.spec.placeholders import ANY_SEGMENTS, WRITTEN_PLACEHOLDER, read_placeholder

rule = Rules("A route")
table_rule = Rules("Routes together")


def _shown(capability: Capability) -> str:
    return f"{capability.http.method} {capability.http.route}"


def _only_prefix_differs(specs: Specs, old: Capability, new: Capability) -> bool:
    if specs.old.service.prefix == specs.new.service.prefix:
        return False
    before = route(old).replace(f" {specs.old.service.prefix}", " ", 1)
    return route(old) != route(new) and before == route(new).replace(f" {specs.new.service.prefix}", " ", 1)


@table_rule("breaking", "service.prefix", WIRE)
def prefix_changed(specs: Specs) -> Notes:
    """The routes have another prefix."""
    old, new = specs.old.service.prefix, specs.new.service.prefix
    pairs = specs.capabilities.pairs if old != new else []
    if moved := [after.name for before, after in pairs if _only_prefix_differs(specs, before, after)]:
        yield Note(f"The routes' prefix changes from {old or '/'} to {new or '/'}.", capabilities=moved)


@table_rule("breaking", "capability.http", WIRE)
def route_shadowed(specs: Specs) -> Notes:
    """A new route takes requests that an old one answered: `/books/top`, where `top` was a valid `{id}`."""
    known = {route(capability) for capability in specs.old.on("http")}
    fresh: dict[tuple[str, int], list[Capability]] = {}
    for capability in specs.new.on("http"):
        if route(capability) not in known:
            fresh.setdefault((capability.http.method, capability.http.path.count("/")), []).append(capability)
    for old, kept in specs.capabilities.pairs:
        rivals = fresh.get((old.http.method, old.http.path.count("/")))
        # A parameter spans segments, so a route of any length may match.
        if old.http.route != old.http.target:
            rivals = [
                new for (method, _), listed in fresh.items() if method == old.http.method for new in listed
            ]
        if rivals and "{" in old.http.path and route(old) == route(kept):
            for new in rivals:
                if _takes_from(specs.old, old, new):
                    message = f"{_shown(new)} takes requests that went to {kept.name}, at {_shown(old)}."
                    yield Note(message, new.positions.get("http", new.position), capabilities=[kept.name])


def _servers(spec: Spec) -> dict[str, Capability]:
    return {route(capability): capability for capability in reversed(spec.on("http"))}


@table_rule("breaking", "capability.http", WIRE)
def route_taken_over(specs: Specs) -> Notes:
    """Another capability answers on a shared route: it comes first, or fixes a query that callers sent."""
    before, after = _servers(specs.old), _servers(specs.new)
    narrower = [new for shape, new in after.items() if new.http.query and shape not in before]
    for old, kept in specs.capabilities.pairs:
        if before.get(shape := route(old)) is old and shape == route(kept):
            keys = {p.name for p in old.http.parameters if p.location == "query"} | _fixed_keys(old)
            path = shape.partition("?")[0]
            rivals = [
                new for new in narrower if route(new).startswith(f"{path}?") and _fixed_keys(new) <= keys
            ]
            for new in (after.get(shape, kept), *rivals):
                if new is not kept:
                    message = f"{new.name} answers requests to {_shown(old)} in place of {kept.name}."
                    yield Note(message, new.positions.get("http", new.position), capabilities=[kept.name])


def _fixed_keys(capability: Capability) -> set[str]:
    return {key for key, _ in parse_qsl(capability.http.query, keep_blank_values=True)}


def _takes_from(spec: Spec, old: Capability, new: Capability) -> bool:
    """Whether some valid path of the old route fits the new one, which the router then prefers."""
    if old.http.route != old.http.target or new.http.route != new.http.target:
        return _takes_segments_from(*(_wildcards(one.http.route) for one in (old, new)))
    fields = {f"{{{p.name}}}": p.field for p in old.http.path_parameters}
    wins = None
    for before, after in zip(old.http.path.split("/"), new.http.path.split("/"), strict=True):
        old_texts, new_texts = (re.split(r"\{[^{}]*\}", segment) for segment in (before, after))
        if old_texts == new_texts:
            continue
        if len(new_texts) == 1 and before in fields:
            overlap = any(_could_be(found, after) for found in spec.alternatives(fields[before].type))
        elif len(old_texts) == 1 or len(new_texts) == 1:
            texts, literal = (new_texts, before) if len(old_texts) == 1 else (old_texts, after)
            overlap = literal.startswith(texts[0]) and literal.endswith(texts[-1]) and len(texts) > 1
        else:
            starts, ends = (sorted((old_texts[end], new_texts[end]), key=len) for end in (0, -1))
            overlap = starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
        if not overlap:
            return False
        if wins is None:
            wins = _rank(new_texts) >= _rank(old_texts)
    return bool(wins)


def _wildcards(route: str) -> str:
    return WRITTEN_PLACEHOLDER.sub(
        lambda found: read_placeholder(found[1])[1] or "*", route.partition("?")[0]
    )


def _takes_segments_from(old: str, new: str) -> bool:
    """The router prefers the narrower of two routes."""
    return fits_segments(old, new.replace(ANY_SEGMENTS, "*/*")) and old != new


def _rank(texts: list[str]) -> tuple[bool, int]:
    return len(texts) == 1, sum(map(len, texts))


def _could_be(found: Alternative, text: str) -> bool:
    match found:
        case Enum(values=values):
            return text in map(str, values)
        case Primitive("string", limits):
            return bool(text) and all(MEETS[keyword](text, bound) for keyword, bound in limits)
        case Primitive("boolean"):
            return text.lower() in ("true", "false")
        case Primitive("bytes"):
            return len(text) % 4 == 0
    return text.lstrip("+-")[:1].isdigit()


@rule("breaking", "capability.http capability.prefix", WIRE)
def route_changed(pair: CapabilityPair) -> Notes:
    """A capability has another method or path. The name of a path parameter does not count."""
    if route(pair.old) != route(pair.new) and not _only_prefix_differs(pair.specs, pair.old, pair.new):
        yield f"{pair.subject} moves from {_shown(pair.old)} to {_shown(pair.new)}."
