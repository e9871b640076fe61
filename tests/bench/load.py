"""HTTP load from one process, light enough to leave the server as the bottleneck."""

import asyncio
import itertools
import json
import re
import time

import uvloop

_LENGTH = re.compile(rb"content-length: *([0-9]+)", re.IGNORECASE)


def request(method, path, body=None, token="secret", headers=()):
    content = b"" if body is None else json.dumps(body).encode()
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {token}", *headers]
    if content:
        lines += ["Content-Type: application/json", f"Content-Length: {len(content)}"]
    return "\r\n".join([*lines, "", ""]).encode() + content


def seconds_per_request(url, message, expected, **options):
    return seconds_per_exchange(url, itertools.repeat((message, expected)), **options)


def seconds_per_exchange(url, exchanges, *, connections=16, seconds=1.0):
    """`exchanges` iterates over requests, each with the bytes that its answer, a success, must hold."""
    port = int(url.rpartition(":")[2])

    async def caller(deadline):
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**24)
        count = 0
        for message, expected in exchanges:
            writer.write(message)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(_LENGTH.search(head)[1]))
            assert head.startswith(b"HTTP/1.1 2") and expected in body, (head, body[:500])
            count += 1
            if time.perf_counter() >= deadline:
                break
        writer.close()
        return count

    async def together():
        started = time.perf_counter()
        counts = await asyncio.gather(*(caller(started + seconds) for _ in range(connections)))
        return (time.perf_counter() - started) / sum(counts)

    return uvloop.run(together())
