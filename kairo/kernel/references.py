"""Which names a template takes from outside, as opposed to the fields of a section's item."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kairo.kernel.syntax import Scan, Tag

_SCALARS = ("string", "number", "boolean")


class Use(NamedTuple):
    tag: Tag
    # Inside a section over a list or an object, where any name may be one of the item's fields.
    in_item: bool
    known: bool


def uses(scan: Scan, types: Mapping[str, str]) -> Iterator[Use]:
    """Each value, section and partial, judged against the declared names and their types."""
    in_item = [False]
    for tag in scan.tags:
        if tag.sigil == "/":
            in_item.pop()
        elif tag.sigil not in ("!", "="):
            yield Use(tag, in_item[-1], in_item[-1] or tag.sigil == ">" or is_known(tag.name, types))
            if tag.sigil in ("#", "^"):
                in_item.append(in_item[-1] or (tag.sigil == "#" and types.get(tag.name) not in _SCALARS))


def is_known(path: str, types: Mapping[str, str]) -> bool:
    name, dotted, _ = path.partition(".")
    return path == "." or (name in types and not (dotted and types[name] in _SCALARS))
