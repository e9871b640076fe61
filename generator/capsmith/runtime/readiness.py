"""Whether the service can do its work now, by its `ready` hook."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from capsmith.runtime.log import logger
from capsmith.runtime.threads import Threads

TIMEOUT_SECONDS = 3


class Readiness:
    """Probes share the check that is under way, so a hook that hangs holds one thread and no more."""

    def __init__(self, hook: Callable[[Any], Any]) -> None:
        self._hook = hook
        # Its own, since a probe must not wait behind the handlers.
        self._thread = Threads(1)
        self._check: asyncio.Task[bool] | None = None

    async def probe(self, state: Any) -> bool:
        if self._check is None or self._check.done():
            self._check = asyncio.create_task(self._call_hook(state))
        done, _ = await asyncio.wait([self._check], timeout=TIMEOUT_SECONDS)
        return any(check.result() for check in done)

    async def _call_hook(self, state: Any) -> bool:
        try:
            result = await self._thread.run(self._hook, state)
            if inspect.iscoroutine(result):
                result = await asyncio.wait_for(result, TIMEOUT_SECONDS)
        except Exception as error:
            logger.warning("not ready: %r", error)
            return False
        return result is None or bool(result)

    def close(self) -> None:
        self._thread.close()
