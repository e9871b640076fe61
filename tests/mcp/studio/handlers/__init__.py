"""Writes what happens to the file STUDIO_EVENTS, and prints wherever it can."""

import json
import os
from pathlib import Path

from studio_api import ROLES
from studio_api.errors import DirectoryDown

from capsmith.runtime import Caller

print("noise at import")


def record(**event):
    with Path(os.environ["STUDIO_EVENTS"]).open("a") as file:
        print(json.dumps(event), file=file)


def lifespan():
    print("noise at start", end="")
    yield
    print("noise at the end")
    record(lifespan="ended")


def authenticate(state, token):
    if token == "outage":
        raise DirectoryDown()
    if token == "crashing-token":
        raise RuntimeError(f"cannot look up {token}")
    return Caller(token, "atelier", ROLES[token]) if token in ROLES else None


def observe(ctx, outcome):
    record(capability=ctx.capability, surface=ctx.surface, subject=ctx.caller.subject, code=outcome.code)
