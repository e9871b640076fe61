"""`--jq`: a filter over an answer's JSON."""

from collections.abc import Callable
from importlib import import_module

import click

from capsmith.runtime.portable.errors import InvalidInput


def compile_filter(program: str, *, keep_answer: bool) -> Callable[[bytes], list[str]]:
    """Gives a line for each result: text as it is, and anything else as JSON.

    With `keep_answer`, a filter that fails shows the answer, since a write cannot be repeated to get it.
    """
    try:
        jq = import_module("jq")
    except ImportError:
        raise click.UsageError("--jq needs the jq library: pip install jq") from None
    try:
        jq.compile(program)  # By itself first, so that a message quotes what was typed.
        # jq writes the JSON itself, since the library would round large integers on the way to Python.
        compiled = jq.compile(f'({program}\n) | if type == "string" then . else tojson end')
    except ValueError as error:
        raise click.UsageError(f"--jq: {error}") from None

    def apply(answer: bytes) -> list[str]:
        try:
            return list(compiled.input_text(answer.decode()))
        except ValueError as error:
            kept = f" It answered: {answer.decode()}" if keep_answer else ""
            message = f"The call succeeded, but --jq failed: {error}.{kept}"
            raise InvalidInput(message) from None

    return apply
