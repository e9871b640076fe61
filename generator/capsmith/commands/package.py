from pathlib import Path

import click

from capsmith.commands import Unusable, load_and_warn, spec_option
from capsmith.source.diagnostics import printable


@click.command("package")
@spec_option
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="dist/customers",
    show_default=True,
    help="The folder for the wheel.",
)
def command(spec_path: Path, out: Path) -> None:
    """Build the command line and MCP server for customers, as a wheel.

    It calls service.url, and holds neither the handlers nor anything that is not offered over HTTP.
    """
    from capsmith.wheels.customer_cli import cli_wheel

    spec = load_and_warn(spec_path)
    if not spec.on("http"):
        raise Unusable("no capability is offered over HTTP, so a customer would have nothing to call")
    name, content = cli_wheel(spec)
    out.mkdir(parents=True, exist_ok=True)
    (out / name).write_bytes(content)
    click.echo(printable(str(out / name)))
