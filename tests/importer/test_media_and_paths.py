"""Media types and paths, from a document to the mock that serves it."""

import json

import httpx2
import pytest

from capsmith.importer import import_openapi
from tests.importer.documents import INTEGER, STRING, array, content, gives, parameter, record, ref, takes
from tests.importer.test_round_trip import changes
from tests.support.project import Project

MERGE, PATCH = "application/merge-patch+json", "application/json-patch+json"


def offers(**schemas):
    return {"content": {name: {"schema": schema} for name, schema in schemas.items()}}


@pytest.mark.parametrize(
    ("path", "more", "route"),
    [
        *(
            (f"/a/{{{one}}}", {}, "/a/{n=**}")
            for one in ("+n", "n+", "n*", "*n", "**n", "n...", "n:path", "n:.*")
        ),
        ("/a/{n=b/*/c/**}:go", {}, "/a/{n=b/*/c/**}:go"),
        ("/a/{n=*}", {}, "/a/{n}"),
        ("/a/{n:[0-9]+}", {}, "/a/{n}"),
        ("/a/{n:[^/]{2}}", {}, "/a/{n}"),
        ("/a/{n:[a-z/]+}", {}, "/a/{n=**}"),
        ("/a/{n}", {"x-ms-skip-url-encoding": True}, "/a/{n=**}"),
        ("/a/{n}", {"allowReserved": True}, "/a/{n=**}"),
        ("/a/{n}", {"schema": STRING | {"pattern": "^b/[^/]+/c/[^/]+$"}}, "/a/{n=b/*/c/*}"),
    ],
)
def test_each_spelling_of_a_parameter_that_spans_segments(imported, path, more, route):
    declared = imported({path: {"get": {"parameters": [parameter("n", "path") | more]}}}).only
    assert (declared["http"], list(declared["input"])) == (f"GET {route}", ["n"])


@pytest.mark.parametrize(
    ("method", "body", "media_type"),
    [
        (
            "patch",
            {PATCH: record(), "application/strategic-merge-patch+json": record(), MERGE: record()},
            [MERGE, PATCH],
        ),
        ("patch", {PATCH: array(record()), "application/json": record()}, ["application/json", PATCH]),
        ("patch", {PATCH: array(record())}, PATCH),
        ("post", {PATCH: record(a=STRING), "application/json": record(a=STRING)}, None),
        ("put", {"application/octet-stream": {}}, "application/octet-stream"),
        ("put", {"image/*": {}, "application/pdf": {}}, ["application/pdf", "image/*"]),
    ],
)
def test_a_body_has_its_declared_types(imported, method, body, media_type):
    assert imported({"/a": {method: {"requestBody": offers(**body)}}}).only.get("media_type") == media_type


def test_another_media_type_widens_the_output_only_if_it_holds_something_else(imported):
    kinds = {"application/xml": ref("Pet"), "application/json": ref("Pet"), "application/pdf": {}}
    declared = imported(
        {"/a": {"get": {"responses": {"200": offers(**kinds)}}}}, {"Pet": record(a=STRING)}
    ).only
    assert (declared["output"], declared["produces"][0]) == ("Pet | file", "application/json")


def test_a_watch_is_a_stream(imported):
    def watchable(name):
        kinds = dict.fromkeys(("application/json", "application/json;stream=watch"), ref(name))
        return {"get": {"parameters": [parameter("watch", "query")], "responses": {"200": offers(**kinds)}}}

    schemas = {"Pods": record(a=STRING), "WatchEvent": record(type=STRING)}
    result = imported({"/pods": watchable("Pods"), "/watch/pods": watchable("WatchEvent")}, schemas)
    assert [(one["http"], one["output"], "input" in one) for one in result.capabilities.values()] == [
        ("GET /pods", "Pods", False),
        ("GET /pods?watch=true", "stream<WatchEvent>", False),
        ("GET /watch/pods", "stream<WatchEvent>", False),
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    def echoing(field):
        return {
            "get": {
                "parameters": [parameter("n", "path")],
                **gives(record("n", field, n=STRING, **{field: STRING})),
            }
        }

    ids = array(INTEGER)
    paths = {
        "/v1/{n=shelves/*}": echoing("shelf"),
        "/v1/{n=shelves/*/boxes/*}": echoing("box"),
        "/files/{+n}": echoing("file"),
        "/files/{+n}/history": echoing("history"),
        "/ids/{ids}": {
            "get": {"parameters": [parameter("ids", "path", ids)], **gives(record("ids", ids=ids))}
        },
        "/notes": {"put": takes(STRING, media_type="text/markdown") | gives(record("body", body=STRING))},
        "/log": {"get": {"x-capsmith-name": "log.read", "responses": {"200": content(STRING, "text/plain")}}},
    }
    folder = tmp_path_factory.mktemp("shelves")
    document = {"openapi": "3.1.0", "info": {"title": "Shelves", "version": "1"}, "paths": paths}
    (folder / "openapi.json").write_text(json.dumps(document))
    return Project(folder, import_openapi(folder / "openapi.json").text)


def test_the_server_takes_such_routes_and_bodies(project):
    with project.serve("--mock") as url, httpx2.Client(base_url=url) as http:
        for path, name, field in [
            ("/v1/shelves/a%20b", "shelves/a b", "shelf"),
            ("/v1/shelves/1/boxes/2", "shelves/1/boxes/2", "box"),
            ("/files/a/b/history/c", "a/b/history/c", "file"),
            ("/files/a/b/history", "a/b", "history"),
        ]:
            output = http.get(path).json()
            assert (output["n"], field in output) == (name, True)
        assert [http.get(path).status_code for path in ("/v1/rooms/1", "/files/a%2F..%2Fb")] == [404, 400]
        assert http.get("/ids/1,2").json() == {"ids": [1, 2]}
        note = http.put("/notes", content='"é"', headers={"content-type": "text/markdown"})
        assert note.json() == {"body": '"é"'}
        log = http.get("/log")
        assert log.headers["content-type"] == "text/plain; charset=utf-8"
        assert project.run("--url", url, "log", "read").stdout == log.text


def test_our_own_document_keeps_them(project, tmp_path):
    assert changes(project.spec, tmp_path) == []
