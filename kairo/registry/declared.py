"""Reading the permissions, roles, features and placeholders that sync stored."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select

from kairo.storage.database import Reader, Row, in_lists
from kairo.storage.paging import Expand, Order, Page, PageRequest
from kairo.storage.search import begins_with
from kairo.storage.tables import declarations

_ALL = select(*declarations.c["key", "document"])
_SOME = _ALL.where(declarations.c.kind == bindparam("kind"), declarations.c.key.in_(bindparam("keys")))


def declared(reader: Reader, kind: str) -> list[Row]:
    rows = reader.rows(_ALL.where(declarations.c.kind == kind).order_by(declarations.c.key))
    return [row["document"] for row in rows]


def declared_among(reader: Reader, kind: str, keys: Iterable[str]) -> list[Row]:
    return [row["document"] for some in in_lists(keys) for row in reader.rows(_SOME, kind=kind, keys=some)]


def page_of(
    reader: Reader, kind: str, request: PageRequest, key_prefix: str = "", expand: Expand = list
) -> Page:
    query = _ALL.where(declarations.c.kind == kind, begins_with(declarations.c.key, key_prefix))
    order = Order(kind, declarations.c.key)
    return order.page(reader, query, request, lambda rows: expand([row["document"] for row in rows]))


def fields_of(record: object, *names: str) -> Row:
    return {name: getattr(record, name) for name in names}


def placeholder_fields(placeholder: object) -> Row:
    return fields_of(placeholder, "key", "type", "required", "context_kind", "description")
