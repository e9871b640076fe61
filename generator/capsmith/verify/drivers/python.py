import inspect
from contextlib import contextmanager
from functools import reduce
from typing import Any

from capsmith.verify.drivers import Driver
from capsmith.verify.host import Host
from capsmith.verify.serving import serving
from capsmith.verify.steps import Answer, Step


@contextmanager
def drive(host: Host) -> Driver:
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
        host.portal.wrap_async_context_manager(serving(host)),
        host.service.module("client").Client(host.url, timeout=None, retries=0) as client,
    ):
        yield call
