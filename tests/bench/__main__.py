"""`make bench`: each figure beside a peer that does the same work in the same run."""

import importlib
import os
import pkgutil
import platform
import tempfile
from pathlib import Path

import click

from tests.bench import areas, measuring

AREAS = [module.name for module in pkgutil.iter_modules(areas.__path__)]


@click.command()
@click.argument("chosen", nargs=-1, type=click.Choice(AREAS))
@click.option("--rounds", default=measuring.settings.rounds, show_default=True)
@click.option("--large", is_flag=True, help="Also run at ten times the usual sizes.")
def main(chosen, rounds, large):
    """Print a Markdown table of medians. Run it on an otherwise idle machine."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed code is compiled, ours and the peers'.
    measuring.settings.rounds, measuring.settings.large = rounds, large
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {rounds} rounds\n")
    print("| Work | Ours | Peer | Peer's | Ratio | Target |\n|---|--:|---|--:|--:|---|", flush=True)
    for area in chosen or AREAS:
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"{areas.__name__}.{area}").rows(Path(folder)):
                print(row, flush=True)


main()
