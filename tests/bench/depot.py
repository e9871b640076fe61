"""The service that is measured: any number of groups, each with five capabilities and its own types."""

from tests.support.project import Project

PER_GROUP = 5
ITEM = {
    "id": "a1",
    "name": "Oak shelf",
    "state": "active",
    "price_cents": 1500,
    "tags": ["wood", "sale"],
    "lines": [
        {"sku": "bracket", "quantity": 2, "note": "Two for each shelf, in any colour that is in stock."}
    ],
}

_HEAD = """\
capsmith: 1
service: {name: depot, version: 1.0.0, summary: Keep stock., handlers: depot.handlers}
permissions: {stock.read: See stock., stock.manage: Change stock.}
roles: {keeper: [stock.read, stock.manage]}
errors:
  item_not_found: {status: 404, doc: No item has this id., fields: {id: string}}
"""
_TYPES = """\
  StateNN: {enum: [draft, active, retired]}
  LineNN:
    fields:
      sku: string
      quantity: {type: integer, minimum: 1}
      note: optional string | null
  ItemNN:
    doc: One item of aisle NN.
    fields:
      id: {type: string, pattern: '^[a-z0-9]+$'}
      name: {type: string, minLength: 1, maxLength: 200, doc: What the label says.}
      state: {type: StateNN, default: draft}
      price_cents: {type: integer, minimum: 0}
      tags: {type: list<string>, default: []}
      lines: {type: list<LineNN>, default: []}
"""
_CAPABILITIES = """\
  aisleNN.add:
    summary: Add an item to aisle NN.
    access: stock.manage
    http: POST /aisleNN/items
    input: ItemNN
    output: ItemNN
  aisleNN.list:
    summary: List the items of aisle NN.
    access: stock.read
    http: GET /aisleNN/items
    input: {state: optional StateNN}
    output: page<ItemNN>
  aisleNN.get:
    summary: Show an item of aisle NN.
    access: stock.read
    http: GET /aisleNN/items/{id}
    input: {id: string, verbose: {type: boolean, default: false}}
    output: ItemNN
    errors: [item_not_found]
  aisleNN.update:
    summary: Change an item of aisle NN.
    access: stock.manage
    http: PATCH /aisleNN/items/{id}
    input: {id: string, name: optional string, state: optional StateNN}
    output: ItemNN
    errors: [item_not_found]
  aisleNN.remove:
    summary: Remove an item from aisle NN.
    access: stock.manage
    http: DELETE /aisleNN/items/{id}
    input: {id: string}
    errors: [item_not_found]
"""
_HANDLERS = f"""\
from depot_api.models import AisleNNListOutput, ItemNN

ITEM = ItemNN(**{ITEM})

async def aisleNN_add(ctx, request):
    return request

async def aisleNN_list(ctx, request):
    return AisleNNListOutput(items=[ITEM] * int(request.cursor or request.limit), next_cursor=None)

async def aisleNN_get(ctx, request):
    return ITEM

async def aisleNN_update(ctx, request):
    return ITEM

async def aisleNN_remove(ctx, request):
    pass
"""


def numbered(template, capabilities):
    """The template once for each group, by the group's name."""
    return {f"aisle{n}": template.replace("NN", str(n)) for n in range(capabilities // PER_GROUP)}


def middle(capabilities):
    """The group that is called: a router that searches in order has an average day."""
    return f"aisle{capabilities // PER_GROUP // 2}"


def as_kind(source, kind):
    return source if kind == "async" else source.replace("async def", "def")


def spec_text(capabilities):
    types, declared = ("".join(numbered(part, capabilities).values()) for part in (_TYPES, _CAPABILITIES))
    return f"{_HEAD}types:\n{types}capabilities:\n{declared}"


def depot(folder, capabilities, kind="async"):
    # As on the peers, nothing is logged for each call.
    env = {"DEPOT_TOKENS": "secret=keeper", "DEPOT_LOG": "warning", "DEPOT_MAX_BODY": str(10**8)}
    handlers = numbered(as_kind(_HANDLERS, kind), capabilities)
    return Project(folder / f"{kind}{capabilities}", spec_text(capabilities), handlers, env)
