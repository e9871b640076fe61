import functools
from contextlib import ExitStack

import pytest

from tests.clients.callers import AsyncPythonCaller, PythonCaller, TypeScriptCaller, node_bridge
from tests.clients.scripted import Scripted


@pytest.fixture(scope="session")
def callers():
    """`callers(kind, project)` gives a function `(url, capability, input, **options) -> output`."""
    with ExitStack() as stack:
        node = functools.cache(lambda: stack.enter_context(node_bridge()))

        @functools.cache
        def caller(kind, project):
            if kind == "typescript":
                return TypeScriptCaller(project, node())
            return {"python": PythonCaller, "async": AsyncPythonCaller}[kind](project)

        yield caller


@pytest.fixture(params=["python", "async", "typescript"])
def kind(request):
    return request.param


@pytest.fixture
def call(kind, callers, workshop):
    return callers(kind, workshop)


@pytest.fixture
def scripted():
    with ExitStack() as stack:
        yield lambda *answers: stack.enter_context(Scripted(*answers))
