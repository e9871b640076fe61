import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from capsmith.commands import Unusable, spec_option
from capsmith.runtime.service import credential_variables
from capsmith.source.diagnostics import Source, printable

if TYPE_CHECKING:
    from capsmith.importer import Imported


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
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option(
    "--name", callback=_service_name, help="The service's name.  [default: from the document's title]"
)
@spec_option
@click.option(
    "--overlay",
    "overlays",
    type=click.Path(path_type=Path),
    multiple=True,
    help="An OpenAPI Overlay to apply first. Repeat it for several.",
)
@click.option(
    "--update", is_flag=True, help="Import again with the same choices and names, and review the change."
)
@click.option("--force", is_flag=True, help="Replace the spec if it exists, with any edits in it.")
def command(
    file: Path | None,
    name: str | None,
    spec_path: Path,
    overlays: tuple[Path, ...],
    update: bool,
    force: bool,
) -> None:
    """Turn a Swagger 2.0 or OpenAPI 3.0 to 3.2 document into a spec.

    With --update, FILE and the overlays default to those of the last import.
    """
    from capsmith.importer import Document, convert

    if any(re.match("https?:/", str(path)) for path in (file, *overlays)):
        raise Unusable("nothing is fetched: download the document, and give its path")
    if spec_path.exists() and any(
        path and path.exists() and spec_path.samefile(path) for path in (file, *overlays)
    ):
        raise Unusable("the spec would replace the document itself: name another file with --spec")
    if update:
        _update(file, name, spec_path, overlays, force)
    elif file is None:
        raise click.UsageError("give the document's path, or --update to import the last one again")
    elif spec_path.exists() and not force:
        cures = "pass --update to import again, --force to replace it, or name another with --spec"
        raise Unusable(printable(f"{spec_path} exists: {cures}"))
    else:
        imported = convert(Document(file, overlays), name)
        _save(imported.text, spec_path, file, overlays)
        _summarise(imported, spec_path)


def _update(
    file: Path | None, name: str | None, spec_path: Path, overlays: tuple[Path, ...], force: bool
) -> None:
    from capsmith.diff import review
    from capsmith.diff.formats import as_text
    from capsmith.importer import Document, Earlier, convert
    from capsmith.importer.record import ImportRecord, checksum, split_acceptances
    from capsmith.spec.load import parse_spec, read_spec

    if not spec_path.exists():
        raise Unusable(printable(f"there is no {spec_path} to update: import without --update first"))
    record_path = ImportRecord.path_for(spec_path)
    record = ImportRecord.read(spec_path) if record_path.exists() else None
    if record:
        file, overlays = file or record.document, overlays or record.overlays
    if file is None:
        raise Unusable(printable(f"there is no {record_path} to name the document, so give its path"))
    old_text = Source.read(spec_path).text
    old = read_spec(Source(old_text, f"before:{spec_path}"), spec_path)
    imported = convert(Document(file, overlays), name, Earlier(old))
    # An edit that the new import makes too, as when it has moved into an overlay, is not lost.
    if checksum(old_text) not in (record and record.checksum, checksum(imported.text)) and not force:
        cause = (
            "was edited after its import" if record else f"has no {record_path.name}, so it may hold edits"
        )
        cures = "move them into an overlay (--overlay FILE), and pass --force to replace the spec"
        raise Unusable(printable(f"{spec_path} {cause}. An update would lose the edits: {cures}"))
    accepted = split_acceptances(old_text)[1]
    text = f"{imported.text}\n{accepted}\n" if accepted else imported.text
    result = review(
        old, parse_spec(text, spec_path) if accepted else replace(imported.spec, path=str(spec_path))
    )
    _save(text, spec_path, file, overlays)
    _summarise(imported, spec_path)
    click.echo(f"\n{as_text(result)}")


def _save(text: str, spec_path: Path, document: Path, overlays: tuple[Path, ...]) -> None:
    from capsmith.importer.record import ImportRecord, checksum

    record = ImportRecord(document, overlays, checksum(text)).as_json(spec_path)
    spec_path.parent.mkdir(parents=True, exist_ok=True)
    for path, content in ((spec_path, text), (ImportRecord.path_for(spec_path), record)):
        with click.open_file(str(path), "wb", atomic=True) as file:
            file.write(content.encode())


def _summarise(imported: "Imported", spec_path: Path) -> None:
    for warning in imported.warnings:
        click.echo(str(warning), err=True)
    spec = imported.spec
    types = _counted(sum(not definition.inline for definition in spec.types.values()), "type")
    operations = _counted(len(set(imported.operations.values())), "operation")
    if spec.events:
        types += f" and {_counted(len(spec.events), 'event')}"
    click.echo(
        printable(
            f"Imported {operations} in {_counted(len(spec.groups), 'group')}, with {types}, into {spec_path}."
        )
    )
    if named := credential_variables(spec.service.env_prefix, spec.service.auth.credentials):
        click.echo(f"Credentials besides the token: {', '.join(named.values())}.")
    if ways := Counter(one.http.wire.paging.by for one in spec.capabilities.values() if one.http.wire.paging):
        listed = ", ".join(f"{count:,} by {way}" for way, count in ways.most_common())
        click.echo(f"Paging for {_counted(ways.total(), 'operation')}: {listed}.")
    if codes := Counter(warning.code for warning in imported.warnings):
        listed = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        click.echo(f"{_counted(codes.total(), 'warning')}: {listed}.")
