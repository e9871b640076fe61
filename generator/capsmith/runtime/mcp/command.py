"""The built-in command `mcp`. Shell completion loads this module, so it imports little until it runs."""

import gc
import os
import sys
from typing import TYPE_CHECKING, BinaryIO

import click

from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.cli.connection import Connect
    from capsmith.runtime.mcp.table import Table


def command(service: Service, connect: "Connect") -> click.Command:
    @click.command("mcp", short_help="Serve the capabilities as MCP tools on standard input and output.")
    @click.option(
        "--role",
        type=click.Choice(list(service.roles)),
        hidden=not service.roles,
        help="Offer what this role may do.",
    )
    @click.option("--writes", is_flag=True, help="Offer what writes too, without a token or a role.")
    @click.option("--read-only", is_flag=True, help="Offer only what reads, whatever else is allowed.")
    @click.option(
        "--only", multiple=True, metavar="GROUP", help="Offer only this group or capability. Repeatable."
    )
    def mcp(role: str | None, writes: bool, read_only: bool, only: tuple[str, ...]) -> None:
        """Serve the capabilities as MCP tools on standard input and output.

        An MCP client starts this command. With no token, --role or --writes, it offers only what reads.
        """
        if writes and read_only:
            raise click.UsageError("--writes and --read-only contradict each other.")
        pipes = _claim_pipes()
        gc.disable()  # The SDK's import makes a great many objects, all of which stay.
        import asyncio

        from capsmith.runtime.backend import local_caller
        from capsmith.runtime.log import configure_logging
        from capsmith.runtime.mcp.stdio import serve
        from capsmith.runtime.mcp.table import load_table

        table = load_table(service)
        gc.freeze()
        gc.enable()
        configure_logging(service, "warning")
        connection = connect()
        groups = _groups(table, only)
        operator = local_caller(service, role, connection.tenant)
        reads_only = read_only or not (connection.token or role or writes)
        withheld = {
            tool.name
            for tool in table.entries
            if (reads_only and not tool.reads)
            or (role and connection.token and not operator.may(tool.access))
            or (groups and not any(map(tool.within, groups)))
        }
        backend = connection.backend(mode="mcp")
        asyncio.run(
            serve(backend, table, pipes, token=connection.token, operator=operator, withheld=withheld)
        )

    return mcp


def _claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep both for the protocol. Whatever handlers, their libraries or their children print goes to
    standard error from now on, and what they read is empty."""
    pipes = os.fdopen(os.dup(0), "rb", closefd=False), os.fdopen(os.dup(1), "wb", closefd=False)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def _groups(table: "Table", only: tuple[str, ...]) -> list[str]:
    groups = [name.strip().lower().replace("-", "_") for names in only for name in names.split(",")]
    for group in groups:
        if not any(tool.within(group) for tool in table.entries):
            known = dict.fromkeys(tool.capability.partition(".")[0] for tool in table.entries)
            message = f"no tool is in {group!r}. The groups are: {', '.join(known)}."
            raise click.BadParameter(message, param_hint="--only")
    return groups
