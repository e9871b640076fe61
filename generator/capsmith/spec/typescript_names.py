"""What TypeScript calls the things of a spec."""

from capsmith.spec import names
from capsmith.spec.model import Capability, Definition, Group, Spec


def typescript_name(thing: Definition | Group) -> str:
    return (
        names.typescript_path(thing.name)[0]
        if isinstance(thing, Group)
        else names.typescript_type(thing.name)
    )


def typescript_path(capability: Capability) -> tuple[str, ...]:
    """The members from the client to the method."""
    return names.typescript_path(capability.name)


def typescript_errors(spec: Spec) -> dict[str, str]:
    """Each error's class, by its code."""
    return {code: error.typescript for code, error in spec.errors.items()}
