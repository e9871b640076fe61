"""`--all`: every page, as one."""

import json
from dataclasses import replace
from typing import Any

import click

from capsmith.runtime.backend import Backend, Call, Reply
from capsmith.runtime.portable.paging import Turn, first_turn, with_value


def _first_turn(backend: Backend, call: Call) -> Turn:
    operation = backend.service.operation(call.capability)
    return first_turn(operation, call.read(operation))


async def all_pages(backend: Backend, call: Call) -> Reply:
    """The last page, holding the items of all."""
    turn = _first_turn(backend, call)
    items: list[Any] = []
    while True:
        reply = await backend.execute(_call_for(call, turn))
        if reply.body is None or reply.text is not None:
            return reply
        page = json.loads(reply.body)
        items += turn.items(page)
        if (following := turn.following(page)) is None:
            whole = with_value(page, turn.paging.items, items)
            return Reply(
                reply.status, body=json.dumps(whole, ensure_ascii=False, separators=(",", ":")).encode()
            )
        if following.url and not hasattr(backend, "transport"):
            raise click.UsageError("The next page is at a URL, so --all needs a server: give --url.")
        turn = following


def _call_for(call: Call, turn: Turn) -> Call:
    return replace(call, read=lambda _: turn.input, page_url=turn.url)


def has_more(backend: Backend, call: Call, reply: Reply) -> bool:
    return (
        reply.body is not None
        and reply.text is None
        and _first_turn(backend, call).has_more(json.loads(reply.body))
    )
