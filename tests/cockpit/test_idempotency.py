"""One idempotency key for each filled form."""

from playwright.sync_api import expect

from tests.support.project import Project

SPEC = """
    capsmith: 1
    service: {name: till, version: '1', summary: Sells., handlers: till}
    capabilities:
      sales.add:
        summary: Sell.
        access: public
        http: POST /sales
        idempotent: true
        input: {item: string}
        output: integer
"""
HANDLERS = {
    "__init__": """
        from capsmith.runtime.idempotency import SqliteStore

        def lifespan():
            yield {"idempotency_store": SqliteStore("keys.db"), "sales": []}
    """,
    "sales": """
        def sales_add(ctx, request):
            ctx.state["sales"].append(request.item)
            return len(ctx.state["sales"])
    """,
}


def test_a_form_whose_answer_was_cut_off_is_sent_again_with_its_key_after_a_reload(console, tmp_path):
    with Project(tmp_path, SPEC, HANDLERS).serve() as url:
        console.open(url, at="sales.add")
        console.page.route("**/sales", lambda route: (route.fetch(), route.abort()), times=1)
        console.fill(item="Tea")
        console.submit()
        expect(console.answer).to_contain_text("it will not be made twice")
        console.page.reload()
        expect(console.control("item")).to_have_value("Tea")
        with console.page.expect_response("**/sales") as repeat:
            console.submit()
        assert (repeat.value.json(), repeat.value.headers["idempotent-replayed"]) == (1, "true")
        console.submit()
        with console.page.expect_response("**/sales") as second_sale:
            console.press("Send again")
        assert second_sale.value.json() == 2
