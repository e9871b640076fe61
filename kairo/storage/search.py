"""Searching that ignores letter case in any script, which neither database's LIKE does alike."""

import unicodedata

from sqlalchemy import ColumnElement, Table, func


def search_text(*parts: str) -> str:
    return unicodedata.normalize("NFC", "\n".join(parts).casefold())


def matches(table: Table, text: str) -> ColumnElement[bool]:
    return table.c.search_text.contains(search_text(text), autoescape=True)


def begins_with(column: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    """Heeds letter case, as keys do."""
    return func.substr(column, 1, len(prefix)) == prefix
