"""Logs, progress and traces on each surface, with the real OpenTelemetry SDK and a receiver of our own."""

import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider

from tests.cli.screen import shown
from tests.clients.callers import compile_typescript
from tests.support.mcp import REVISIONS, over_http, over_stdio
from tests.support.paths import BIN, node_tool
from tests.support.project import Project
from tests.support.servers import serving, wait_for

SPEC = """
    capsmith: 1
    service: {name: watched, version: '1', summary: Be seen., handlers: watched}
    capabilities:
      jobs.run:
        summary: Run a job.
        access: public
        http: POST /jobs/{name}
        effect: read
        input:
          name: string
          password: {type: optional string, secret: true}
          steps: {type: integer, default: 3}
        output: string
      jobs.follow: {summary: Follow., access: public, http: GET /follow, output: stream<integer>}
"""
HANDLERS = {
    "jobs": """
        import logging
        import sys

        logger = logging.getLogger(__name__)

        def jobs_run(ctx, request):
            logger.debug("detail")
            logger.info("using %s", request.password, extra={"job": request.name, "key": request.password})
            for done in range(1, request.steps + 1):
                ctx.progress(done, request.steps, "[red]Loading")
            ctx.progress(0)
            if request.name == "noisy":
                logger.error("failed", exc_info=ValueError(request.password))
                logger.error("wrong format %d", request.password, extra={"request": request})
            if request.name == "crash":
                raise RuntimeError(f"{request.name} {request.password}")
            return "traced" if "capsmith.runtime.telemetry.spans" in sys.modules else "done"

        async def jobs_follow(ctx, request):
            yield 1
            logger.warning("between items")
            raise RuntimeError
    """
}
PARENT = "b7ad6b7169203331"
SERVER, INTERNAL, ERROR = 2, 1, 2


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("watched"), SPEC, HANDLERS)


@pytest.fixture(scope="module")
def plain(project):
    with project.serve() as url:
        yield url


def records(server, response):
    lines = (json.loads(line) for line in server.log().splitlines() if line.startswith("{"))
    return [line for line in lines if line.get("request_id") == response.headers["x-request-id"]]


def test_a_handlers_records_name_their_call_and_hold_no_secret(plain):
    response = httpx2.post(f"{plain}/jobs/one", json={"password": "hunter2"})
    own, call = records(plain, response)
    assert own.items() >= {"logger": "watched.jobs", "message": "using [secret]", "job": "one"}.items()
    assert (own["capability"], own["key"], call["message"]) == ("jobs.run", "[secret]", "call")
    assert records(plain, httpx2.get(f"{plain}/follow"))[0]["message"] == "between items"
    assert response.json() == "done"  # Nothing of OpenTelemetry was loaded.


def test_the_level_holds_under_plain_uvicorn(project):
    command = [sys.executable, "-m", "uvicorn", "watched_api.asgi:app"]
    with serving(command, project.env | {"WATCHED_LOG": "debug"}) as server:
        response = httpx2.post(f"{server}/jobs/one", json={})
        assert [line["message"] for line in records(server, response)] == ["detail", "using None", "call"]


def test_a_program_keeps_its_own_logging_which_gains_the_request_id_and_loses_secrets(project):
    host = """
        import logging
        from fastapi import FastAPI
        from watched_api.asgi import app as service

        logging.basicConfig(format="mine %(request_id)s %(message)s")
        app = FastAPI()
        app.mount("/in", service)
    """
    project.write("host.py", host)
    with serving(
        [sys.executable, "-m", "uvicorn", "host:app"], project.env | {"WATCHED_LOG": "info"}
    ) as server:
        httpx2.post(f"{server}/in/jobs/one", json={}, headers={"x-request-id": "r1"})
        assert "mine r1 using None\nmine r1 call\n" in server.log()
        assert httpx2.post(f"{server}/in/jobs/noisy", json={"password": "hunter2"}).json() == "done"
        assert "using [secret]" in server.log() and "ValueError: [secret]" in server.log()
        assert "hunter2" not in server.log()


def test_progress_is_a_bar_on_a_terminal_and_nothing_in_a_pipe(project):
    screen = shown(project, "jobs", "run", "one", env={"WATCHED_LOG": "info"})
    assert "[red]Loading" in screen.text and "1 / 3" in screen.text
    assert screen.text.rstrip().endswith("done")
    result = project.run("jobs", "run", "one")
    assert (result.stdout.strip(), result.stderr) == ('"done"', "")


def reports(client, steps):
    seen = []

    async def note(*report):
        seen.append(report)

    result = client.call_tool("jobs_run", {"name": "one", "steps": steps}, progress_callback=note)
    assert result.structured_content == {"result": "done"}
    return seen


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_progress_reaches_an_mcp_client(project, plain, transport, revision):
    with (
        over_http(plain, revision=revision)
        if transport == "http"
        else over_stdio([*project.command, "mcp"], project.env, revision)
    ) as client:
        seen = reports(client, 3)
        wait_for(lambda: len(seen) == 3)
        assert seen == [(done, 3, "[red]Loading") for done in (1, 2, 3)]
        assert 0 < len(reports(client, 50_000)) < 1000
        assert reports(client, 0) == [(0, None, None)]


def test_asking_for_progress_does_not_hide_a_refusal(plain):
    params = {"name": "jobs_run", "arguments": {"name": "one"}, "_meta": {"progressToken": 1}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"accept": "application/json, text/event-stream", "authorization": "Bearer wrong"}
    assert httpx2.post(f"{plain}/mcp", json=call, headers=headers).status_code == 401


class Receiver(ThreadingHTTPServer):
    """OTLP over HTTP."""

    def __init__(self):
        self.traces, self.metrics = ExportTraceServiceRequest(), ExportMetricsServiceRequest()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                (receiver.traces if self.path == "/v1/traces" else receiver.metrics).MergeFromString(body)
                self.send_response(200)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
            "OTEL_LOGS_EXPORTER": "none",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }

    def spans(self, trace, count):
        def arrived():
            groups = (scope for resource in self.traces.resource_spans for scope in resource.scope_spans)
            found = [span for scope in groups for span in scope.spans if span.trace_id.hex() == trace]
            return len(found) >= count and sorted(found, key=lambda span: span.start_time_unix_nano)

        return wait_for(arrived)

    def durations(self, name):
        groups = (scope for resource in self.metrics.resource_metrics for scope in resource.scope_metrics)
        found = [metric for scope in groups for metric in scope.metrics if metric.name == name]
        return [attributes(point) for metric in found for point in metric.histogram.data_points]


def attributes(holder):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in holder.attributes}


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        yield receiver
        receiver.shutdown()


@pytest.fixture(scope="module")
def instrumented(project):
    return [BIN / "opentelemetry-instrument", *project.command]


@pytest.fixture(scope="module")
def traced(project, receiver, instrumented):
    with serving([*instrumented, "serve"], project.env | receiver.env) as url:
        yield url


@pytest.fixture
def trace(request):
    """A trace id of this test's own."""
    return f"{abs(hash(request.node.name)):032x}"


def parent(trace):
    return f"00-{trace}-{PARENT}-01"


def test_an_http_call_is_one_span_without_input(traced, receiver, trace):
    response = httpx2.post(
        f"{traced}/jobs/crash", json={"password": "hunter2"}, headers={"traceparent": parent(trace)}
    )
    [span] = receiver.spans(trace, 1)
    assert (span.name, span.kind, span.status.code) == ("POST /jobs/{name}", SERVER, ERROR)
    assert span.parent_span_id.hex() == PARENT
    assert attributes(span) == {
        "http.request.method": "POST",
        "http.route": "/jobs/{name}",
        "http.response.status_code": 500,
        "url.scheme": "http",
        "network.protocol.version": "1.1",
        "error.type": "500",
        "capsmith.capability": "jobs.run",
        "capsmith.request_id": response.headers["x-request-id"],
        "capsmith.error.code": "internal",
    }
    assert "crash" not in str(span) and "hunter2" not in str(span)
    assert {line["trace_id"] for line in records(traced, response)} == {trace}


def test_a_stream_that_fails_after_its_status_marks_its_span(traced, receiver, trace):
    httpx2.get(f"{traced}/follow", headers={"traceparent": parent(trace)})
    [span] = receiver.spans(trace, 1)
    assert (attributes(span)["http.response.status_code"], span.status.code) == (200, ERROR)


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_tool_call_is_one_span(traced, receiver, trace, revision):
    params = {"name": "jobs_run", "arguments": {"name": "crash"}, "_meta": {"traceparent": parent(trace)}}
    with over_http(traced, revision=revision) as client:
        client.call_tool(params["name"], params["arguments"], meta=params["_meta"])
    [span] = receiver.spans(trace, 1)
    assert (span.name, span.kind, span.parent_span_id.hex()) == ("tools/call jobs_run", SERVER, PARENT)
    wanted = {
        "mcp.method.name": "tools/call",
        "mcp.protocol.version": revision,
        "gen_ai.tool.name": "jobs_run",
        "error.type": "tool_error",
        "capsmith.capability": "jobs.run",
    }
    assert attributes(span).items() >= wanted.items() and "crash" not in str(span)


def test_a_tool_call_over_stdio_is_one_span(project, receiver, instrumented, trace):
    with over_stdio([*instrumented, "mcp"], project.env | receiver.env) as client:
        for _ in range(2):  # Only the first goes through the SDK's server.
            client.call_tool("jobs_run", {"name": "one"}, meta={"traceparent": parent(trace)})
        spans = receiver.spans(trace, 2)
    assert [(attributes(span)["network.transport"], span.status.code) for span in spans] == [("pipe", 0)] * 2


def test_in_a_host_that_configures_the_sdk_the_span_is_a_child_of_its_own(project, receiver, trace):
    host = """
        from opentelemetry import propagate, trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider, export
        from watched_api.asgi import app as service

        trace.set_tracer_provider(provider := TracerProvider())
        provider.add_span_processor(export.SimpleSpanProcessor(OTLPSpanExporter()))

        async def app(scope, receive, send):
            parent = propagate.extract({name.decode(): value.decode() for name, value in scope["headers"]})
            with trace.get_tracer("host").start_as_current_span("host", parent):
                await service(scope, receive, send)
    """
    project.write("traced_host.py", host)
    command = [sys.executable, "-m", "uvicorn", "traced_host:app", "--lifespan", "off"]
    with serving(command, project.env | receiver.env) as url:
        httpx2.post(f"{url}/jobs/one", json={}, headers={"traceparent": parent(trace)})
        outer, inner = receiver.spans(trace, 2)
    assert (inner.name, inner.kind, inner.parent_span_id) == ("POST /jobs/{name}", INTERNAL, outer.span_id)


def test_a_command_is_one_span_and_passes_its_context_on(project, traced, receiver, instrumented, trace):
    env = receiver.env | {"TRACEPARENT": parent(trace)}
    project.execute(*instrumented, "--url", traced, "jobs", "run", "one", env=env)
    command, request = receiver.spans(trace, 2)
    assert (command.name, command.kind, command.parent_span_id.hex()) == (
        "watched jobs run",
        INTERNAL,
        PARENT,
    )
    assert request.parent_span_id == command.span_id
    assert receiver.durations("capsmith.cli.duration") == [{"capsmith.capability": "jobs.run"}]


def test_a_command_without_an_sdk_still_passes_it_on(project, traced, receiver, trace):
    project.run("--url", traced, "jobs", "run", "one", env={"TRACEPARENT": parent(trace)})
    assert [span.parent_span_id.hex() for span in receiver.spans(trace, 1)] == [PARENT]


def test_the_python_client_carries_the_context(project, traced, receiver):
    tracer = TracerProvider(shutdown_on_exit=False).get_tracer("test")
    with project.module("client").Client(traced) as client, tracer.start_as_current_span("outer") as outer:
        assert client.jobs.run(name="one") == "traced"
    [span] = receiver.spans(f"{outer.context.trace_id:032x}", 1)
    assert span.parent_span_id.hex() == f"{outer.context.span_id:016x}"


def test_the_typescript_client_carries_the_context(project, traced, receiver, tmp_path):
    package = shutil.copytree(project.generated / "typescript", tmp_path / "client")
    compile_typescript(package)
    code = f"""
        import {{ trace }} from "@opentelemetry/api";
        import {{ NodeTracerProvider }} from "@opentelemetry/sdk-trace-node";
        import {{ Client }} from "{package}/dist/index.js";
        new NodeTracerProvider().register();
        await trace.getTracer("test").startActiveSpan("outer", async (span) => {{
          await new Client({{ url: "{traced}" }}).jobs.run({{ name: "one" }});
          console.log(span.spanContext().traceId, span.spanContext().spanId);
        }});
    """
    tools = node_tool("@opentelemetry/sdk-trace-node").parents[2]
    printed = subprocess.check_output(["node", "--input-type=module", "--eval", code], cwd=tools, text=True)
    trace, outer = printed.split()
    assert [span.parent_span_id.hex() for span in receiver.spans(trace, 1)] == [outer]


def test_durations_are_exported_when_the_server_is_stopped(project, receiver, instrumented):
    with serving([*instrumented, "serve"], project.env | receiver.env) as url, over_http(url) as client:
        httpx2.post(f"{url}/jobs/one", json={"steps": "many"})
        client.output("jobs_run", name="one")
    [http] = [one for one in receiver.durations("http.server.request.duration") if 400 in one.values()]
    assert http["http.route"] == "/jobs/{name}" and "error.type" not in http
    assert "jobs_run" in {
        one.get("gen_ai.tool.name") for one in receiver.durations("mcp.server.operation.duration")
    }
