import os
import shlex
from pathlib import Path

import click

from capsmith.commands import Unusable
from capsmith.source.diagnostics import printable

_LONGEST_NAME = 60


@click.command("init")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path, file_okay=False))
def command(folder: Path) -> None:
    """Make a working project in the folder NAME.

    The service and its command take the folder's name. The folder may exist if it holds only hidden
    entries, such as .git and .venv.
    """
    from capsmith.emit import emit_all
    from capsmith.output import OutputFolder
    from capsmith.scaffold import OUT, SPEC, project_files
    from capsmith.spec import parse_spec

    name = _service_name(folder)
    files = project_files(name)
    visible = sorted(path.name for path in folder.glob("[!.]*"))
    if obstacles := visible or [path for path in files if os.path.lexists(folder / path)]:
        raise Unusable(printable(f"{folder} already holds {obstacles[0]}: name a new or an empty folder"))
    generated = emit_all(parse_spec(files[SPEC].decode(), SPEC))
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    OutputFolder(folder / OUT, generated).update()
    steps = [
        f"cd {shlex.quote(str(folder))}",
        "make test  # installs into .venv",
        f'.venv/bin/{name} notes add --title "Buy milk"',
    ]
    click.echo(printable("\n  ".join([f"Made the service {name}. Try it:\n", *steps])))


def _service_name(folder: Path) -> str:
    from capsmith.scaffold import needed_commands
    from capsmith.spec import names

    written = folder.resolve().name
    name = ("_" if "_" in written else "-").join(names.words(written))
    if not name[:1].isalpha() or len(name) > _LONGEST_NAME:
        rule = f"start it with a Latin letter, and use at most {_LONGEST_NAME} characters"
        raise Unusable(f"{written!r} cannot name a service: {rule}")
    if name in needed_commands():
        raise Unusable(f"the project needs another command called {name}: choose another name")
    return name
