"""The three clients behind one interface, so that a test states a behaviour once for all of them.

Inputs and outputs are JSON data. A stream is the list of its items, and a page that of every page's.
"""

import asyncio
import json
import subprocess
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import httpx2
from pydantic_core import to_jsonable_python

from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path
from tests.support.paths import node_tool


class Failed(Exception):
    """`kinds` has the name of the error's class, and then those of its bases."""

    def __init__(self, message, kinds, code=None, status=None, fields=None, body=None, retry_after=None):
        super().__init__(message)
        self.kinds, self.code, self.status = kinds, code, status
        self.fields, self.body, self.retry_after = fields, body, retry_after


def _plain(value):
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True)
    return to_jsonable_python(value)


class PythonCaller:
    def __init__(self, project):
        self.project = project
        self.clients = project.module("client")
        # Loading certificates would take most of each test's time.
        self.ssl = httpx2.create_ssl_context()

    def __call__(self, url, name, document=None, **options):
        capability, errors = self.project.spec.capabilities[name], self.project.module("errors")
        names = {field.key: python_name(field) for field in self.project.spec.record(capability.input).fields}
        arguments = {names[key]: value for key, value in (document or {}).items()}
        try:
            return _plain(self.call(url, capability, arguments, options))
        except (errors.ApiError, errors.TransportError) as error:
            facts = ("code", "status", "fields", "body", "retry_after")
            known = {fact: _plain(getattr(error, fact, None)) for fact in facts}
            raise Failed(str(error), [kind.__name__ for kind in type(error).__mro__], **known) from None

    def call(self, url, capability, arguments, options):
        with httpx2.Client(verify=self.ssl) as http:
            client = self.clients.Client(url, http=http, **options)
            result = reduce(getattr, python_path(capability), client)(**arguments)
            return list(result) if capability.item else result


class AsyncPythonCaller(PythonCaller):
    def call(self, url, capability, arguments, options):
        async def run():
            async with httpx2.AsyncClient(verify=self.ssl) as http:
                client = self.clients.AsyncClient(url, http=http, **options)
                result = reduce(getattr, python_path(capability), client)(**arguments)
                result = result if capability.item else await result
                return [item async for item in result] if capability.item else result

        return asyncio.run(run())


STRICTEST = ["--exactOptionalPropertyTypes", "--noUncheckedIndexedAccess", "--noUnusedLocals"]


def compile_typescript(package, *options):
    command = [node_tool(".bin/tsc"), "--project", package, *STRICTEST, *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


class TypeScriptCaller:
    def __init__(self, project, node):
        self.project, self.node = project, node
        self.built = project.folder / "built"
        compile_typescript(project.generated / "typescript", "--outDir", self.built)
        project.write("built/package.json", '{"type": "module"}')

    def __call__(self, url, name, document=None, timeout=None, **options):
        capability = self.project.spec.capabilities[name]
        request = {
            "folder": self.built.as_uri(),
            "options": {"url": url, **options, **({"timeoutMs": timeout * 1000} if timeout else {})},
            "path": typescript_path(capability),
            "input": document or {},
        }
        print(json.dumps(request), file=self.node.stdin, flush=True)
        reply = json.loads(self.node.stdout.readline())
        if "error" in reply:
            raise Failed(**reply["error"])
        return reply.get("output")


@contextmanager
def node_bridge():
    node_tool(".bin/tsc")
    command = ["node", Path(__file__).with_name("bridge.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:
        yield node
