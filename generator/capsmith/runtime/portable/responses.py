"""An HTTP response read back as an output, a stream's items or an error."""

import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic_core import ValidationError, from_json, to_json

from .content import IN_MEMORY, Content
from .errors import PROBLEM_MEMBERS, ApiError, InvalidInput, UnexpectedResponse
from .media import first_match, is_json, is_text
from .operation import Operation
from .text import downloaded, from_text
from .validation import CLIENT_RULES, shape_of
from .wire import Parameter

if TYPE_CHECKING:
    from httpx2 import Response

NDJSON_PROBLEM = b'{"$problem":'
# Among a success's extensions: the function that hides the credentials with which it was asked for.
WITHOUT_SECRETS = "capsmith.without_secrets"
_EXCERPT_LENGTH = 300
_KEEP_ALIVE_EVENTS = (b"ping", b"keepalive", b"keep-alive", b"keep_alive", b"heartbeat")


def parse_body(content: bytes) -> Any:
    """JSON if it is JSON, else text."""
    try:
        return from_json(content.removeprefix(BOM_UTF8))
    except ValueError:
        return content.decode(errors="replace")


def read_text_or_file(operation: Operation, response: "Response") -> str | dict[str, Any] | None:
    """The answer, if it is in a declared media type other than JSON. No type of the spec applies to it."""
    if not operation.produces or operation.answer not in ("json", "text"):
        return None
    media_type = response.headers.get("content-type") or (operation.produces[0] if response.content else "")
    if not media_type or (
        operation.answer == "json"
        and (is_json(media_type) or not first_match(operation.produces, media_type))
    ):
        return None
    if is_text(media_type):
        return response.text
    return downloaded(response.content, response.headers, media_type)


def read_output(operation: Operation, headers: Mapping[str, str], content: Content) -> bytes | dict[str, Any]:
    """The body itself where it is the output's JSON; else the document put together from the parts."""
    body: Any
    if operation.answer == "file":
        body = downloaded(content, headers)
    else:
        content = b"" if operation.redirects else bytes(content).removeprefix(BOM_UTF8)
        if not operation.output_headers and operation.output_key is None:
            return content or b"null"
        body = from_json(content) if content else {}
    if operation.output_key is not None:
        body = {operation.output_key: body} if content or operation.answer == "file" else {}
    if not isinstance(body, dict):
        raise ValueError("the body is not an object")
    return body | read_headers(operation.output_headers, headers)


def read_headers(parameters: Iterable[Parameter], headers: Mapping[str, str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for parameter in parameters:
        text = headers.get(parameter.name.lower())
        if text is not None and parameter.many:
            items = text.split(",") if text else []
            found[parameter.key] = [from_text(item.strip(), parameter.reads, parameter.key) for item in items]
        elif text is not None:
            found[parameter.key] = from_text(text, parameter.reads, parameter.key)
    return found


def unexpected(status: int, headers: Mapping[str, str], content: Content, reason: str = "") -> ApiError:
    start = content[: 4 * _EXCERPT_LENGTH].decode(errors="replace")
    excerpt = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", start).strip()[:_EXCERPT_LENGTH]
    if not reason and "location" in headers:
        reason = f"The server redirects to {headers['location']}"
    error = UnexpectedResponse(reason or f"The server answered: {excerpt or '(nothing)'}")
    error.status, error.headers, error.body = status, headers, parse_body(content[:IN_MEMORY])
    return error


def misfit(response: "Response", content: Content, reason: str = "") -> ApiError:
    """For a success whose content is not what was expected, and so may be a refusal that quotes a key."""
    hidden = response.extensions[WITHOUT_SECRETS]
    return unexpected(
        response.status_code, response.headers, hidden(content[:IN_MEMORY]), hidden(reason.encode()).decode()
    )


def read_error(package: str, status: int, headers: Mapping[str, str], content: bytes) -> ApiError:
    problem = parse_body(content)
    if "problem+json" not in headers.get("content-type", "") or not _is_problem(problem):
        return unexpected(status, headers, content)
    return from_problem(package, problem | {"status": status}, headers)


def _is_problem(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("code"), str)


def from_problem(package: str, problem: dict[str, Any], headers: Mapping[str, str]) -> ApiError:
    """The generated class for the problem's code, or a plain `ApiError` if code or fields are unknown."""
    kind: type[ApiError] = import_module(f"{package}.errors").ERRORS.get(problem["code"], ApiError)
    problem = problem | read_headers(kind._in_headers, headers)
    fields = {key: value for key, value in problem.items() if key not in PROBLEM_MEMBERS}
    values: dict[str, Any] = {"errors": _field_errors(fields)} if kind.code == InvalidInput.code else {}
    if kind._model:
        try:
            model = getattr(import_module(f"{package}.models"), kind._model)
            values = vars(shape_of(model).read(fields, CLIENT_RULES))
        except ValidationError:
            kind = ApiError
    error = kind(str(problem.get("detail") or problem.get("title") or ""), **values)
    if kind is ApiError:
        error.fields = fields
    error.code, error.status, error.headers, error.body = problem["code"], problem["status"], headers, problem
    return error


def _field_errors(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Another API may use the same code, with entries of its own form. Those stay in `body`."""
    listed = fields.get("errors")
    entries = listed if isinstance(listed, list) else []
    return [{"field": ""} | one for one in entries if isinstance(one, dict) and "message" in one]


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    # Split as bytes: JSON text may hold U+2028, which splitting as text would take for a line's end.
    pending = bytearray()
    after_return = False
    async for chunk in chunks:
        if after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = chunk.endswith(b"\r")
        for piece in chunk.splitlines(keepends=True):
            pending += piece
            if piece.endswith((b"\n", b"\r")):
                yield bytes(pending.rstrip(b"\r\n"))
                pending.clear()
    if pending:
        yield bytes(pending)


async def _documents(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Servers call it JSON both when they send a document a line, and when they send one over many lines."""
    lines = _lines(chunks)
    async for line in lines:
        if isinstance(parse_body(line), str) and line.lstrip().startswith((b"{", b"[")):
            line = to_json(parse_body(b"\n".join([line, *[rest async for rest in lines]])))
        yield line


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[bytes, bytes]]:
    event, data = b"", []
    async for line in _lines(chunks):
        name, _, value = line.removeprefix(BOM_UTF8).partition(b":")
        if name == b"data":
            data.append(value.removeprefix(b" "))
        elif name == b"event":
            event = value.strip()
        elif not line:
            if any(data):
                yield event, b"\n".join(data)
            event, data = b"", []
    # The standard drops an event that the stream ends in. Losing an item silently would be worse.
    if any(data):
        yield event, b"\n".join(data)


def _is_item(operation: Operation, event: bytes, value: Any) -> bool:
    """An event with a name of its own may be one that the spec does not declare."""
    if event in (b"", b"message"):
        return True
    fitting = [keys for keys in operation.item_keys if isinstance(value, dict) and value.keys() >= set(keys)]
    return any(fitting) if event.lower() in _KEEP_ALIVE_EVENTS else bool(fitting) or not operation.item_keys


async def read_items(
    package: str, operation: Operation, response: "Response", chunks: AsyncIterator[bytes]
) -> AsyncIterator[bytes]:
    """Each item's JSON. The response's own media type decides the framing."""
    media_type = response.headers.get("content-type", "")
    if "event-stream" not in media_type:
        async for line in (_documents if media_type.startswith("application/json") else _lines)(chunks):
            if line.startswith(NDJSON_PROBLEM):
                raise _failure(package, response, line[len(NDJSON_PROBLEM) : -1])
            if line.strip():
                yield line
        return
    async for event, data in _events(chunks):
        if event == b"error":
            raise _failure(package, response, data)
        if data == b"[DONE]":  # How many other APIs end a stream.
            return
        if _is_item(operation, event, value := parse_body(data)):
            yield to_json(value)


def _failure(package: str, response: "Response", data: bytes) -> ApiError:
    problem = parse_body(response.extensions[WITHOUT_SECRETS](data))
    if _is_problem(problem) and "status" in problem:
        return from_problem(package, problem, {})
    return misfit(response, data)
