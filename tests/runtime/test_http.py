import contextlib
import json
import socket
import sys
from urllib.parse import quote

import httpx2
import pytest

from capsmith.runtime.http.router import Router
from tests.support.servers import serving, wait_for


def refusal(response):
    assert response.json()["code"] == "invalid_input", response.text
    return [error["field"] for error in response.json()["errors"]]


@contextlib.contextmanager
def raw(url, head):
    with socket.create_connection(("127.0.0.1", httpx2.URL(url).port), timeout=60) as connection:
        connection.sendall(f"{head}\r\nHost: localhost\r\nAuthorization: Bearer master\r\n\r\n".encode())
        yield connection


@pytest.mark.parametrize("name", ["a/b?c#d", "100%", "%2F", "東京 +", "list", "{name}"])
def test_a_path_value_arrives_whole(http, name):
    assert http.get(f"/v1/echo/{quote(name, safe='')}/7.json").json() == {
        "name": name,
        "number": 7,
        "answer": "NO",
    }


@pytest.mark.parametrize("value", ["", ".", "..", "%2e%2E", "%ff"])
def test_a_path_value_that_would_collapse_or_is_not_text_is_refused(workshop_url, value):
    with raw(workshop_url, f"GET /v1/echo/{value}/1.json HTTP/1.1") as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_literal_segment_wins_and_a_dead_end_falls_back():
    router = Router(
        {
            "one": ("GET", "/a/{id}"),
            "new": ("GET", "/a/new"),
            "parts": ("GET", "/a/{from}/parts"),
            "export": ("GET", "/a/{name}.{kind}"),
            "search": ("POST", "/a/search"),
        }
    )
    found = [
        router.find("GET", path) for path in (b"/a/new", b"/a/new/parts", b"/a/x.csv", b"/a/search", b"/b")
    ]
    assert found == [("new", []), ("parts", [b"new"]), ("export", [b"x", b"csv"]), ("one", [b"search"]), None]
    assert router.methods(b"/a/search") == ["GET", "HEAD", "POST"]


def test_query_and_header_text_is_converted(http):
    query = "tags=a+b&tags=%26&sizes=1,2&flag=TRUE&day=2027-01-31"
    answer = http.get(f"/v1/echo/x/1.json?{query}", headers={"x-trace": "t"}).json()
    assert answer.items() >= {"tags": ["a b", "&"], "sizes": [1, 2], "flag": True, "X-Trace": "t"}.items()


@pytest.mark.parametrize(
    ("query", "field"),
    [("flg=1", "flg"), ("flag=true&flag=false", "flag"), ("sizes=1,x", "sizes.1"), ("name=y", "name")],
)
def test_a_bad_query_names_its_field(http, query, field):
    assert refusal(http.get(f"/v1/echo/x/1.json?{query}")) == [field]


@pytest.mark.parametrize(
    "document",
    [
        {"count": "1"},
        {"count": True},
        {"count": 1.5},
        {"text": None},
        {"unknown": 1},
        {"level": True},
        {"moment": "2027-01-01T00:00:00"},
        {"moment": "1700000000"},
        {"day": 0},
        {"blob": "_-8="},
        {"tags": ["a", "a"]},
        {"code": "ab\n"},
        {"shape": {"radius": 1}},
    ],
)
def test_json_input_is_strict(http, document):
    assert refusal(http.post("/v1/echo/values", json=document)) == list(document)


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"ratio": NaN}', b'{"text": "\xff"}', b'{"text": "\\ud800"}']
)
def test_a_body_that_is_no_json_object_is_refused(http, body):
    assert refusal(http.post("/v1/echo/values", content=body)) == [""]


def test_a_number_too_large_for_a_float_is_refused_wherever_it_stands(http):
    assert refusal(http.post("/v1/echo/values", content=b'{"ratio": 1e999}'))
    assert refusal(http.post("/v1/echo/values", content=b'{"anything": [1e999]}'))


def test_a_body_as_an_editor_saves_it_is_read(http):
    assert http.post("/v1/echo/values", content='\ufeff{"text": "é"}\r\n'.encode()).json() == {"text": "é"}


def test_null_and_absent_differ_in_a_patch(http):
    assert http.patch("/v1/echo/x", json={"maybe": None}).json() == ["maybe", "name"]
    assert http.patch("/v1/echo/x").json() == ["name"]
    assert refusal(http.patch("/v1/echo/x", json={"name": "y"})) == ["name"]


def test_unknown_routes_and_methods_get_problem_documents(http):
    assert http.get("/v1/nothing").json()["code"] == "not_found"
    for path, allowed in (("/v1/whoami", "GET, HEAD"), ("/healthz", "GET, HEAD")):
        response = http.post(path)
        assert response.json()["code"] == "method_not_allowed"
        assert response.headers["allow"].startswith(allowed)


def test_fields_travel_as_response_headers(http):
    response = http.get("/v1/headed", params={"tag": "v1"})
    assert (response.headers["etag"], response.json()) == ("v1", {"length": 2})
    assert http.post("/v1/bench/fail", json={"how": "header"}).headers["retry-after"] == "7"
    split = http.get("/v1/headed", params={"tag": "a\r\nset-cookie: b"})
    assert (split.status_code, "set-cookie" in split.headers) == (500, False)


def test_a_file_comes_back_whole_and_cannot_run_as_a_page(http):
    headers = {
        "content-type": "text/html",
        "content-disposition": "attachment; filename*=UTF-8''%C3%A9%22.html",
    }
    stored = http.put("/v1/files/page", content=b"\x00\xff", headers=headers).json()
    assert stored == {"name": 'é".html', "media_type": "text/html", "size": 2}
    response = http.get("/v1/files/page")
    assert response.content == b"\x00\xff"
    assert response.headers.items() >= (headers | {"content-security-policy": "sandbox"}).items()


def test_forms_are_read_in_either_encoding(http):
    fields = {"text": "é &", "count": "2", "tags": ["a", "b"], "note": '{"title": "t"}'}
    expected = fields | {"count": 2, "note": {"title": "t", "pinned": False}}
    assert http.post("/v1/echo/form", data=fields).json() == expected
    parts = [("text", (None, "é")), ("count", (None, "2"))]
    assert http.post("/v1/echo/form", files=parts).json() == {"text": "é", "count": 2}
    files = [("files", ("é.txt", b"a", "text/plain")), ("files", ("empty", b"", "image/png"))]
    assert http.post("/v1/files", data={"title": "t"}, files=files).json()["files"] == [
        {"name": "é.txt", "media_type": "text/plain", "data": "YQ=="},
        {"name": "empty", "media_type": "image/png", "data": ""},
    ]


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ('name="files"; filename="a%22;b.txt"', 'a";b.txt'),
        ("name=files; filename=\"=?utf-8?B?w6k=?=\"; filename*=utf-8''%C3%A9", "é"),
        ('name="files"', "file"),
    ],
)
def test_a_part_is_read_as_clients_write_it_and_never_in_part(http, disposition, name):
    body = (
        '--x\r\nContent-Disposition: form-data; name="title"\r\n\r\nt\r\n'
        f"--x\r\ncontent-disposition: form-data; {disposition}\r\n\r\na\r\n--x--"
    )
    headers = {"content-type": 'Multipart/Form-Data; Boundary="x"'}
    [file] = http.post("/v1/files", content=body, headers=headers).json()["files"]
    assert file == {"name": name, "media_type": "text/plain", "data": "YQ=="}
    assert refusal(http.post("/v1/files", content=body[:-5], headers=headers)) == [""]


def test_a_form_may_have_only_so_many_fields_and_headers(http):
    for form in (
        {"data": {"tags": ["a"] * 10_001}},
        {"files": [("tags", (None, "a"))] * 10_001},
        {"files": [("tags", ("a" * 4000, b"a"))] * 600},
    ):
        assert http.post("/v1/echo/form", **form).json()["code"] == "too_large"


@pytest.mark.parametrize(
    "media_type", ["application/json", "multipart/form-data", "multipart/form-data; boundary=x"]
)
def test_a_body_that_is_no_form_is_refused(http, media_type):
    assert refusal(http.post("/v1/files", content=b"--x\r\n{}", headers={"content-type": media_type})) == [""]


def test_each_framing_ends_a_failed_stream_with_a_problem(http):
    events = http.get("/v1/count/events?fail_at=1").text.split("\n\n")
    assert events[0] == "data: 0"
    assert json.loads(events[1].removeprefix("event: error\ndata: "))["code"] == "too_hot"
    first, last = map(json.loads, http.get("/v1/count/lines?fail_at=1").text.splitlines())
    assert (first, last["$problem"]["degrees"]) == ({"side": 0}, 1)
    assert http.get("/v1/count/lines?fail_at=0").status_code == 409
    assert http.get("/v1/count/lines?to=0").content == b""


@pytest.mark.parametrize("path", ["/v1/count/events", "/v1/count/lines"])
def test_a_reader_that_leaves_stops_the_handler(http, path):
    with http.stream("GET", path) as response:
        lines = response.iter_lines()
        assert next(lines)
        assert http.get("/v1/count/running").json() == 1
    wait_for(lambda: http.get("/v1/count/running").json() == 0)


def test_limits_refuse_before_the_body_is_read(http, workshop_url):
    with raw(workshop_url, f"POST /v1/echo/values HTTP/1.1\r\nContent-Length: {10**12}") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert http.post("/v1/echo/values", content=b" " * (10 * 2**20 + 1)).json()["code"] == "too_large"
    for depth, status in ((99, 200), (100, 413), (100_000, 413)):
        assert (
            http.post(
                "/v1/echo/values", content=b'{"anything":%b}' % (b"[" * depth + b"]" * depth)
            ).status_code
            == status
        )


def test_an_endless_body_is_cut_off(workshop_url):
    with raw(workshop_url, "POST /v1/echo/values HTTP/1.1\r\nTransfer-Encoding: chunked") as connection:
        chunks = (connection.sendall(b"100000\r\n" + b" " * 2**20 + b"\r\n") for _ in range(200))
        with pytest.raises(ConnectionError):
            list(chunks)


@pytest.mark.parametrize(
    "start",
    [
        b"GET /",
        b"GET /healthz HTTP/1.1\r\nX-Long: ",
        b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX-Trailer: ",
    ],
)
def test_an_endless_url_header_or_trailer_is_cut_off(workshop_url, start):
    with socket.create_connection(("127.0.0.1", httpx2.URL(workshop_url).port), timeout=60) as connection:
        connection.sendall(start)
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 50 * 2**20)


def test_headers_may_be_large_up_to_a_limit(http):
    assert http.get("/v1/whoami", headers={"cookie": "a" * 65_000}).status_code == 200
    assert http.get("/v1/whoami", headers={"cookie": "a" * 66_000}).json()["code"] == "too_large"


def test_a_request_that_stalls_is_dropped_but_a_slow_answer_is_not(workshop):
    impatient = (
        "import capsmith.runtime.http.protocol as p, workshop_api.__main__ as m; p.IDLE_SECONDS = 1; m.main()"
    )
    with (
        serving([sys.executable, "-c", impatient, "serve"], workshop.env) as url,
        raw(url, "POST /v1/echo/values HTTP/1.1\r\nContent-Length: 2") as stalled,
    ):
        assert httpx2.get(f"{url}/v1/wait?seconds=2.5", timeout=60).json() == 2.5
        assert stalled.recv(1) == b""


def test_a_long_form_value_is_decoded_whole(http):
    text = "é%a" * 50_000
    assert http.post("/v1/echo/form", data={"text": text}).json()["text"] == text


@pytest.mark.parametrize("path", ["/v1/count/running", "/mcp", "/cockpit", "/healthz"])
@pytest.mark.parametrize(
    "header", [{"host": "evil.example"}, {"origin": "https://evil.example"}, {"origin": "null"}]
)
def test_a_foreign_host_or_origin_is_refused(http, path, header):
    response = http.get(path, headers=header)
    assert (response.status_code, "--origin" in response.json()["detail"]) == (403, True)


def test_an_admitted_origin_gets_cors_from_every_worker(workshop):
    origin = {"origin": "https://app.example.com"}
    with workshop.serve("--origin", "https://App.example.com:443/", "--workers", "2", "--no-cockpit") as url:
        asked = {"access-control-request-method": "PUT", "access-control-request-headers": "authorization"}
        granted = httpx2.options(f"{url}/v1/echo/list", headers=origin | asked)
        denied = httpx2.get(f"{url}/v1/whoami", headers=origin | {"host": "app.example.com"})
        assert httpx2.get(f"{url}/healthz", headers={"origin": url}).status_code == 200
        assert httpx2.get(f"{url}/cockpit").status_code == 404
    assert (granted.status_code, granted.headers["access-control-allow-headers"]) == (204, "authorization")
    assert (denied.status_code, denied.headers["access-control-allow-origin"]) == (401, origin["origin"])


def test_the_app_works_mounted_in_another(workshop):
    workshop.write(
        "outer.py",
        """
        import fastapi, workshop_api.asgi
        app = fastapi.FastAPI()
        app.mount("/in/here", workshop_api.asgi.app)
        """,
    )
    with serving([sys.executable, "-m", "uvicorn", "outer:app"], workshop.env, workshop.folder) as url:
        answer = httpx2.get(f"{url}/in/here/v1/echo/a%2Fb/1.json", headers={"authorization": "Bearer master"})
        assert answer.json()["name"] == "a/b"
        assert httpx2.get(f"{url}/in/here/openapi.json").json()["servers"] == [{"url": "/in/here"}]


def test_a_port_in_use_is_named(workshop, workshop_url):
    result = workshop.run("serve", "--port", httpx2.URL(workshop_url).port)
    assert result.returncode != 0
    assert "Address already in use" in result.stderr
