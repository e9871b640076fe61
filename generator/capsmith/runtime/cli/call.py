"""One command, from its flags to its exit status."""

import sys
from collections.abc import Sequence
from contextlib import aclosing, nullcontext, redirect_stdout
from dataclasses import replace
from typing import Any

import click

from capsmith.runtime.backend import Backend, Call, StreamFailed, local_caller
from capsmith.runtime.checking import check_input
from capsmith.runtime.cli import failures
from capsmith.runtime.cli.connection import Connection
from capsmith.runtime.cli.descriptors import Command, FlagValue
from capsmith.runtime.cli.inputs import build_input
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.cli.output import Output, json_text
from capsmith.runtime.cli.pages import all_pages, has_more
from capsmith.runtime.cli.progress_bar import ProgressBar
from capsmith.runtime.limits import Limits
from capsmith.runtime.log import configure_logging
from capsmith.runtime.portable.blocking import finish
from capsmith.runtime.portable.idempotency import quoted
from capsmith.runtime.problems import declared_problem
from capsmith.runtime.telemetry import find_telemetry
from capsmith.source.diagnostics import printable

DECLINED = 1


def run_command(invocation: Invocation, words: str, command: Command, given: Sequence[FlagValue]) -> int:
    service = invocation.service
    if invocation.all and command.answer != "page" and not command.paged:
        raise click.UsageError(f"--all fetches every page, and `{words}` does not answer in pages.")
    key = invocation.idempotency_key and quoted(invocation.idempotency_key)
    if key and not command.idempotent:
        raise click.UsageError(f"`{words}` is not idempotent, so --idempotency-key would not protect it.")
    # Under --json, standard error holds the problem document alone.
    configure_logging(service, "off" if invocation.json else "warning", structured=invocation.json)
    document: dict[str, Any] = {}
    try:
        operation = service.operation(command.capability)
        # What no server offers can only be meant to run here.
        is_served = "http" in operation.surfaces
        connection = Connection(invocation, follow_login=is_served)
        limits = Limits.of(service)
        limits = replace(limits, body=max(limits.body, operation.max_body or 0))
        document = build_input(invocation, given, limits, operation)
        if not invocation.json:
            _warn_of_deprecation(words, command, document)
        if invocation.dry_run:
            from capsmith.runtime.cli.dry_run import describe_request

            request = describe_request(service, connection, operation, document, key)
            click.echo(json_text(request, indent=2))
            return 0
        with Output(invocation, command) as output:
            if command.destroys and not invocation.yes and sys.stdin.isatty():
                check_input(operation, document)
                if not _confirm(words, command, document, connection):
                    return DECLINED
            local = not (connection.url or connection.token)
            caller = local_caller(service, tenant=connection.tenant) if local else None
            call = Call(
                command.capability, "cli", lambda _: document, connection.token, caller, idempotency_key=key
            )
            # What a handler prints must not get into the answer.
            with redirect_stdout(sys.stderr):
                problem = _run(connection, words, call, output, invocation.all)
    except service.api_errors as refusal:
        problem = declared_problem(service, refusal)
    if problem is None:
        return failures.DECLARED if output.failed else 0
    return failures.report_problem(problem, invocation, command, document)


def _warn_of_deprecation(words: str, command: Command, document: dict[str, Any]) -> None:
    used = {words: command.deprecated} | {
        flag.label: flag.deprecated for flag in command.flags if flag.field in document
    }
    for name, advice in used.items():
        if advice is not None:
            click.echo(f"Warning: {name} is deprecated. {advice}".strip(), err=True)


def _confirm(words: str, command: Command, document: dict[str, Any], connection: Connection) -> bool:
    targets = [str(document[flag.field]) for flag in command.flags if flag.positional and not flag.secret]
    server = f" on {connection.url.rpartition('@')[2]}" if connection.url else ""
    tenant = f" for {connection.tenant}" if connection.tenant else ""
    question = f"{command.summary}\nRun `{' '.join([words, *targets])}`{server}{tenant}?"
    agreed = click.confirm(printable(question), err=True)
    if not agreed:
        click.echo("Nothing was changed.", err=True)
    return agreed


def _run(
    connection: Connection, words: str, call: Call, output: Output, every_page: bool
) -> dict[str, Any] | None:
    if not connection.url:
        from capsmith.runtime.cli.event_loop import run_then_stop

        executor = connection.backend("cli")
        return run_then_stop(executor, _traced(executor, words, call, output, every_page))
    remote = connection.remote(connection.url, blocking=True)
    try:
        return finish(_traced(remote, words, call, output, every_page))
    finally:
        finish(remote.stop())


async def _traced(
    backend: Backend, words: str, call: Call, output: Output, every_page: bool
) -> dict[str, Any] | None:
    await backend.start()  # Its lifespan may configure the SDK.
    telemetry = find_telemetry(backend.service)
    if telemetry is None:
        return await _exchange(backend, call, output, every_page)
    with telemetry.cli(words, call.capability) as attributes:
        problem = await _exchange(backend, call, output, every_page)
        if problem:
            attributes["error.type"] = problem["code"]
        return problem


async def _exchange(backend: Backend, call: Call, output: Output, every_page: bool) -> dict[str, Any] | None:
    """Returns the problem, if there is one."""
    bar = ProgressBar()
    if output.shows_work:
        call.on_progress = bar.report
    watched: Any = nullcontext()
    if hasattr(backend, "transport") and output.shows_progress:
        from capsmith.runtime.cli.transfer_progress import showing_progress

        watched = showing_progress(backend.transport.connection.http)
    try:
        with watched:
            reply = await (all_pages(backend, call) if every_page else backend.execute(call))
        if reply.items is not None:
            async with aclosing(reply.items):
                async for item in reply.items:
                    output.show_item(item)
        elif reply.problem is None:
            bar.close()
            output.show(reply)
            paged = output.shows_progress and backend.service.operation(call.capability).paging
            if paged and not every_page and has_more(backend, call, reply):
                click.secho("There is more: add --all", dim=True, err=True)
        return reply.problem
    except StreamFailed as failure:
        return failure.problem
    finally:
        bar.close()
