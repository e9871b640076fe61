"""The descriptions of commands, flags and records in a generated package's `cli`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

_SUMMARY_WIDTH = 40


class Flag(NamedTuple):
    """One field of a command's input."""

    name: str
    reads: str = "string"  # What its text may stand for: `file`, or the kinds of `text.from_text`.
    takes: str = ""  # `long_text`, `map`, `record`, or a scalar that is text of a fixed form, such as `date`.
    key: str = ""  # Only where it is not the name in snake case.
    positional: bool = False
    required: bool = False
    many: bool = False
    # In a union beside a list: what the flag's text stands for by itself, as kinds or as `=choice`.
    alone: tuple[str, ...] = ()
    nullable: bool = False
    secret: bool = False
    choices: tuple[str, ...] = ()
    entries: str = ""  # What the VALUE of a map's KEY=VALUE may stand for.
    default: str = ""  # As help shows it.
    deprecated: str | None = None
    doc: str = ""

    @property
    def field(self) -> str:
        return self.key or self.name.replace("-", "_")

    @property
    def label(self) -> str:
        """How messages name it."""
        return self.name.upper().replace("-", "_") if self.positional else f"--{self.name}"

    @property
    def switch(self) -> bool:
        return self.reads == "boolean" and not (self.many or self.positional)


class FlagValue(NamedTuple):
    """What the line says of one flag."""

    flag: Flag
    texts: tuple[str, ...]
    path: str | None  # From `--NAME-file`.
    negated: bool  # From `--no-NAME`.


class Command(NamedTuple):
    capability: str
    summary: str
    flags: tuple[Flag, ...] = ()
    doc: str = ""
    deprecated: str | None = None
    destroys: bool = False
    idempotent: bool = False
    answer: Literal["none", "value", "page", "stream", "file"] = "value"
    paged: bool = False  # A `value` with `paging`.
    look: str = ""  # Of the output, or of a page's or a stream's item; see `Record.looks`.
    report: str = ""  # The output's field whose text is printed in place of the whole.
    verdict: str = ""  # The output's field that sets the exit status to 1 when it is false.
    examples: tuple[str, ...] = ()


class Record(NamedTuple):
    """How a terminal shows a record. Whatever is not said here is taken from the value itself."""

    # By field: the name of a `Record` or of an enum's tones, a display hint, `datetime`, `bytes`, `file` or
    # `json`. A list looks like its item, and a map is `*` before the look of its values.
    looks: Mapping[str, str] = {}
    columns: tuple[str, ...] = ()
    key: str = ""


def summary_of(words: list[str]) -> str:
    """Stands in where the spec says nothing of a group."""
    named = words[:1]
    while len(named) < len(words) and len(", ".join(words[: len(named) + 1])) <= _SUMMARY_WIDTH:
        named = words[: len(named) + 1]
    rest = len(words) - len(named)
    return ", ".join(named) + (f" and {rest} more" if rest else "")
