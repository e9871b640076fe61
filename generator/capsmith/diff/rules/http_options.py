"""Rules for a capability's body limit, redirect, sunset, idempotency and tolerance of unknown query keys."""

from capsmith.diff.pairs import CapabilityPair
from capsmith.diff.rule import HTTP, MCP, PYTHON, WIRE, Notes, Rules
from capsmith.emit.idempotency import key_argument
from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.wire import Wire

rule = Rules("A capability's HTTP options")


def _wires(pair: CapabilityPair) -> tuple[Wire, Wire]:
    return pair.old.http.wire, pair.new.http.wire


def _limits(pair: CapabilityPair) -> tuple[int, int]:
    old, new = _wires(pair)
    return old.max_body or Limits.body, new.max_body or Limits.body


@rule("breaking", "capability.max_body")
def body_limit_lowered(pair: CapabilityPair) -> Notes:
    """`max_body` is lower. Without it, the server's default of 10 MiB counts."""
    old, new = _limits(pair)
    if new < old:
        yield f"{pair.subject} takes a body of at most {new:,} bytes, down from {old:,}."


@rule("safe", "capability.max_body")
def body_limit_raised(pair: CapabilityPair) -> Notes:
    """`max_body` is higher."""
    old, new = _limits(pair)
    if new > old:
        anyone = " from anyone" if pair.new.access == "public" else ""
        yield f"{pair.subject} takes a body of up to {new:,} bytes{anyone}, up from {old:,}."


@rule("breaking", "capability.status", WIRE)
def redirect_changed(pair: CapabilityPair) -> Notes:
    """A capability now answers with a redirect, or with another. Older clients would follow it."""
    old, new = _wires(pair)
    if new.redirects and old.status != new.status:
        yield f"{pair.subject} redirects with {new.status}, which older clients do not take for its answer."


@rule("unclear", "capability.errors", WIRE)
def not_modified_added(pair: CapabilityPair) -> Notes:
    """A capability that took `If-None-Match` may now answer it with 304, which callers get as an error."""
    old, new = _wires(pair)
    asked = any(one.location == "header" and one.name.lower() == "if-none-match" for one in old.parameters)
    if asked and new.not_modified and not old.not_modified:
        yield f"{pair.subject} may now answer If-None-Match with 304."


@rule("breaking", "capability.receiver", HTTP)
def receiver_removed(pair: CapabilityPair) -> Notes:
    """A capability is no longer a `receiver`, and so refuses unknown query keys."""
    old, new = _wires(pair)
    if old.receiver and not new.receiver:
        yield f"{pair.subject} now refuses unknown query keys."


@rule("safe", "capability.receiver", HTTP)
def receiver_added(pair: CapabilityPair) -> Notes:
    """A capability becomes a `receiver`."""
    old, new = _wires(pair)
    if new.receiver and not old.receiver:
        yield f"{pair.subject} now ignores unknown query keys."


@rule("breaking", "capability.idempotent")
def idempotency_removed(pair: CapabilityPair) -> Notes:
    """A write is no longer `idempotent`. Older clients go on retrying it, and each retry would run."""
    old, new = _wires(pair)
    if old.idempotent and not new.idempotent and pair.new.effect != "read":
        yield f"{pair.subject} no longer honours Idempotency-Key, so a retry would run it twice."


@rule("breaking", "capability.input type.fields", MCP | PYTHON)
def key_argument_shadowed(pair: CapabilityPair) -> Notes:
    """A field takes, or gives up, the name of the argument that is an idempotent write's key."""
    old = key_argument(pair.old, {field.name for field in pair.specs.old.record(pair.old.input).fields})
    new = key_argument(pair.new, {field.name for field in pair.specs.new.record(pair.new.input).fields})
    if old and new and old != new:
        yield f"The idempotency key of {pair.subject} is now the argument {new}, not {old}."


@rule("safe", "capability.idempotent")
def idempotency_added(pair: CapabilityPair) -> Notes:
    """A write becomes `idempotent`. New clients retry it, so deploy the server before you publish them."""
    old, new = _wires(pair)
    if new.idempotent and not old.idempotent:
        yield f"{pair.subject} now honours Idempotency-Key. Deploy the server before the clients."


@rule("breaking", "capability.sunset")
def sunset_advanced(pair: CapabilityPair) -> Notes:
    """A capability's `sunset` is earlier than callers were promised."""
    old, new = _wires(pair)
    if old.sunset and new.sunset and new.sunset < old.sunset:
        yield f"The sunset of {pair.subject} is brought forward from {old.sunset} to {new.sunset}."


@rule("safe", "capability.sunset capability.deprecated_on")
def deprecation_dated(pair: CapabilityPair) -> Notes:
    """A `sunset` is set, put off or withdrawn, or `deprecated_on` changes."""
    old, new = _wires(pair)
    if old.sunset and not new.sunset:
        yield f"{pair.subject} no longer has a sunset."
    elif new.sunset and new.sunset > (old.sunset or ""):
        yield f"{pair.subject} will be removed on {new.sunset}."
    if old.deprecated_on != new.deprecated_on:
        yield f"The date of the deprecation of {pair.subject} is now {new.deprecated_on or 'not given'}."
