"""A capability's sizes, dates and 3xx answers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from capsmith.runtime.portable.wire import Wire
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar
from capsmith.spec.definitions import deprecation
from capsmith.spec.model import Error, Http
from capsmith.spec.reader import Reader

_UNITS = {"": 1} | {
    prefix + infix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for infix, base in (("", 1000), ("i", 1024))
}
_LARGEST_BODY = 2**50


class PageSize(NamedTuple):
    default: int = 50
    maximum: int = 1000


def read_page_size(reader: Reader, node: YamlMap, shape: str) -> PageSize:
    usual = PageSize()
    if "page_size" not in node:
        return usual
    position = node.at_key("page_size")
    if shape != "page":
        reader.error(position, "bad-value", "only a page has a size", "make the output page<T>")
    given = reader.section(node["page_size"], grammar.PAGE_SIZE, position, "'page_size'")
    maximum = given.get("maximum", max(usual.maximum, given.get("default", 0)))
    size = PageSize(given.get("default", min(usual.default, maximum)), maximum)
    if size.default > size.maximum:
        reader.error(given.at("default"), "bad-value", f"the default is above the maximum, {maximum}")
        return usual
    return size


def with_options(reader: Reader, node: YamlMap, http: Http, errors: Iterable[Error]) -> Http:
    unchanged = [error.code for error in errors if error.status == 304]
    if unchanged[1:]:
        message = f"a 304 has no body, so no caller could tell {unchanged[0]} from {unchanged[1]}"
        reader.error(node.at("errors"), "bad-binding", message, "keep one of them")
    if http.wire.redirects:
        _check_redirect(reader, node, http)
    if "max_body" in node and http.wire.body is None:
        message = "this capability's request has no body to limit"
        reader.error(node.at_key("max_body"), "bad-binding", message, "remove it: downloads have no limit")
    since, sunset = _date(reader, node, "deprecated_on"), _date(reader, node, "sunset")
    if since and sunset and sunset < since:
        reader.error(node.at("sunset"), "bad-value", f"the sunset is before the deprecation, on {since}")
    advice = deprecation(node)
    options = {
        "max_body": _bytes(reader, node),
        "receiver": node.get("receiver", False),
        "idempotent": node.get("idempotent", False),
        "not_modified": next(iter(unchanged), None),
        "deprecated": "" if advice is None and (since or sunset) else advice,
        "deprecated_on": since,
        "sunset": sunset,
    }
    if advice is None and not any(options.values()):
        return http
    return replace(http, wire=replace(http.wire, **options))


def check_idempotent(reader: Reader, node: YamlMap, wire: Wire, effect: str) -> None:
    if not wire.idempotent:
        return
    if effect == "read":
        message, hint = "a read is safe to repeat without a key", "remove it, or say effect: write"
    elif wire.streams or wire.answer == "page" or wire.paging:
        message = "a stream or a series of pages has no one answer that a repeat could be given"
        hint = "answer with an id, and let a read give the items"
    elif any(one.key == wire.key_input and (one.many or one.reads != "string") for one in wire.parameters):
        message, hint = "the header Idempotency-Key holds the key, which is text", "make that field a string"
    else:
        return
    reader.error(node.at_key("idempotent"), "bad-value", message, hint)


def deprecation_notice(wire: Wire) -> str | None:
    """What each surface tells people."""
    return (
        f"{wire.deprecated} It will be removed on {wire.sunset}.".strip() if wire.sunset else wire.deprecated
    )


def _check_redirect(reader: Reader, node: YamlMap, http: Http) -> None:
    if not any(field.wire.lower() == "location" and field.required for field in http.output_headers):
        hint = "write output: {fields: {location: {type: string, in: header}}}"
        reader.error(node.at("status"), "bad-binding", "a redirect's output needs the header Location", hint)


def _date(reader: Reader, node: YamlMap, key: str) -> str | None:
    if key not in node:
        return None
    try:
        return date.fromisoformat(node[key]).isoformat()
    except ValueError:
        reader.error(node.at(key), "bad-value", f"the calendar has no {node[key]}", "write year-month-day")
        return None


def _bytes(reader: Reader, node: YamlMap) -> int | None:
    if "max_body" not in node:
        return None
    number, unit = re.findall(r"([\d.]+)\s*([kmgt]?i?)", str(node["max_body"]).lower())[0]
    size = int(Decimal(number) * _UNITS[unit])
    if not 1 <= size <= _LARGEST_BODY:
        reader.error(node.at("max_body"), "bad-value", "'max_body' must be from 1 byte to 1,024 TiB")
    return size
