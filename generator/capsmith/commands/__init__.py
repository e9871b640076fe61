"""One module per `capsmith` command, and what they share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from capsmith.spec.file_tree import FileTree
    from capsmith.spec.model import Spec

FINDINGS = 1

spec_option = click.option(
    "--spec",
    "spec_path",
    type=click.Path(path_type=Path),
    default="spec/capabilities.yaml",
    show_default=True,
    help="The spec.",
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="generated",
    show_default=True,
    help="The folder of generated files.",
)


class Unusable(click.ClickException):
    """Input that a command cannot work with."""

    exit_code = 2


def load_and_warn(path: Path, tree: "FileTree | None" = None) -> "Spec":
    from capsmith.spec import load_spec

    spec = load_spec(path, tree)
    for warning in spec.warnings:
        click.echo(str(warning), err=True)
    return spec
