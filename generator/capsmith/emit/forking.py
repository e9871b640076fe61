"""A second core, without the cost of sending the model to it."""

import marshal
import os
import sys
import threading
from collections.abc import Callable
from typing import TypeAlias

_Job: TypeAlias = Callable[[], dict[str, str]]


def side_by_side(here: _Job, there: _Job) -> tuple[dict[str, str], dict[str, str]]:
    """Run both jobs, the second in a child process where forking is safe."""
    if sys.platform == "win32" or threading.active_count() > 1:
        return here(), there()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(there()))
            status = 0
        finally:
            os._exit(status)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            first, sent = here(), pipe.read()
    finally:
        failed = os.waitpid(child, 0)[1]
    # A job that failed over there runs again here, where its exception can be seen.
    return first, there() if failed else marshal.loads(sent)
