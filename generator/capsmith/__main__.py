"""The `capsmith` command. Each module in `commands` defines one `command`, loaded when it is needed."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from capsmith import commands
from capsmith.source.diagnostics import InvalidSource, printable

UNUSABLE_INPUT = 2
# These build one large model and end, so looking for garbage would be a tenth of their time.
_WITHOUT_GC = ("check", "diff", "generate", "import")


class Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the program."""
        if sys.argv[1:] and sys.argv[1] in _WITHOUT_GC:
            gc.disable()
        atexit.register(gc.freeze)  # Or Python would look after all, as it exits.
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.removesuffix("_") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.removesuffix("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InvalidSource as error:
            click.echo(str(error), err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(printable(f"error: {place}{error.strerror or error}"), err=True)
        ctx.exit(UNUSABLE_INPUT)


@click.group("capsmith", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="capsmith")
def main() -> None:
    """Derive a service's CLI, HTTP API, OpenAPI document, MCP tools and clients from one YAML spec.

    Exit status: 0 fine, 1 findings, 2 unusable input.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe need not be UTF-8.


if __name__ == "__main__":
    main()
