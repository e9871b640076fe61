"""Reading the permissions, roles, features and placeholders that sync stored."""

from collections.abc import Callable

from sqlalchemy import select

from kairo.storage.database import Reader, Row
from kairo.storage.paging import Order, Page, PageRequest
from kairo.storage.search import begins_with
from kairo.storage.tables import declarations

_ALL = select(*declarations.c["key", "document"])


def declared(reader: Reader, kind: str) -> list[Row]:
    rows = reader.rows(_ALL.where(declarations.c.kind == kind).order_by(declarations.c.key))
    return [row["document"] for row in rows]


def page_of(
    reader: Reader, kind: str, request: PageRequest, key_prefix: str = "", expand: Callable[[Row], Row] = dict
) -> Page:
    query = _ALL.where(declarations.c.kind == kind, begins_with(declarations.c.key, key_prefix))
    return Order(kind, declarations.c.key).page(reader, query, request, lambda row: expand(row["document"]))


def fields_of(record: object, *names: str) -> Row:
    return {name: getattr(record, name) for name in names}


def placeholder_fields(placeholder: object) -> Row:
    return fields_of(placeholder, "key", "type", "required", "context_kind", "description")
