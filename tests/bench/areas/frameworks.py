"""An authenticated POST with a path parameter, among ten routes, on FastAPI and on Litestar with msgspec."""

import sys
from contextlib import ExitStack
from functools import partial

from tests.bench.load import request, seconds_per_request
from tests.bench.measuring import Row, medians
from tests.bench.peers import serve_peer
from tests.support.project import Project
from tests.support.servers import serving

ORDER = {"sku": "bracket", "quantity": 2, "tags": ["wood", "sale"]}

# Each source is a head, then a part for each route.
_SPEC = (
    """\
capsmith: 1
service: {name: till, version: 1.0.0, summary: Take orders., handlers: till.handlers}
permissions: {orders.place: Place orders.}
roles: {clerk: [orders.place]}
types:
  Order: {fields: {shop: integer, sku: string, quantity: integer, tags: list<string>}}
capabilities:
""",
    """\
  orders.placeNN:
    summary: Place an order.
    access: orders.place
    http: POST /tillNN/shops/{shop}/orders
    input:
      shop: integer
      sku: {type: string, minLength: 1, maxLength: 200}
      quantity: {type: integer, minimum: 1}
      tags: {type: list<string>, default: []}
    output: Order
""",
)
_HANDLERS = (
    "from till_api.models import Order\n",
    """
async def orders_placeNN(ctx, request):
    return Order(shop=request.shop, sku=request.sku, quantity=request.quantity, tags=request.tags)
""",
)
_FASTAPI = (
    """\
from typing import Annotated
from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

class Wanted(BaseModel, extra="forbid", strict=True):
    sku: Annotated[str, Field(min_length=1, max_length=200)]
    quantity: Annotated[int, Field(ge=1)]
    tags: list[str] = []

class Order(BaseModel):
    shop: int
    sku: str
    quantity: int
    tags: list[str]

async def check(credentials=Depends(HTTPBearer())):
    if credentials.credentials != "secret":
        raise HTTPException(401)

app = FastAPI(dependencies=[Depends(check)])
""",
    """
@app.post("/tillNN/shops/{shop}/orders")
async def placeNN(shop: int, data: Wanted) -> Order:
    return Order(shop=shop, sku=data.sku, quantity=data.quantity, tags=data.tags)
""",
)
# It does not check its answers.
_LITESTAR = (
    """\
from typing import Annotated
from litestar import Litestar, post
from litestar.exceptions import NotAuthorizedException
from msgspec import Meta, Struct

class Wanted(Struct, forbid_unknown_fields=True):
    sku: Annotated[str, Meta(min_length=1, max_length=200)]
    quantity: Annotated[int, Meta(ge=1)]
    tags: list[str] = []

class Order(Struct):
    shop: int
    sku: str
    quantity: int
    tags: list[str]

async def check(connection, handler):
    if connection.headers.get("authorization") != "Bearer secret":
        raise NotAuthorizedException

app = Litestar(guards=[check])
""",
    """
@post("/tillNN/shops/{shop:int}/orders")
async def placeNN(shop: int, data: Wanted) -> Order:
    return Order(shop=shop, sku=data.sku, quantity=data.quantity, tags=data.tags)

app.register(placeNN)
""",
)


def till(folder):
    def source(head, route):
        return head + "".join(route.replace("NN", str(n)) for n in range(10))

    project = Project(folder, source(*_SPEC), {"orders": source(*_HANDLERS)}, {"TILL_TOKENS": "secret=clerk"})
    project.write("on_fastapi.py", source(*_FASTAPI))
    project.write("on_litestar.py", source(*_LITESTAR))
    return project


def rows(folder):
    project, sent = till(folder), request("POST", "/till5/shops/7/orders", ORDER)
    servers = (
        project.serve(env={"TILL_LOG": "warning"}),
        serve_peer(project, "on_fastapi"),
        serve_peer(project, "on_litestar"),
        project.serve(),
        serving([sys.executable, "-m", "uvicorn", "on_fastapi:app"], project.env, project.folder),
    )
    with ExitStack() as stack:
        urls = [stack.enter_context(server) for server in servers]
        quiet, fastapi, litestar, shipped, shipped_fastapi = medians(
            *(partial(seconds_per_request, url, sent, b'"shop":7') for url in urls)
        )
    work = "HTTP POST with a path parameter, 10 routes, async"
    yield Row(f"{work}, as shipped", "`uvicorn app` with FastAPI", [shipped, shipped_fastapi], "/s", 2.5)
    yield Row(f"{work}, logs off", "FastAPI", [quiet, fastapi], "/s", 2.5)
    yield Row(f"{work}, logs off", "Litestar with msgspec", [quiet, litestar], "/s", 1.75)
