"""The command line of a spec without handlers, against a server that Capsmith did not make."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.cli.screen import Screen, shown
from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: zoo, version: '1', summary: Another API., url: 'http://127.0.0.1:PORT'}
capabilities:
  pets.get:
    summary: Show a pet.
    access: public
    http: GET /pets/{status}
    input: {status: integer}
    output: {fields: {name: string}}
  pets.swap:
    summary: Trade one photo for another.
    access: public
    http: PUT /photo
    input: {photo: {type: file, in: body}}
    output: file
"""
BODIES = {
    200: b'{"name": "Rex", "undeclared": {"legs": 4}}',
    401: b"",
    404: b'{"message": "no such pet"}',
    422: b'{"detail": [{"msg": "too short"}]}',
    500: b"<h1>Oops\x1b[2J</h1>",
}
# More than the sockets' buffers hold, so that the sender has to wait.
PHOTO = bytes(range(256)) * 2**16


class Zoo(BaseHTTPRequestHandler):
    may_go_on = threading.Semaphore(0)

    def do_GET(self):
        status = int(self.path.rpartition("/")[2])
        self.start(status, BODIES[status])
        self.wfile.write(BODIES[status])

    def do_PUT(self):
        self.may_go_on.acquire()
        photo = self.rfile.read(int(self.headers["content-length"]))
        self.start(200, photo)
        self.wfile.write(photo[: len(photo) // 2])
        self.may_go_on.acquire()
        self.wfile.write(photo[len(photo) // 2 :])

    def start(self, status, body):
        self.send_response(status)
        self.send_header("content-length", len(body))
        self.end_headers()


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Zoo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Project(tmp_path_factory.mktemp("zoo"), SPEC.replace("PORT", str(server.server_port)))
        server.shutdown()


def test_undeclared_fields_are_kept(zoo):
    assert json.loads(zoo.run("pets", "get", "200").stdout) == json.loads(BODIES[200])
    assert shown(zoo, "pets", "get", "200").text.split() == ["Name", "Rex", "Undeclared", "legs", "4"]


@pytest.mark.parametrize(
    ("status", "exit_status", "said"),
    [(401, 3, "Set ZOO_TOKEN"), (404, 1, '"message": "no such pet"'), (500, 4, r"<h1>Oops\x1b[2J</h1>")],
)
def test_its_errors_show_their_status_and_body(zoo, status, exit_status, said):
    result = zoo.run("pets", "get", status)
    assert result.returncode == exit_status
    assert f"The server answered {status}" in result.stderr
    assert said in result.stderr


def test_its_errors_become_problem_documents(zoo):
    result = zoo.run("pets", "get", "422", "--json")
    problem = json.loads(result.stderr)
    assert (result.returncode, problem["status"], problem["body"]) == (2, 422, json.loads(BODIES[422]))


def test_a_long_transfer_shows_progress(zoo, tmp_path):
    (tmp_path / "up").write_bytes(PHOTO)
    with Screen(zoo, "pets", "swap", "--photo", tmp_path / "up", "--output", tmp_path / "down") as screen:
        for phase in (r"Sending .*/ 16.8 MB", r"Receiving .*8.4 MB / 16.8 MB"):
            screen.wait_for(phase)
            Zoo.may_go_on.release()
        assert screen.finish().status == 0
    assert (tmp_path / "down").read_bytes() == PHOTO
