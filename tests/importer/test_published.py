"""Published documents: every operation imports, type-checks, and is the same on the wire."""

import sys

import pytest

from tests.importer.wire import Imported
from tests.support.paths import node_tool, outside

# Each document's operations, and its examples of JSON answers.
DOCUMENTS = {
    "langfuse.yaml": (114, 0),
    "oai-petstore-expanded.yaml": (4, 0),
    "ollama.yaml": (12, 13),
    "swagger-petstore3.yaml": (19, 0),
    "twilio-verify-v2.json": (57, 81),
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return {
        file: Imported(
            outside(f"data/openapi/{file}"), tmp_path_factory.mktemp("published"), f"published{at}"
        )
        for at, file in enumerate(DOCUMENTS)
    }


@pytest.mark.filterwarnings("ignore:.* is deprecated")  # Every operation is called.
@pytest.mark.filterwarnings("ignore:Unsupported scheme type")  # The validator's remark on OAuth.
@pytest.mark.parametrize("file", DOCUMENTS)
def test_every_request_is_valid_under_the_original(published, file):
    api = published[file]
    assert len(api.operations) == len(api.project.spec.capabilities) == DOCUMENTS[file][0]
    assert list(api.invalid_requests()) == []


@pytest.mark.parametrize("file", [file for file, (_, examples) in DOCUMENTS.items() if examples])
def test_every_example_is_read_without_loss(published, file):
    assert len(list(published[file].response_examples())) == DOCUMENTS[file][1]
    assert list(published[file].misread_examples()) == []


def test_the_python_passes_mypy(published):
    projects = [api.project for api in published.values()]
    packages = [project.generated / project.package for project in projects]
    checked = projects[0].execute(sys.executable, "-m", "mypy", "--strict", *packages)
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("file", DOCUMENTS)
def test_the_typescript_passes_tsc(published, file):
    project = published[file].project
    checked = project.execute(node_tool(".bin/tsc"), "--noEmit", "-p", project.generated / "typescript")
    assert checked.returncode == 0, checked.stdout
