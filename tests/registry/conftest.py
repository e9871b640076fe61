import pytest

from tests.support.postgres import Cluster
from tests.support.site import Site

DATABASES = ["sqlite", "postgresql"]


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as cluster:
        yield cluster


def _site(request, folder):
    if request.param == "sqlite":
        return Site(folder, f"sqlite:///{folder / 'kairo.db'}")
    cluster = request.getfixturevalue("cluster")
    url = cluster.new_database()
    request.addfinalizer(lambda: cluster.drop(url))
    return Site(folder, url)


@pytest.fixture(params=DATABASES)
def empty(request, tmp_path):
    """A configured database with no tables."""
    with _site(request, tmp_path) as site:
        yield site


@pytest.fixture
def site(empty):
    empty.sync()
    return empty


@pytest.fixture(scope="module", params=DATABASES)
def unsynced(request, tmp_path_factory):
    """Like `empty`, but one for a whole file of tests."""
    with _site(request, tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="module")
def shared(unsynced):
    unsynced.sync()
    return unsynced


@pytest.fixture
def laptop(tmp_path):
    """The default database, not yet made."""
    with Site(tmp_path / "laptop") as site:
        yield site
