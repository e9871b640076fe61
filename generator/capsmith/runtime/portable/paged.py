"""A page of a capability with `paging`, whose output has its own form."""

from collections.abc import AsyncIterator, Callable, Iterator
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel

from .paging import Turn

_T = TypeVar("_T")
_Output = TypeVar("_Output")


class _Paged(Generic[_T, _Output]):
    def __init__(
        self, turn: Turn, output: _Output, read_json: Callable[[], Any], fetch: Callable[[Turn], Any]
    ) -> None:
        self.output = output
        self._turn = turn
        self._read_json = read_json
        self._fetch = fetch

    @cached_property
    def _json(self) -> Any:
        """Cursors come from here, since a parsed value may be spelled otherwise when it is sent back."""
        return self._read_json()

    @property
    def items(self) -> list[_T]:
        """This page's alone."""
        found: Any = self.output if self._turn.items(self._json) else []
        for key in self._turn.paging.items if found else ():
            found = _member(found, key)
        return list(found)

    @property
    def has_next_page(self) -> bool:
        return self._turn.has_more(self._json)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "output" not in vars(self):
            raise AttributeError(name)
        return getattr(self.output, name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.output!r})"


def _member(value: Any, key: str) -> Any:
    if not isinstance(value, BaseModel):
        return value[key]
    names = {field.alias or name: name for name, field in type(value).model_fields.items()}
    return getattr(value, names[key]) if key in names else (value.model_extra or {})[key]


class Paged(_Paged[_T, _Output]):
    """One page: its `items`, its `output` and that one's fields. Iterating goes to the last item."""

    def next_page(self) -> Self | None:
        turn = self._turn.following(self._json)
        return None if turn is None else self._fetch(turn)

    def __iter__(self) -> Iterator[_T]:
        page: Paged[_T, _Output] | None = self
        while page is not None:
            yield from page.items
            page = page.next_page()


class AsyncPaged(_Paged[_T, _Output]):
    """One page: its `items`, its `output` and that one's fields. `async for` goes to the last item."""

    async def next_page(self) -> Self | None:
        turn = self._turn.following(self._json)
        return None if turn is None else await self._fetch(turn)

    async def __aiter__(self) -> AsyncIterator[_T]:
        page: AsyncPaged[_T, _Output] | None = self
        while page is not None:
            for item in page.items:
                yield item
            page = await page.next_page()
