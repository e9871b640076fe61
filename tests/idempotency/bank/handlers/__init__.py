"""A token is `subject:permission,permission:anything`. Files in the working folder steer a call."""

import os
import sqlite3
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from bank_api.errors import Forbidden

from capsmith.runtime import Caller
from capsmith.runtime.idempotency import PostgresStore, SqliteStore


def lifespan():
    address = os.environ.get("DATABASE", "")
    if address.startswith("postgresql:"):
        import psycopg

        connect = partial(psycopg.connect, address)
        with closing(PostgresStore(connect, connection=lambda scoped: scoped)) as store:
            yield SimpleNamespace(connect=connect, idempotency_store=store)
    elif address:
        connect = partial(sqlite3.connect, address, timeout=60, check_same_thread=False)
        store = SqliteStore(address, connection=lambda scoped: scoped)
        yield SimpleNamespace(connect=connect, idempotency_store=store)
    else:
        yield None


scratch_lifespan = lifespan


def authenticate(state, token):
    subject, permissions, *_ = token.split(":")
    return Caller(subject, None, frozenset(permissions.split(",")))


@contextmanager
def around(ctx, request):
    if Path(f"{request.name}.barred").exists():
        raise Forbidden
    with closing(ctx.state.connect()) as connection:
        yield connection
        if Path(f"{request.name}.before-commit").exists():
            os.kill(os.getpid(), 9)
        connection.commit()
    if Path(f"{request.name}.after-commit").exists():
        os.kill(os.getpid(), 9)
