from bookshop_api.errors import BookExists, BookNotFound, InvalidInput
from bookshop_api.models import (
    Book,
    BooksGetInput,
    BooksListInput,
    BooksListOutput,
    BooksRemoveInput,
    BooksUpdateInput,
)

from capsmith.runtime import Context


def find(ctx: Context, isbn: str) -> Book:
    shelf: dict[str, Book] = ctx.state
    if isbn not in shelf:
        raise BookNotFound(isbn=isbn)
    return shelf[isbn]


def books_add(ctx: Context, request: Book) -> Book:
    if ctx.state.setdefault(request.isbn, request) is not request:
        raise BookExists
    return request


async def books_list(ctx: Context, request: BooksListInput) -> BooksListOutput:
    cursor = request.cursor or "0"
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise InvalidInput.at("cursor", "This is not a cursor from this list")
    books = [
        book
        for book in sorted(ctx.state.values(), key=lambda book: (book.title, book.isbn))
        if request.format in (None, book.format) and set(request.tags or ()) <= set(book.tags)
    ]
    end = int(cursor) + request.limit
    return BooksListOutput(items=books[int(cursor) : end], next_cursor=str(end) if end < len(books) else None)


async def books_get(ctx: Context, request: BooksGetInput) -> Book:
    return find(ctx, request.isbn)


def books_update(ctx: Context, request: BooksUpdateInput) -> Book:
    book = find(ctx, request.isbn)
    for name in request.model_fields_set:
        setattr(book, name, getattr(request, name))
    return book


def books_remove(ctx: Context, request: BooksRemoveInput) -> None:
    del ctx.state[find(ctx, request.isbn).isbn]
