"""What Python calls the things of a spec."""

from capsmith.spec import names
from capsmith.spec.model import SHARED_MODULE, Capability, Definition, Error, Field, Group


def python_name(thing: Field | Definition | Error | Group) -> str:
    """A group's is its module among the handlers, the models and the tables, and the client's attribute."""
    match thing:
        case Field():
            return thing.python
        case Definition():
            return names.python_type(thing.name)
        case Error():
            return names.python_error(thing.code)
        case Group():
            return names.python_group(thing.name)


def python_path(capability: Capability) -> tuple[str, ...]:
    """The attributes from the client to the method."""
    return names.python_path(capability.name)


def python_module(definition: Definition) -> str:
    """Its module under `models`."""
    return definition.module or SHARED_MODULE
