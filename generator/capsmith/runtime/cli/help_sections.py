"""The two-column sections of `--help`."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import click

Rows: TypeAlias = list[tuple[str, str]]
_WIDEST_TERM = 26


def help_rows(ctx: click.Context, params: Iterable[click.Parameter]) -> Rows:
    return [record for param in params if (record := param.get_help_record(ctx))]


def write_sections(formatter: click.HelpFormatter, sections: Mapping[str, Rows]) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows, col_max=_WIDEST_TERM)
