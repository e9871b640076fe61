"""A connection that gathers small writes until the event loop's next turn."""

import asyncio
from typing import Any

# Past this, writing at once lets the transport hold back a writer that never pauses.
_MOST_HELD = 16 * 1024


class GatheringTransport:
    """A response's head and body go in one packet, and the answers of one turn wake their reader once."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._call_soon = asyncio.get_running_loop().call_soon
        self._held = b""
        self.is_closing = transport.is_closing  # Asked often, and `__getattr__` is slow.

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if len(self._held) + len(data) > _MOST_HELD:
            self._flush()
            return self._transport.write(data)
        if not self._held:
            self._call_soon(self._flush)
        self._held += data

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, b""
        if held and not self.is_closing():
            self._transport.write(held)
