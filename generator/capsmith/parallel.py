"""A second core, without the cost of starting Python there or of sending it the job."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")


def run_in_parallel(jobs: Sequence[Callable[[], _T]]) -> list[_T]:
    """The results of a few jobs, in order. Where forking is safe, a child process takes a share.

    Each process takes the next job when it is free, so put the longest first.
    """
    if sys.platform == "win32" or threading.active_count() > 1:
        return [job() for job in jobs]
    waiting, adding = os.pipe()
    os.write(adding, bytes(range(1, len(jobs))))
    os.close(adding)

    def take_turns() -> dict[int, _T]:
        return {index: jobs[index]() for [index] in iter(lambda: os.read(waiting, 1), b"")}

    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as sink:
                pickle.dump(take_turns(), sink, pickle.HIGHEST_PROTOCOL)  # In frames: unpacking overlaps it.
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            results = {0: jobs[0]()} | take_turns()
            with suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(pipe)
    finally:
        os.close(waiting)
        os.waitpid(child, 0)
    # A job that failed over there runs again here, where its exception can be seen.
    return [results[index] if index in results else job() for index, job in enumerate(jobs)]
