"""The built-in command `mcp`. Shell completion loads this module, so it imports little until it runs."""

import gc
import os
import sys
from typing import TYPE_CHECKING, BinaryIO

import click

from capsmith.runtime.mcp.selection import MODES, MOST_LISTED, Selection, WrongSelection
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.cli.connection import Connect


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
    @click.option(
        "--tools",
        type=click.Choice(MODES, case_sensitive=False),
        help=f"List every tool, or four that search them. [default: search above {MOST_LISTED} tools]",
    )
    def mcp(
        role: str | None, writes: bool, read_only: bool, only: tuple[str, ...], tools: str | None
    ) -> None:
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
        gc.set_threshold(50_000)  # A large result is a great many objects at once, none of them garbage.
        gc.enable()
        configure_logging(service, "warning")
        connection = connect()
        operator = local_caller(service, role, connection.tenant)
        try:
            selection = Selection.of(
                table,
                tools,
                only,
                read_only
                or not (
                    connection.token
                    or role
                    or writes
                    or (connection.url and service.configured_credentials())
                ),
            )
        except WrongSelection as wrong:
            groups = dict.fromkeys(tool.capability.partition(".")[0] for tool in table.entries)
            message = f"{wrong} The groups are: {', '.join(groups)}."
            raise click.BadParameter(message, param_hint="--only") from None
        if role and connection.token:
            selection = selection.without(tool for tool in table.entries if not operator.may(tool.access))
        backend = connection.backend(mode="mcp")
        asyncio.run(
            serve(backend, table, pipes, token=connection.token, operator=operator, selection=selection)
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
