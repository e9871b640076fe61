"""Someone else's API, as FastAPI users write them."""

import json
from typing import Annotated, Literal

from fastapi import Depends, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.responses import JSONResponse, Response, StreamingResponse
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field

app = FastAPI(title="Library")


class Paper(BaseModel):
    kind: Literal["paper"]
    pages: int


class Audio(BaseModel):
    kind: Literal["audio"]
    minutes: float


class Book(BaseModel):
    id: int
    title: str
    medium: Annotated[Paper | Audio, Field(discriminator="kind")] | None = None
    sequels: list["Book"] = []


shelf = {1: Book(id=1, title="Tides")}


def librarian(key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))]):
    if key != "librarian":
        raise HTTPException(403, "Staff only")


@app.get("/books/", tags=["books"])
def list_books(ids: Annotated[list[int] | None, Query()] = None) -> list[Book]:
    return [book for book in shelf.values() if ids is None or book.id in ids]


@app.get("/books/{id}", tags=["books"], response_model=Book)
def read_book(id: int):
    if id not in shelf:
        raise HTTPException(404, "No such book")
    return JSONResponse(shelf[id].model_dump() | {"undeclared": True})


@app.put("/books/{id}", tags=["books"], dependencies=[Depends(librarian)])
def replace_book(id: int, book: Book) -> Book:
    shelf[id] = book
    return book


@app.post("/books/{id}/cover", tags=["books"])
async def upload_cover(
    id: int, image: UploadFile, note: Annotated[str, Form()], x_trace: Annotated[str | None, Header()] = None
):
    return [id, image.filename, len(await image.read()), note, x_trace]


@app.get(
    "/books/{id}/text",
    tags=["books"],
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}},
)
def download_text(id: int):
    return Response(shelf[id].title, media_type="text/plain")


@app.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
def events():
    return StreamingResponse(
        (f"data: {json.dumps({'n': n})}\n\n" for n in (1, 2)), media_type="text/event-stream"
    )


@app.get("/healthz", response_class=Response)
def health():
    return JSONResponse(["fine"])
