"""Which lists the import pages, and which it leaves alone."""

import pytest

from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import parse_spec
from tests.importer.documents import INTEGER, STRING, array, gives, parameter, record, takes

BOOLEAN = {"type": "boolean"}
ITEMS = array(record("id", id=STRING))


def said(schema, description):
    return schema | {"description": description}


@pytest.mark.parametrize(
    ("inputs", "output", "paging"),
    [
        (
            {"pageToken": STRING},
            record(a=ITEMS, unreachable=ITEMS, nextPageToken=STRING),
            "cursor a pageToken nextPageToken",
        ),
        (
            {"cursor": STRING},
            record(messages=ITEMS, response_metadata=record(next_cursor=STRING)),
            "cursor messages cursor response_metadata.next_cursor",
        ),
        (
            {"page": STRING},
            record(data=ITEMS, next_page=STRING, has_more=BOOLEAN),
            "cursor data page next_page has_more",
        ),
        ({"page": STRING}, record(data=ITEMS, next_page=said(STRING, "The URL.")), "url data next_page"),
        (
            {},
            record(_embedded=record(a=ITEMS), _links=record(next=record(href=STRING))),
            "url _embedded.a _links.next.href",
        ),
        ({"after": STRING}, record(data=ITEMS, has_more=BOOLEAN), "last_item data after has_more"),
        ({"page": said(INTEGER, "Zero-based."), "size": INTEGER}, ITEMS, "page page 0"),
        ({"skip": INTEGER, "limit": INTEGER}, ITEMS, "offset skip"),
        ({"cursor": STRING}, record(data=ITEMS, cursor=STRING), ""),
        ({"cursor": STRING}, record(cats=ITEMS, dogs=ITEMS, next_cursor=STRING), ""),
        ({"after": STRING, "limit": INTEGER}, ITEMS, ""),
        ({"after": said(STRING, "A date."), "limit": INTEGER}, record(data=ITEMS, has_more=BOOLEAN), ""),
        ({"starting_after": STRING}, record(data=array(record(name=STRING))), ""),
        ({"page": INTEGER, "size": INTEGER}, ITEMS, ""),
        ({"page": INTEGER | {"minimum": 0}}, record(data=ITEMS, total=INTEGER), ""),
        ({"offset": INTEGER}, ITEMS, ""),
        ({"page": INTEGER | {"default": 1}, "size": INTEGER}, record(result=record(), messages=ITEMS), ""),
    ],
)
def test_what_is_inferred(imported, inputs, output, paging):
    parameters = [parameter(name, "query", schema) for name, schema in inputs.items()]
    declared = imported({"/a": {"get": {"parameters": parameters, **gives(output)}}}).only
    assert " ".join(map(str, declared.get("paging", {}).values())) == paging


def test_a_post_pages_only_by_a_cursor(imported):
    by_cursor = takes(record(start_cursor=STRING)) | gives(record(results=ITEMS, next_cursor=STRING))
    by_offset = takes(record(offset=INTEGER, limit=INTEGER)) | gives(ITEMS)
    result = imported({"/a": {"post": by_cursor}, "/b": {"post": by_offset}})
    assert ["paging" in one for one in result.capabilities.values()] == [True, False]


def test_the_document_has_the_last_word(imported):
    listing = {
        "parameters": [parameter(name, "query", INTEGER) for name in ("skip", "limit")],
        **gives(ITEMS),
    }
    stated = {"/a": False, "/b": {"by": "link"}}
    result = imported({path: {"get": listing | {"x-capsmith-paging": one}} for path, one in stated.items()})
    off, linked = (one.http.wire.paging for one in result.spec.capabilities.values())
    assert (off, linked.items, linked.next) == (None, ("body",), ("Link",))


@pytest.mark.parametrize(
    ("paging", "message"),
    [
        ("by: cursor, items: data, input: at", "paging by cursor needs 'next'"),
        ("by: page, items: dta, input: at", "did you mean 'data'"),
        ("by: page, input: at", "the output is no list"),
        ("by: page, items: data, input: page", "the input has no field 'page'"),
        ("by: page, items: data, input: at, more: count", "count must be true or false"),
        ("by: url, items: data, next: count, first: 0", "no use for 'first'"),
        ("by: link, items: data", "no Link header"),
        ("by: last_item, items: data, input: at", "no field 'id'"),
    ],
)
def test_a_mistake_is_named(paging, message):
    spec = f"""
        capsmith: 1
        service: {{name: a, version: '1', summary: A.}}
        capabilities:
          a.list:
            summary: List.
            access: public
            http: GET /a
            input: {{at: optional integer}}
            output: {{fields: {{data: list<string>, count: integer}}}}
            paging: {{{paging}}}
    """
    with pytest.raises(InvalidSource, match=message):
        parse_spec(spec, "spec.yaml")
