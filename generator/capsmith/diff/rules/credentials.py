"""Rules for named credentials, and for which of them a capability takes."""

from capsmith.diff.pairs import CapabilityPair, Specs
from capsmith.diff.rule import CLI, MCP, WIRE, Note, Notes, Rules
from capsmith.runtime.portable.credentials import TOKEN, Carrier
from capsmith.spec.model import Capability

service_rule = Rules("The service's credentials")
rule = Rules("A capability's credentials")


def _described(carrier: Carrier) -> str:
    scheme, name = carrier
    return {"header": f"the header {name.lower()}", "query": f"the query key {name}"}.get(
        scheme, f"{scheme} authorization"
    )


@service_rule("breaking", "service.auth header_auth.header query_auth.query", WIRE | MCP)
def auth_changed(specs: Specs) -> Notes:
    """The token travels in another way."""
    old, new = (_described(spec.service.auth.carriers[TOKEN]) for spec in (specs.old, specs.new))
    if old != new:
        yield f"The token now travels as {new}, not as {old}."


@service_rule("breaking", "service.credentials", WIRE | CLI | MCP)
def credential_changed(specs: Specs) -> Notes:
    """A named credential is gone, or travels in another way."""
    after = specs.new.service.auth.carriers
    for name, old in specs.old.service.auth.carriers.items():
        if name not in after:
            yield f"The credential {name} is removed."
        elif name != TOKEN and _described(old) != _described(after[name]):
            yield f"The credential {name} now travels as {_described(after[name])}, not as {_described(old)}."


@service_rule("safe", "service.credentials", WIRE | CLI | MCP)
def credential_added(specs: Specs) -> Notes:
    """The service gains a named credential."""
    for name, new in specs.new.service.auth.carriers.items():
        if name not in specs.old.service.auth.carriers:
            yield f"The credential {name} is added, as {_described(new)}."


def _sets(capability: Capability) -> list[set[str]]:
    return list(map(set, capability.http.wire.security or [(TOKEN,)]))


def _refused(accepted_by: Capability, refused_by: Capability) -> str:
    """The sets that are enough for one, and not for the other."""
    if "public" in (accepted_by.access, refused_by.access):
        return ""
    lost = [given for given in _sets(accepted_by) if not any(given >= needed for needed in _sets(refused_by))]
    return ", or ".join(" with ".join(sorted(names)) for names in lost)


@rule("breaking", "service.security capability.security", WIRE | CLI | MCP)
def security_narrowed(pair: CapabilityPair) -> Notes:
    """A set of credentials is no longer enough to call a capability."""
    if lost := _refused(pair.old, pair.new):
        yield Note(f"{pair.subject} can no longer be called with {lost}.", pair.new.positions.get("security"))


@rule("safe", "service.security capability.security", WIRE | CLI | MCP)
def security_widened(pair: CapabilityPair) -> Notes:
    """A further set of credentials is enough to call a capability."""
    if gained := _refused(pair.new, pair.old):
        yield Note(f"{pair.subject} can now be called with {gained}.", pair.new.positions.get("security"))
