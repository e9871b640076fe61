"""A capability as a Click command, with its help and completion."""

import gc
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from capsmith.runtime.cli import options
from capsmith.runtime.cli.descriptors import Command, Flag, FlagValue
from capsmith.runtime.cli.help_sections import help_rows, write_sections
from capsmith.runtime.service import Service

_METAVARS = {"string": "TEXT", "file": "PATH", "long_text": "TEXT", "bytes": "BASE64", "record": "JSON"}
_NEGATIVE = re.compile(r"-[0-9][0-9.]*")
_CHOICES_IN_HELP = 30
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class CapabilityCommand(click.Command):
    def __init__(self, service: Service, words: str, command: Command) -> None:
        self.words = words
        self.table = command
        self._names = {flag.name for flag in command.flags if not flag.positional}
        nullable = [flag.name for flag in command.flags if flag.nullable]
        useful = {
            "input": bool(command.flags),
            "output": command.answer == "file",
            "null": bool(nullable),
            "all": command.answer == "page" or command.paged,
            "yes": command.destroys,
            "idempotency-key": command.idempotent,
            "jq": command.answer not in ("none", "file"),
        }
        settings: dict[str, dict[str, Any]] = {name: {"hidden": not shown} for name, shown in useful.items()}
        settings["null"]["shell_complete"] = _completer(nullable)
        free = [name for name in options.ALL if name not in self._names]
        deprecation = "" if command.deprecated is None else f"Deprecated. {command.deprecated}"
        summary = "" if command.doc.startswith(command.summary) else command.summary
        super().__init__(
            words.rpartition(" ")[2],
            params=[
                *(param for number, flag in enumerate(command.flags) for param in self._params(number, flag)),
                *options.global_options(service, free, **settings),
            ],
            help="\n\n".join(filter(None, (deprecation, summary, _keep_layout(command.doc)))),
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            if any(map(_NEGATIVE.fullmatch, args)):
                # Click takes `-33.9` for an option. Once no other word is an unknown one, let it through.
                self.make_parser(ctx).parse_args(["0" if _NEGATIVE.fullmatch(arg) else arg for arg in args])
                ctx.ignore_unknown_options = True
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            for flag in self.table.flags:
                if flag.positional and error.option_name == f"--{flag.name}":
                    usage = " ".join([ctx.command_path, *self.collect_usage_pieces(ctx)[1:]])
                    raise click.UsageError(f"{flag.label} is an argument, not a flag: {usage}", ctx) from None
            raise

    def invoke(self, ctx: click.Context) -> int:
        # Nearly all that a short command allocates is modules, which stay.
        if self.table.answer != "stream":
            gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        from capsmith.runtime.cli.call import run_command

        gc.freeze()  # Before any handler's objects exist, since those may need finalising.
        given = []
        for number, flag in enumerate(self.table.flags):
            value = ctx.params[f"value_{number}"]
            if flag.switch:
                value = ("true",) if value else ()
            elif flag.positional:
                value = () if value is None else tuple(value.split(",")) if flag.many else (value,)
            path, negated = ctx.params.get(f"path_{number}"), ctx.params.get(f"no_{number}", False)
            given.append(FlagValue(flag, value, path, negated))
        return run_command(ctx.obj, self.words, self.table, given)

    def _params(self, number: int, flag: Flag) -> list[click.Parameter]:
        """Click's names for them are numbered, so that a field's own name never matters."""
        name = f"value_{number}"
        settings: dict[str, Any] = {"shell_complete": _completer(flag.choices)}
        if flag.reads in ("file", "json") and not flag.choices:
            settings = {"type": click.Path(readable=False)}
        params: list[click.Parameter]
        if flag.positional:
            # Not required here, since --input may give it.
            params = [click.Argument([name], required=False, metavar=flag.label, **settings)]
        elif flag.switch:
            params = [click.Option([flag.label, name], is_flag=True, help=flag.doc)]
        else:
            params = [click.Option([flag.label, name], multiple=True, help=flag.doc, **settings)]
        if negation := self._negation(flag):
            params.append(click.Option([negation, f"no_{number}"], is_flag=True, hidden=flag.many))
        if from_file := self._from_file(flag):
            params.append(click.Option([from_file, f"path_{number}"], type=click.Path(readable=False)))
        return params

    def _negation(self, flag: Flag) -> str | None:
        wanted = flag.switch or (flag.many and not flag.positional)
        return f"--no-{flag.name}" if wanted and f"no-{flag.name}" not in self._names else None

    def _from_file(self, flag: Flag) -> str | None:
        wanted = flag.takes in ("long_text", "bytes") or (flag.secret and flag.reads not in ("json", "file"))
        return f"--{flag.name}-file" if wanted and f"{flag.name}-file" not in self._names else None

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[OPTIONS]", *(flag.label for flag in self.table.flags if flag.positional)]

    def format_arguments(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """`format_options` lists them."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = self.table.flags
        general = [param for param in self.get_params(ctx) if not param.expose_value]
        sections = {
            "Arguments": [(flag.label, _describe(flag)) for flag in flags if flag.positional],
            "Options": [row for flag in flags for row in self._rows(flag)],
            "Global options": help_rows(ctx, general),
        }
        write_sections(formatter, sections)
        if self.table.examples:
            with formatter.section("Examples"):
                for example in self.table.examples:
                    formatter.write(f"  {ctx.find_root().info_name} {example}\n")

    def _rows(self, flag: Flag) -> list[tuple[str, str]]:
        rows = []
        if flag.switch:
            rows.append((f"--[no-]{flag.name}" if self._negation(flag) else flag.label, _describe(flag)))
        elif not flag.positional:
            rows.append((f"{flag.label} {_metavar(flag)}", _describe(flag)))
        if from_file := self._from_file(flag):
            dash = "asks, or reads standard input" if flag.secret else "is standard input"
            rows.append((f"{from_file} PATH", f"Read {flag.label} from a file; - {dash}."))
        return rows


def _completer(choices: Sequence[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda ctx, param, start: [one for one in choices if one.startswith(start) and one.isprintable()]


def _metavar(flag: Flag) -> str:
    if flag.takes == "map":
        return "KEY=VALUE"
    if flag.choices:
        return "CHOICE"
    kind = flag.takes or ("value" if " " in flag.reads else flag.reads)
    return _METAVARS.get(kind, kind.upper())


def _describe(flag: Flag) -> str:
    sentences = [flag.doc]
    if flag.deprecated is not None:
        sentences.insert(0, f"Deprecated. {flag.deprecated}".strip())
    if flag.choices:
        more = ", ..." if len(flag.choices) > _CHOICES_IN_HELP else "."
        shown = (one if one and one.isprintable() else repr(one) for one in flag.choices[:_CHOICES_IN_HELP])
        sentences.append(f"One of: {', '.join(shown)}{more}")
    if flag.takes == "map":
        pairs = "KEY=VALUE, KEY:=JSON" if flag.entries == "string" else "KEY=VALUE"
        sentences.append(f"{pairs}, a JSON object or @FILE.")
    elif flag.reads == "json":
        sentences.append("JSON or @FILE.")
    notes = {
        "required": flag.required and not flag.positional,
        "joined by commas" if flag.positional else "repeatable": flag.many or flag.takes == "map",
        f"default: {flag.default}": flag.default,
    }
    if stated := [note for note, applies in notes.items() if applies]:
        sentences.append(f"[{'; '.join(stated)}]")
    return " ".join(filter(None, sentences))


def _keep_layout(doc: str) -> str:
    """Mark Markdown's lists, tables and code, which Click would otherwise fill like prose."""
    starts = ("- ", "* ", "1. ", "|", "```", "    ")
    return "\n\n".join(
        f"\b\n{block}" if any(line.startswith(starts) for line in block.splitlines()) else block
        for block in doc.split("\n\n")
    )
