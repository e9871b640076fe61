"""The server's optional features, over HTTP."""

import sqlite3
import time
from contextlib import closing
from functools import partial
from uuid import uuid4

import psycopg

from tests.bench.ledger import invoice, ledger
from tests.bench.load import request, seconds_per_exchange, seconds_per_request
from tests.bench.measuring import Row, medians, sizes
from tests.bench.peers import serve_app
from tests.support.postgres import Cluster

NOTE = {"id": "a1", "text": "Paid"}
_NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"


def rows(folder):
    project = ledger(folder)
    note = request("POST", "/notes", NOTE)

    def against_fastapi(env, *cases):
        with project.serve(env=env) as ours, serve_app("peer_app", project.env | env, folder) as theirs:
            for work, peer, sent in cases:
                rates = (partial(seconds_per_request, url, sent, b'"a1"') for url in (ours, theirs))
                yield Row(work, peer, medians(*rates), "/s", 1)

    yield from against_fastapi(
        {},
        *(
            (f"POST with {n} decimals", "FastAPI", request("POST", "/invoices", invoice(n)))
            for n in sizes(10, large=100)
        ),
        ("POST with a `timeout`", "FastAPI, `asyncio.timeout`", request("POST", "/timed", NOTE)),
    )
    yield from against_fastapi({"AROUND": "1"}, ("POST inside `around`", "FastAPI, a dependency", note))
    yield from against_fastapi({"TRACING": "1"}, ("POST with a span and a metric", "FastAPI's own", note))

    with project.serve("--mock") as mock, project.serve() as real:
        rates = (partial(seconds_per_request, url, note, b'"a1"') for url in (mock, real))
        yield Row("POST to `serve --mock`", "The handler", medians(*rates), "/s")

    for count in sizes(100_000, large=1_000_000):
        files = [str(folder / f"{name}{count}.sqlite") for name in ("full", "empty")]
        yield _stored_keys(project, "SQLite", count, files, _fill_sqlite)
        with Cluster(durable=True) as cluster:
            databases = [cluster.new_database() for _ in range(2)]
            yield _stored_keys(project, "PostgreSQL", count, databases, _fill_postgres)


def _stored_keys(project, store, count, databases, fill):
    def seconds(url):
        sent = (request("POST", "/once", NOTE, headers=[f"Idempotency-Key: {uuid4()}"]) for _ in iter(int, 1))
        return seconds_per_exchange(url, ((one, b'"a1"') for one in sent), connections=4)

    with project.serve(env={"DATABASE": databases[0]}) as full:
        fill(databases[0], _NUMBERS.format(count=count) + " INSERT INTO idempotency_records")
        with project.serve(env={"DATABASE": databases[1]}) as empty:
            costs = medians(partial(seconds, full), partial(seconds, empty))
    work = f"POST with a new idempotency key, {count:,} stored in {store}"
    return Row(work, "None stored", costs, "/s", ceiling=1.5)


def _fill_sqlite(path, insert):
    with closing(sqlite3.connect(path)) as database, database:
        values = "lower(hex(randomblob(32))), ?, randomblob(200)"
        database.execute(f"{insert} SELECT {values} FROM numbers", [time.time() + 86_400])


def _fill_postgres(url, insert):
    with psycopg.connect(url) as database:
        values = "repeat(md5(n::text), 2), now() + interval '1 day', repeat('x', 200)::bytea"
        database.execute(f"{insert} SELECT {values} FROM numbers")
