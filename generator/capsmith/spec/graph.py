"""What follows from the types that mention one another."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from capsmith.spec.definitions import Definitions
from capsmith.spec.model import (
    Alias,
    Capability,
    Error,
    ListOf,
    MapOf,
    Named,
    NamedType,
    OneOf,
    Record,
    TaggedUnion,
    TypeRef,
    dependencies,
    names_in,
)
from capsmith.spec.reader import Reader
from capsmith.spec.scope import MAX_ALTERNATIVES, MAX_CHAIN

Mentions: TypeAlias = Mapping[str, list[str]]

MAX_HEIGHT = 500  # The interpreter's stack gives out at about twice this.


class _Size(NamedTuple):
    height: int = 0
    nesting: int = 0
    aliases: int = 0


_SHARED = ""


def find_mentions(types: Mapping[str, NamedType]) -> Mentions:
    return {name: list(dependencies(definition)) for name, definition in types.items()}


def assign_groups(
    types: Mapping[str, NamedType],
    mentions: Mentions,
    capabilities: Iterable[Capability],
    errors: Iterable[Error],
) -> dict[str, NamedType]:
    """Give each type to the only group that reaches it. The rest are shared."""
    groups: dict[str, str] = {}

    def reach(group: str, *roots: str) -> None:
        waiting = [(name, group) for name in roots]
        while waiting:
            name, group = waiting.pop()
            if (current := groups.get(name)) not in (group, _SHARED):
                groups[name] = group = _SHARED if current else group
                waiting += [(other, group) for other in mentions[name]]

    reach(_SHARED, *(error.record for error in errors if error.record))
    for capability in capabilities:
        reach(capability.group, *capability.type_names())
    reach(_SHARED, *(name for name in types if name not in groups))
    for name, group in groups.items():
        # The last step of building it: nothing else has seen the definition, and a copy is slow.
        object.__setattr__(types[name], "group", group)
    return dict(sorted(types.items(), key=lambda entry: entry[1].position.order))


def _levels(ref: TypeRef) -> int:
    if type(ref) is OneOf:
        return 1 + max(map(_levels, ref.members))
    return (
        1 + _levels(ref.item) if type(ref) is ListOf else 1 + _levels(ref.value) if type(ref) is MapOf else 0
    )


def _levels_in(definition: NamedType) -> int:
    """The most lists, maps and unions that stand between a type and one that it mentions."""
    if isinstance(definition, Record):
        return max(
            (_levels(field.type) for field in definition.fields if any(names_in(field.type))), default=0
        )
    return _levels(definition.type) if isinstance(definition, Alias) else 0


def check_depth(reader: Reader, types: Mapping[str, NamedType], mentions: Mentions) -> None:
    """Report chains of types that pydantic, which builds them by recursion, could not load."""
    sizes: dict[str, _Size] = {}
    waiting = [(name, False) for name in types if mentions[name]]
    while waiting:
        name, finished = waiting.pop()
        definition = types[name]
        if not finished:
            if name not in sizes:
                sizes[name] = _Size()  # What a loop back to this type finds.
                waiting.append((name, True))
                waiting += [(other, False) for other in mentions[name] if other not in sizes]
            continue
        held = [sizes[other] for other in mentions[name]]
        size = _Size(1 + _levels_in(definition) + max((one.height for one in held), default=0))
        if isinstance(definition, Alias):  # Unlike a record, it is written out wherever it is used.
            nesting = 1 + max((one.nesting for one in held), default=0)
            size = _Size(size.height, nesting, 1 + sum(one.aliases for one in held))
        if size.height > MAX_HEIGHT:
            reader.error(definition.position, "too-deep", f"over {MAX_HEIGHT} types nest inside '{name}'")
        elif size.nesting > MAX_CHAIN or size.aliases > MAX_ALTERNATIVES:
            message = f"'{name}' nests aliases over {MAX_CHAIN} deep, or holds over {MAX_ALTERNATIVES:,}"
            reader.error(definition.position, "too-deep", message, "make one of them a record")
        else:
            sizes[name] = size


def check_finite(reader: Reader, definitions: Definitions) -> None:
    """Report records of which no value can be written, because each must hold another."""
    # A type has a finite value once each of its needs is met, by any one of that need's types.
    needs: dict[str, dict[str, list[str]]] = {}
    for name, definition in definitions.types.items():
        if isinstance(definition, TaggedUnion) and definition.variants:
            needs[name] = {"": [variant.tagged for variant in definition.variants]}
        elif isinstance(definition, Record):
            needs[name] = {}
            for field in definition.fields:
                members = definitions.scope.members(field.type)
                if field.required and all(type(member) is Named for member in members):
                    needs[name][field.name] = [member.name for member in members if type(member) is Named]
    needed_by: dict[str, list[tuple[str, str]]] = {}
    for name, unmet in needs.items():
        for need, choices in unmet.items():
            for choice in choices:
                needed_by.setdefault(choice, []).append((name, need))
    finite = [name for name in definitions.types if not needs.get(name)]
    while finite:
        for name, need in needed_by.get(finite.pop(), ()):
            if needs[name].pop(need, None) and not needs[name]:
                finite.append(name)
    _report_loops(reader, definitions, {name: unmet for name, unmet in needs.items() if unmet})


def _report_loops(
    reader: Reader, definitions: Definitions, endless: Mapping[str, dict[str, list[str]]]
) -> None:
    """Report each loop once, and not the types that merely lead into it."""
    visited: set[str] = set()
    for name in endless:
        trail = []
        while name not in visited:
            visited.add(name)
            trail.append(name)
            name = next(iter(endless[name].values()))[0]
        if name in trail:
            loop = trail[trail.index(name) :]
            record = next(found for other in loop if isinstance(found := definitions.types[other], Record))
            field = next(field for field in record.fields if field.name in endless[record.name])
            message = f"every '{record.name}' must hold another, without end, through '{field.name}'"
            reader.error(
                field.position, "type-cycle", message, "make it optional, add '| null', or use a list"
            )
