import os
from pathlib import Path

import pytest

from tests.support.project import Project

DEPOT = Path(__file__).parent / "depot"


@pytest.fixture(scope="package")
def depot(tmp_path_factory):
    source = (DEPOT / "handlers.py").read_text()
    groups = dict.fromkeys(("echo", "parcels", "files"), source)
    tokens = {"DEPOT_TOKENS": "look=visitor,keep=keeper@north"}
    project = Project(tmp_path_factory.mktemp("depot"), DEPOT / "spec.yaml", groups, tokens)
    for name in ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "PYTHONUNBUFFERED"):
        project.env.pop(name, None)
    return project


@pytest.fixture(scope="package")
def server(depot):
    with depot.serve() as url:
        yield url


@pytest.fixture(scope="package")
def script(depot):
    """The environment of a shell in which `depot` is installed."""
    source = f"#!{depot.command[0]}\nfrom depot_api.__main__ import main\nmain()\n"
    path = depot.write("bin/depot", source)
    path.chmod(0o755)
    return {"PATH": f"{path.parent}{os.pathsep}{os.environ['PATH']}"}
