import sys
import time
from typing import Any

from workshop_api import models
from workshop_api.errors import SlowDown, TooHot

from capsmith.runtime import Context


class StoredNote(models.Note):
    owner_password: str


def bench_whoami(ctx: Context, request: models.BenchWhoamiInput) -> models.BenchWhoamiOutput:
    return models.BenchWhoamiOutput(subject=ctx.caller.subject, tenant=ctx.caller.tenant)


def bench_shelf(ctx: Context, request: models.BenchShelfInput) -> str:
    return str(ctx.caller.tenant)


def bench_clear(ctx: Context, request: models.BenchClearInput) -> None:
    ctx.state.files.clear()


def bench_local(ctx: Context, request: models.BenchLocalInput) -> str:
    return ctx.surface


def bench_wait(ctx: Context, request: models.BenchWaitInput) -> float:
    ctx.state.running += 1
    time.sleep(request.seconds)
    ctx.state.running -= 1
    return request.seconds


def bench_fail(ctx: Context, request: models.BenchFailInput) -> Any:
    match request.how:
        case "declared":
            raise TooHot(f"Too hot for {request.password}.", degrees=90)
        case "header":
            raise SlowDown(wait=7)
        case "undeclared":
            error = TooHot(degrees=0)
            error.code = "too_cold"
            raise error
        case "crash":
            raise RuntimeError(f"cannot use {request.password} in {request!r}")
        case "wrong_output":
            return {"title": 5}
        case "extra_output":
            return StoredNote(title="kept", owner_password="never leaves")
    sys.exit(7)
