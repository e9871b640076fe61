"""Short names for operations: the group from the tag, the rest from the operation's id or its route."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from capsmith.importer.nodes import strings, text
from capsmith.importer.paths import Operation
from capsmith.spec import names

Words = tuple[str, ...]

_LONGEST = 60
_ANY_GROUP = ("api",)
_VERBS = {"POST": "create", "PUT": "update", "PATCH": "update"}
_READING = {"get", "list", "find", "fetch", "read", "retrieve", "index", "show", "describe"}
_FILLER = {"a", "an", "the", "controller"}
_DANGLING = {"by", "for", "of", "to", "from", "in", "with", "on"}
_NOT_A_RESOURCE = re.compile(r"(?i)api|rest|v?\d.*|.*\{.*|")


def group_name(tag: str) -> str:
    return _joined(tuple(word for word in names.words(tag) if word != "controller"), "group")


def capability_names(operations: Sequence[Operation], prefix: str) -> list[str]:
    routes = [operation.path.removeprefix(prefix).strip("/").split("/") for operation in operations]
    resources = Counter(map(_resource, routes))
    collections = {operation.path.rpartition("/{")[0] for operation in operations}
    choices = []
    for operation, route in zip(operations, routes, strict=True):
        tag = next((tag for tag in strings(operation.node, "tags") if names.words(tag)), "default")
        group = names.words(group_name(tag)) if tag.lower() != "default" else _resource(route)
        if tag.lower() == "default" and resources[group] == 1 and len(route) == 1:
            group = _ANY_GROUP
        many = operation.path.rstrip("/") in collections
        spelled = _joined(group, "group")
        spelled += "_api" if spelled in names.BUILT_IN_COMMANDS else ""
        candidates = _candidates(operation, route, group, many=many)
        choices.append([f"{spelled}.{_joined(words, 'call')}" for words in candidates if words])
    return _distinct(choices)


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
    stems, wanted = [_stem(word) for word in words], [_stem(word) for word in group]
    for start in range(len(words)):
        if stems[start : start + len(group)] == wanted:
            return words[:start] + words[start + len(group) :]
    return words


def _candidates(operation: Operation, route: list[str], group: Words, *, many: bool) -> list[Words]:
    """From the shortest to the most explicit."""
    method = operation.method.lower()
    literals = [step for step in route if step and not _NOT_A_RESOURCE.fullmatch(step)]
    literals += [f"{key} {value}" for key, value in operation.query]
    place = _without(names.words(unquote(" ".join(literals)).replace(".json", "")), group)
    single = "{" in route[-1]
    many = not single and (many or re.search("[^su]s$", route[-1].removesuffix(".json")) is not None)
    verb = "list" if method == "get" and many else _VERBS.get(operation.method, method)
    verb = "update" if method == "post" and single else verb
    # A last step under POST that is no collection says what to do: /orders/{id}/cancel.
    acts = method == "post" and place and not many and not single
    by_route = [place if acts else (verb, *place), (verb, *place), (method, *place)]
    by_route.append((verb, *place, "by", *names.words(route[-1])) if single else ())
    by_route.append((method, *names.words(" ".join(route))))
    stated = _stated(operation, group)
    if not stated:
        return by_route
    short = _without(stated, group)
    short = (
        _without(short, group[-1:])
        if len(short) == 2 and short[0] in {*_READING, "create", "update", "delete"}
        else short
    )
    plain = short[: short.index("by")] if single and "by" in short[1:] else short
    while plain and plain[-1] in _DANGLING:
        plain = plain[:-1]
    if (
        method == "get"
        and (single or many)
        and plain in {(word,) for word in _READING} | {("get", "many"), ("get", "all")}
    ):
        plain = (verb,)
    return [plain, short, stated, *by_route]


def _stated(operation: Operation, group: Words) -> Words:
    """The words of the operation's id, less what a framework derived from the route."""
    stated = text(operation.node, "operationId")[: 4 * _LONGEST]
    method = operation.method.lower()
    stated = stated.removesuffix(re.sub(r"\W", "_", operation.path) + f"_{method}")  # FastAPI
    stated = re.sub(r"Using(GET|POST|PUT|PATCH|DELETE)(_\d+)?$", "", stated)  # Spring
    words = tuple(word for word in names.words(stated) if word not in _FILLER)
    in_route = set(names.words(operation.path))
    if (
        method in words[:1] + words[-1:]
        and len(words) > 2
        and set(words) - {method} == in_route - {"v1", "api"} - _FILLER
    ):
        return ()
    owner, separator, rest = re.sub("[./:]", "_", stated).rpartition("_")
    if (
        separator
        and names.words(rest)
        and _without(tuple(w for w in names.words(owner) if w not in _FILLER), group) == ()
    ):
        return tuple(word for word in names.words(rest) if word not in _FILLER)
    return words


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
