"""A generated service on a real socket, inside the test's process. Much quicker to start than a server."""

import contextlib
import socket
import threading
from contextlib import nullcontext
from functools import reduce

import pytest
import uvicorn

from capsmith.runtime import Caller
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.http import create_app
from capsmith.spec.python_names import python_name, python_path
from tests.support.servers import wait_for

TOKEN = "user:password"


class Script:
    """Handlers that note each request, and give whatever `answer` is set to."""

    def __init__(self, project):
        self.service = project.module("service").SERVICE
        self.called, self.requests, self.answer = [], [], None
        owner = Caller("owner", "tenant", frozenset(project.spec.permissions))
        self.handlers = Handlers(self.find, authenticate=lambda state, token: owner)

    def find(self, capability):
        operation = self.service.operation(capability)

        def handler(ctx, request):
            self.called.append(capability)
            self.requests.append(operation.input_shape.to_document(request))
            return self.answer

        return handler

    @contextlib.contextmanager
    def serving(self):
        app = create_app(self.service, self.handlers, cockpit=False)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                wait_for(lambda: server.started or not thread.is_alive())
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()


def call(project, client, capability, request):
    """Call through the project's Python client, with JSON in and out."""
    operation = project.module("service").SERVICE.operation(capability.name)
    names = {field.key: python_name(field) for field in project.spec.record(capability.input).fields}
    method = reduce(getattr, python_path(capability), client)
    with nullcontext() if capability.deprecated is None else pytest.deprecated_call():
        result = method(**{names[key]: value for key, value in request.items()})
        if capability.shape == "stream":
            return [operation.output_shape.to_document(item) for item in result]
    if capability.shape == "page":
        result = operation.output.model_construct(items=result.items, next_cursor=result.next_cursor)
    return None if capability.shape == "none" else operation.output_shape.to_document(result)
