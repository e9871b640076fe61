from pathlib import Path

import pytest

from tests.support.project import Project

BANK = Path(__file__).with_name("bank")


@pytest.fixture(scope="package")
def bank(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("bank"), BANK / "spec.yaml", BANK / "handlers")
