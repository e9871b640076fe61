"""What the web expects of a route: redirects, 304s, webhooks, sunsets and origins."""

import pytest

from capsmith.emit import emit_all
from capsmith.importer import Document, convert
from capsmith.spec import parse_spec
from tests.clients.callers import CliCaller, Failed, cockpit_caller
from tests.clients.scripted import answer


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
