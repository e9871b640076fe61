"""Keys of several parts, typed by hand, in a service that has lists but no read of one thing."""

import pytest
from playwright.sync_api import expect

from tests.support.project import Project

SPEC = """
    capsmith: 1
    service: {name: depot, version: '1', summary: Keeps bins., handlers: depot}
    types:
      Bin: {fields: {id: integer, site: string, holds: string, count: integer}}
      Quota: {fields: {most: integer}}
    capabilities:
      bins.list:
        summary: List bins.
        access: public
        http: GET /bins
        input: {tenant: optional string}
        output: page<Bin>
      bins.replace:
        summary: Replace a bin.
        access: public
        http: PUT /sites/{site}/bins/{id}
        input: {site: string, id: integer, holds: string, count: integer}
      bins.remove:
        summary: Remove a bin.
        access: public
        http: DELETE /sites/{site}/bins/{id}
        input: {site: string, id: integer}
      bins.expire:
        summary: Remove old bins.
        access: public
        http: POST /expiry
        effect: destroy
        input: {days: {type: optional integer, doc: By default a year.}}
      quota.get: {summary: Show the quota., access: public, http: GET /quota, output: Quota}
      quota.set: {summary: Set the quota., access: public, http: PUT /quota, input: {most: integer}}
"""
HANDLERS = {
    "__init__": """
        def lifespan():
            bins = [("Oslo", 1, "Nails"), ("Oslo", 2, "Rope"), ("São Paulo", 1, "Glue")]
            yield {"most": 5, "bins": [dict(site=s, id=i, holds=h, count=7) for s, i, h in bins]}
    """,
    "bins": """
        def bins_list(ctx, request):
            at, bins = int(request.cursor or 0), ctx.state["bins"]
            return {"items": bins[at : at + 2], "next_cursor": str(at + 2) if bins[at + 2 :] else None}

        def bins_replace(ctx, request):
            bins_remove(ctx, request)
            ctx.state["bins"].append(request.model_dump())

        def bins_remove(ctx, request):
            key = (request.site, request.id)
            ctx.state["bins"] = [each for each in ctx.state["bins"] if (each["site"], each["id"]) != key]

        def bins_expire(ctx, request):
            ctx.state["bins"] = []
    """,
    "quota": """
        def quota_get(ctx, request):
            return {"most": ctx.state["most"]}

        def quota_set(ctx, request):
            ctx.state["most"] = request.most
    """,
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("depot"), SPEC, HANDLERS).serve() as url:
        yield url


def test_a_typed_key_names_its_own_row_on_any_page(console, url):
    console.open(url, at="bins.remove").fill(site="São Paulo", id="1")
    console.submit()
    expect(console.page.get_by_role("alertdialog")).to_contain_text("Glue")
    console.press("Cancel")

    console.go("bins.replace")
    console.fill(id="1", site="São Paulo")
    console.control("count").focus()
    expect(console.control("holds")).to_have_value("Glue")
    console.fill(count="8")
    console.submit()
    stored = console.page.request.get(f"{url}/bins?cursor=2").json()["items"]
    assert stored == [{"id": 1, "site": "São Paulo", "holds": "Glue", "count": 8}]


def test_a_change_says_that_it_ignores_the_pages_tenant(console, url):
    console.open(url, at="bins.list?tenant=acme").press("More")
    console.choose("Expire")
    expect(console.front).to_contain_text("Not limited by the page's filter on tenant.")
    console.submit()
    asked = console.page.get_by_role("alertdialog")
    expect(asked).to_contain_text("By default a year.")
    expect(asked).to_contain_text("Not limited by the page's filter on tenant.")


def test_the_value_of_a_record_without_a_key_can_be_changed(console, url):
    console.open(url, at="quota.get").press("Actions")
    console.choose("Set")
    expect(console.control("most")).to_have_value("5")
    console.fill(most="6")
    console.submit()
    assert console.page.request.get(f"{url}/quota").json() == {"most": 6}
