from contextlib import contextmanager
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pydantic_core import from_json

from capsmith.runtime.mcp.table import load_table
from capsmith.runtime.portable.transport import Api
from capsmith.verify.drivers import Driver
from capsmith.verify.host import Host
from capsmith.verify.serving import serving
from capsmith.verify.steps import Answer, Step


@contextmanager
def drive(host: Host) -> Driver:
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
    with entered(serving(host)), entered(http), entered(Client(transport, cache=None)) as client:
        yield call
