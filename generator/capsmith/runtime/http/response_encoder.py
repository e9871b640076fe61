"""The executor's reply as an HTTP response."""

from collections.abc import Awaitable, Iterable
from typing import Any

from pydantic_core import from_json, to_json

from capsmith.runtime.backend import Reply
from capsmith.runtime.http.exchange import JSON, Exchange
from capsmith.runtime.portable.operation import Operation, Parameter
from capsmith.runtime.portable.requests import texts
from capsmith.runtime.portable.text import file_headers, header_text
from capsmith.runtime.service import Service

# A file is somebody's upload as often as not, and must not run as a page of this origin.
_INERT = {"x-content-type-options": "nosniff", "content-security-policy": "sandbox"}


def write_reply(exchange: Exchange, service: Service, operation: Operation, reply: Reply) -> Awaitable[None]:
    if reply.problem is not None:
        return write_problem(exchange, service, reply.problem)
    if operation.answer == "none":
        return exchange.respond(reply.status)
    if reply.body is not None and not operation.output_headers and operation.output_key is None:
        return exchange.respond(reply.status, JSON, reply.body)
    document = reply.document or from_json(reply.body or b"")
    headers = _take_headers(operation.output_headers, document)
    if operation.output_key is not None and operation.output_key not in document:
        return exchange.respond(reply.status, _encoded(headers))
    body = document if operation.output_key is None else document[operation.output_key]
    if operation.answer != "file":
        return exchange.respond(reply.status, [*JSON, *_encoded(headers)], to_json(body))
    headers = file_headers(body["name"], body["media_type"]) | _INERT | headers
    return exchange.respond(reply.status, _encoded(headers), body["data"])


def write_problem(exchange: Exchange, service: Service, problem: dict[str, Any]) -> Awaitable[None]:
    problem = dict(problem)
    declared = service.module("errors").ERRORS.get(problem["code"])
    headers = _take_headers(declared._in_headers if declared else (), problem)
    if problem["status"] == 401 and service.auth != "header":
        headers.setdefault("www-authenticate", f'{service.auth.title()} realm="{service.package}"')
    return exchange.refuse(problem, _encoded(headers))


def _take_headers(parameters: Iterable[Parameter], document: dict[str, Any]) -> dict[str, str]:
    return {
        parameter.name.lower(): header_text(parameter.key, text)
        for parameter in parameters
        if parameter.key in document
        for text in texts(parameter, document.pop(parameter.key))
    }


def _encoded(headers: dict[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode()) for name, value in headers.items()]
