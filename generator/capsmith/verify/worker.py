"""The process of one surface. It reads a plan, and writes a line once it has started and one per answer."""

import gc
import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from logging.handlers import BufferingHandler
from typing import Any

from anyio.from_thread import start_blocking_portal
from pydantic_core import from_json, to_json

from capsmith.runtime.log import logger
from capsmith.runtime.service import SetupError
from capsmith.verify.host import Host
from capsmith.verify.steps import DEFAULT_TIMEOUT, Answer, Plan, Step


def main(surface: str) -> None:
    gc.set_threshold(50_000)  # Most of what it makes is modules and models, which are no garbage.
    # The plan comes in its turn. Until then nothing of the service is imported, since that may touch storage.
    driver = import_module(f"capsmith.verify.drivers.{surface}")
    given = from_json(sys.stdin.buffer.read())
    plan = Plan(**given | {"steps": [Step(**step) for step in given["steps"]]})
    # A crash's traceback goes into the answer, whatever level a surface or the environment sets.
    logger.setLevel(logging.ERROR)
    logger.propagate = False
    # Whatever a handler prints goes to the log, and not among the answers.
    with os.fdopen(os.dup(1), "wb") as answers, ExitStack() as stack:
        os.dup2(2, 1)
        with _deadline(max(plan.timeout, DEFAULT_TIMEOUT)):
            portal = stack.enter_context(start_blocking_portal())
            host = Host(plan, portal)
            _require_capabilities(host)
            stack.enter_context(portal.wrap_async_context_manager(host.started()))
            call = stack.enter_context(driver.drive(host)) if plan.steps else None
        answers.write(b"started\n")
        for step in plan.steps:
            answers.flush()
            with _deadline(plan.timeout):
                answers.write(to_json(_answer(host, call if step.offered else None, step)) + b"\n")
        answers.flush()
        with _deadline(plan.timeout):
            stack.close()
    gc.freeze()  # Spares the search for garbage at exit.


def _require_capabilities(host: Host) -> None:
    known = host.service.module("routes").HANDLERS
    for step in host.plan.steps:
        if step.capability not in known:
            raise SetupError(f"the generated code lacks {step.capability}: run `capsmith generate`")


def _answer(host: Host, call: Callable[[Step], Answer] | None, step: Step) -> Answer:
    log = BufferingHandler(capacity=sys.maxsize)
    logger.addHandler(log)
    try:
        surface: Any = host.service.operation(step.capability).surfaces[0]
        answer = call(step) if call else host.portal.call(host.execute, host.executor, surface, step)
    except Exception as error:
        answer = Answer(fault="".join(traceback.format_exception_only(error)).strip())
    finally:
        logger.removeHandler(log)
    answer.log = "\n".join(record.getMessage() for record in log.buffer)
    return answer


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """A handler in a thread cannot be interrupted, so the process ends."""

    def expire() -> None:
        os.write(2, f"nothing came within {seconds:g} seconds\n".encode())
        os._exit(1)

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except SetupError as error:
        sys.exit(str(error))
