import asyncio
import os
import subprocess
import sys
import threading
import time

from studio_api.errors import OutOfInk

from . import record


def sketches_echo(ctx, request):
    return request.model_dump(mode="json", exclude_unset=True)


async def sketches_save(ctx, request):
    record(saving=request.name)
    print("noise from print")
    print("noise from the real stdout", file=sys.__stdout__)
    os.write(1, b"noise from a descriptor")
    subprocess.run(["sh", "-c", "cat; echo noise from a child"], check=True)
    await asyncio.sleep(request.seconds)
    return {"name": request.name}


def sketches_burn(ctx, request):
    pass


sketches_erase = sketches_burn


def sketches_crash(ctx, request):
    raise RuntimeError(f"the key {request.key} broke")


def sketches_copy(ctx, request):
    return request.file


def sketches_strokes(ctx, request):
    try:
        yield from range(request.count)
        if request.then == "fail":
            raise OutOfInk(drawn=request.count)
        if request.then == "wait":
            threading.Event().wait()
        if request.then == "dawdle":
            record(dawdling=request.count)
            while True:
                time.sleep(1.5)  # Too slow to reach the limit on items before the one on time.
                yield 0
    finally:
        record(closed=request.count)
