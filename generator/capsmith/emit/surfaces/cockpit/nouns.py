"""What a capability is about, read from its name and its route: `books.get` is about a `book`."""

import re
from functools import lru_cache

from capsmith.spec.model import Capability, Field
from capsmith.spec.names import snake, words

_CREATING = frozenset({"add", "create", "invite", "new", "place", "register"})
LISTING = frozenset({"all", "find", "index", "list", "search"})
SHOWING = frozenset({"describe", "fetch", "get", "retrieve", "show"})
_EDITING = frozenset({"edit", "modify", "patch", "replace", "update"})
_GUARDS = frozenset({"etag", "if_match", "lock_version", "resource_version", "revision", "row_version"})
_PLAIN_VERBS = (
    _CREATING | LISTING | SHOWING | {"delete", "patch", "put", "remove", "replace", "set", "update"}
)
_PLURALS = re.compile(r"(?:ies|(?<=ss|ch|sh|us|as)es|(?<=x)es|(?<!s)s|e|y)$")


@lru_cache(maxsize=4096)
def noun(name: str) -> str:
    """A stem that the singular and the plural share: `ModelPolicy` and `model-policies` give one."""
    stem = snake(name)
    # Twice, so that `status` meets `statuses`.
    return _PLURALS.sub("", _PLURALS.sub("", stem))


def verb(capability: Capability) -> str:
    """`list`, for `books.list` and for `books.list_loans`."""
    return capability.name.rpartition(".")[2].partition("_")[0]


def creates(capability: Capability) -> bool:
    return capability.http.status == 201 or verb(capability) in _CREATING


def shows(capability: Capability) -> bool:
    """Whether a read is that of one thing."""
    return verb(capability) in SHOWING or capability.http.path.rstrip("/").endswith("}")


def edits(capability: Capability) -> bool:
    changing = capability.http.method in ("PATCH", "PUT") or verb(capability) in _EDITING
    return changing and capability.effect == "write" and not creates(capability)


def guards(taken: Field, capability: Capability) -> bool:
    """Whether an input states what the caller last saw, so that the change cannot overwrite another's."""
    name = snake(taken.name)
    counts = name == "version" and capability.http.method == "PATCH" and name not in routed(capability)
    return capability.effect != "read" and (name in _GUARDS or counts)


def routed(capability: Capability) -> dict[str, str]:
    """The name of each input in the route, with its placeholder."""
    return {each.field.name: each.name for each in capability.http.path_parameters}


@lru_cache(maxsize=4096)
def outline(route: str) -> str:
    """Without the placeholders' names, which routes to one thing need not share."""
    return re.sub(r"\{[^}]*\}", "{}", route)


def owner(route: str) -> str:
    """Whose key the placeholder is that follows this much of a route: after `/shelves/`, a shelf's."""
    before = route.split("/")[:-1]
    return noun(before[-1]) if before and "{" not in before[-1] else ""


def taken(capability: Capability) -> frozenset[str]:
    """What the inputs outside the route describe."""
    return _subjects(capability.name, capability.http.path)


@lru_cache(maxsize=4096)
def _subjects(name: str, path: str) -> frozenset[str]:
    literals = [segment for segment in path.split("/") if segment and "{" not in segment]
    last = "_".join(word for word in words(literals[-1]) if word not in _PLAIN_VERBS) if literals else ""
    parent = noun(name.split(".")[-2])
    # In `shelves.list` at `/shelves/{id}/books`, the group's name says nothing of the subject.
    enclosing = {owner(path[: found.start()]) for found in re.finditer(r"\{[^/]*/(?=[^{])", path)}
    return frozenset({noun(last), "" if parent in enclosing else parent} - {""})


def given(capability: Capability) -> frozenset[str]:
    """What the answer is. `books.statistics` takes a book, but does not give one."""
    nouns = taken(capability)
    parent = noun(capability.name.split(".")[-2])
    plain = capability.name.rpartition(".")[2] in _PLAIN_VERBS
    return nouns if plain or len(nouns) == 1 else nouns - {parent}
