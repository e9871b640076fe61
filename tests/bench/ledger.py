"""A service that uses the optional features, and the same on FastAPI. Its environment turns the hooks on."""

from tests.support.project import Project

PAGE = 100

_SPEC = """\
capsmith: 1
service: {name: ledger, version: 1.0.0, summary: Keep invoices., handlers: ledger.handlers}
roles: {clerk: []}
types:
  Money: {type: decimal, scale: 2, minimum: 0, maximum: 999999.99}
  Line: {fields: {sku: string, quantity: integer, price: Money}}
  Invoice: {fields: {id: string, lines: list<Line>}}
  Note: {fields: {id: string, text: string}}
events:
  invoice.paid: {summary: An invoice is paid., payload: Invoice}
capabilities:
  invoices.add: {summary: Add., access: authenticated, http: POST /invoices, input: Invoice, output: Invoice}
  notes.add: {summary: Add., access: authenticated, http: POST /notes, input: Note, output: Note}
  notes.timed:
    {summary: Add in time., access: authenticated, http: POST /timed, timeout: 5s, input: Note, output: Note}
  notes.once:
    {summary: Add once., access: authenticated, http: POST /once, idempotent: true, input: Note, output: Note}
  notes.list:
    summary: List.
    access: public
    http: GET /notes
    input: {count: integer, offset: optional integer}
    output: {fields: {data: list<Note>, total: integer}}
    paging: {by: offset, items: data, input: offset, total: total}
"""
_TRACING = """
import os

if "TRACING" in os.environ:
    from opentelemetry import metrics, trace
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader
    from opentelemetry.sdk.trace import TracerProvider

    trace.set_tracer_provider(TracerProvider())
    metrics.set_meter_provider(MeterProvider([InMemoryMetricReader()]))

def traced(note):
    assert "TRACING" not in os.environ or trace.get_current_span().is_recording()
    return note
"""
_HOOKS = """
from capsmith.runtime.idempotency import PostgresStore, SqliteStore

def lifespan():
    database = os.environ.get("DATABASE", "keys.sqlite")
    if database.startswith("postgresql:"):
        import psycopg

        yield {"idempotency_store": PostgresStore(lambda: psycopg.connect(database))}
    else:
        yield {"idempotency_store": SqliteStore(database)}

if "AROUND" in os.environ:
    async def around(ctx, request):
        yield "transaction"
"""
_NOTES = f"""
from ledger.handlers import traced

async def notes_add(ctx, request):
    return traced(request)

async def notes_timed(ctx, request):
    return request

def notes_once(ctx, request):
    return request

async def notes_list(ctx, request):
    numbers = range(request.count)[request.offset :][:{PAGE}]
    return dict(data=[dict(id=str(number), text="Paid") for number in numbers], total=request.count)
"""
_PEER_MODELS = """
from datetime import datetime
from decimal import Decimal
from typing import Annotated
from pydantic import BaseModel, ConfigDict, Field

class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, revalidate_instances="always")

class Line(Strict):
    sku: str
    quantity: int
    price: Annotated[Decimal, Field(ge=0, le=Decimal("999999.99"), decimal_places=2, strict=False)]

class Invoice(Strict):
    id: str
    lines: list[Line]

class Paid(Strict):
    type: str
    timestamp: datetime
    data: Invoice

class Note(Strict):
    id: str
    text: str

class Notes(Strict):
    data: list[Note]
    total: int
"""
_PEER = """
import asyncio
from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import HTTPBearer
from peer_models import Invoice, Note

async def check(credentials=Depends(HTTPBearer())):
    if credentials.credentials != "secret":
        raise HTTPException(401)

async def around():
    yield "transaction"

on = "TRACING" in os.environ
app = FastAPI(
    telemetry={"tracing": on, "metrics": on, "logs": False, "operation_spans": False},
    dependencies=[Depends(check), *([Depends(around, scope="function")] if "AROUND" in os.environ else [])],
)

@app.post("/invoices")
async def add_invoice(invoice: Invoice) -> Invoice:
    return invoice

@app.post("/notes")
async def add_note(note: Note) -> Note:
    return traced(note)

@app.post("/timed")
async def add_in_time(note: Note) -> Note:
    async with asyncio.timeout(5):
        return note
"""


def invoice(lines):
    return {"id": "a1", "lines": [{"sku": "oak", "quantity": 2, "price": f"{n}.50"} for n in range(lines)]}


def ledger(folder):
    handlers = {
        "__init__": _TRACING + _HOOKS,
        "invoices": "async def invoices_add(ctx, request): return request",
        "notes": _NOTES,
    }
    project = Project(folder, _SPEC, handlers, {"LEDGER_TOKENS": "secret=clerk", "LEDGER_LOG": "warning"})
    project.write("peer_models.py", _PEER_MODELS)
    project.write("peer_app.py", _TRACING + _PEER)
    return project
