"""A second core, without the cost of starting Python there or of sending it the job."""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")


def run_in_parallel(here: Callable[[], _T], there: Callable[[], _T]) -> tuple[_T, _T]:
    """Run both jobs, the second in a child process where forking is safe."""
    if sys.platform == "win32" or threading.active_count() > 1:
        return here(), there()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pickle.dump(there(), pipe, pickle.HIGHEST_PROTOCOL)  # In frames, so unpacking overlaps it.
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            first = here()
            with suppress(EOFError, pickle.UnpicklingError):
                return first, pickle.load(pipe)
    finally:
        os.waitpid(child, 0)
    # A job that failed over there runs again here, where its exception can be seen.
    return first, there()
