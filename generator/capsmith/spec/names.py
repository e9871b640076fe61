"""How a spec's names are spelled in Python, in TypeScript and on the command line."""

import keyword
import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

SNAKE_CASE = "[a-z][a-z0-9]*(?:_[a-z0-9]+)*"
SERVICE_NAME = "[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*"
MAX_NAME_LENGTH = 200
MAX_TOOL_LENGTH = 64
BUILT_IN_COMMANDS = frozenset({"serve", "mcp"})
PROBLEM_MEMBERS = frozenset({"type", "title", "status", "detail", "instance", "code"})


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYWORDS = frozenset(keyword.kwlist)
_PYTHON_FIELDS = _KEYWORDS | _set("""
    self cls str int float bool list dict bytes
    construct copy from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs
    validate model_computed_fields model_config model_construct model_copy model_dump model_dump_json
    model_extra model_fields model_fields_set model_json_schema model_parametrized_name model_post_init
    model_rebuild model_validate model_validate_json model_validate_strings
""")
_PYTHON_ERROR_FIELDS = _PYTHON_FIELDS | _set("""
    args add_note with_traceback body headers problem fields retry_after
    type title status detail instance code
""")
_PYTHON_TYPES = _KEYWORDS | _set("""
    Annotated Any Literal TypeAlias TypeAliasType Field ConfigDict BaseModel Config
    File Bytes Date DateTime UUID Omittable Open Unique MultipleOf Choice
""")
_CLIENT_ERRORS = _set("ApiError UnexpectedResponse TransportError Unreachable TimedOut")
_PYTHON_ERRORS = _PYTHON_TYPES | _CLIENT_ERRORS | {"Exception", "Parameter"}
_PYTHON_GROUPS = _KEYWORDS | _set("lifespan authenticate observe close aclose with_options")
_TYPESCRIPT_TYPES = _CLIENT_ERRORS | _set("""
    Blob Date Error File Promise Record Uint8Array
    CallOptions Client ClientOptions FieldError Page PagePromise Unlisted
    InvalidInput Unauthenticated Forbidden NotFound MethodNotAllowed TooLarge Internal
""")
# A client with a `then` would be taken for a promise.
_TYPESCRIPT_MEMBERS = _set("constructor then")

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


def _escaped(name: str, reserved: Container[str]) -> str:
    return f"{name}_" if name in reserved else name


def python_field(name: str, *, in_error: bool = False) -> str:
    spelled = snake(name)
    if spelled[:1].isdigit():
        return f"field_{spelled}"
    return _escaped(spelled, _PYTHON_ERROR_FIELDS if in_error else _PYTHON_FIELDS)


def class_name(name: str) -> str:
    """A type's name before escaping: as it is written, if that already looks like a class."""
    return name if name[:1].isupper() and "_" not in name else pascal(name)


def python_type(name: str) -> str:
    return _escaped(class_name(name), _PYTHON_TYPES)


def typescript_type(name: str) -> str:
    return _escaped(class_name(name), _TYPESCRIPT_TYPES)


def python_error(code: str) -> str:
    return _escaped(pascal(code), _PYTHON_ERRORS)


def typescript_error(code: str, type_names: Container[str]) -> str:
    """Types and errors share one namespace there, so an error steps aside for a type."""
    name = pascal(code)
    while name in type_names or name in _TYPESCRIPT_TYPES:
        name += "Error"
    return name


def python_group(name: str) -> str:
    return _escaped(name, _PYTHON_GROUPS)


def python_path(capability: str) -> tuple[str, ...]:
    group, *rest = capability.split(".")
    return (python_group(group), *(_escaped(word, _KEYWORDS) for word in rest))


def typescript_path(capability: str) -> tuple[str, ...]:
    return tuple(_escaped(camel(word), _TYPESCRIPT_MEMBERS) for word in capability.split("."))


def command(capability: str) -> tuple[str, ...]:
    return tuple(capability.replace("_", "-").split("."))


def function(capability: str) -> str:
    """The handler's name, and the tool's unless the spec gives another."""
    return capability.replace(".", "_")


def package(service: str) -> str:
    return f"{snake(service)}_api"
