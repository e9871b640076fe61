"""The built-in command `search`. Shell completion loads this module, so it imports little until it runs."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from capsmith.runtime.cli.connection import Connection
from capsmith.runtime.cli.descriptors import Command
from capsmith.runtime.cli.options import CONNECTION, Invocation, global_options
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.search.catalogue import Catalogue
    from capsmith.runtime.search.entry import Entry


def command(service: Service) -> click.Command:
    params = [
        click.Argument(["words"], nargs=-1),
        click.Option(["--limit"], type=click.IntRange(1), default=10, help="Show this many. [default: 10]"),
        *global_options(service, ("json", "jq", *CONNECTION)),
    ]
    return click.Command("search", params=params, callback=click.pass_obj(_search), help=_search.__doc__)


def _search(invocation: Invocation, words: tuple[str, ...], limit: int) -> int:
    """Find the command for a task, such as "rename a playlist", or for a name or a route.

    With no words, it lists the groups. With a token, it finds only what the token allows.
    """
    import asyncio

    from pydantic_core import to_json

    from capsmith.runtime.cli.failures import report_problem
    from capsmith.runtime.cli.output import json_text
    from capsmith.runtime.problems import declared_problem
    from capsmith.runtime.search.catalogue import Catalogue
    from capsmith.source.diagnostics import printable

    service, query = invocation.service, " ".join(words).strip()
    catalogue = Catalogue.load(service)
    try:
        with redirect_stdout(sys.stderr):  # What `lifespan` prints must not get into the answer.
            allowed = asyncio.run(_allowed(Connection(invocation), catalogue))
    except service.api_errors as error:
        return report_problem(declared_problem(service, error), invocation, Command("", ""), {})
    found = catalogue.search(query, lambda entry: entry.command is not None and allowed(entry))
    if not query:
        key, rows = "groups", catalogue.groups(found)
        rows = [row | {"name": row["name"].replace("_", "-")} for row in rows]
    else:
        key, rows = "results", [{"command": one.command} | one.result(one.name) for one in found[:limit]]
    if invocation.jq:
        from capsmith.runtime.cli.jq_filter import compile_filter

        lines = compile_filter(invocation.jq, keep_answer=False)(to_json({key: rows}))
    elif invocation.json or not sys.stdout.isatty():
        lines = [json_text({key: rows})]
    else:
        lines = _table([(row.get("command", row["name"]), row.get("summary", "")) for row in rows])
    for line in lines:
        click.echo(printable(line))
    return 0


async def _allowed(connection: Connection, catalogue: "Catalogue") -> "Callable[[Entry], bool]":
    """Without a token nobody is known, and it finds what help lists."""
    from capsmith.runtime.portable.errors import Unauthenticated

    if not connection.token:
        return lambda entry: not connection.url or entry.http is not None
    backend = connection.backend("cli")
    try:
        if not connection.url:
            caller = await backend.identify(connection.token)
            if caller.anonymous:
                raise Unauthenticated("The token is not valid.")
            return lambda entry: entry.admits(caller)
        from capsmith.runtime.mcp.server_list import names_offered
        from capsmith.runtime.remote import Remote

        assert isinstance(backend, Remote)
        tools = await names_offered(backend, connection.token, "tools") if catalogue.served else None
        return lambda entry: (
            entry.http is not None and (tools is None or not entry.tool or entry.tool in tools)
        )
    finally:
        await backend.stop()


def _table(rows: list[tuple[str, str]]) -> list[str]:
    if not rows:
        return ["Nothing found."]
    formatter = click.get_current_context().make_formatter()
    formatter.write_dl(rows, col_max=50)
    return formatter.getvalue().splitlines()
