"""A service whose own handlers page by an offset."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.project import Project

SPEC = """
    capsmith: 1
    service: {name: shelf, version: '1', summary: Count., handlers: shelf_handlers}
    types:
      Row: {fields: {id: integer}}
    capabilities:
      rows.list:
        summary: List the rows.
        access: public
        http: GET /rows
        input: {offset: {type: integer, default: 0}}
        output: {fields: {data: list<Row>, total: integer}}
        paging: {by: offset, items: data, input: offset, total: total}
        examples: [{input: {}, output: {total: 3}}]
"""
HANDLERS = """
    def rows_list(ctx, request):
        return {"data": [{"id": id} for id in range(3)][request.offset :][:2], "total": 3}
"""
EVERY_ROW = {"data": [{"id": 0}, {"id": 1}, {"id": 2}], "total": 3}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shelf"), SPEC, {"rows": HANDLERS})


def test_load_more(console, shelf):
    with shelf.serve() as url:
        console.open(url, None, "rows.list")
        expect(console.rows).to_have_count(2)
        console.press("Load more")
        expect(console.rows).to_have_count(3)
        expect(console.answer.get_by_text("Load more")).to_be_hidden()
        assert console.json() == EVERY_ROW


def test_all_pages_without_a_server(shelf):
    assert json.loads(shelf.run("rows", "list", "--all").stdout) == EVERY_ROW


def test_verify_compares_one_page(shelf):
    result = shelf.capsmith("verify", "--surface", "python")
    assert result.returncode == 0, result.stdout + result.stderr
