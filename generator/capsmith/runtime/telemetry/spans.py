"""One span and one duration for each call, under the HTTP and MCP semantic conventions.

Only names from the spec and codes are recorded. A path, a query or an exception's message may hold input.
"""

import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any, Protocol, TypeAlias

from opentelemetry import context, metrics, propagate, trace
from opentelemetry.trace import SpanKind, StatusCode

from capsmith.runtime.context import Context, Outcome
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.service import Service
from capsmith.runtime.telemetry.environment import inherited_context

# Of a span and of its duration, so each has few values. `error.type` marks the call as failed.
Attributes: TypeAlias = dict[str, str | int]

_HTTP_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10)
_MCP_BUCKETS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300)


class _Exchange(Protocol):
    scope: MutableMapping[str, Any]
    headers: dict[bytes, bytes]
    send: Callable[[MutableMapping[str, Any]], Awaitable[None]]
    on_end: list[Callable[[], None]]


class Telemetry:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._tracer = trace.get_tracer("capsmith")
        meter = metrics.get_meter("capsmith")
        self._http, self._mcp, self._cli = (
            meter.create_histogram(name, "s", about, explicit_bucket_boundaries_advisory=buckets)
            for name, about, buckets in (
                ("http.server.request.duration", "How long HTTP requests take.", _HTTP_BUCKETS),
                ("mcp.server.operation.duration", "How long MCP requests take.", _MCP_BUCKETS),
                ("capsmith.cli.duration", "How long commands take.", _MCP_BUCKETS),
            )
        )
        for handler in logging.getLogger().handlers:
            handler.addFilter(_add_trace_id)

    def http(self, exchange: _Exchange, operation: Operation) -> None:
        """The span lasts until the exchange ends."""
        scope, send = exchange.scope, exchange.send
        route = scope.get("root_path", "").rstrip("/") + operation.path.partition("?")[0]
        attributes: Attributes = {
            "http.request.method": scope["method"],
            "http.route": route,
            "url.scheme": scope.get("scheme", "http"),
            "network.protocol.version": scope.get("http_version", "1.1"),
        }

        async def noting_status(message: MutableMapping[str, Any]) -> None:
            if status := message.get("status"):
                attributes["http.response.status_code"] = status
                if status >= 500:
                    attributes["error.type"] = str(status)
            await send(message)

        exchange.send = noting_status
        name = f"{scope['method']} {route}"
        # A host app's instrumentation has begun the server's span, and counts the request.
        if trace.get_current_span().is_recording():
            measured = self._measured(name, SpanKind.INTERNAL, {}, attributes, None)
        else:
            headers = {
                key.decode("latin-1"): text.decode("latin-1") for key, text in exchange.headers.items()
            }
            measured = self._measured(name, SpanKind.SERVER, headers, attributes, self._http)
        stack = ExitStack()
        stack.enter_context(measured)
        exchange.on_end.append(stack.close)

    @contextmanager
    def mcp(
        self,
        method: str,
        tool: str | None,
        request_id: object,
        revision: str | None,
        meta: Mapping[str, Any] | None,
        headers: Mapping[str, str] | None,
    ) -> Iterator[Attributes]:
        attributes: Attributes = {
            "mcp.method.name": method,
            "network.transport": "tcp" if headers else "pipe",
        }
        if tool:
            attributes |= {"gen_ai.tool.name": tool, "gen_ai.operation.name": "execute_tool"}
        if revision:
            attributes["mcp.protocol.version"] = revision
        carrier = {key: value for key, value in (meta or {}).items() if isinstance(value, str)}
        if headers and "traceparent" not in carrier and not trace.get_current_span().is_recording():
            carrier = dict(headers)
        name = f"{method} {tool}" if tool else method
        with self._measured(name, SpanKind.SERVER, carrier, attributes, self._mcp) as span:
            span.set_attribute("jsonrpc.request.id", str(request_id)[:128])
            yield attributes

    @contextmanager
    def cli(self, words: str, capability: str) -> Iterator[Attributes]:
        attributes: Attributes = {"capsmith.capability": capability}
        name = f"{self._service.name} {words}"
        with self._measured(name, SpanKind.INTERNAL, inherited_context(), attributes, self._cli):
            yield attributes

    def describe(self, ctx: Context, outcome: Outcome) -> None:
        """Adds what only the executor knows to the surface's span."""
        span = trace.get_current_span()
        span.set_attributes({"capsmith.capability": ctx.capability, "capsmith.request_id": ctx.request_id})
        if outcome.code:
            span.set_attribute("capsmith.error.code", outcome.code)
        if outcome.status >= 500:  # A stream that fails has already answered 200.
            span.set_attribute("error.type", str(outcome.status))
            span.set_status(StatusCode.ERROR)

    def flush(self) -> None:
        """An SDK exports what is left at exit, which a process that a signal ends never reaches."""
        for provider in (trace.get_tracer_provider(), metrics.get_meter_provider()):
            if flush := getattr(provider, "force_flush", None):
                flush()

    @contextmanager
    def _measured(
        self,
        name: str,
        kind: SpanKind,
        carrier: Mapping[str, str],
        attributes: Attributes,
        durations: metrics.Histogram | None,
    ) -> Iterator[trace.Span]:
        started = perf_counter()
        parent = propagate.extract(carrier, context.get_current())
        span = self._tracer.start_span(name, parent, kind, attributes)
        attached = context.attach(trace.set_span_in_context(span, parent))
        try:
            yield span
        except Exception as error:
            attributes.setdefault("error.type", type(error).__qualname__)
            raise
        finally:
            span.set_attributes(attributes)
            if "error.type" in attributes:
                span.set_status(StatusCode.ERROR)
            if durations:
                durations.record(perf_counter() - started, attributes)
            context.detach(attached)
            span.end()


def _add_trace_id(record: logging.LogRecord) -> bool:
    if (span := trace.get_current_span().get_span_context()).is_valid:
        vars(record).setdefault("trace_id", trace.format_trace_id(span.trace_id))
        vars(record).setdefault("span_id", trace.format_span_id(span.span_id))
    return True
