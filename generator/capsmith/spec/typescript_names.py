"""What TypeScript calls the things of a spec. The loader checks these names for clashes."""

from capsmith.spec.model import Capability, Definition, Group, Spec
from capsmith.spec.names import CLIENT_ERRORS, camel, class_name, escaped, pascal, reserved

_TYPES = CLIENT_ERRORS | reserved("""
    Blob Date Error File Promise Record Uint8Array
    CallOptions Client ClientOptions FieldError Page PagePromise Unlisted
    InvalidInput Unauthenticated Forbidden NotFound MethodNotAllowed TooLarge Internal
""")
# A client with a `then` would be taken for a promise.
_MEMBERS = reserved("constructor then")


def typescript_name(thing: Definition | Group) -> str:
    if isinstance(thing, Group):
        return escaped(camel(thing.name), _MEMBERS)
    return escaped(class_name(thing.name), _TYPES)


def typescript_path(capability: Capability) -> tuple[str, ...]:
    """The members from the client to the method."""
    return tuple(escaped(camel(word), _MEMBERS) for word in capability.name.split("."))


def typescript_errors(spec: Spec) -> dict[str, str]:
    """Each error's class, by code. Types and errors share a namespace, so an error steps aside for a type."""
    taken = {*_TYPES, *map(typescript_name, spec.types.values())}
    classes = {}
    for code, error in spec.errors.items():
        name = pascal(code)
        while name in taken and not error.built_in:
            name += "Error"
        taken.add(name)
        classes[code] = name
    return classes
