"""A running FastAPI app is imported, and then used through the CLI and through MCP."""

import json
import subprocess
import sys

import httpx2
import pytest

from tests.importer.wire import recording
from tests.support.mcp import over_stdio
from tests.support.paths import ROOT
from tests.support.project import Project
from tests.support.servers import serving

AUDIO = {"kind": "audio", "minutes": 1.5}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with serving([sys.executable, "-m", "uvicorn", "tests.importer.library_app:app"], cwd=ROOT) as url:
        (folder / "openapi.json").write_bytes(httpx2.get(f"{url}/openapi.json").content)
        command = [sys.executable, "-m", "capsmith", "import", "openapi.json", "--name", "library"]
        subprocess.run(command, cwd=folder, check=True)
        yield Project(folder, folder / "spec/capabilities.yaml", env={"LIBRARY_URL": url})


def output(library, *arguments):
    result = library.run(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_cli_reads_and_writes(library):
    replace = ["books", "replace", "2", "--id", "2", "--title", "Reefs", "--medium", json.dumps(AUDIO)]
    book = {"id": 2, "title": "Reefs", "medium": AUDIO, "sequels": []}
    assert json.loads(output(library, "--token", "librarian", *replace)) == book
    assert json.loads(output(library, "books", "list", "--ids", "2", "--ids", "9")) == [book]
    assert json.loads(output(library, "books", "get", "2")) == book | {"undeclared": True}
    assert json.loads(output(library, "api", "health")) == ["fine"]
    assert library.run("--token", "visitor", *replace).returncode == 3


def test_the_cli_carries_files_and_streams(library):
    cover = library.write("cover.png", "12345")
    sent = output(library, "books", "upload-cover", "1", "--image", cover, "--note", "new", "--x-trace", "t")
    assert json.loads(sent) == [1, "cover.png", 5, "new", "t"]
    assert output(library, "books", "download-text", "1") == "Tides"
    assert list(map(json.loads, output(library, "api", "events").splitlines())) == [{"n": 1}, {"n": 2}]


def test_the_cli_shows_the_real_status_and_body(library):
    result = library.run("books", "get", "9")
    assert result.returncode == 1
    assert "404" in result.stderr and "No such book" in result.stderr


def test_mcp_fronts_it(library):
    with over_stdio([*library.command, "mcp"], library.env | {"LIBRARY_TOKEN": "librarian"}) as client:
        assert len(client.tool_names()) == 7
        assert client.output("books_replace", path_id=3, id=3, title="Kelp", medium=AUDIO)["medium"] == AUDIO
        assert client.output("books_get", id=3)["undeclared"] is True
        assert client.output("api_events") == {"result": [{"n": 1}, {"n": 2}]}
        assert client.output("api_health") == {"result": ["fine"]}
        problem = client.problem("books_get", id=9)
        assert (problem["status"], problem["body"]) == (404, {"detail": "No such book"})


def test_mcp_passes_on_an_answer_that_breaks_the_document(library):
    book = {"id": 1, "title": None, "medium": {"kind": "scroll"}}
    with (
        recording() as server,
        over_stdio([*library.command, "mcp", "--url", server.url], library.env) as client,
    ):
        server.answer = (200, {}, json.dumps(book).encode())
        assert client.output("books_get", id=1) == book


def test_the_python_client_keeps_what_is_not_declared(library):
    with library.module("client").Client(library.env["LIBRARY_URL"]) as client:
        assert client.books.get(id=1).model_dump()["undeclared"] is True
        with pytest.raises(library.module("errors").ApiError) as raised:
            client.books.get(id=9)
    assert (raised.value.status, raised.value.body) == (404, {"detail": "No such book"})
