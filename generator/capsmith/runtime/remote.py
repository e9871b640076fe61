"""A backend that calls a server, with the Python client's own request code."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic_core import from_json, to_json

from capsmith.runtime.backend import Call, Peer, Reply, StreamFailed
from capsmith.runtime.checking import check_input
from capsmith.runtime.context import ANONYMOUS, Caller
from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.credentials import hide_query_keys
from capsmith.runtime.portable.errors import ApiError, Forbidden, NotFound, TimedOut, TransportError
from capsmith.runtime.portable.idempotency import REPLAYED_HEADER
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.proxies import http_client
from capsmith.runtime.portable.responses import (
    misfit,
    parse_body,
    read_headers,
    read_output,
    read_text_or_file,
)
from capsmith.runtime.portable.transfers import take_content
from capsmith.runtime.portable.transport import (
    DEFAULT_TIMEOUT,
    Api,
    AsyncConnection,
    BlockingConnection,
    Token,
    Transport,
)
from capsmith.runtime.problems import problem_of
from capsmith.runtime.service import TENANT_HEADER, Service, SetupError
from capsmith.runtime.telemetry import find_telemetry, inherited_context


class Remote:
    def __init__(
        self,
        service: Service,
        url: str,
        login: Token | None = None,
        tenant: str | None = None,
        *,
        blocking: bool = False,
    ) -> None:
        """A `login` gives the token of each call that has one, since the call's own may have expired.

        A `blocking` one never suspends, so it runs without an event loop.
        """
        self._login = login
        self.service = service
        self.limits = Limits.of(service)
        api = Api(
            service.package,
            auth=service.auth,
            auth_header=service.auth_header,
            credentials=service.credentials,
        )
        try:
            timeout = float(given) if (given := service.setting("TIMEOUT")) else DEFAULT_TIMEOUT
        except ValueError:
            raise SetupError(f"{service.env_prefix}_TIMEOUT must be a number of seconds") from None
        # With an SDK, the trace goes on from this process's own span.
        passed_on = {} if find_telemetry(service) else inherited_context()
        if tenant:
            passed_on = passed_on | {TENANT_HEADER: quote(tenant)}
        try:
            connection = (
                BlockingConnection(http_client(httpx2.Client, url))
                if blocking
                else AsyncConnection(http_client(httpx2.AsyncClient, url))
            )
            self.transport = Transport(
                api,
                connection,
                url,
                timeout=timeout,
                credentials=service.configured_credentials(),
                headers=passed_on,
            )
        except ValueError as error:
            raise SetupError(str(error)) from None
        self._failures = failures_of(service)

    async def start(self) -> None:
        """Connections open on first use."""

    async def stop(self) -> None:
        await self.transport.connection.close()

    def transport_for(self, token: str | None) -> Transport:
        return replace(self.transport, token=token and (self._login or token))

    async def identify(self, token: str | None, peer: Peer | None = None) -> Caller:
        """Only the server knows what a token allows, and it decides each call."""
        return (
            Caller("token", permissions=self.service.permissions)
            if token or self.transport.credentials
            else ANONYMOUS
        )

    async def execute(self, call: Call) -> Reply:
        try:
            return await self._execute(call)
        except self._failures as error:
            problem = problem_from(error)
            return Reply(problem["status"], problem)

    async def _execute(self, call: Call) -> Reply:
        operation = self.service.operation(call.capability)
        if call.surface not in operation.surfaces or "http" not in operation.surfaces:
            raise NotFound(f"{operation.name} is not offered over HTTP, so it cannot be run with --url.")
        if not call.offered:
            raise Forbidden(f"{operation.name} is not offered in this session.")
        # Checked here too, since a query string would turn a wrong type into a right one.
        document = operation.document(check_input(operation, call.read(operation)))
        transport = replace(self.transport_for(call.token), page_url=call.page_url)
        if operation.idempotent and call.idempotency_key is not None:
            transport = transport.with_key(call.idempotency_key)
        response = await transport.exchange(operation, document)
        if operation.streams:
            items = self._items(operation, response)
            await anext(items)
            return Reply(response.status_code, items=items)
        reply = _reply(operation, response)
        reply.replayed = REPLAYED_HEADER in response.headers
        if reply.body and self.service.credentials:
            reply.body = hide_query_keys(reply.body, self.service.credentials, transport.secrets)
        return reply

    async def _items(self, operation: Operation, response: httpx2.Response) -> AsyncGenerator[bytes, None]:
        try:
            yield b""  # Started at once, so that closing it always closes the connection.
            async with aclosing(self.transport.items(operation, response)) as items:
                async for item in items:
                    yield item
        except self._failures as error:
            raise StreamFailed(problem_from(error)) from None
        finally:
            await self.transport.connection.release(response)


def _reply(operation: Operation, response: httpx2.Response) -> Reply:
    """Passes on all that the server said, whether or not the spec declares it."""
    status = response.status_code
    if operation.answer == "none":
        undeclared = parse_body(response.content)
        return Reply(status, body=to_json(undeclared) if response.content.strip() else None)
    if (raw := read_text_or_file(operation, response)) is not None:
        headers = read_headers(operation.output_headers, response.headers)
        whole: Any = raw if operation.output_key is None else headers | {operation.output_key: raw}
        return (
            Reply(status, body=to_json(whole), text=raw)
            if isinstance(raw, str)
            else Reply(status, document=whole)
        )
    content = take_content(response)
    try:
        output = read_output(operation, response.headers, content)
        if isinstance(output, dict):
            return (
                Reply(status, document=output)
                if operation.answer == "file"
                else Reply(status, body=to_json(output))
            )
        from_json(output)
    except ValueError:
        raise misfit(response, content) from None
    return Reply(status, body=output)


def failures_of(service: Service) -> tuple[type[Exception], ...]:
    """What a call to a server may raise, and `problem_from` takes."""
    return TransportError, *service.api_errors


def problem_from(error: Any) -> dict[str, Any]:
    if isinstance(error, TransportError):
        failure = ApiError(str(error))
        failure.code, failure.status = (
            ("timed_out", 504) if isinstance(error, TimedOut) else ("unreachable", 503)
        )
        key = error.idempotency_key
        return problem_of(failure, **({"idempotency_key": key} if key else {}))
    if error.code == "unexpected_response":
        return problem_of(error, body=error.body)
    problem: dict[str, Any] = problem_of(error) | (error.body or {})
    return problem
