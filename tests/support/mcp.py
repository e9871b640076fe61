"""The official MCP client, for tests that are not async."""

import contextlib
import json
import tempfile

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

REVISIONS = {"2026-07-28": "auto", "2025-11-25": "legacy"}


class Connected:
    """Has the client's attributes. Its methods block."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def __getattr__(self, name):
        found = getattr(self._client, name)
        if not callable(found):
            return found
        return lambda *arguments, **options: self._portal.call(lambda: found(*arguments, **options))

    def run(self, function):
        """Await `function(client)`."""
        return self._portal.call(function, self._client)

    def tool_names(self):
        return {tool.name for tool in self.list_tools().tools}

    def output(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def problem(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error and result.structured_content is None, result
        return json.loads(result.content[0].text)


@contextlib.contextmanager
def _connect(transport, revision, options):
    client = Client(transport, mode=REVISIONS[revision], read_timeout_seconds=120, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        assert client.protocol_version == revision
        yield Connected(portal, client)


def over_http(url, token=None, revision="2026-07-28", query="", **options):
    @contextlib.asynccontextmanager
    async def transport():
        headers = {"authorization": f"Bearer {token}"} if token else {}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120) as http,
            streamable_http_client(f"{url}/mcp{query}", http_client=http) as streams,
        ):
            yield streams

    return _connect(transport(), revision, options)


@contextlib.contextmanager
def over_stdio(command, env, revision="2026-07-28", **options):
    program, *arguments = map(str, command)
    parameters = StdioServerParameters(command=program, args=arguments, env=dict(env))
    with (
        tempfile.TemporaryFile("w+") as errors,
        _connect(stdio_client(parameters, errors), revision, options) as client,
    ):
        yield client
