"""Every scalar has a control, and a decimal keeps its digits."""

import json

from playwright.sync_api import expect

from tests.support.every_scalar import VALUES, every_scalar
from tests.support.project import Project

PRICES = """
capsmith: 1
service: {name: prices, version: '1', summary: List prices., handlers: prices.handlers}
types: {Row: {fields: {name: string, price: decimal}}}
capabilities:
  prices.near:
    summary: List some.
    access: public
    input: {price: {type: decimal, minimum: 0.10, scale: 20}}
    output: list<Row>
"""
HANDLER = """
def prices_near(ctx, request):
    return [{"name": "a", "price": price} for price in (request.price, "0.5", "-2", "0.25", "-0.1")]
"""


def test_every_scalar_passes_through_its_control(console, tmp_path):
    with every_scalar(tmp_path).serve() as url:
        console.open(url, at="scalars.echo")
        console.press("More for this form")
        console.choose("Edit as JSON")
        console.front.locator("textarea").fill(json.dumps(VALUES))
        console.press("More for this form")
        console.choose("Edit as fields")
        console.submit()
        assert console.json() == VALUES


def test_decimals_keep_their_digits_and_sort_by_value(console, tmp_path):
    with Project(tmp_path, PRICES, {"prices": HANDLER}).serve() as url:
        console.open(url, at="prices.near")
        expect(console.field("price")).to_contain_text("At least 0.10. Up to 20 decimal places.")
        console.fill(price=" .50000000000000000001")
        console.submit()
        console.press("Price", console.answer)
        expect(console.rows.locator("td.numeric")).to_have_text(
            ["-2", "-0.1", "0.25", "0.5", "0.50000000000000000001"]
        )
