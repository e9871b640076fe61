import logging
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.paths import BOOKSHOP, ROOT
from tests.support.project import Project

# The tests start hundreds of processes, and each would compile the whole source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A developer's own `kairo login` must not send the tests' commands to a real server.
os.environ["XDG_CONFIG_HOME"] = str(ROOT / ".tools" / "config")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server, a timeout or a browser."""
    return os.cpu_count() + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _logging_as_it_was():
    """A command line that runs in this process sets up logging as if the process were its own."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    yield
    root.setLevel(level)
    for added in set(root.handlers) - set(handlers):
        if type(added).__module__.startswith("capsmith."):
            root.removeHandler(added)


@pytest.fixture(scope="session")
def bookshop(tmp_path_factory):
    """Each token is its role's name."""
    tokens = {"BOOKSHOP_TOKENS": "clerk=clerk,customer=customer"}
    return Project(tmp_path_factory.mktemp("bookshop"), BOOKSHOP, BOOKSHOP.parent, tokens)


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    tokens = {"WORKSHOP_TOKENS": "master=master,apprentice=apprentice,lodger=apprentice@north"}
    source = ROOT / "tests/services/workshop"
    return Project(tmp_path_factory.mktemp("workshop"), source / "spec.yaml", source / "handlers", tokens)


@pytest.fixture(scope="session")
def workshop_url(workshop):
    with workshop.serve() as url:
        yield url
