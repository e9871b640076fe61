"""Every sender behind one interface, so that a test states a behaviour once for all of them.

Inputs and outputs are JSON data. A stream is the list of its items, and a page that of every page's.
"""

import asyncio
import io
import json
import shutil
import subprocess
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import reduce
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import sync_playwright
from pydantic_core import to_jsonable_python

from capsmith.runtime.cli import run
from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path
from tests.support.paths import ROOT, node_tool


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
        arguments = {names.get(key, key): value for key, value in (document or {}).items()}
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
            return list(result) if capability.item or capability.paged_item else result


class AsyncPythonCaller(PythonCaller):
    def call(self, url, capability, arguments, options):
        async def run():
            async with httpx2.AsyncClient(verify=self.ssl) as http:
                client = self.clients.AsyncClient(url, http=http, **options)
                result = reduce(getattr, python_path(capability), client)(**arguments)
                iterates = capability.item or capability.paged_item
                return [item async for item in result] if iterates else await result

        return asyncio.run(run())


class CliCaller:
    def __init__(self, project):
        self.project = project
        project.module()

    def __call__(self, url, name, document=None, token=None, *more):
        capability = self.project.spec.capabilities[name]
        options = ["--url", url, "--json", "--input", json.dumps(document or {}), *more]
        if token:
            options += ["--token", token]
        output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
        with redirect_stdout(output), redirect_stderr(errors):
            status = run(self.project.package, None, [*options, *capability.command])
        printed, complaint = (stream.detach().getvalue().decode() for stream in (output, errors))
        if status:
            raise Failed(complaint, [], json.loads(complaint)["code"])
        if capability.shape == "stream":
            return [json.loads(line) for line in printed.split("\n") if line]
        return json.loads(printed or "null")


_ASSETS = ROOT / "generator" / "capsmith" / "runtime" / "cockpit" / "assets"
_COCKPIT_CALL = """async ([name, input, token]) => {
    const load = (path) => import(`/cockpit/assets/0/${path}.js`);
    const [{ call }, { loadIndex, loadCapability }, { parse }, { withFilesAsJson }] =
        await Promise.all(["core/call", "core/description", "core/json", "client/files"].map(load));
    await loadIndex();
    sessionStorage.clear();
    if (token) sessionStorage.setItem(`cockpit token ${location.origin}/`, token);
    try {
        const { value, items } = await call(await loadCapability(name), parse(input));
        const output = items ? (await Array.fromAsync(items)).map((item) => item.value) : value;
        return JSON.stringify({ output: await withFilesAsJson(output) });
    } catch ({ message, code, field }) {
        return JSON.stringify({ error: { message, kinds: [], code: field ? "invalid_input" : code } });
    }
}"""


@contextmanager
def cockpit_caller(project, origin):
    """The Cockpit's own modules and description in a browser. Only its calls reach the server at `origin`."""

    def serve(route):
        folder, _, name = route.request.url.partition("/cockpit/")[2].partition("/")
        if folder == "assets":
            route.fulfill(path=_ASSETS / name.removeprefix("0/"))
        elif folder == "description":
            route.fulfill(path=project.generated / project.package / "cockpit" / name)
        else:
            route.fulfill(content_type="text/html", body='<link rel="icon" href="data:,">')

    def call(url, name, document=None, token=None):
        reply = json.loads(page.evaluate(_COCKPIT_CALL, [name, json.dumps(document or {}), token]))
        if "error" in reply:
            raise Failed(**reply["error"])
        return reply.get("output")

    chromium = shutil.which("chromium") or pytest.skip("chromium is absent")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page()
        page.route("**/cockpit/**", serve)
        page.goto(f"{origin}/cockpit/")
        yield call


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
