"""Finds capabilities that would land on one command, tool, handler, client method or flag."""

from collections.abc import Callable, Collection, Iterable

from capsmith.spec import names
from capsmith.spec.definitions import Definitions
from capsmith.spec.expressions import PRIMITIVES
from capsmith.spec.model import Capability
from capsmith.spec.reader import Namespace, Reader
from capsmith.spec.typescript_names import typescript_path


def check_clashes(reader: Reader, definitions: Definitions, capabilities: Collection[Capability]) -> None:
    on_cli = [capability for capability in capabilities if "cli" in capability.surfaces]
    methods = Namespace(reader, "client attribute")
    commands = Namespace(reader, "command", "give one of them other words with 'cli'")
    tools = Namespace(reader, "MCP tool", "give one of them another name with 'mcp'")
    refused = _claim_paths(methods, capabilities, lambda capability: typescript_path(capability), ".")
    _claim_paths(commands, [c for c in on_cli if c.name not in refused], lambda c: c.command, " ", "cli")
    for capability in on_cli:
        _check_command(reader, definitions, capability)
    for capability in capabilities:
        if "mcp" in capability.surfaces:
            where = capability.positions.get("mcp", capability.position)
            tools.claim(capability.tool, capability.name, where)
            if len(capability.tool) > names.MAX_TOOL_LENGTH:
                message = f"MCP clients refuse a tool name of more than {names.MAX_TOOL_LENGTH} characters"
                reader.error(where, "bad-name", message, "give it a shorter one with 'mcp'")


def _claim_paths(
    namespace: Namespace,
    capabilities: Iterable[Capability],
    path_of: Callable[[Capability], tuple[str, ...]],
    separator: str,
    key: str = "",
) -> set[str]:
    """Many paths may pass through a branch, but none may end on one. Returns those that clash."""
    branches: set[tuple[str, ...]] = set()
    refused = set()
    for capability in capabilities:
        path = path_of(capability)
        where = capability.positions.get(key, capability.position)
        fresh = [path[:length] for length in range(1, len(path)) if path[:length] not in branches]
        branches.update(fresh)
        for claimed in (*fresh, path):
            if not namespace.claim(separator.join(claimed), capability.name, where):
                refused.add(capability.name)
    return refused


def _check_command(reader: Reader, definitions: Definitions, capability: Capability) -> None:
    if (word := capability.command[0]) in names.BUILT_IN_COMMANDS:
        rest = " ".join(capability.command[1:]) or "run"
        hint = f"give it other words, such as 'cli: {word}-api {rest}', or leave cli out of its 'surfaces'"
        where = capability.positions.get("cli", capability.position)
        reader.error(where, "reserved-name", f"'{word}' is a built-in command of the CLI", hint)
    fields = {field.flag: field for field in definitions.record(capability.input).fields}
    for flag, field in fields.items():
        negated = fields.get(flag[3:]) if flag.startswith("no-") else None
        if negated and PRIMITIVES["boolean"] in definitions.scope.members(negated.type):
            flags = Namespace(reader, "flag", "rename one, and keep its JSON name with 'wire'")
            for owner in (negated, field):
                flags.claim(f"--{flag}", owner.name, owner.position)
