"""Rules for a capability's names, output and description."""

import math

from capsmith.diff.pairs import CapabilityPair
from capsmith.diff.rule import CLI, CLIENTS, MCP, NOWHERE, Note, Notes, Rules
from capsmith.diff.rules.messages import is_list
from capsmith.emit.command_line import positionals
from capsmith.emit.surfaces.cli.commands import report_fields
from capsmith.runtime.cli import options
from capsmith.spec.expressions import spell
from capsmith.spec.model import Capability, Field, MapOf, Spec
from capsmith.spec.text_kinds import reads

rule = Rules("A capability")


@rule("breaking", "spec.capabilities", CLIENTS)
def capability_renamed(pair: CapabilityPair) -> Notes:
    """A capability that keeps its route, tool or command has another name, and so another client method."""
    if pair.differ("name"):
        yield f"{pair.old.name} is renamed to {pair.new.name}."


@rule("breaking", "capability.cli", CLI)
def command_changed(pair: CapabilityPair) -> Notes:
    """A capability's command has other words."""
    if pair.differ("command"):
        old, new = " ".join(pair.old.command), " ".join(pair.new.command)
        yield f"The command of {pair.subject} changes from '{old}' to '{new}'."


def _usage(spec: Spec, capability: Capability, field: Field) -> str:
    in_path = [found.name for found in positionals(capability)]
    if field.name in in_path:
        return f"argument {in_path.index(field.name) + 1}"
    kinds, many = reads(spec, field.type)
    if kinds == "boolean" and not many:
        return f"the switch --{field.flag}"
    is_map = any(isinstance(found, MapOf) for found in spec.alternatives(field.type))
    value = "FILE" if kinds == "file" else "KEY=VALUE" if is_map and not many else "VALUE"
    return f"--{field.flag} {value}" + (", repeated" if many else "")


@rule("breaking", "capability.input type.fields", CLI)
def argument_changed(pair: CapabilityPair) -> Notes:
    """An input is typed in another way: another flag or position, or a switch that now takes a value."""
    for old, new in pair.inputs.pairs:
        before, after = _usage(pair.specs.old, pair.old, old), _usage(pair.specs.new, pair.new, new)
        # A flag that becomes a list is typed as it was, and its change of type is reported.
        listed = after == f"{before}, repeated" and is_list(pair.specs.new, new)
        if not listed and after not in (before, before.replace(" VALUE", " KEY=VALUE")):
            yield f"'{new.name}' of {pair.subject} is typed as {after} in place of {before}."


@rule("breaking", "capability.input type.fields", CLI)
def option_shadowed(pair: CapabilityPair) -> Notes:
    """A new flag takes the name of a global option, which then no longer works after the command."""
    in_path = positionals(pair.new)
    fields = pair.specs.old.record(pair.old.input).fields
    useful = {
        "all": pair.old.shape == "page" or pair.old.paged_item is not None,
        "yes": pair.old.effect == "destroy",
        "idempotency-key": pair.old.http.wire.idempotent,
        "output": pair.old.http.wire.answer == "file",
        "null": any(pair.specs.old.nullable(field.type) for field in fields),
    }
    taken = {field.flag for field in fields if field not in positionals(pair.old)}
    for field in pair.specs.new.record(pair.new.input).fields:
        flag = field.flag
        if flag in options.ALL and useful.get(flag, True) and flag not in taken and field not in in_path:
            yield f"--{flag} is now a field of {pair.subject}, and hides the global option."


@rule("breaking", "type.display capability.input", CLI)
def file_flag_removed(pair: CapabilityPair) -> Notes:
    """`--NAME-file` no longer reads a value from a file: `long_text` is gone, or a field takes that flag."""
    added = {field.flag for field in pair.inputs.added}
    for old, new in pair.inputs.pairs:
        flag, long_text = f"{old.flag}-file", old.display == "long_text"
        plain = long_text and new.display != "long_text" and not new.secret
        if plain or ((long_text or old.secret) and flag in added):
            yield f"--{flag} no longer reads '{new.name}' of {pair.subject} from a file."


@rule("breaking", "capability.mcp", MCP)
def tool_changed(pair: CapabilityPair) -> Notes:
    """A capability's MCP tool has another name."""
    if pair.differ("tool"):
        yield f"The tool of {pair.subject} is renamed from {pair.old.tool} to {pair.new.tool}."


def _output(capability: Capability) -> str:
    if capability.item:
        return f"{capability.shape}<{spell(capability.item)}>"
    return spell(capability.output) if capability.output else "nothing"


@rule("breaking", "capability.output")
def output_reshaped(pair: CapabilityPair) -> Notes:
    """An output goes, or changes between a value, a page and a stream."""
    if pair.differ("shape") and (pair.old.shape, pair.new.shape) != ("none", "value"):
        yield f"{pair.subject} gives {_output(pair.new)} in place of {_output(pair.old)}."


@rule("safe", "capability.output")
def output_added(pair: CapabilityPair) -> Notes:
    """A capability that gave nothing gives a value. A change of status has its own rule."""
    if (pair.old.shape, pair.new.shape) == ("none", "value"):
        yield f"{pair.subject} now gives {_output(pair.new)}."


@rule("breaking", "capability.output", MCP)
def result_rewrapped(pair: CapabilityPair) -> Notes:
    """MCP wraps an output that is not a plain object in `result`, and this output changes sides."""
    old, new = pair.old.output, pair.new.output
    if old and new and pair.old.shape == pair.new.shape == "value":
        plain = pair.specs.new.is_object(new)
        if plain != pair.specs.old.is_object(old):
            yield f"MCP {'no longer' if plain else 'now'} wraps the output of {pair.subject} in 'result'."


@rule("safe", "capability.errors service.errors")
def raised_errors_changed(pair: CapabilityPair) -> Notes:
    """A capability may raise another declared error, or one fewer. Callers must expect unknown codes."""
    services = pair.specs.old.service, pair.specs.new.service
    for code in set(pair.old.errors) ^ set(pair.new.errors):
        if code not in pair.specs.new.errors:
            continue  # Its removal is reported.
        verb = "may now raise" if code in pair.new.errors else "no longer raises"
        if (code in services[0].errors) != (code in services[1].errors):
            yield Note(
                f"The service {verb} {code}.", services[1].positions.get("errors", services[1].position)
            )
        else:
            yield f"{pair.subject} {verb} {code}."


def _timeout_change(pair: CapabilityPair, *, shortened: bool) -> Notes:
    old, new = pair.old.http.wire.timeout, pair.new.http.wire.timeout
    if old != new and ((new or math.inf) < (old or math.inf)) == shortened:
        before, after = (f"{seconds} s" if seconds else "none" for seconds in (old, new))
        yield f"The timeout of {pair.subject} changes from {before} to {after}."


@rule("breaking", "capability.timeout")
def timeout_shortened(pair: CapabilityPair) -> Notes:
    """A capability gains a timeout, or has a shorter one, so a slow call that succeeded now fails."""
    yield from _timeout_change(pair, shortened=True)


@rule("safe", "capability.timeout")
def timeout_lengthened(pair: CapabilityPair) -> Notes:
    """A capability has a longer timeout, or no longer has one."""
    yield from _timeout_change(pair, shortened=False)


@rule("safe", "capability.deprecated")
def capability_deprecated(pair: CapabilityPair) -> Notes:
    """A capability is deprecated, or no longer, or the advice changes."""
    if pair.old.http.wire.deprecated != pair.new.http.wire.deprecated:
        yield f"{pair.subject} is {'no longer ' if pair.new.deprecated is None else ''}deprecated."


@rule("safe", "capability.summary capability.doc", NOWHERE, cosmetic=True)
def capability_described(pair: CapabilityPair) -> Notes:
    """A capability's summary or description changes."""
    if pair.differ("summary", "doc"):
        yield f"The description of {pair.subject} changes."


@rule(
    "safe",
    "capability.examples example.name example.input example.output example.error",
    NOWHERE,
    cosmetic=True,
)
def examples_changed(pair: CapabilityPair) -> Notes:
    """A capability's examples change, and with them the mock's answers."""
    if pair.differ("examples"):
        yield f"The examples of {pair.subject} change."


@rule("breaking", "type.display capability.output", CLI)
def report_changed(pair: CapabilityPair) -> Notes:
    """Another field, or none, is a command's `report` or `verdict`, so a script sees something else."""
    if report_fields(pair.specs.old, pair.old) != report_fields(pair.specs.new, pair.new):
        yield f"The command of {pair.subject} prints something else, or exits with another status."
