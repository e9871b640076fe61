"""`max_body` and `receiver` on every surface: a call without a request is judged by the one it would be."""

from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.requests import build_request
from capsmith.runtime.runs import Run


def settle_body(run: Run) -> None:
    operation, body = run.operation, run.call.raw_body
    if run.call.surface != "http":
        request = build_request(operation, operation.document(run.request))
        size = len(request.content or b"") + sum(len(data) for _, (_, data, _) in request.parts)
        if operation.max_body and size > operation.max_body:
            raise Limits(body=operation.max_body).too_large()
        body = bytes(request.content or b"") if operation.receiver else b""
    run.ctx.raw_body = body
