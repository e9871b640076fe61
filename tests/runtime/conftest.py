import httpx2
import pytest


@pytest.fixture(scope="module")
def http(workshop_url):
    with httpx2.Client(
        base_url=workshop_url, headers={"authorization": "Bearer master"}, timeout=60
    ) as client:
        yield client
