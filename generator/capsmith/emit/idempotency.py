"""How a caller gives an idempotent capability its key."""

from collections.abc import Collection

from capsmith.spec.model import Capability


def key_argument(capability: Capability, taken: Collection[str]) -> str:
    """The argument's name. Empty where there is none, or where the spec declares the header as an input."""
    wire = capability.http.wire
    name = "idempotency_key" if wire.idempotent and not wire.key_input else ""
    while name and name in taken:
        name += "_"
    return name
