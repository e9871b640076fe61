"""The built-in command `completion`."""

import os
import shlex
from pathlib import Path

import click
from click.shell_completion import get_completion_class

SHELLS = ("bash", "zsh", "fish")
# zsh has no `compdef` until its completion system is loaded.
_ZSH_START = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\n"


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
