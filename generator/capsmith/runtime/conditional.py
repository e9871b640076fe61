"""Answering 304 to a caller who already has the output."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from capsmith.runtime.backend import Reply
from capsmith.runtime.portable.errors import ApiError
from capsmith.runtime.portable.wire import Parameter
from capsmith.runtime.problems import problem_of
from capsmith.runtime.runs import Run

_TAG = re.compile(r'(?:W/)?(?:"([^"]*)"|([^\s,]+))')


def names_tag(condition: str | None, tag: str | None) -> bool:
    """Whether an If-None-Match matches an ETag. Either may be weak, or have lost its quotes."""
    if not condition or not tag:
        return False
    held, current = ({quoted or bare for quoted, bare in _TAG.findall(text)} for text in (condition, tag))
    return condition.strip() == "*" or not held.isdisjoint(current)


def unless_held(run: Run, reply: Reply) -> Reply:
    """The reply, with the capability's 304 as its problem if the caller's copy has the output's ETag."""
    operation, call = run.operation, run.call
    if operation.effect != "read" or not operation.output_headers:
        return reply
    given = {key: getattr(run.request, name) for key, name in operation.attributes.items()}
    condition = _header(operation.parameters, "if-none-match", given)
    if condition is None and call.surface == "http" and call.peer:
        condition = call.peer.header("if-none-match")
    if not condition:
        return reply
    output = reply.document or from_json(reply.body or b"{}")
    if not names_tag(condition, _header(operation.output_headers, "etag", output)):
        return reply
    error = ApiError()
    error.code, error.status = operation.not_modified or "", 304
    return replace(reply, status=304, problem=problem_of(error))


def _header(parameters: Iterable[Parameter], name: str, document: dict[str, Any]) -> str | None:
    for parameter in parameters:
        if parameter.location == "header" and parameter.name.lower() == name:
            value = document.get(parameter.key)
            return None if value is None else ",".join(map(str, value if parameter.many else [value]))
    return None
