"""Holds an imported client against its original document, on a recording server."""

import contextlib
import functools
import json
import re
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

from jsonschema_path import SchemaPath
from openapi_core import Config, OpenAPI
from openapi_core.testing import MockRequest
from pydantic_core import to_jsonable_python
from werkzeug.datastructures import ImmutableMultiDict

from capsmith.importer import import_openapi
from capsmith.importer.document import Document
from capsmith.runtime.mock.samples import Samples
from capsmith.runtime.service import Service
from capsmith.source.yaml import plain
from capsmith.spec.python_names import python_name, python_path
from tests.support.project import Project


class _Handler(BaseHTTPRequestHandler):
    def __getattr__(self, name):
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._answer

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.last = SimpleNamespace(
            method=self.command, target=self.path, headers=self.headers, body=body
        )
        status, headers, content = self.server.answer
        self.send_response(status)
        for name, value in (headers | {"content-length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def recording():
    """A server with `url`, the `last` request, and an `answer` of (status, headers, content) to set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.answer = f"http://127.0.0.1:{server.server_port}", (418, {}, b"")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class Imported:
    def __init__(self, path, folder, name):
        self.document = Document(path)
        self.project = Project(folder, import_openapi(path, name).text)
        self.project.module()
        self.service = Service.load(self.project.package)
        routes = {(c.http.method, _shape(c.http.target)): c for c in self.project.spec.capabilities.values()}
        self.operations = [
            (routes[method.upper(), _shape(path)], node)
            for path, item in self.document.root["paths"].items()
            for method, node in item.items()
            if method in ("get", "put", "post", "delete", "options", "head", "patch", "trace")
        ]

    def client(self, server):
        named = dict.fromkeys(self.service.credential_variables, "user:secret")
        return self.project.module("client").Client(
            server.url, token="user:secret", credentials=named, retries=0
        )

    def call(self, client, capability, values):
        fields = self.project.spec.record(capability.input).fields
        method = functools.reduce(getattr, python_path(capability), client)
        answer = method(**{python_name(field): values[field.key] for field in fields if field.key in values})
        return list(answer) if capability.shape == "stream" else answer

    def inputs(self, capability):
        """One with the fewest fields, and one with all."""
        samples = Samples(self.service.operation(capability.name).input_shape)
        keys = [field.key for field in self.project.spec.record(capability.input).fields]
        return [samples.complete(..., []), samples.complete(dict.fromkeys(keys, ...), [])]

    def invalid_requests(self):
        original = plain(self.document.root) | {"servers": [{"url": "/"}]}
        for item in original["paths"].values():
            item.pop("servers", None)
        config = Config(spec_validator_cls=None)
        validator = OpenAPI(SchemaPath.from_dict(original), config).request_validator
        refusal = self.project.module("errors").UnexpectedResponse
        with recording() as server, self.client(server) as client:
            for capability, _ in self.operations:
                for values in self.inputs(capability):
                    server.last = None
                    with contextlib.suppress(refusal):
                        self.call(client, capability, values)
                    for error in validator.iter_errors(_for_validator(server)):
                        yield f"{capability.name}: {error} ({error.__cause__})"

    def response_examples(self):
        for capability, node in self.operations:
            for status, response in node.get("responses", {}).items():
                content = self.document.follow(response).get("content", {}) if status[0] == "2" else {}
                for media_type, media in content.items():
                    listed = [self.document.follow(one) for one in media.get("examples", {}).values()]
                    examples = [one["value"] for one in listed if "value" in one]
                    for example in examples + ([media["example"]] if "example" in media else []):
                        if "json" in media_type and status != "204":
                            yield capability, int(status), media_type, plain(example)

    def misread_examples(self):
        errors = self.project.module("errors")
        with recording() as server, self.client(server) as client:
            for capability, status, media_type, example in self.response_examples():
                server.answer = (status, {"content-type": media_type}, json.dumps(example).encode())
                try:
                    answer = self.call(client, capability, self.inputs(capability)[0])
                except errors.ApiError as error:
                    yield f"{capability.name}: {error}"
                    continue
                answer = answer[0] if capability.shape == "stream" else answer
                if _comparable(answer.body if capability.http.whole_output else answer) != _comparable(
                    example
                ):
                    yield f"{capability.name}: {example} was read as {answer!r}"


def _shape(path):
    return re.sub(r"\{[^}]*\}", "{}", path)


def _for_validator(server):
    request, target = server.last, urlsplit(server.last.target)
    cookies = dict(
        pair.split("=", 1) for pair in request.headers.get("cookie", "").split("; ") if "=" in pair
    )
    mock = MockRequest(
        server.url,
        request.method,
        unquote(target.path),
        headers=dict(request.headers),
        cookies=cookies,
        data=request.body or None,
        content_type=request.headers.get("content-type", ""),
    )
    mock.parameters.query = ImmutableMultiDict(parse_qsl(target.query, keep_blank_values=True))
    return mock


def _comparable(value):
    """As JSON, with one spelling for each moment in time."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_comparable, value))
    value = to_jsonable_python(value)
    if (
        isinstance(value, str)
        and re.match(r"\d{4}-\d\d-\d\d[T ]", value)
        and not re.search(r"\.\d{7}", value)
    ):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(value)
    return value
