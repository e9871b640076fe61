from pathlib import Path
from typing import TYPE_CHECKING

import click

from capsmith.commands import FINDINGS, Unusable, spec_option
from capsmith.source.diagnostics import InvalidSource, printable

if TYPE_CHECKING:
    from capsmith.diff import Review
    from capsmith.diff.revisions import Side
    from capsmith.spec.model import Spec


@click.command("diff")
@click.argument("old")
@click.argument("new", required=False)
@spec_option
@click.option(
    "--merge-base", is_flag=True, help="OLD is a branch: compare with the commit where HEAD left it."
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "markdown", "json", "github"], case_sensitive=False),
    default="text",
    show_default=True,
    help="markdown is for a comment or a job summary; github prints annotations.",
)
@click.option(
    "--wire", is_flag=True, help="Judge HTTP alone, without the names of clients, commands and tools."
)
def command(
    old: str, new: str | None, spec_path: Path, merge_base: bool, format_name: str, wire: bool
) -> None:
    """Say what a change to a spec or an OpenAPI document breaks, and who gains access.

    OLD and NEW are each a file, a git revision, or REVISION:PATH. NEW defaults to the working spec.
    Exits with 1 on a breaking, access or unclear finding that NEW does not accept.
    """
    from capsmith.diff import review
    from capsmith.diff.formats import FORMATS
    from capsmith.diff.revisions import NoSuchSide, Side, read_merge_base, read_side

    try:
        before = (read_merge_base if merge_base else read_side)(old, spec_path)
        after = Side.of_file(spec_path) if new is None else read_side(new, spec_path)
    except NoSuchSide as error:
        raise Unusable(printable(str(error))) from None
    if before.is_openapi or after.is_openapi:
        result = _review_documents(before, after, wire)
    else:
        old_spec, new_spec = _load_both(before, after)
        result = review(old_spec, new_spec, wire_only=wire)
    click.echo(FORMATS[format_name](result))
    if not result.passed:
        raise click.exceptions.Exit(FINDINGS)


def _review_documents(old: "Side", new: "Side", wire: bool) -> "Review":
    from capsmith.diff.documents import review_documents
    from capsmith.importer import Document

    before, after = (
        Document(side.path, source=side.source, read=side.read_beside) if side.is_openapi else side.load()
        for side in (old, new)
    )
    return review_documents(before, after, wire_only=wire)


def _load_both(old: "Side", new: "Side") -> "list[Spec]":
    from capsmith.parallel import run_in_parallel

    def load(side: "Side") -> "Spec | str":
        try:
            return side.load()
        except InvalidSource as error:
            return str(error)

    before, after = run_in_parallel([lambda: load(old), lambda: load(new)])
    specs, invalid = [], []
    for age, side, loaded in (("old", old, before), ("new", new, after)):
        if isinstance(loaded, str):
            click.echo(loaded, err=True)
            invalid.append(f"the {age} spec ({side.source.path}) is invalid")
        else:
            specs.append(loaded)
    if invalid:
        raise Unusable(printable(f"{' and '.join(invalid)}, so nothing was compared"))
    return specs
