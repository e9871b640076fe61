"""Sending a file, or the range of it that a request asks for."""

import asyncio
import re
from hashlib import sha256

from capsmith.runtime.conditional import names_tag
from capsmith.runtime.http.exchange import Exchange, encoded_headers
from capsmith.runtime.portable.content import PIECE, Content, pieces
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import RangeNotSatisfiable, problem_of

_ONE_RANGE = re.compile(r"bytes=\s*([0-9]{0,30})-([0-9]{0,30})\s*", re.IGNORECASE)


async def send_file(exchange: Exchange, operation: Operation, headers: dict[str, str], data: Content) -> None:
    status, method, wanted = operation.status, exchange.scope["method"], range(len(data))
    # A handler that is given the header, as a proxy's is, answers it itself.
    handles_range = any(
        one.location == "header" and one.name.lower() == "range" for one in operation.parameters
    )
    if status == 200 and method in ("GET", "HEAD") and not handles_range:
        headers = {"accept-ranges": "bytes"} | _own_tag(headers, data) | headers
        if operation.not_modified and names_tag(exchange.header("if-none-match"), headers.get("etag")):
            kept = {name: text for name, text in headers.items() if not name.startswith("content-")}
            return await exchange.respond(304, encoded_headers(kept))
        if method == "GET" and (asked := _range(exchange, headers, len(data))) is not None:
            if not asked:
                unsatisfied = [(b"content-range", b"bytes */%d" % len(data))]
                return await exchange.refuse(problem_of(RangeNotSatisfiable()), unsatisfied)
            status, wanted = 206, asked
            headers["content-range"] = f"bytes {wanted.start}-{wanted.stop - 1}/{len(data)}"
    await exchange.start(status, encoded_headers(headers | {"content-length": str(len(wanted))}))
    if method == "HEAD":
        return await exchange.write(b"")
    if isinstance(data, bytes):
        # At once, so that a reader who stalls counts among those who hold memory.
        return await exchange.write(data[wanted.start : wanted.stop])
    # Once the reader has gone, writing neither waits nor fails.
    leaving = asyncio.create_task(exchange.until_gone())
    try:
        rest = pieces(data, wanted.start, wanted.stop)
        for _ in range(0, len(wanted), PIECE):
            piece = await asyncio.to_thread(next, rest)
            if leaving.done():
                return None
            await exchange.write(piece, more=True)
        await exchange.write(b"")
    finally:
        leaving.cancel()


def _own_tag(headers: dict[str, str], data: Content) -> dict[str, str]:
    """So that a download is resumed only in the same file. Hashing many bytes would slow every download."""
    if "etag" in headers or (isinstance(data, bytes) and len(data) > PIECE):
        return {}
    return {"etag": f'"{sha256(data).hexdigest()[:32] if isinstance(data, bytes) else data.version}"'}


def _range(exchange: Exchange, headers: dict[str, str], size: int) -> range | None:
    """None for the whole file, which also answers several ranges or a malformed one."""
    found = _ONE_RANGE.fullmatch(exchange.header("range") or "")
    held = exchange.header("if-range")
    if held is not None and (
        held.startswith("W/") or held not in map(headers.get, ("etag", "last-modified"))
    ):
        return None
    first, last = found.groups() if found else ("", "")
    if not first:
        return range(max(0, size - int(last)), size) if last and size else None
    if last and int(last) < int(first):
        return None
    return range(min(int(first), size), min(int(last) + 1, size) if last else size)
