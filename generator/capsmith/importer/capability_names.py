"""Short names for operations: the group from the tag, the rest from the operation's id or its route."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from capsmith.importer.nodes import strings, text
from capsmith.importer.paths import Operation
from capsmith.importer.type_names import singular
from capsmith.spec import names

Words = tuple[str, ...]

_LONGEST = 60
_MANY_TAGS = 5
_ANY_GROUP = ("api",)
_VERBS = {"put": "update", "patch": "update"}
_READING = {"get", "list", "find", "fetch", "read", "retrieve", "index", "show", "describe", "many", "all"}
_FILLER = {"an", "the", "controller"}
_DANGLING = {"by", "for", "of", "to", "from", "in", "with", "on"}
_NOT_A_RESOURCE = re.compile(r"(?i)api|rest|v?\d.*|.*\{.*|")


def tag_groups(operations: Sequence[Operation]) -> dict[str, str]:
    """The group of each tag in use, less the words that nearly all tags start with."""
    tags = {tag: _words(tag) for tag in map(_tag, operations) if tag}
    while len(tags) >= _MANY_TAGS:
        starts = Counter(words[0] for words in tags.values() if len(words) > 1).most_common(1)
        if not starts or starts[0][1] < 0.9 * len(tags):
            break
        tags = {
            tag: words[1:] if words[1:] and words[0] == starts[0][0] else words for tag, words in tags.items()
        }
    return {tag: _group(words) for tag, words in tags.items()}


def capability_names(operations: Sequence[Operation], prefix: str) -> list[str]:
    routes = [operation.path.removeprefix(prefix).strip("/").split("/") for operation in operations]
    resources = Counter(map(_resource, routes))
    collections = {operation.path.rpartition("/{")[0] for operation in operations}
    groups = tag_groups(operations)
    choices = []
    for operation, route in zip(operations, routes, strict=True):
        alone = resources[_resource(route)] == 1 and len(route) == 1
        group = groups.get(_tag(operation)) or _group(_ANY_GROUP if alone else _resource(route))
        many = operation.path.rstrip("/") in collections
        candidates = _candidates(operation, route, _words(group), many=many)
        choices.append([f"{group}.{_joined(words, 'call')}" for words in candidates if words])
    return _distinct(choices)


def _tag(operation: Operation) -> str:
    return next((tag for tag in strings(operation.node, "tags") if _words(tag) not in ((), ("default",))), "")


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


def _candidates(operation: Operation, route: list[str], group: Words, *, many: bool) -> list[Words]:
    """From the shortest to the most explicit."""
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
    by_route += [(verb, *noun, "by", *_words(route[-1]))] * single + [(method, *_words(" ".join(route)))]
    stated = _stated(operation, literals, group)
    if not stated:
        return by_route
    short = plain = _without(stated, group)
    if single and "by" in short[1:]:
        plain = short[: short.index("by", 1)]
    while plain and plain[-1] in _DANGLING:
        plain = plain[:-1]
    if not plain or (method == "get" and (single or many) and _READING.issuperset(plain)):
        plain = (verb,)
    return [plain, short, stated, *by_route] if group != _ANY_GROUP else [short, stated, *by_route]


def _stated(operation: Operation, literals: list[str], group: Words) -> Words:
    """The words of the operation's id, less what a framework derived from the route."""
    stated = text(operation.node, "operationId")[: 4 * _LONGEST]
    method = operation.method.lower()
    stated = stated.removesuffix(re.sub(r"\W", "_", operation.path) + f"_{method}")  # FastAPI
    stated = re.sub(r"Using(GET|POST|PUT|PATCH|DELETE)(_\d+)?$", "", stated)  # Spring
    words = _words(stated)
    in_route = {method, "id", "by", *_words(operation.path)}
    if method in words[:1] + words[-1:] and {*_words(" ".join(literals))} <= {*words} <= in_route:
        return ()
    owner, _, rest = re.sub("[./:]", "_", stated).rpartition("_")
    return _words(rest) if _words(owner) and _words(rest) and not _without(_words(owner), group) else words


def _distinct(choices: Iterable[list[str]]) -> list[str]:
    """The first choice of each that is unique. Some surfaces drop underscores, so they do not count."""
    listed = list(choices)
    found: dict[int, str] = {}
    taken: set[str] = set()
    groups: dict[str, str] = {}

    def folded(name: str) -> str:
        return re.sub("[._]", "", name)

    for rank in range(max(map(len, listed), default=0)):
        wanted = {at: own[rank] for at, own in enumerate(listed) if at not in found and rank < len(own)}
        counts = Counter(map(folded, wanted.values()))
        for at, name in wanted.items():
            if counts[folded(name)] == 1 and folded(name) not in taken:
                found[at] = name
                taken.add(folded(name))
    numbers: Counter[str] = Counter()
    for at, own in enumerate(listed):
        name = own[0]
        while at not in found:
            if folded(name) not in taken:
                found[at] = name
                taken.add(folded(name))
            numbers[own[0]] += 1
            name = f"{own[0]}_{numbers[own[0]] + 1}"
    split = [found[at].partition(".") for at in range(len(listed))]
    return [f"{groups.setdefault(folded(group), group)}.{name}" for group, _, name in split]
