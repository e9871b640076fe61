"""The order in which Python can define a module's types."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from capsmith.spec.model import NamedType, Record, dependencies


def in_definition_order(types: Mapping[str, NamedType]) -> list[NamedType]:
    """Each type after those that it mentions, as far as cycles allow."""

    def cannot_be_quoted(definition: NamedType) -> Iterable[str]:
        if isinstance(definition, Record):
            return [definition.extends] if definition.extends else []
        return dependencies(definition)

    preferred = {name: types[name] for name in _depth_first(types, dependencies)}
    return [types[name] for name in _depth_first(preferred, cannot_be_quoted)]


def _depth_first(
    types: Mapping[str, NamedType], needs: Callable[[NamedType], Iterable[str]]
) -> Iterator[str]:
    # Without recursion: an imported spec's chains of references run to thousands.
    seen: set[str] = set()
    stack: list[tuple[str | None, Iterator[str]]] = [(None, iter(types))]
    while stack:
        name, remaining = stack[-1]
        following = next((one for one in remaining if one in types and one not in seen), None)
        if following is not None:
            seen.add(following)
            stack.append((following, iter(needs(types[following]))))
            continue
        stack.pop()
        if name is not None:
            yield name
