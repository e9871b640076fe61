"""Handing work between a thread and the event loop."""

import asyncio
import threading
from concurrent.futures import CancelledError

import pytest

from capsmith.runtime.threads import run_on_loop


def test_a_thread_goes_on_to_commit_while_the_next_handler_blocks_the_loop():
    committed = threading.Event()

    async def main():
        loop = asyncio.get_running_loop()
        next_writer = loop.create_future()

        async def handler():
            loop.call_soon(lambda: next_writer.set_result(committed.wait(10)))

        def transaction():
            run_on_loop(handler(), loop)
            committed.set()

        await asyncio.to_thread(transaction)
        return await next_writer

    assert asyncio.run(main())


def test_cancelled_work_frees_its_thread():
    async def handler():
        raise asyncio.CancelledError

    def wait(loop):
        with pytest.raises(CancelledError):
            run_on_loop(handler(), loop)

    async def main():
        await asyncio.to_thread(wait, asyncio.get_running_loop())

    asyncio.run(main())
