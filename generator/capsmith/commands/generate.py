import time
from contextlib import suppress
from pathlib import Path

import click

from capsmith.commands import Unusable, load_and_warn, out_option, spec_option
from capsmith.source.diagnostics import InvalidSource
from capsmith.source.gc_pause import gc_paused

_WATCH_SECONDS = 0.05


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


@gc_paused()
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
    """Looks at the path again and again, since a watch on a file or folder ends when that is replaced."""
    generated_from = None
    with suppress(KeyboardInterrupt):
        while True:
            if (saved := _last_save(spec_path)) != generated_from:
                try:
                    _generate(spec_path, out)
                except (InvalidSource, Unusable, OSError) as error:
                    click.echo(str(error), err=True)
                if generated_from is None:
                    click.echo(f"Watching {spec_path}. Press Ctrl-C to stop.", err=True)
                generated_from = saved
            time.sleep(_WATCH_SECONDS)


def _last_save(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
