"""The forms of a name that every surface builds on. Each client language has a module of its own."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

SNAKE_CASE = "[a-z][a-z0-9]*(?:_[a-z0-9]+)*"
SERVICE_NAME = "[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*"
MAX_NAME_LENGTH = 200
MAX_TOOL_LENGTH = 64
BUILT_IN_COMMANDS = frozenset({"serve", "mcp"})
# The classes that every client has.
CLIENT_ERRORS = frozenset({"ApiError", "UnexpectedResponse", "TransportError", "Unreachable", "TimedOut"})

_remembered = lru_cache(maxsize=65536)
_WORD = re.compile("[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")


@_remembered
def words(name: str) -> tuple[str, ...]:
    """`userID`, `user-id` and `User Id` all give `("user", "id")`. Accents and other scripts are dropped."""
    if not name.isascii():
        name = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return tuple(word.lower() for word in _WORD.findall(name.replace("ß", "ss")))


@_remembered
def snake(name: str) -> str:
    return "_".join(words(name))


@_remembered
def kebab(name: str) -> str:
    return "-".join(words(name))


@_remembered
def pascal(name: str) -> str:
    return "".join(map(str.capitalize, words(name)))


def camel(name: str) -> str:
    joined = pascal(name)
    return joined[:1].lower() + joined[1:]


def unused(name: str, taken: Container[str]) -> str:
    """The name itself if it is free, or else the first free one of `name2`, `name3` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{number}"
    return candidate


def reserved(text: str) -> frozenset[str]:
    return frozenset(text.split())


def escaped(name: str, reserved: Container[str]) -> str:
    return f"{name}_" if name in reserved else name


def class_name(name: str) -> str:
    """A type's name before escaping: as it is written, if that already looks like a class."""
    return name if name[:1].isupper() and "_" not in name else pascal(name)


def event_class(event: str) -> str:
    """In both clients."""
    return escaped(f"{pascal(event)}Event", ("BaseEvent", "InvalidEvent", "UnknownEvent"))


def payload_record(event: str) -> str:
    return f"{pascal(event)}Payload"


def command(capability: str) -> tuple[str, ...]:
    return tuple(capability.replace("_", "-").split("."))


def function(capability: str) -> str:
    """The handler's name, and the tool's unless the spec gives another."""
    return capability.replace(".", "_")


def package(service: str) -> str:
    return f"{snake(service)}_api"
