import os
from pathlib import Path

import click

from capsmith.collector import paused
from capsmith.commands import Unusable, load_and_warn, out_option, spec_option
from capsmith.source.diagnostics import InvalidSource


@click.command("generate")
@spec_option
@out_option
@click.option("--watch", is_flag=True, help="Keep running, and generate again whenever the spec is saved.")
def command(spec_path: Path, out: Path, watch: bool) -> None:
    """Write every surface from the spec.

    Only changed files are written, and only Capsmith's own are removed. An invalid spec changes nothing.
    """
    if watch:
        _watch(spec_path, out)
    else:
        _generate(spec_path, out)


@paused()
def _generate(spec_path: Path, out: Path) -> None:
    from capsmith.emit import emit_all
    from capsmith.output import Obstructed, OutputFolder

    folder = OutputFolder(out, emit_all(load_and_warn(spec_path)))
    try:
        drift = folder.update()
    except Obstructed as error:
        raise Unusable(str(error)) from None
    written = len(drift.changed) + len(drift.missing)
    counts = {"written": written, "removed": len(drift.orphaned), "unchanged": len(folder.files) - written}
    click.echo(f"{out}: " + ", ".join(f"{count} {word}" for word, count in counts.items() if count), err=True)


def _watch(spec_path: Path, out: Path) -> None:
    import watchfiles

    # The folder is watched, since editors save by putting a new file in the old one's place.
    target = spec_path.resolve()
    saves = watchfiles.watch(
        target.parent,
        watch_filter=lambda _, path: os.path.basename(path) == target.name,
        recursive=False,
        raise_interrupt=False,
        # The first turn comes once the watch is set up, so that no save can fall before it.
        yield_on_timeout=True,
        rust_timeout=200,
    )
    for turn, changes in enumerate(saves):
        if changes or turn == 0:
            try:
                _generate(spec_path, out)
            except (InvalidSource, OSError) as error:
                click.echo(str(error), err=True)
        if turn == 0:
            click.echo(f"Watching {spec_path}. Press Ctrl-C to stop.", err=True)
