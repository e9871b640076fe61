"""Files that are too large for memory, and HTTP's redirects, 304s, webhooks and sunsets."""

import asyncio
import copy
import hashlib
import json
import os
import pickle
import socket
from contextvars import ContextVar
from pathlib import Path

import httpx2
import pytest

from capsmith.emit import emit_all
from capsmith.importer import Document, convert
from capsmith.runtime import Caller
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.http import create_app
from capsmith.runtime.portable.types import File
from capsmith.spec import parse_spec
from tests.clients.callers import CliCaller, Failed, cockpit_caller
from tests.clients.scripted import answer
from tests.support.project import Project
from tests.support.servers import wait_for

SPEC = """
capsmith: 1
service: {name: attic, version: '1', summary: Keep files., handlers: attic.handlers}
permissions: {store: Store files.}
roles: {keeper: [store]}
types:
  Digest: {fields: {size: integer, sha256: string}}
errors:
  unchanged: {status: 304}
  refused: {status: 409}
capabilities:
  files.put:
    summary: Store a file.
    access: store
    http: PUT /file
    max_body: 16 MiB
    input: {content: {type: file, in: body}, refuse: {type: boolean, default: false, in: query}}
    output: Digest
    errors: [refused]
  files.post:
    summary: Store several.
    access: store
    encoding: multipart
    max_body: 30 mb
    input: {note: optional string, contents: list<file>}
    output: list<Digest>
  files.echo:
    summary: Give it back.
    access: store
    max_body: 16MiB
    input: {content: {type: file, in: body}}
    output: file
  files.usual: {summary: Take little., access: public, input: {content: {type: file, in: body}}}
  files.avatar: {summary: Take less., access: public, max_body: 10, input: {content: {type: file, in: body}}}
  files.text: {summary: Take JSON., access: store, max_body: 12 MiB, input: {text: string}, output: integer}
  files.get:
    summary: Download.
    access: public
    http: GET /file
    input: {name: string}
    output: file
    errors: [unchanged]
  web.link:
    summary: Redirect.
    access: public
    http: GET /link
    status: 302
    output: {fields: {location: {type: string, in: header}}}
    examples: [{output: {location: /caf%C3%A9}}]
  web.poll:
    summary: Give a tagged answer.
    access: public
    effect: read
    input: {held: {type: optional string, in: header, wire: If-None-Match}}
    output:
      fields:
        value: integer
        etag: {type: string, in: header, wire: ETag}
        caching: {type: string, in: header, wire: Cache-Control}
    errors: [unchanged]
    examples: [{input: {If-None-Match: '"v1"'}, error: unchanged}, {output: {value: 1}}]
  web.skip: {summary: Raise 304., access: public, http: GET /skip, output: string, errors: [unchanged]}
  web.list: {summary: List., access: public, http: GET /list, output: page<integer>, page_size: {maximum: 3}}
  web.hook:
    summary: Receive a webhook.
    access: public
    receiver: true
    effect: read
    open: true
    input: {id: integer}
    output: string
    examples: [{input: {id: 1}, output: '{"id":1}'}]
  web.mail:
    {summary: Receive a form., access: public, receiver: true, open: true, encoding: multipart, output: json,
     input: {to: string}}
  web.old:
    summary: Go soon.
    access: public
    deprecated: Use web.list.
    deprecated_on: 2027-01-01
    sunset: 2027-06-30
"""
HANDLERS = {
    "files": """
        import hashlib
        from attic_api.errors import Refused
        from attic_api.models import File

        def digest(file):
            with file.open() as reader:
                return {"size": file.size, "sha256": hashlib.file_digest(reader, "sha256").hexdigest()}

        def files_put(ctx, request):
            if request.refuse:
                raise Refused()
            return digest(request.content)

        def files_post(ctx, request): return [digest(file) for file in request.contents]
        def files_echo(ctx, request): return request.content
        def files_usual(ctx, request): pass
        def files_avatar(ctx, request): pass
        def files_text(ctx, request): return len(request.text)
        def files_get(ctx, request): return File.from_path(request.name)
    """,
    "web": """
        from attic_api.errors import Unchanged

        def web_link(ctx, request): return {"location": "/caf%C3%A9" if ctx.surface != "http" else "/café"}
        def web_poll(ctx, request): return {"value": 1, "etag": '"v1"', "caching": "max-age=5"}
        def web_skip(ctx, request): raise Unchanged()
        def web_list(ctx, request): return {"items": list(range(request.limit)), "next_cursor": None}
        def web_hook(ctx, request): return ctx.raw_body.decode()
        def web_mail(ctx, request): return request.model_extra
        def web_old(ctx, request): pass
    """,
}
LARGE = os.urandom(2**20) * 11 + b"end"
DIGEST = {"size": len(LARGE), "sha256": hashlib.sha256(LARGE).hexdigest()}
TOKEN = "a-long-enough-token"


@pytest.fixture(scope="module")
def attic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attic")
    (folder / "tmp").mkdir()
    (folder / "large.bin").write_bytes(LARGE)
    (folder / "small.txt").write_text("0123456789")
    return Project(folder, SPEC, HANDLERS, {"ATTIC_TOKENS": f"{TOKEN}=keeper", "TMPDIR": f"{folder}/tmp"})


@pytest.fixture(scope="module")
def server(attic):
    with attic.serve("--origin", "https://*.example.com") as url:
        yield url


@pytest.fixture(scope="module")
def http(server):
    with httpx2.Client(base_url=server, headers={"authorization": f"Bearer {TOKEN}"}, timeout=60) as client:
        yield client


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


def test_a_redirect_is_an_answer(attic, server, http, kind, callers, scripted):
    response = http.get("/link")
    assert (response.status_code, response.headers["location"], response.content) == (302, "/caf%C3%A9", b"")
    assert callers(kind, attic)(server, "web.link") == {"location": "/caf%C3%A9"}
    other = scripted(answer(b"<html>Moved</html>", 302, location="/there"))
    assert callers(kind, attic)(other.url, "web.link") == {"location": "/there"}
    assert len(other.received) == 1


@pytest.mark.parametrize(("held", "status"), [('"v1"', 304), ('"v0", W/"v1"', 304), ("*", 304), ('"v"', 200)])
def test_a_matching_tag_gives_304_with_the_headers(http, held, status):
    response = http.post("/web/poll", headers={"if-none-match": held})
    assert (response.status_code, bool(response.content)) == (status, status == 200)
    assert (response.headers["etag"], response.headers["cache-control"]) == ('"v1"', "max-age=5")


def test_a_handler_may_raise_304(attic, server, http):
    assert (http.get("/skip").status_code, http.get("/skip").content) == (304, b"")
    with pytest.raises(Failed) as raised:
        CliCaller(attic)(server, "web.skip")
    assert raised.value.code == "unchanged"


def test_a_page_has_its_own_sizes(http):
    assert http.get("/list").json()["items"] == [0, 1, 2]
    assert http.get("/list?limit=4").status_code == 400


def test_a_receiver_gets_the_exact_bytes_and_ignores_the_query(http):
    body = '\ufeff{ "id" : 1.0,\r\n "é": "\\u00e9" }'
    assert http.post("/web/hook?a=1&a=2&id=3", content=body.encode()).json() == body
    assert http.post("/web/poll?a=1").status_code == 400


def test_a_webhooks_form_may_repeat_unknown_keys_and_attach_files(http):
    response = http.post("/web/mail", data={"to": "a", "tag": ["x", "y"]}, files={"scan": b"\xff"})
    assert response.json() == {"tag": ["x", "y"]}
    assert http.post("/web/mail", data={"to": ["a", "b"]}).status_code == 400


def test_a_sunset_is_announced(attic, server, http, scripted):
    headers = http.post("/web/old").headers
    assert (headers["deprecation"], headers["sunset"]) == ("@1798761600", "Wed, 30 Jun 2027 00:00:00 GMT")
    assert "deprecation" not in http.get("/list").headers
    newer = scripted(answer("a", deprecation="@0", sunset=headers["sunset"]))
    client = attic.module("client").Client
    with client(server) as own, client(newer.url) as other, pytest.warns(DeprecationWarning) as caught:
        own.web.old()
        other.web.skip()
    assert [(str(one.message), one.filename) for one in caught] == [
        ("web.old is deprecated. Use web.list. It will be removed on 2027-06-30.", __file__),
        (f"web.skip is deprecated. It will be removed on {headers['sunset']}.", __file__),
    ]


@pytest.mark.parametrize(
    ("origin", "admitted"),
    [
        *((f"https://{name}.example.com", True) for name in ("app", "pr-7.preview")),
        *((f"https://{host}", False) for host in ("example.com", "badexample.com", "a.example.com.example")),
        *((origin, False) for origin in ("http://a.example.com", "https://a.example.com:8443", "null")),
    ],
)
def test_an_origin_may_have_a_wildcard(http, origin, admitted):
    response = http.get("/list", headers={"origin": origin})
    expected = (200, origin) if admitted else (403, None)
    assert (response.status_code, response.headers.get("access-control-allow-origin")) == expected


def test_a_wildcard_admits_hosts_but_not_a_whole_top_level_domain(attic, http):
    assert http.get("/list", headers={"host": "a.example.com"}).status_code == 200
    assert (
        "https://*.example.com for its subdomains" in attic.run("serve", "--origin", "https://*.com").stderr
    )


def test_the_options_survive_openapi(attic, tmp_path):
    (tmp_path / "openapi.json").write_text(emit_all(attic.spec)["openapi.json"], "utf-8")
    imported = parse_spec(convert(Document(tmp_path / "openapi.json")).text)
    for name, capability in attic.spec.capabilities.items():
        assert imported.capabilities[name].http == capability.http


def test_verify_agrees_on_every_surface(attic):
    result = attic.capsmith("verify", *(f"--surface={one}" for one in ("cli", "http", "mcp")))
    assert result.returncode == 0, result.stdout + result.stderr


# Last, since no event loop can start in this thread until the browser has closed.
def test_a_browser_sees_the_redirect(attic, server):
    with cockpit_caller(attic, server) as call:
        assert call(server, "web.link") == {"location": "/caf%C3%A9"}
