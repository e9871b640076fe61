"""Each check yields its faults."""

import contextlib
import json
import socket
import statistics
import time
from collections import Counter
from pathlib import Path

from tests.bench import stocked
from tests.bench.areas.mcp import tool_request
from tests.bench.load import request

IN_FLIGHT = 32
# Allocators and SQLite's page caches settle within this.
ALLOWED_GROWTH = 0.03
CALL_FIELDS = {"surface", "capability", "subject", "tenant", "status", "code", "duration_ms"}
FIELDS = {"time", "level", "logger", "message", "request_id"}


def workers_of(server):
    parent = server.process.pid
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def flat_memory(samples):
    """`samples` has each worker's sizes, in order. The first third is its warm-up."""
    for worker, sizes in samples.items():
        third = len(sizes) // 3
        middle, last = statistics.median(sizes[third:-third]), statistics.median(sizes[-third:])
        if last > middle * (1 + ALLOWED_GROWTH):
            yield f"worker {worker} grew from {middle / 1e6:.1f} to {last / 1e6:.1f} MB after its warm-up"


def graceful_stop(server, token):
    """Send SIGTERM while the workers hold renders whose bodies are still to come."""
    asked, waiting = {"values": stocked.VALUES}, ("Expect: 100-continue",)
    renders = (
        request("POST", "/api/prompts/desk.0/render", asked, token, waiting),
        tool_request("prompts_render", asked | {"key": "desk.0"}, token, waiting),
    )
    with contextlib.ExitStack() as stack:
        held = []
        for number in range(IN_FLIGHT):
            head, gap, body = renders[number % 2].partition(b"\r\n\r\n")
            address = "127.0.0.1", int(server.rpartition(":")[2])
            connection = stack.enter_context(socket.create_connection(address, timeout=60))
            connection.sendall(head + gap)
            # The server says this only once the app has begun to read.
            assert connection.recv(1024).startswith(b"HTTP/1.1 100")
            held.append((connection, body))
        server.process.terminate()
        time.sleep(3)  # Long enough for a server that does not wait to be gone.
        if dropped := sum(not _finishes(*each) for each in held):
            yield f"SIGTERM dropped {dropped} of {IN_FLIGHT} requests in flight"
    if status := server.process.wait(60):
        yield f"the server ended with status {status}"


def _finishes(connection, body):
    with contextlib.suppress(OSError), connection.makefile("rb") as answer:
        connection.sendall(body)
        return stocked.rendered(0).encode() in answer.read()
    return False


def structured_log(server, answered, secrets):
    """`answered` has the ids of the calls that must each have one line."""
    faults, calls = Counter(), Counter()
    with open(server.log_path) as lines:
        next(lines)  # The command's own greeting, which says where it listens.
        for line in lines:
            if any(secret in line for secret in secrets):
                faults["a token or a placeholder's value is in the log"] += 1
            try:
                record = json.loads(line)
            except ValueError:
                faults[f"a log line is not JSON: {line.strip():.200}"] += 1
                continue
            if not all(map(record.get, FIELDS)):
                faults[f"a log line lacks a request id or another field: {record.get('message')!s:.200}"] += 1
            elif record["level"] != "info":
                faults[f"the log has this {record['level']}: {record['message']:.200}"] += 1
            elif record.keys() != FIELDS | CALL_FIELDS:
                faults[f"a log line has other fields than a call's: {sorted(record)}"] += 1
            else:
                calls[record["request_id"]] += 1
    yield from (f"{fault} ({count} times)" for fault, count in faults.most_common(10))
    if unlogged := sum(calls[request_id] != 1 for request_id in answered):
        yield f"{unlogged} calls have no log line, or several"
