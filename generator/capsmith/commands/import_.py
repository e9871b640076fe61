import gc
import re
from collections import Counter
from pathlib import Path

import click

from capsmith.commands import Unusable, spec_option
from capsmith.source.diagnostics import printable


def _service_name(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
    from capsmith.spec import names

    if name is not None and not re.fullmatch(names.SERVICE_NAME, name):
        raise click.BadParameter(
            f"use lower-case words joined by '-' or '_', such as {names.kebab(name) or 'shop'}"
        )
    return name


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--name", callback=_service_name, help="The service's name.  [default: from the document's title]"
)
@spec_option
@click.option("--force", is_flag=True, help="Replace the spec if it exists.")
def command(file: Path, name: str | None, spec_path: Path, force: bool) -> None:
    """Turn an OpenAPI 3.0 or 3.1 document into a spec."""
    from capsmith.importer import import_openapi

    if re.match("https?:/", str(file)):
        raise Unusable("nothing is fetched: download the document, and give its path")
    if spec_path.exists() and not force:
        raise Unusable(
            printable(f"{spec_path} exists: pass --force to replace it, or name another with --spec")
        )
    if spec_path.exists() and file.exists() and spec_path.samefile(file):
        raise Unusable("the spec would replace the document itself: name another file with --spec")
    gc.disable()  # Nothing here is garbage, and looking for it would double the time.
    imported = import_openapi(file, name)
    spec_path.parent.mkdir(parents=True, exist_ok=True)
    with click.open_file(str(spec_path), "wb", atomic=True) as spec_file:
        spec_file.write(imported.text.encode())

    for warning in imported.warnings:
        click.echo(str(warning), err=True)
    spec = imported.spec
    types = sum(not definition.inline for definition in spec.types.values())
    operations, groups = _counted(len(spec.capabilities), "operation"), _counted(len(spec.groups), "group")
    click.echo(
        printable(f"Imported {operations} in {groups}, with {_counted(types, 'type')}, into {spec_path}.")
    )
    if codes := Counter(warning.code for warning in imported.warnings):
        listed = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        click.echo(f"{_counted(codes.total(), 'warning')}: {listed}.")
