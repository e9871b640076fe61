"""The tree of commands. Only the words that are typed load anything."""

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from capsmith.runtime.cli import options
from capsmith.runtime.cli.descriptors import Command, summary_of
from capsmith.runtime.cli.help_sections import Rows, help_rows, write_sections
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

BUILT_IN = {
    "serve": "Serve the HTTP API, MCP and the Cockpit.",
    "mcp": "Serve MCP on standard input and output.",
    "search": "Find the command for a task.",
    "login": "Sign in to a server.",
    "logout": "Forget a stored login.",
    "whoami": "Show who commands run as.",
    "completion": "Set up tab completion for bash, zsh or fish.",
}
# Up to this many, a group's help lists the commands of its subgroups too.
_MOST_SPELLED_OUT = 40


class LazyGroup(click.Group):
    """`summaries` has the words that may come next, and `sections` what help lists."""

    def __init__(
        self,
        name: str,
        summaries: Mapping[str, str],
        sections: Mapping[str, Rows],
        load: Callable[[str], click.Command],
        **settings: Any,
    ) -> None:
        super().__init__(name, **settings)
        self._summaries = summaries
        self._sections = sections
        self._load = load

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._summaries:
            return self._load(cmd_name)
        if ctx.resilient_parsing:
            return None
        raise click.NoSuchCommand(cmd_name, possibilities=self._summaries, ctx=ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_sections(formatter, {**self._sections, "Options": help_rows(ctx, self.get_params(ctx))})

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        words = [
            CompletionItem(word, help=summary)
            for word, summary in self._summaries.items()
            if word.startswith(incomplete)
        ]
        return words + click.Command.shell_complete(self, ctx, incomplete)


def root_group(service: Service) -> LazyGroup:
    index: Mapping[str, tuple[str, str]] = service.module("cli").WORDS
    summaries = {word: summary for word, (_, summary) in index.items()}
    built_in = {word: summary for word, summary in BUILT_IN.items() if word not in index}
    if find_spec(f"{service.package}.asgi") is None:  # The customers' package has no server.
        built_in.pop("serve", None)

    def load(word: str) -> click.Command:
        if word not in index:
            return _built_in(service, word)
        module, summary = index[word]
        return _subcommand(service, service.module(f"cli.{module}").COMMANDS, word, summary)

    root = LazyGroup(
        service.name,
        summaries | built_in,
        {"Commands": list(summaries.items()), "Built in": list(built_in.items())},
        load,
        help=service.module("cli").SUMMARY,
        params=options.global_options(service, options.ALL),
        epilog="Exit status: 1 declared error, 2 bad input, 3 denied, 4 failed.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    return click.version_option(service.version, prog_name=service.name, message="%(prog)s %(version)s")(root)


def _subcommand(service: Service, commands: Mapping[str, Command], path: str, summary: str) -> click.Command:
    """The command that has these words, or the group of those that start with them."""
    if path in commands:
        from capsmith.runtime.cli.command import CapabilityCommand

        return CapabilityCommand(service, path, commands[path])
    leaves = [
        (words[len(path) + 1 :], command.summary)
        for words, command in commands.items()
        if words.startswith(f"{path} ")
    ]
    below: dict[str, dict[str, None]] = {}
    for words, _ in leaves:
        word, *rest = words.split()
        below.setdefault(word, {}).update(dict.fromkeys(rest[:1]))
    summaries = {
        word: summary_of(list(deeper)) if deeper else commands[f"{path} {word}"].summary
        for word, deeper in below.items()
    }
    return LazyGroup(
        path.rpartition(" ")[2],
        summaries,
        {"Commands": leaves if len(leaves) <= _MOST_SPELLED_OUT else list(summaries.items())},
        lambda word: _subcommand(service, commands, f"{path} {word}", summaries[word]),
        help=None if summary == summary_of(list(below)) else summary,
        params=options.global_options(
            service, options.ALL, **{name: {"hidden": True} for name in options.ALL}
        ),
    )


def _built_in(service: Service, word: str) -> click.Command:
    if (ctx := click.get_current_context(silent=True)) and ctx.obj.dry_run:
        raise click.UsageError(f"--dry-run shows the request of one call, so it cannot be used with {word}.")
    if word == "serve":
        from capsmith.runtime.http import serve

        return serve.command(service)
    if word == "completion":
        from capsmith.runtime.cli import completion

        return completion.command
    if word in ("login", "logout", "whoami"):
        from capsmith.runtime.cli import login

        return login.command(service, word)
    if word == "search":
        from capsmith.runtime.search.command import command as search

        return search(service)
    from capsmith.runtime.cli.connection import Connection
    from capsmith.runtime.mcp.command import command

    mcp = command(service, lambda: Connection(click.get_current_context().obj, follow_login=False))
    mcp.params += options.global_options(service, options.CONNECTION)
    return mcp
