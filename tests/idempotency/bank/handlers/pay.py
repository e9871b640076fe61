import time
from pathlib import Path

from bank_api.errors import Busy, Declined, InvalidInput


def _book(ctx, request):
    """Returns how often a handler has run for this name."""
    runs = Path(f"{request.name}.runs")
    ctx.scoped.execute(f"INSERT INTO payments VALUES ('{request.name}')")
    with runs.open("a") as file:
        file.write(".")
    while Path(f"{request.name}.hold").exists():
        time.sleep(0.01)
    return runs.stat().st_size


def pay_send(ctx, request):
    tries = _book(ctx, request)
    errors = {"declined": Declined(tries=tries), "busy": Busy(), "bad": InvalidInput(), "crash": OSError()}
    if request.how in errors:
        raise errors[request.how]
    return {"id": tries}


async def pay_waiting(ctx, request):
    return _book(ctx, request)


def pay_slow(ctx, request):
    _book(ctx, request)


def pay_token(ctx, request):
    return f"issued-secret-{_book(ctx, request)}"


def pay_stamp(ctx, request):
    _book(ctx, request)
    return request.paper


def pay_own_header(ctx, request):
    _book(ctx, request)
    return request.key


def pay_own_field(ctx, request):
    _book(ctx, request)
    return f"{request.idempotency_key} {ctx.idempotency_key}"


def pay_unprotected(ctx, request):
    _book(ctx, request)
