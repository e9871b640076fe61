"""What every service serves beside its capabilities: its health, its OpenAPI document and the Cockpit."""

from typing import Any

import falcon
from falcon.asgi import App, Request, Response
from pydantic_core import from_json, to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.portable.errors import MethodNotAllowed, NotFound
from capsmith.runtime.problems import MEDIA_TYPE, problem_of
from capsmith.runtime.service import Service


class _Health:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    async def on_get(self, request: Request, response: Response) -> None:
        await self._executor.start()
        response.media = {"status": "ok"}

    on_head = on_get


class _OpenApi:
    def __init__(self, service: Service) -> None:
        self._file = service.file("openapi.json")

    async def on_get(self, request: Request, response: Response) -> None:
        response.data = self._file.read_bytes()
        if request.root_path:
            response.data = to_json(from_json(response.data) | {"servers": [{"url": request.root_path}]})

    on_head = on_get


async def _as_problem(request: Request, response: Response, error: Exception, params: dict[str, Any]) -> None:
    if not isinstance(error, falcon.HTTPError):
        raise error  # The app logs it, and answers `internal`.
    problem = problem_of(MethodNotAllowed() if error.status_code == 405 else NotFound())
    response.set_headers(error.headers or {})
    response.status, response.content_type, response.data = problem["status"], MEDIA_TYPE, to_json(problem)


def create_pages(executor: Executor, *, cockpit: bool) -> App[Request, Response]:
    app = App()
    app.add_error_handler(Exception, _as_problem)
    app.add_error_handler(falcon.HTTPError, _as_problem)
    app.add_route("/healthz", _Health(executor))
    app.add_route("/openapi.json", _OpenApi(executor.service))
    if cockpit:
        from capsmith.runtime.cockpit import add_routes

        add_routes(app, executor)
    return app
