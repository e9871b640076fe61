import httpx2
import pytest

from tests.clients.attic.service import HANDLERS, LARGE, SPEC, TOKEN
from tests.support.project import Project


@pytest.fixture(scope="module")
def attic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attic")
    (folder / "tmp").mkdir()
    (folder / "large.bin").write_bytes(LARGE)
    (folder / "small.txt").write_text("0123456789")
    return Project(folder, SPEC, HANDLERS, {"ATTIC_TOKENS": f"{TOKEN}=keeper", "TMPDIR": f"{folder}/tmp"})


@pytest.fixture(scope="module")
def server(attic):
    with attic.serve("--origin", "https://*.example.com") as url:
        yield url


@pytest.fixture(scope="module")
def http(server):
    with httpx2.Client(base_url=server, headers={"authorization": f"Bearer {TOKEN}"}, timeout=60) as client:
        yield client
