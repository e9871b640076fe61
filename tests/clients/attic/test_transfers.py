"""Uploads and downloads of files that are too large for memory."""

import asyncio
import copy
import json
import os
import pickle
import socket
from contextvars import ContextVar
from pathlib import Path

import httpx2
import pytest

from capsmith.runtime import Caller
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.http import create_app
from capsmith.runtime.portable.types import File
from tests.clients.attic.service import DIGEST, LARGE, TOKEN
from tests.support.servers import wait_for


def spooled(attic, server):
    links = []
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        links.append(os.path.realpath(descriptor))
    return [link for link in links if link.startswith(f"{attic.folder}/tmp")]


def announce(server, size, token=TOKEN):
    connection = socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), timeout=60)
    head = f"PUT /file HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    connection.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode())
    return connection


def test_a_file_on_disk_behaves_as_one_in_memory(tmp_path):
    path = tmp_path / "a.pdf"
    path.write_bytes(data := LARGE[:300_000])
    file = File.from_path(path)
    assert file.save(path) == path and path.read_bytes() == data
    path.unlink()
    assert (file.name, file.media_type, file.size) == ("a.pdf", "application/pdf", len(data))
    with file.open() as one, file.open() as other:
        one.seek(-3, os.SEEK_END)
        assert (other.read(2), one.read(), other.read()) == (data[:2], data[-3:], data[2:])
    same = File(name="a.pdf", media_type="application/pdf", data=data)
    assert file == same == copy.deepcopy(file) == pickle.loads(pickle.dumps(file))
    assert (file.model_dump(), file.model_dump_json()) == (same.model_dump(), same.model_dump_json())
    assert file.model_copy(update={"name": "../b"}).save(tmp_path) == tmp_path / "b"
    assert file.data == data and os.listdir(tmp_path) == ["b"]


def test_the_python_clients_send_and_get_large_files(attic, server):
    clients, file = attic.module("client"), attic.module("models").File.from_path(attic.folder / "large.bin")
    with clients.Client(server, token=TOKEN) as client:
        assert client.files.put(content=file).model_dump() == DIGEST
        digests = client.files.post(note="é", contents=[file, {"data": b"a"}, file])
        assert [one.size for one in digests] == [len(LARGE), 1, len(LARGE)] and digests[
            2
        ].model_dump() == DIGEST

    async def echo():
        async with clients.AsyncClient(server, token=TOKEN) as client:
            return await client.files.echo(content=file)

    echoed = asyncio.run(echo())
    assert not isinstance(vars(echoed)["data"], bytes)
    assert (echoed.name, echoed.data) == ("large.bin", LARGE)
    wait_for(lambda: not spooled(attic, server))


def test_the_typescript_client_sends_and_gets_a_large_file(attic, server, callers):
    sent = File(name="a.bin", data=LARGE).model_dump(mode="json", exclude_unset=True)
    echoed = callers("typescript", attic)(server, "files.echo", {"content": sent}, token=TOKEN)
    assert (echoed["name"], echoed["data"]) == (sent["name"], sent["data"])


@pytest.mark.parametrize("remote", [False, True])
def test_the_command_line_may_write_over_the_file_that_it_sends(attic, server, remote):
    where = ["--url", server, "--token", TOKEN] if remote else []
    result = attic.run(*where, "files", "echo", "--content", "large.bin", "--output", "large.bin")
    assert result.returncode == 0, result.stderr
    assert (attic.folder / "large.bin").read_bytes() == LARGE
    assert os.listdir(attic.folder / "tmp") == []


def test_max_body_holds_for_its_capability_alone(attic, http):
    assert http.put("/file", content=iter([LARGE])).json() == DIGEST
    assert http.post("/files/text", json={"text": "a" * len(LARGE)}).json() == len(LARGE)
    for path, content in (("usual", LARGE), ("avatar", b"a" * 11), ("echo", LARGE * 2)):
        assert http.post(f"/files/{path}", content=content).status_code == 413
    assert "16,777,216 bytes" in http.put("/file", content=iter([LARGE, LARGE[: 5 * 2**20]])).json()["detail"]
    assert "not files" in http.post("/files/post", files={"note": LARGE}).json()["detail"]
    refused = attic.run("--json", "files", "avatar", "--content", "large.bin")
    assert json.loads(refused.stderr)["code"] == "too_large"


def test_a_file_far_too_large_is_named_as_the_cause(attic, server):
    with open(attic.folder / "huge.bin", "wb") as file:
        file.truncate(2**30)
    for command, cause in (("put", "larger than 16,777,216 bytes"), ("usual", " bytes")):
        assert (
            cause
            in attic.run("--url", server, "--token", TOKEN, "files", command, "--content", "huge.bin").stderr
        )


def test_a_stranger_is_refused_before_sending(server):
    with announce(server, len(LARGE), "guessed") as connection:
        assert connection.recv(12) == b"HTTP/1.1 401"


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_an_upload_is_authenticated_once(attic, kind):
    user, unused = ContextVar("user"), {TOKEN}

    def authenticate(state, token):
        if token == "unreachable":
            raise ConnectionError
        if token in unused:
            unused.remove(token)
            user.set("ann")
            return Caller("ann", permissions=frozenset({"store"}))

    async def authenticate_async(state, token):
        return authenticate(state, token)

    handlers = Handlers(
        lambda _: lambda ctx, request: {"size": request.content.size, "sha256": user.get()},
        authenticate=authenticate if kind == "def" else authenticate_async,
    )

    async def upload(*tokens):
        transport = httpx2.ASGITransport(create_app(attic.module("service").SERVICE, handlers))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:
            return [
                await http.put("/file", content=LARGE, headers={"authorization": f"Bearer {token}"})
                for token in tokens
            ]

    first, *refused = asyncio.run(upload(TOKEN, TOKEN, "unreachable"))
    assert first.json() == {"size": len(LARGE), "sha256": "ann"}
    assert [response.status_code for response in refused] == [401, 500]


def test_no_upload_outlasts_its_call(attic, server, http):
    assert http.put("/file?refuse=true", content=LARGE).status_code == 409
    broken = {"content-type": "multipart/form-data; boundary=b"}
    unended = b'--b\r\ncontent-disposition: form-data; name="contents"\r\n\r\n' + LARGE
    assert http.post("/files/post", content=unended, headers=broken).status_code == 400
    wait_for(lambda: not spooled(attic, server))
    with announce(server, len(LARGE)) as connection:
        connection.sendall(LARGE[: 2**20])
        wait_for(lambda: spooled(attic, server))
        assert os.listdir(attic.folder / "tmp") == []
    wait_for(lambda: not spooled(attic, server))


@pytest.mark.parametrize(
    ("asked", "status", "content_range", "body"),
    [
        ("bytes=2-4", 206, "bytes 2-4/10", "234"),
        ("bytes=8-", 206, "bytes 8-9/10", "89"),
        ("bytes=-3", 206, "bytes 7-9/10", "789"),
        ("bytes=-30", 206, "bytes 0-9/10", "0123456789"),
        ("Bytes=9-99", 206, "bytes 9-9/10", "9"),
        ("bytes=10-", 416, "bytes */10", None),
        ("bytes=-0", 416, "bytes */10", None),
        *((odd, 200, None, "0123456789") for odd in ("bytes=4-2", "bytes=0-1,4-5", "bytes=-", "lines=1-2")),
    ],
)
def test_range(http, asked, status, content_range, body):
    response = http.get("/file?name=small.txt", headers={"range": asked})
    assert (response.status_code, response.headers.get("content-range")) == (status, content_range)
    assert response.text == body if body else response.json()["code"] == "server.range_not_satisfiable"


def test_a_download_resumes_only_in_the_same_file(http):
    head = http.head(url := "/file?name=large.bin")
    assert (head.headers["content-length"], head.headers["accept-ranges"]) == (str(len(LARGE)), "bytes")
    tag = head.headers["etag"]
    assert http.get(url, headers={"range": "bytes=1000000-", "if-range": tag}).content == LARGE[1000000:]
    assert http.get(url, headers={"range": "bytes=5-", "if-range": '"other"'}).content == LARGE
    assert http.get(url, headers={"if-none-match": tag}).status_code == 304
