import pytest

from tests.mcp.test_manifests import spec_of
from tests.search.measuring import TASKS, catalogue_of, imported, missed, ours, plain_bm25
from tests.support.paths import outside

ONE = {"input": {"id": "string"}}
MUSIC = {
    "lists.tracks.add": ONE | {"summary": "Add items.", "http": "POST /playlists/{id}/tracks"},
    "lists.tracks.drop": ONE | {"summary": "Drop items.", "http": "DELETE /playlists/{id}/tracks"},
    "lists.old": ONE | {"summary": "Change details.", "http": "POST /playlists/{id}", "deprecated": True},
    "lists.change": ONE | {"summary": "Change details.", "http": "PUT /playlists/{id}"},
    "lists.one": ONE | {"summary": "A playlist.", "http": "GET /playlists/{id}"},
    "lists.all": {"summary": "Playlists.", "http": "GET /playlists", "output": "list<string>"},
    "lists.featured": {"summary": "Editors' picks.", "http": "GET /playlists/featured"},
    "trace.list": {"summary": "Get the traces of a café.", "http": "GET /api/traces", "mcp": "spans"},
    "settings.get": {"http": "GET /playersettings", "output": {"fields": {"theme": "string"}}},
}


@pytest.fixture(scope="module")
def music():
    return catalogue_of(spec_of(MUSIC))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("rename a playlist", "lists.change"),
        ("put a song on my playlist", "lists.tracks.add"),
        ("take a song off a playlist", "lists.tracks.drop"),
        ("which playlists are there", "lists.all"),
        ("look up a playlist", "lists.one"),
        ("how do I add a track", "lists.tracks.add"),
        ("one playlist", "lists.one"),
        ("make a playlist private", "lists.change"),
        ("I want to make a playlist private", "lists.change"),
        ("stop tracking a playlist", "lists.tracks.drop"),
        ("saved playlists", "lists.all"),
        ("delete", "lists.tracks.drop"),
        ("what is my theme", "settings.get"),
        ("player settings", "settings.get"),
        *(
            (query, "trace.list")
            for query in (
                "list traces",
                "trace_list",
                "traceList",
                "spans",
                "tra",
                "tracse",
                "CAFE",
                "/traces",
            )
        ),
        ("GET /playlists/{playlist_id}", "lists.one"),
        ("put https://music.example/playlists/7?a=b", "lists.change"),
        ("/playlists/featured", "lists.featured"),
    ],
)
def test_the_first_result(music, query, first):
    assert ours(music, query)[0].name == first


def test_a_noun_that_is_also_a_verb():
    books = {"books.add": {"http": "POST /books"}, "books.get": ONE | {"http": "GET /books/{id}"}}
    assert ours(catalogue_of(spec_of(books)), "one book")[0].name == "books.get"


def test_a_rare_synonym_does_not_beat_the_word_itself():
    routes = ["/jobs", "/tasks", *(f"/tasks/{{id}}/{part}" for part in ("tags", "links", "owners", "files"))]
    reads = {f"api.n{at}": {"http": f"GET {route}"} | ONE for at, route in enumerate(routes)}
    assert ours(catalogue_of(spec_of(reads)), "list tasks")[0].http == "GET /tasks"


@pytest.mark.parametrize(
    "query", ["zebra", '" OR * NEAR(', "\0\ud800", "日本語", "un", "/", "z " * 10**6], ids=len
)
def test_nothing_is_found_and_nothing_breaks(music, query):
    assert ours(music, query) == []


@pytest.mark.parametrize("document", ["openapi/langfuse.yaml", "openapi/swagger-petstore3.yaml"])
def test_everyday_tasks_on_published_documents(document):
    """`make bench` has the figures for all documents."""
    catalogue, tasks = catalogue_of(imported(outside(f"data/{document}"))), TASKS["tuned"][document]
    assert not [entry.name for entry in catalogue.entries if entry.summary.startswith("**Deprecated")]
    misses = list(missed(ours, catalogue, tasks))
    assert len(misses) <= len(tasks) / 10 < len(list(missed(plain_bm25, catalogue, tasks))), misses
