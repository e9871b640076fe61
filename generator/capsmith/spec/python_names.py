"""What Python calls the things of a spec. The loader checks these names for clashes."""

import keyword
from functools import cache

from capsmith.spec.model import Capability, Definition, Error, Field, Group
from capsmith.spec.names import CLIENT_ERRORS, class_name, escaped, pascal, reserved, snake

SHARED_MODULE = "_shared"
_KEYWORDS = frozenset(keyword.kwlist)
_FIELDS = _KEYWORDS | reserved("""
    self cls str int float bool list dict bytes
    construct copy from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs
    validate model_computed_fields model_config model_construct model_copy model_dump model_dump_json
    model_extra model_fields model_fields_set model_json_schema model_parametrized_name model_post_init
    model_rebuild model_validate model_validate_json model_validate_strings
""")
_ERROR_FIELDS = _FIELDS | reserved("""
    args add_note with_traceback body headers problem fields retry_after
    type title status detail instance code
""")
_TYPES = _KEYWORDS | reserved("""
    Annotated Any Literal TypeAlias TypeAliasType Field ConfigDict BaseModel Config
    File Bytes Date DateTime UUID Omittable Open Unique MultipleOf Choice
""")
_ERRORS = _TYPES | CLIENT_ERRORS | {"Exception", "Parameter"}
_GROUPS = _KEYWORDS | reserved("lifespan authenticate observe close aclose with_options")


def python_name(thing: Field | Definition | Error | Group) -> str:
    """A group's is its module among the handlers, the models and the tables, and the client's attribute."""
    if isinstance(thing, Field):
        return python_field(thing.name, in_error=thing.in_error)
    if isinstance(thing, Definition):
        return python_type(thing.name)
    return python_error(thing.code) if isinstance(thing, Error) else escaped(thing.name, _GROUPS)


@cache
def python_field(name: str, *, in_error: bool = False) -> str:
    spelled = snake(name) or "tag"  # Only a union's tag may have no Latin letter or digit.
    if spelled[0].isdigit():
        return f"field_{spelled}"
    return escaped(spelled, _ERROR_FIELDS if in_error else _FIELDS)


@cache
def python_type(name: str) -> str:
    return escaped(class_name(name), _TYPES)


def python_error(code: str) -> str:
    return escaped(pascal(code), _ERRORS)


def python_path(capability: Capability) -> tuple[str, ...]:
    """The attributes from the client to the method."""
    group, *rest = capability.name.split(".")
    return (escaped(group, _GROUPS), *(escaped(word, _KEYWORDS) for word in rest))


def python_module(definition: Definition) -> str:
    """Its module under `models`."""
    return escaped(definition.group, _GROUPS) or SHARED_MODULE
