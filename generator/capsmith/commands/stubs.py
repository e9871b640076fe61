from pathlib import Path

import click

from capsmith.commands import Unusable, load_and_warn, spec_option


@click.command("stubs")
@spec_option
@click.option(
    "--root",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder that holds the handlers' top package.  [default: src if it is there, else .]",
)
def command(spec_path: Path, root: Path | None) -> None:
    """Add the handlers that are missing. Existing code stays as it is."""
    from capsmith.stubs import add_stubs

    spec = load_and_warn(spec_path)
    package = spec.service.handlers
    if package is None:
        raise Unusable(f"{spec_path} has no service.handlers: name the Python package of the handlers there")
    root = root or (Path("src") if Path("src", package.partition(".")[0]).is_dir() else Path())
    try:
        added = add_stubs(spec, root, package)
    except SyntaxError as error:
        raise Unusable(f"{error.filename}:{error.lineno}: {error.msg}; nothing was changed") from None
    for path, handlers in added.items():
        click.echo(f"{path}: added {', '.join(handlers)}")
    if not added:
        click.echo("Every capability has a handler.")
