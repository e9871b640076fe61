import json
import socket

import pytest

from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: vault, version: 1.0.0, summary: Keep secrets., handlers: vault.handlers, auth: basic}
types:
  Key: {type: string, secret: true}
  Card: {fields: {holder: string, pin: {type: integer, secret: true, wire: thePin}}}
capabilities:
  keys.put:
    summary: Store keys.
    access: public
    http: PUT /keys/{name}
    input:
      name: string
      key: {type: Key, in: query}
      proof: {type: Key, in: header}
      cards: list<Card>
      spare: map<Key>
      blob: {type: bytes, secret: true}
  keys.upload:
    summary: Upload a key.
    access: public
    encoding: multipart
    input: {pem: {type: file, secret: true}, key: Key, note: string}
  keys.add: {summary: Add a key., access: public, output: json}
  keys.watch: {summary: Watch., access: public, effect: read, output: stream<json>}
  keys.local: {summary: Work locally., access: public, surfaces: [cli]}
"""
HANDLERS = """
def keys_add(ctx, request):
    print("ran")
    return {"id": 2**63 - 1, "names": ["é", "b"]}

def keys_watch(ctx, request):
    yield from ({"n": 1}, {"n": 2})
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("vault"), SPEC, {"keys": HANDLERS})


def test_a_dry_run_masks_every_secret_and_connects_to_nothing(project):
    document = {
        "key": "hush &1",
        "proof": "h",
        "cards": [{"holder": "Ada", "thePin": 7}],
        "spare": {"a": "hush"},
        "blob": "aHVzaA==",
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        words = ["keys", "put", "a/b", "--input", json.dumps(document), "--dry-run"]
        request = json.loads(project.run("--url", url, "--token", "me:hush", *words).stdout)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (request["method"], request["url"]) == ("PUT", f"{url}/keys/a%2Fb?key=%5Bsecret%5D")
    assert (request["headers"]["authorization"], request["headers"]["proof"]) == (
        "Basic [secret]",
        "[secret]",
    )
    assert request["body"] == {
        "cards": [{"holder": "Ada", "thePin": "[secret]"}],
        "spare": {"a": "[secret]"},
        "blob": "[secret]",
    }


def test_a_dry_run_masks_the_parts_of_an_upload(project):
    pem = project.write("key.pem", "hush")
    result = project.run("keys", "upload", "--pem", pem, "--key", "hush", "--note", "Spare", "--dry-run")
    assert "hush" not in result.stdout
    body = json.loads(result.stdout)["body"]
    assert "Spare" in body and "key.pem" in body and "[secret]" in body


@pytest.mark.parametrize(
    ("words", "status", "output", "error"),
    [
        (["keys", "add", "--dry-run"], 0, None, ""),
        (["keys", "local", "--dry-run"], 2, "", "not offered over HTTP"),
        (["--dry-run", "mcp"], 2, "", "cannot be used with mcp"),
        (
            ["keys", "add", "--jq", ".id, .names[0], .names # all"],
            0,
            '9223372036854775807\né\n["é","b"]\n',
            "ran",
        ),
        (["keys", "watch", "--jq", ".n"], 0, "1\n2\n", ""),
        (["keys", "add", "--jq", ".["], 2, "", "syntax error"),
        (["keys", "add", "--jq", ".id[]"], 2, "", 'It answered: {"id":9223372036854775807'),
    ],
)
def test_what_runs_and_what_is_printed(project, words, status, output, error):
    result = project.run(*words)
    assert result.returncode == status
    assert result.stdout == output or (output is None and json.loads(result.stdout)["url"] == "/keys/add")
    assert error in result.stderr
    assert ("ran\n" in result.stderr) == (error.startswith(("ran", "It answered")))
