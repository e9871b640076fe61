"""For each surface, a context manager that gives a function from a step to its answer."""

import inspect
import io
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout
from functools import reduce
from pathlib import Path
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json

from capsmith.verify.host import Host
from capsmith.verify.steps import Answer, Step

Driver: TypeAlias = Iterator[Callable[[Step], Answer]]


@contextmanager
def _cli(host: Host) -> Driver:
    from capsmith.runtime.cli import run

    def call(step: Step) -> Answer:
        output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
        given.write_bytes(to_json(step.input))
        options = ["--json", "--yes", "--token", host.token(step), "--input", str(given)]
        with redirect_stdout(output), redirect_stderr(errors):
            status = run(host.service.package, host.handlers_for_any_loop(), [*options, *step.command])
        printed, complaint = _written(output), _written(errors)
        if status:
            problem = complaint.rstrip().rpartition("\n")[2]  # What comes before it is the log.
            return Answer(problem=from_json(problem)) if problem.startswith("{") else Answer(fault=complaint)
        if host.service.operation(step.capability).streams:
            return Answer(output=[from_json(line) for line in printed.split("\n") if line])
        return Answer(output=from_json(printed or "null"))

    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder, "input.json")
        yield call


def _written(stream: io.TextIOWrapper) -> str:
    stream.seek(0)
    return stream.read()


@contextmanager
def _http(host: Host) -> Driver:
    from capsmith.runtime.remote import Remote

    remote = Remote(host.service, host.url)
    with host.portal.wrap_async_context_manager(host.serving()):
        yield lambda step: host.portal.call(host.execute, remote, "http", step)
        host.portal.call(remote.stop)


@contextmanager
def _mcp(host: Host) -> Driver:
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    from capsmith.runtime.mcp.table import load_table
    from capsmith.runtime.portable.transport import Api

    service, tools = host.service, load_table(host.service).tools
    api = Api(service.package, auth=service.auth, auth_header=service.auth_header)
    http = httpx2.AsyncClient(timeout=None, trust_env=False)

    def call(step: Step) -> Answer:
        http.headers[api.auth_header] = api.credential(host.token(step))
        # The client also checks the result against the tool's output schema.
        result = host.portal.call(client.call_tool, step.tool, step.input)
        if result.is_error:
            return Answer(problem=from_json(getattr(result.content[0], "text", "")))
        output: Any = result.structured_content
        return Answer(output=output["result"] if tools[step.tool].wrapped else output)

    entered = host.portal.wrap_async_context_manager
    http.headers[api.auth_header] = api.credential(host.token(host.plan.steps[0]))
    transport = streamable_http_client(f"{host.url}/mcp", http_client=http)
    with entered(host.serving()), entered(http), entered(Client(transport, cache=None)) as client:
        yield call


@contextmanager
def _python(host: Host) -> Driver:
    errors = host.service.module("errors")

    def call(step: Step) -> Answer:
        operation = host.service.operation(step.capability)
        method: Any = reduce(getattr, step.python, client.with_options(token=host.token(step)))
        arguments = {step.python_names.get(key, key): value for key, value in step.input.items()}
        try:
            inspect.signature(method).bind(**arguments)
        except TypeError as error:
            return Answer(problem={"code": "invalid_input", "detail": str(error)})
        try:
            result = method(**arguments)
            if operation.streams:
                return Answer(output=[operation.output_shape.to_document(item) for item in result])
        except errors.ApiError as error:
            return Answer(
                problem={"code": error.code, "detail": error.detail, "errors": error.fields.get("errors")}
            )
        if operation.paging:
            result = result.output
        elif operation.answer == "page":
            result = operation.output.model_construct(items=result.items, next_cursor=result.next_cursor)
        return Answer(output=None if result is None else operation.output_shape.to_document(result))

    with (
        host.portal.wrap_async_context_manager(host.serving()),
        host.service.module("client").Client(host.url, timeout=None, retries=0) as client,
    ):
        yield call


@contextmanager
def _typescript(host: Host) -> Driver:
    def call(step: Step) -> Answer:
        assert node.stdin and node.stdout
        node.stdin.write(to_json({"token": host.token(step), **vars(step)}, ensure_ascii=True) + b"\n")
        node.stdin.flush()
        return Answer(**from_json(node.stdout.readline()))

    command = ["node", str(Path(__file__).with_name("driver.mjs")), host.plan.compiled, host.url]
    with (
        host.portal.wrap_async_context_manager(host.serving()),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node,
    ):
        yield call


DRIVERS: dict[str, Callable[[Host], AbstractContextManager[Callable[[Step], Answer]]]] = {
    "cli": _cli,
    "http": _http,
    "mcp": _mcp,
    "python": _python,
    "typescript": _typescript,
}
