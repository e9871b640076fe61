"""A service that echoes one value of each entry in the table of scalars."""

import json

from capsmith.runtime.portable.checks import TEXT_FORMATS
from capsmith.spec.scalars import SCALARS
from tests.support.project import Project

_PLAIN = {"string": "12", "integer": 12, "number": 1.5, "boolean": True}
VALUES = {
    name: TEXT_FORMATS[scalar.format].sample.format(year=2027, number=12) if scalar.format else _PLAIN[name]
    for name, scalar in SCALARS.items()
    if name != "null"
}


def every_scalar(folder):
    capability = {
        "summary": "Give it back.",
        "access": "public",
        "http": "GET /echo",
        "input": "All",
        "output": "All",
        "examples": [{"input": VALUES, "output": VALUES}],
    }
    spec = {
        "capsmith": 1,
        "service": {"name": "every", "version": "1", "summary": "Echo.", "handlers": "every.handlers"},
        "types": {"All": {"fields": {name: name for name in VALUES}}},
        "capabilities": {"scalars.echo": capability},
    }
    return Project(folder, json.dumps(spec), {"scalars": "def scalars_echo(ctx, request): return request"})
