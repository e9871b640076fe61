import json
from pathlib import Path

import pytest

from tests.support.mcp import REVISIONS, over_http, over_stdio
from tests.support.project import Project

STUDIO = Path(__file__).parent / "studio"


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    (folder / "events").touch()
    env = {
        "STUDIO_EVENTS": str(folder / "events"),
        "STUDIO_MAX_BODY": "100000",
        "STUDIO_MAX_STREAM_ITEMS": "20",
    }
    return Project(folder, STUDIO / "capabilities.yaml", STUDIO / "handlers", env)


@pytest.fixture
def events(studio):
    """Gives what the handlers have recorded since the test began."""
    path = studio.folder / "events"
    start = path.stat().st_size
    return lambda: list(map(json.loads, path.read_bytes()[start:].split(b"\n")[:-1]))


@pytest.fixture(scope="session")
def server(studio):
    with studio.serve() as url:
        yield url


@pytest.fixture(scope="session", params=[f"{way} {one}" for way in ("stdio", "http") for one in REVISIONS])
def artist(request, studio, server):
    """A client with every permission, on each transport under each revision."""
    transport, revision = request.param.split()
    if transport == "http":
        connection = over_http(server, "artist", revision)
    else:
        connection = over_stdio([*studio.command, "mcp", "--token", "artist"], studio.env, revision)
    with connection as client:
        yield client
