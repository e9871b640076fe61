"""Runs one command line, and turns however it ends into an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from capsmith.runtime.cli.groups import root_group
from capsmith.runtime.cli.options import GlobalOption, Invocation
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.handlers import Handlers

# As a shell reports a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def run(package: str, handlers: "Handlers | None" = None, args: Sequence[str] | None = None) -> int:
    """Run the command line of a generated package, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe need not be UTF-8.
    words = list(sys.argv[1:] if args is None else args)
    invocation = None
    try:
        service = Service.load(package)
        invocation = Invocation(service, handlers)
        return _dispatch(invocation, words)
    except KeyboardInterrupt:
        return INTERRUPTED
    except click.Abort:
        click.echo(err=True)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        from capsmith.runtime.cli.failures import report_exception

        return report_exception(error, _wants_json(invocation, words, error))


def _dispatch(invocation: Invocation, words: list[str]) -> int:
    service = invocation.service
    root = root_group(service)
    script = os.path.basename(sys.argv[0])
    program = f"python -m {service.package}" if script == "__main__.py" else script
    variable = f"_{service.env_prefix}_COMPLETE"
    if instruction := os.environ.get(variable):
        from capsmith.runtime.cli.completion import complete

        return complete(root, invocation, program, variable, instruction)
    try:
        with root.make_context(program, list(words), obj=invocation) as ctx:
            return int(root.invoke(ctx) or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code


def _wants_json(invocation: Invocation | None, words: list[str], error: Exception) -> bool:
    if invocation and invocation.json:
        return True
    if invocation and not isinstance(error, click.UsageError):
        return False
    # The line may have been refused before Click came to --json.
    ctx = getattr(error, "ctx", None)
    params = ctx.command.params if ctx else []
    is_field = any("--json" in param.opts and not isinstance(param, GlobalOption) for param in params)
    return "--json" in words and not is_field
