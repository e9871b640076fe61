"""The depot again, as a careful team would write it on FastAPI, FastMCP and Typer."""

import sys

from tests.bench.depot import ITEM, as_kind, numbered
from tests.support.paths import BIN
from tests.support.servers import serving

_MODELS = f"""\
from typing import Annotated, Literal
from pydantic import BaseModel, ConfigDict, Field

State = Literal["draft", "active", "retired"]

class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, revalidate_instances="always")

class LineNN(Strict):
    sku: str
    quantity: Annotated[int, Field(ge=1)]
    note: str | None = None

class ItemNN(Strict):
    id: Annotated[str, Field(pattern="^[a-z0-9]+$")]
    name: Annotated[str, Field(min_length=1, max_length=200)]
    state: State = "draft"
    price_cents: Annotated[int, Field(ge=0)]
    tags: list[str] = []
    lines: list[LineNN] = []

class PageNN(Strict):
    items: list[ItemNN]
    next_cursor: str | None

class ChangeNN(Strict):
    name: str | None = None
    state: State | None = None

ITEM = ItemNN(**{ITEM})
"""
_IMPORT = "from peer.aisleNN import ITEM as ITEMNN, ChangeNN, ItemNN, PageNN, State\n"

_API_HEAD = """\
from typing import Annotated
from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.security import HTTPBearer

app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False})
TOKENS = {"secret": {"stock.read", "stock.manage"}}
bearer = HTTPBearer()

def needs(permission):
    async def check(credentials=Depends(bearer)):
        if permission not in TOKENS.get(credentials.credentials, ()):
            raise HTTPException(403)
    return [Depends(check)]

READ, MANAGE = needs("stock.read"), needs("stock.manage")
"""
_API = """
@app.post("/aisleNN/items", dependencies=MANAGE)
async def addNN(item: ItemNN) -> ItemNN:
    return item

@app.get("/aisleNN/items", dependencies=READ)
async def listNN(
    state: State | None = None, cursor: str | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> PageNN:
    return PageNN(items=[ITEMNN] * int(cursor or limit), next_cursor=None)

@app.get("/aisleNN/items/{id}", dependencies=READ)
async def getNN(id: str, verbose: bool = False) -> ItemNN:
    return ITEMNN

@app.patch("/aisleNN/items/{id}", dependencies=MANAGE)
async def updateNN(id: str, change: ChangeNN) -> ItemNN:
    return ITEMNN

@app.delete("/aisleNN/items/{id}", dependencies=MANAGE, status_code=204)
async def removeNN(id: str) -> None:
    pass
"""

_TOOLS_HEAD = """\
from typing import Annotated
from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from pydantic import Field

mcp = FastMCP("depot", auth=StaticTokenVerifier({"secret": {"client_id": "keeper", "scopes": []}}))
"""
_TOOLS = """
from peer.aisleNN import LineNN

@mcp.tool(description="Add an item to aisle NN.")
async def aisleNN_add(
    id: Annotated[str, Field(pattern="^[a-z0-9]+$")],
    name: Annotated[str, Field(min_length=1, max_length=200)],
    price_cents: Annotated[int, Field(ge=0)],
    state: State = "draft",
    tags: list[str] = [],
    lines: list[LineNN] = [],
) -> ItemNN:
    return ItemNN(id=id, name=name, price_cents=price_cents, state=state, tags=tags, lines=lines)

@mcp.tool(description="List the items of aisle NN.")
async def aisleNN_list(state: State | None = None, cursor: str | None = None, limit: int = 50) -> PageNN:
    return PageNN(items=[ITEMNN] * int(cursor or limit), next_cursor=None)

@mcp.tool(description="Show an item of aisle NN.")
async def aisleNN_get(id: str, verbose: bool = False) -> ItemNN:
    return ITEMNN

@mcp.tool(description="Change an item of aisle NN.")
async def aisleNN_update(id: str, name: str | None = None, state: State | None = None) -> ItemNN:
    return ITEMNN

@mcp.tool(description="Remove an item from aisle NN.")
async def aisleNN_remove(id: str) -> None:
    pass
"""
_TOOLS_TAIL = """
app = mcp.http_app(json_response=True, stateless_http=True)
if __name__ == "__main__":
    mcp.run(show_banner=False)
"""

_BOTH = """\
from peer.api import app
from peer.tools import app as tools
app.router.lifespan_context = tools.lifespan
app.mount("/", tools)
"""

# Each command imports its models and the HTTP library itself, so help pays for none of them.
_COMMANDS_HEAD = """\
import typer
app = typer.Typer()
server = {}

@app.callback()
def connect(url: str | None = None, token: str | None = None):
    server.update(url=url, token=token)

def post(path, item):
    import httpx2
    headers = {"authorization": f"Bearer {server['token']}"}
    return httpx2.post(server["url"] + path, json=item.model_dump(), headers=headers).raise_for_status().text
"""
_COMMANDS = """
aisleNN = typer.Typer(help="Aisle NN.")
app.add_typer(aisleNN, name="aisleNN")

@aisleNN.command("add", help="Add an item to aisle NN.")
def addNN(
    id: str = typer.Option(), name: str = typer.Option(help="What the label says."),
    price_cents: int = typer.Option(), state: str = "draft", tags: list[str] = [],
):
    from peer.aisleNN import ItemNN
    item = ItemNN(id=id, name=name, price_cents=price_cents, state=state, tags=list(tags))
    print(post("/aisleNN/items", item) if server["url"] else item.model_dump_json())

@aisleNN.command("list", help="List the items of aisle NN.")
def listNN(state: str | None = None, cursor: str | None = None, limit: int = 50): ...

@aisleNN.command("get", help="Show an item of aisle NN.")
def getNN(id: str, verbose: bool = False): ...

@aisleNN.command("update", help="Change an item of aisle NN.")
def updateNN(id: str, name: str | None = None, state: str | None = None): ...

@aisleNN.command("remove", help="Remove an item from aisle NN.")
def removeNN(id: str): ...
"""

QUIET = {"FASTMCP_TELEMETRY_MODE": "off", "FASTMCP_LOG_LEVEL": "ERROR", "FASTMCP_CHECK_FOR_UPDATES": "off"}


def add_peers(project, kind="async"):
    """Write the package `peer` into a depot's folder."""
    count = len(project.spec.capabilities)

    def each(template):
        return "".join(numbered(template, count).values())

    modules = numbered(_MODELS, count) | {
        "__init__": "",
        "api": _API_HEAD + each(_IMPORT + as_kind(_API, kind)),
        "tools": _TOOLS_HEAD + each(_IMPORT + as_kind(_TOOLS, kind)) + _TOOLS_TAIL,
        "both": _BOTH,
        "commands": _COMMANDS_HEAD + each(_COMMANDS),
        "__main__": "from peer.commands import app\napp(prog_name='peer')\n",
    }
    for name, source in modules.items():
        project.write(f"peer/{name}.py", source)
    project.env |= QUIET
    return project


def serve_peer(project, module):
    return serve_app(module, project.env, project.folder)


def serve_app(module, env, folder):
    options = ("--no-access-log", "--log-level", "warning", "--no-proxy-headers", "--no-server-header")
    return serving([sys.executable, "-m", "uvicorn", f"{module}:app", *options], env, folder)


def openapi_python_client(document, output):
    """Its own command, with its default steps: it formats what it writes with ruff."""
    options = ("--path", document, "--output-path", output, "--meta", "none", "--overwrite")
    return ("env", f"PATH={BIN}:/usr/bin:/bin", BIN / "openapi-python-client", "generate", *options)
