"""Short names for operations: the group from the tag, the rest from the operation's id or its route."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from capsmith.importer.document import Document
from capsmith.importer.nodes import EXTENSION, mappings, strings, text
from capsmith.importer.operations import Operation
from capsmith.importer.stable_names import Earlier
from capsmith.importer.type_names import singular
from capsmith.spec import names

Words = tuple[str, ...]

_LONGEST = 60
# Hosts call a tool `mcp__SERVER__TOOL` and allow 64 characters. Cursor allows the two names 60.
_HOST_ROOM = names.MAX_TOOL_LENGTH - len("mcp____")
_SHORTEST_ROOM = 20
_MANY_TAGS = 5
_ANY_GROUP = ("api",)
_VERBS = {"put": "update", "patch": "update"}
_READING = {"get", "list", "find", "fetch", "read", "retrieve", "index", "show", "describe", "many", "all"}
_FILLER = {"an", "the", "controller"}
_DANGLING = {"by", "for", "of", "to", "from", "in", "with", "on"}
_NOT_A_RESOURCE = re.compile(r"(?i)api|rest|v?\d.*|.*\{.*|")


def tag_groups(document: Document, operations: Sequence[Operation]) -> dict[str, str]:
    """The group of each tag in use, less the words that nearly all tags start with."""
    tags = {tag: _words(tag) for tag in _tags(document, operations) if tag}
    while len(tags) >= _MANY_TAGS:
        starts = Counter(words[0] for words in tags.values() if len(words) > 1).most_common(1)
        if not starts or starts[0][1] < 0.9 * len(tags):
            break
        tags = {
            tag: words[1:] if words[1:] and words[0] == starts[0][0] else words for tag, words in tags.items()
        }
    chosen = _chosen_groups(document)
    return {tag: chosen.get(tag) or _group(words) for tag, words in tags.items()}


def capability_names(
    document: Document, operations: Sequence[Operation], prefix: str, earlier: Earlier | None
) -> list[str]:
    """An operation keeps its earlier name if that is pinned or still fits, unless an overlay names it."""
    old_names = earlier.capability_names(operations, prefix) if earlier else {}
    routes = [operation.path.removeprefix(prefix).strip("/").split("/") for operation in operations]
    resources = Counter(map(_resource, routes))
    collections = {operation.path.rpartition("/{")[0] for operation in operations}
    groups, chosen_groups = tag_groups(document, operations), _chosen_groups(document)
    choices: list[list[str]] = []
    chosen: dict[int, str] = {}
    kept: dict[int, str] = {}
    for at, (operation, route, tag) in enumerate(
        zip(operations, routes, _tags(document, operations), strict=True)
    ):
        alone = resources[_resource(route)] == 1 and len(route) == 1
        own_group, own_action = _chosen_name(operation)
        own_group = own_group or chosen_groups.get(tag, "")
        old_group, _, old_action = (old := old_names.get(operation, "")).partition(".")
        group = own_group or groups.get(tag) or old_group or _group(_ANY_GROUP if alone else _resource(route))
        many = operation.path.rstrip("/") in collections
        by_id, by_route = (
            [f"{group}.{_joined(words, 'call')}" for words in some if _is_name(words)]
            for some in _candidates(operation, route, _words(group), many=many)
        )
        choices.append([*by_id, *by_route])
        is_pinned = (
            old
            and earlier
            and earlier.is_pinned(old, operation)
            and not document.is_relabelled(operation.node)
        )
        if own_action:
            chosen[at] = f"{own_group or (old_group if is_pinned else group)}.{own_action}"
        elif is_pinned:
            kept[at] = f"{own_group or old_group}.{old_action}"
        elif not {old, re.sub(r"_\d+$", "", old)}.isdisjoint(by_id or by_route):
            kept[at] = old
    first: dict[str, int] = {}
    for at, name in chosen.items():
        if first.setdefault(_folded(name), at) != at:
            other = operations[first[_folded(name)]]
            message = f"{other.method} {other.path} is named {name} too"
            raise document.fatal(operations[at].node, "duplicate-name", message)
    return _distinct(choices, chosen | kept)


def _is_name(words: Words) -> bool:
    return bool(words) and words[0][0].isalpha()


def _chosen_name(operation: Operation) -> tuple[str, str]:
    """The group and the rest of the name, as far as extensions give them."""
    group, _, action = text(operation.node, f"{EXTENSION}name").rpartition(".")
    words, verb = names.words(group or text(operation.node, f"{EXTENSION}group")), names.words(action)
    return _group(words) if words else "", _joined(verb, "call") if verb else ""


def _chosen_groups(document: Document) -> dict[str, str]:
    return {
        text(tag, "name"): _group(words)
        for tag in mappings(document.root, "tags")
        if (words := names.words(text(tag, f"{EXTENSION}group")))
    }


def _tags(document: Document, operations: Sequence[Operation]) -> list[str]:
    """Of each operation, the first that says what it is about."""
    labels = {
        text(t, "name") for t in mappings(document.root, "tags") if text(t, "kind") in ("badge", "audience")
    }

    def is_topic(tag: str) -> bool:
        return tag not in labels and _words(tag) not in ((), ("default",))

    return [next(filter(is_topic, strings(operation.node, "tags")), "") for operation in operations]


def _words(name: str) -> Words:
    apart = re.sub(r"V(?=[0-9]+[a-z])", " v", name)  # V1beta1
    return tuple(word for word in names.words(apart) if word not in _FILLER)


def _group(words: Words) -> str:
    name = _joined(words, "group")
    return f"{name}_api" if name in names.BUILT_IN_COMMANDS else name


def _joined(words: Words, noun: str) -> str:
    name = "_".join(words)[:_LONGEST].rstrip("_")
    return name if name[:1].isalpha() else f"{noun}_{name}".rstrip("_")


def _resource(route: list[str]) -> Words:
    first = next((step for step in route if not _NOT_A_RESOURCE.fullmatch(step)), "")
    return names.words(unquote(first).removesuffix(".json")) or _ANY_GROUP


def _stem(word: str) -> str:
    """The same for a noun's singular and plural."""
    return re.sub("(ies|es|s|y|e)$", "", word) if len(word) > 2 else word


def _without(words: Words, group: Words) -> Words:
    """Less the group's name, or the longest ending of it that is there."""
    stems = [_stem(word) for word in words]
    for skipped in range(len(group)):
        wanted = [_stem(word) for word in group[skipped:]]
        for start in range(len(words)):
            if stems[start : start + len(wanted)] == wanted:
                return words[:start] + words[start + len(wanted) :]
    return words


def _candidates(
    operation: Operation, route: list[str], group: Words, *, many: bool
) -> tuple[list[Words], list[Words]]:
    """Those from the operation's id and those from its route, each from the shortest to the most explicit."""
    method = operation.method.lower()
    literals = [unquote(step).removesuffix(".json") for step in route if not _NOT_A_RESOURCE.fullmatch(step)]
    place = _without(_words(" ".join([*literals, *map(" ".join, operation.query)])), group)
    single = "{" in route[-1]
    many = not single and (many or re.search("[^su]s$", route[-1].removesuffix(".json")) is not None)
    verb = {"get": "list" if many else "get", "post": "update" if single else "create"}.get(
        method
    ) or _VERBS.get(method, method)
    noun = (*place[:-1], singular(place[-1], "")) if place and (single or verb == "create") else place
    # A last step under POST that is no collection says what to do: /orders/{id}/cancel.
    acts = place == (verb,) or (method == "post" and place and not many and not single)
    by_route = [place if acts else (verb, *noun), (verb, *place), (method, *place)]
    if single:
        by_route.append((verb, *noun, "by", *_words(route[-1])))
    by_route.append((method, *_words(" ".join(route))))
    stated = _stated(operation, literals, group)
    if not stated:
        return [], by_route
    short = plain = _without(stated, group)
    if single and "by" in short[1:]:
        plain = short[: short.index("by", 1)]
    while plain and plain[-1] in _DANGLING:
        plain = plain[:-1]
    if not plain or (method == "get" and (single or many) and _READING.issuperset(plain)):
        plain = (verb,)
    return [plain, short, stated] if group != _ANY_GROUP else [short, stated], by_route


def _stated(operation: Operation, literals: list[str], group: Words) -> Words:
    """The words of the operation's id, less what a framework derived from the route."""
    stated = text(operation.node, "operationId")[: 4 * _LONGEST]
    method = operation.method.lower()
    stated = stated.removesuffix(re.sub(r"\W", "_", operation.path) + f"_{method}")  # FastAPI
    stated = re.sub(r"Using(GET|POST|PUT|PATCH|DELETE)(_\d+)?$", "", stated)  # Spring
    if stated.count(".") > 1 and _words(stated.split(".")[1]) == group:  # Google's drive.files.list
        stated = stated.partition(".")[2]
    words = _words(stated)
    in_route = {method, "id", "by", *_words(operation.path)}
    if method in words[:1] + words[-1:] and {*_words(" ".join(literals))} <= {*words} <= in_route:
        return ()
    owner, _, rest = re.sub("[./:]", "_", stated).rpartition("_")
    return _words(rest) if _words(owner) and _words(rest) and not _without(_words(owner), group) else words


def _folded(name: str) -> str:
    """Some surfaces drop underscores, so they do not tell names apart."""
    return re.sub("[._]", "", name)


def _distinct(choices: list[list[str]], given: Mapping[int, str]) -> list[str]:
    """The `given` names, and for the rest the first choice that is unique."""
    found: dict[int, str] = {}
    taken: set[str] = set()

    def take(at: int, name: str) -> None:
        if _folded(name) not in taken:
            found[at] = name
            taken.add(_folded(name))

    for at, name in given.items():
        take(at, name)
    for rank in range(max(map(len, choices), default=0)):
        wanted = {at: own[rank] for at, own in enumerate(choices) if at not in found and rank < len(own)}
        counts = Counter(map(_folded, wanted.values()))
        for at, name in wanted.items():
            if counts[_folded(name)] == 1:
                take(at, name)
    numbers: Counter[str] = Counter()
    for at, (name, *_) in enumerate(choices):
        while at not in found:
            numbers[name] += 1
            take(at, name if numbers[name] == 1 else f"{name}_{numbers[name]}")
    split = [found[at].partition(".") for at in range(len(choices))]
    groups: dict[str, str] = {}
    return [f"{groups.setdefault(_folded(group), group)}.{name}" for group, _, name in split]


def twin_name(name: str, suffix: str, taken: Iterable[str]) -> str:
    """For a second capability of one operation."""
    folded = set(map(_folded, taken))
    twin = f"{name}_{suffix}"
    while _folded(twin) in folded:
        twin += "_too"
    return twin


def tool_names(capabilities: Sequence[str], service: str, earlier: Mapping[str, str]) -> dict[str, str]:
    """Shorter names for the MCP tools before which a host would have no room for the service's name."""
    room = max(_HOST_ROOM - len(service), _SHORTEST_ROOM)
    taken = set(map(names.function, capabilities))
    long = [name for name in capabilities if len(names.function(name)) > room]
    found = {}
    for name in sorted(long, key=lambda name: name not in earlier):
        words = names.function(name).split("_")
        # The group and the verb come first, and names that are this long tend to differ at their ends.
        head = len(name.partition(".")[0].split("_")) + 1
        shortened = ["_".join(words[:head] + words[start:]) for start in range(head + 1, len(words))]
        digest = hashlib.sha256(name.encode()).hexdigest()[:6]
        choices = (earlier.get(name, ""), *shortened, f"{'_'.join(words)[: room - 7]}_{digest}")
        found[name] = next(one for one in choices if 0 < len(one) <= room and one not in taken)
        taken.add(found[name])
    return found
