"""The reply to a call: its handler's checked answer, or the refusal to run it."""

from time import perf_counter
from typing import Any

from capsmith.runtime.backend import Call, Reply
from capsmith.runtime.checking import BrokenDeclaration, check_output
from capsmith.runtime.context import ANONYMOUS, Context, Outcome
from capsmith.runtime.log import log_call
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import NotRun, problem_of


def dropped(call: Call, refusal: NotRun) -> Reply:
    """It is logged but not observed: that would be more work for a server that has too much."""
    problem = problem_of(refusal)
    ctx = Context(call.capability, call.surface, ANONYMOUS, None, call.request_id, bool(call.token))
    waited = perf_counter() - call.peer.arrived if call.peer else 0
    log_call(ctx, Outcome(refusal.status, waited, problem), None)
    return Reply(refusal.status, problem)


def reply_with(operation: Operation, result: Any) -> Reply:
    if operation.answer == "none":
        if result is not None:
            raise BrokenDeclaration(f"{operation.name} declares no output, but its handler returned one")
        return Reply(operation.status)
    shape = operation.output_shape
    output = check_output(shape, result)
    if operation.answer == "file":
        return Reply(operation.status, document=_with_raw_file(operation, output))
    return Reply(operation.status, body=shape.to_json(output))


def _with_raw_file(operation: Operation, output: Any) -> dict[str, Any]:
    """Spares a download the trip through base64."""
    if operation.output_key is None:
        return dict(output)
    fields = type(output).model_fields
    name = next(name for name, field in fields.items() if (field.alias or name) == operation.output_key)
    rest: dict[str, Any] = output.model_dump(mode="json", exclude_unset=True, exclude={name})
    return rest | {operation.output_key: dict(getattr(output, name))}
