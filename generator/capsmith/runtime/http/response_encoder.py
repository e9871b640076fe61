"""The executor's reply as an HTTP response."""

import string
from base64 import b64decode
from collections.abc import Awaitable, Iterable
from typing import Any
from urllib.parse import quote

from pydantic_core import from_json, to_json

from capsmith.runtime.backend import Reply
from capsmith.runtime.http.downloads import send_file
from capsmith.runtime.http.exchange import JSON, Exchange, encoded_headers
from capsmith.runtime.portable.content import Content
from capsmith.runtime.portable.media import essence, is_text
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.requests import texts
from capsmith.runtime.portable.text import file_headers, header_text
from capsmith.runtime.portable.types import File
from capsmith.runtime.portable.wire import Parameter
from capsmith.runtime.service import Service

# A file is somebody's upload as often as not, and must not run as a page of this origin.
_INERT = {"x-content-type-options": "nosniff", "content-security-policy": "sandbox"}


def write_reply(exchange: Exchange, service: Service, operation: Operation, reply: Reply) -> Awaitable[None]:
    if reply.problem is not None and not (reply.status == 304 and (reply.body or reply.document)):
        return write_problem(exchange, service, reply.problem)
    if operation.answer == "none":
        return exchange.respond(reply.status)
    plain = not (operation.output_headers or operation.produces) and operation.output_key is None
    if reply.body is not None and plain:
        return exchange.respond(reply.status, JSON, reply.body)
    document = reply.document or from_json(reply.body or b"")
    if operation.redirects:
        return _redirect(exchange, operation, document)
    headers = _take_headers(operation.output_headers, document)
    if reply.status == 304 or (operation.output_key is not None and operation.output_key not in document):
        return exchange.respond(reply.status, encoded_headers(headers))
    body = document if operation.output_key is None else document[operation.output_key]
    described, content = _content(operation, body)
    if operation.answer == "file":
        return send_file(exchange, operation, described | headers, content)
    return exchange.respond(reply.status, encoded_headers(described | headers), bytes(content))


def _redirect(exchange: Exchange, operation: Operation, document: dict[str, Any]) -> Awaitable[None]:
    key = next(one.key for one in operation.output_headers if one.name.lower() == "location")
    document[key] = quote(str(document[key]), safe=string.punctuation)
    headers = encoded_headers(_take_headers(operation.output_headers, document))
    # A browser hides a redirect from the script that asked, so the TypeScript client asks for none.
    status = 200 if "no-redirect" in (exchange.header("prefer") or "") else operation.status
    return exchange.respond(status, [*headers, (b"vary", b"prefer")])


def _content(operation: Operation, body: Any) -> tuple[dict[str, str], Content]:
    """The headers that describe the body, and its bytes."""
    if operation.answer not in ("file", "text"):
        return {"content-type": next(iter(operation.produces), "application/json")}, to_json(body)
    if body is None:
        return {}, b""
    if isinstance(body, str):
        media_type = next(
            (one for one in operation.produces if is_text(one) and "*" not in one), "text/plain"
        )
        return {"content-type": f"{essence(media_type)}; charset=utf-8"} | _INERT, body.encode()
    file = File.model_construct(None, **body)
    data = body["data"] if operation.answer == "file" else b64decode(file.data)
    return file_headers(file.name, file.media_type) | _INERT, data


def write_problem(exchange: Exchange, service: Service, problem: dict[str, Any]) -> Awaitable[None]:
    problem = dict(problem)
    declared = service.module("errors").ERRORS.get(problem["code"])
    headers = _take_headers(declared._in_headers if declared else (), problem)
    if problem["status"] == 401 and service.auth != "header":
        headers.setdefault("www-authenticate", f'{service.auth.title()} realm="{service.package}"')
    return exchange.refuse(problem, encoded_headers(headers))


def _take_headers(parameters: Iterable[Parameter], document: dict[str, Any]) -> dict[str, str]:
    return {
        parameter.name.lower(): header_text(parameter.key, text)
        for parameter in parameters
        if parameter.key in document
        for text in texts(parameter, document.pop(parameter.key))
    }
