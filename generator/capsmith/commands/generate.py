import gc
import itertools
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from capsmith.commands import Unusable, load_and_warn, out_option, spec_option
from capsmith.source.diagnostics import InvalidSource

if TYPE_CHECKING:
    from capsmith.spec.file_tree import FileTree

_WATCH_SECONDS = 0.05


@click.command("generate")
@spec_option
@out_option
@click.option("--watch", is_flag=True, help="Keep running, and generate again whenever a spec file is saved.")
def command(spec_path: Path, out: Path, watch: bool) -> None:
    """Write every surface from the spec.

    Only changed files are written, and only Capsmith's own are removed. An invalid spec changes nothing.
    """
    if watch:
        _watch(spec_path, out)
    else:
        _generate(spec_path, out)


def _generate(spec_path: Path, out: Path, tree: "FileTree | None" = None) -> None:
    from capsmith.emit import emit_all
    from capsmith.output import Obstructed, OutputFolder

    folder = OutputFolder(out, emit_all(load_and_warn(spec_path, tree)))
    try:
        drift = folder.update()
    except Obstructed as error:
        raise Unusable(str(error)) from None
    written = len(drift.changed) + len(drift.missing)
    counts = {"written": written, "removed": len(drift.orphaned), "unchanged": len(folder.files) - written}
    click.echo(f"{out}: " + ", ".join(f"{count} {word}" for word, count in counts.items() if count), err=True)


def _watch(spec_path: Path, out: Path) -> None:
    from capsmith.spec.file_tree import WatchedTree

    with suppress(KeyboardInterrupt):
        for saves in itertools.count():
            tree = WatchedTree(spec_path)
            try:
                _generate(spec_path, out, tree)
            except (InvalidSource, Unusable, OSError) as error:
                click.echo(str(error), err=True)
            if not saves:
                click.echo(f"Watching {spec_path}. Press Ctrl-C to stop.", err=True)
            gc.collect()
            while not tree.has_changed():
                time.sleep(_WATCH_SECONDS)
