"""Names for a record's fields. A field keeps its name on the wire wherever a spec can use that."""

import re
from collections.abc import Iterable, Sequence

from capsmith.importer.drafts import Member
from capsmith.spec import names

LONGEST = 100
_PLAIN = re.compile(rf"_*[A-Za-z][A-Za-z0-9_]{{0,{LONGEST}}}")
_SIGNS = {"<=": " lte", ">=": " gte", "<": " lt", ">": " gt", "!": " not", "+": "plus ", "@": "at "}


def is_wire_name(wire: str) -> bool:
    return bool(wire.strip()) and wire.isprintable()


def plain_name(wire: str) -> str:
    if _PLAIN.fullmatch(wire):
        return wire
    spelled = re.sub(r"^-(?=\d)", "minus ", re.sub("[<>]=?|[!+@]", lambda sign: _SIGNS[sign[0]], wire))
    name = names.snake(spelled[:LONGEST]) or "field"
    return name if name[0].isalpha() else f"field_{name}"


def field_names(members: Sequence[Member], inherited: Iterable[str] = (), *, flags: bool) -> list[str]:
    """A name for each member. With `flags`, no `no_x` stands beside an `x`, whose flag it could be."""
    taken = set(map(names.snake, inherited))
    wires = {member.wire for member in members}

    def is_free(name: str, member: Member) -> bool:
        word = names.snake(name)
        negations = {f"no_{word}", word.removeprefix("no_")} if flags else set()
        return taken.isdisjoint({word, *negations}) and (name == member.wire or name not in wires)

    found = {}
    # The body's fields choose first, and among them those that need no other spelling.
    for index, member in sorted(enumerate(members), key=lambda pair: _rank(pair[1])):
        wanted = plain_name(member.name or member.wire)
        name, number = wanted, 1
        if not is_free(name, member) and member.location in ("query", "header"):
            name = wanted = f"{member.location}_{names.snake(wanted)}"
        while not is_free(name, member):
            number += 1
            name = f"{wanted}_{number}"
        taken.add(names.snake(name))
        found[index] = name
    return [found[index] for index in range(len(members))]


def _rank(member: Member) -> tuple[bool, bool, bool]:
    return member.location != "path", member.location is not None, not member.wire[:1].isalpha()
