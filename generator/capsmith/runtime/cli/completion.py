"""The built-in command `completion`, and the answers to the script that it prints."""

import os
import shlex
from pathlib import Path

import click
from click import shell_completion
from click.shell_completion import CompletionItem, get_completion_class

from capsmith.runtime.cli.options import Invocation

SHELLS = ("bash", "zsh", "fish")
# zsh has no `compdef` until its completion system is loaded.
_ZSH_START = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\n"


class _Bash(shell_completion.BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        """bash makes three words of `--flag=value`."""
        words, incomplete = super().get_completion_args()
        return [word for word in words if word != "="], incomplete


class _WholeWord(shell_completion.ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        """zsh and fish replace all of `--flag=value`."""
        items = super().get_completions(args, incomplete)
        flag, equals, _ = incomplete.partition("=")
        for item in items:
            if equals and flag.startswith("--") and item.type == "plain":
                item.value = f"{flag}={item.value}"
        return items


class _Zsh(_WholeWord, shell_completion.ZshComplete): ...


class _Fish(_WholeWord, shell_completion.FishComplete): ...


def complete(
    root: click.Command, invocation: Invocation, program: str, variable: str, instruction: str
) -> int:
    for completer in (_Bash, _Zsh, _Fish):
        shell_completion.add_completion_class(completer)
    return shell_completion.shell_complete(root, {"obj": invocation}, program, variable, instruction)


@click.command("completion")
@click.argument("shell", type=click.Choice(SHELLS), required=False)
@click.option("--install", is_flag=True, help="Save the script, and have each new shell load it.")
@click.pass_context
def command(ctx: click.Context, shell: str | None, install: bool) -> None:
    """Print the script that completes commands, flags and choices in your shell."""
    root, service = ctx.find_root(), ctx.obj.service
    program = str(root.info_name)
    shell = shell or Path(os.environ.get("SHELL", "")).name
    completer = get_completion_class(shell)
    if shell not in SHELLS or completer is None:
        raise click.UsageError(f"Name your shell: {', '.join(SHELLS)}.")
    if " " in program:
        raise click.UsageError(
            f"A shell cannot complete `{program}`. Install a script for it, with "
            f'{service.name} = "{service.package}.__main__:main" under [project.scripts], and run that.'
        )
    script = completer(root.command, {}, program, f"_{service.env_prefix}_COMPLETE").source()
    if shell == "zsh":
        first, _, rest = script.partition("\n")
        script = f"{first}\n{_ZSH_START}{rest}"
    if install:
        click.echo(f"Completion is set up in {_install(shell, program, script)}. Open a new shell to use it.")
    else:
        click.echo(script)


def _install(shell: str, program: str, script: str) -> Path:
    """Returns the file that the shell reads. A saved script costs a new shell no Python start."""
    config = _folder("XDG_CONFIG_HOME", ".config")
    saved = config / (
        f"fish/completions/{program}.fish" if shell == "fish" else f"{program}/completion.{shell}"
    )
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(script, "utf-8")
    if shell == "fish":
        return saved
    start_up = _folder("ZDOTDIR", "") / ".zshrc" if shell == "zsh" else Path.home() / ".bashrc"
    quoted = shlex.quote(str(saved))
    line = os.fsencode(f"if [ -f {quoted} ]; then . {quoted}; fi")
    with start_up.open("a+b") as file:
        file.seek(0)
        if line not in file.read().splitlines():
            file.write(b"\n" + line + b"\n")
    return start_up


def _folder(variable: str, under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / under_home)
