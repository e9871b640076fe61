"""Errors on standard error, and their exit statuses."""

import shlex
import shutil
import sys
import traceback
from collections.abc import Mapping
from typing import Any

import click

from capsmith.runtime.cli.descriptors import Command
from capsmith.runtime.cli.input_files import Unreadable
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.cli.output import json_text
from capsmith.runtime.cli.styled_text import has_colour
from capsmith.runtime.portable.errors import BUILT_IN, PROBLEM_MEMBERS, Internal, InvalidInput
from capsmith.runtime.problems import problem_of
from capsmith.runtime.service import SetupError
from capsmith.source.diagnostics import printable, suggest

DECLARED, BAD_INPUT, DENIED, FAILED = 1, 2, 3, 4

_BY_CODE = {
    **dict.fromkeys(("invalid_input", "too_large"), BAD_INPUT),
    **dict.fromkeys(("unauthenticated", "forbidden"), DENIED),
    **dict.fromkeys(("internal", "unreachable", "timed_out"), FAILED),
}
_BY_STATUS = {400: BAD_INPUT, 413: BAD_INPUT, 422: BAD_INPUT, 401: DENIED, 403: DENIED}
_LONGEST_BODY = 2000


def report_exception(error: Exception, as_json: bool) -> int:
    """For what fails outside a call: the line itself, the set-up, a lifespan, the disk."""
    if isinstance(error, click.exceptions.NoArgsIsHelpError) and not as_json:
        error.show()
        return BAD_INPUT
    if isinstance(error, click.UsageError | Unreadable):
        message = error.format_message() if isinstance(error, click.UsageError) else str(error)
        problem = problem_of(InvalidInput(message, errors=[{"field": "", "message": message}]))
    elif isinstance(error, click.ClickException | SetupError | OSError):
        problem = problem_of(Internal(str(error)))
    else:
        problem = problem_of(Internal(f"{type(error).__name__}: {error}"))
        if not as_json:
            _print_error("".join(traceback.format_exception(error)))
    if as_json:
        _print_error(json_text(problem))
    else:
        _headline(problem["detail"])
        if isinstance(error, click.UsageError) and error.ctx:
            _print_error(
                f"Try '{error.ctx.command_path} {error.ctx.command.get_help_option_names(error.ctx)[-1]}'."
            )
    return _BY_CODE[problem["code"]]


def report_problem(
    problem: dict[str, Any], invocation: Invocation, command: Command | None, document: Mapping[str, Any]
) -> int:
    if invocation.json:
        _print_error(json_text(problem, indent=2 if sys.stderr.isatty() else None))
    else:
        _explain(problem, invocation, command, document)
    code, status = problem["code"], problem["status"]
    if code in _BY_CODE:
        return _BY_CODE[code]
    if code in (*BUILT_IN, *invocation.service.module("errors").ERRORS):
        return DECLARED
    # Another API's own error, or a proxy's page: only the status says what kind it is.
    return _BY_STATUS.get(status, DECLARED if 400 <= status < 500 or status == 304 else FAILED)


def _explain(
    problem: dict[str, Any], invocation: Invocation, command: Command | None, document: Mapping[str, Any]
) -> None:
    code = problem["code"]
    fields = {
        key: value for key, value in problem.items() if key not in PROBLEM_MEMBERS and value not in (None, [])
    }
    if code == "unexpected_response":
        body = fields.get("body", "")
        _headline(f"The server answered {problem['status']} {problem['title']}.", code)
        if problem["status"] < 400 and not problem["detail"].startswith("The server answered"):
            _print_error(problem["detail"])
        text = (body if isinstance(body, str) else json_text(body, indent=2)).strip().replace("\r\n", "\n")
        if text:
            _print_error(
                text if len(text) <= _LONGEST_BODY else f"{text[:_LONGEST_BODY]}... (--json has it all)"
            )
        fields = {}
    else:
        _headline(str(problem["detail"]), "" if code == "internal" else code)
    if code in ("unreachable", "timed_out") and (key := fields.pop("idempotency_key", None)):
        _print_error(f"It is safe to repeat the command with --idempotency-key {shlex.quote(key)}")
    if command and code == "invalid_input" and _are_field_errors(fields.get("errors")):
        for error in fields.pop("errors"):
            _print_error(f"  {_flag_error(error['field'], error['message'], command, document)}")
    if fields and sys.stderr.isatty():
        from capsmith.runtime.cli.terminal import Terminal

        Terminal(invocation.service, sys.stderr).show_error(fields, code)
    else:
        for key, value in fields.items():
            for item in value if isinstance(value, list) else [value]:
                _print_error(f"  {key}: {item if isinstance(item, str) else json_text(item)}")
    variable = f"{invocation.service.env_prefix}_TOKEN"
    if problem["status"] == 401 and (others := invocation.service.credential_variables):
        _print_error(f"Further credentials come from {', '.join(others.values())}.")
    if problem["status"] == 401 and not invocation.token:
        has_one = invocation.service.setting("TOKEN")
        _print_error(
            f"The token came from {variable}."
            if has_one
            else f"Set {variable}, give --token, or run `{invocation.service.name} login`."
        )


def _are_field_errors(errors: Any) -> bool:
    """Another API may use the same code with another shape."""
    return isinstance(errors, list) and all(
        isinstance(error, dict) and {"field", "message"} <= error.keys() for error in errors
    )


def _flag_error(field: str, message: str, command: Command, document: Mapping[str, Any]) -> str:
    """Say it of the flag that was typed, not of the field."""
    owners = [flag for flag in command.flags if f"{field}.".startswith(f"{flag.field}.")]
    if not owners:
        near = suggest(field, (flag.field for flag in command.flags)) if message == "Unknown field" else None
        return ": ".join(filter(None, (field, message))) + (f"; {near}" if near else "")
    flag = max(owners, key=lambda flag: len(flag.field))
    inside = field[len(flag.field) + 1 :]
    value = document.get(flag.field)
    if isinstance(value, list) and inside.isdecimal() and int(inside) < len(value):
        value = value[int(inside)]
        inside = "" if flag.choices or len(document[flag.field]) == 1 else inside
    if flag.choices and isinstance(value, str) and value not in flag.choices and not flag.secret:
        near = suggest(value, flag.choices)
        message = f"{value!r} is not one of: {', '.join(flag.choices)}" + (f"; {near}" if near else "")
    return (
        f"{flag.label}{f' (at {inside})' if inside else ''}: {message.replace('Field required', 'Required')}"
    )


def _headline(detail: str, code: str = "") -> None:
    tail = click.style(f"({printable(code)})", dim=True) if code else ""
    last_line = f"Error: {detail} ({code})".rpartition("\n")[2]
    if code:
        fits = not sys.stderr.isatty() or len(last_line) <= shutil.get_terminal_size().columns
        tail = (" " if fits else "\n") + tail
    click.echo(
        click.style("Error: ", fg="red", bold=True) + printable(detail) + tail,
        err=True,
        color=has_colour(sys.stderr),
    )


def _print_error(text: str) -> None:
    click.echo(printable(text), err=True)
