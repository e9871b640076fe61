"""From text to model: parse, resolve, validate, bind. Each goes on past a mistake, to find the others."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from capsmith.source.diagnostics import Position, Source
from capsmith.source.gc_pause import gc_paused
from capsmith.source.yaml import YamlMap, load_yaml
from capsmith.spec import grammar
from capsmith.spec.binding import Binder
from capsmith.spec.capabilities import Capabilities
from capsmith.spec.clashes import check_clashes
from capsmith.spec.definitions import Definitions
from capsmith.spec.events import read_events
from capsmith.spec.file_tree import FileTree
from capsmith.spec.graph import Mentions, assign_groups, check_depth, check_finite, find_mentions
from capsmith.spec.hints import check_hints
from capsmith.spec.hooks import check_hooks
from capsmith.spec.includes import add_included
from capsmith.spec.literals import Literals
from capsmith.spec.model import Acceptance, Capability, Group, Spec
from capsmith.spec.placement import Placement
from capsmith.spec.reader import Reader
from capsmith.spec.scope import Scope
from capsmith.spec.service import BUILT_IN_ERRORS, read_errors, read_permissions, read_roles, read_service


def load_spec(path: Path | str, tree: FileTree | None = None) -> Spec:
    """Read a spec file. Raises `InvalidSource` with every problem in it."""
    return read_spec(Source.read(Path(path)), tree=tree)


def parse_spec(text: str, path: Path | str = "spec.yaml") -> Spec:
    """Like `load_spec`, for text. The path names it in diagnostics, and is where `include` starts."""
    return read_spec(Source(text.removeprefix("\ufeff"), str(path)))


@gc_paused()
def read_spec(source: Source, path: Path | None = None, tree: FileTree | None = None) -> Spec:
    """`path` is the source's place in the tree, if that is not what it is called."""
    reader = Reader(source)
    root = _parse(reader, source)
    if root.get("include"):
        add_included(reader, source, root, path or Path(source.path), tree or FileTree())
    draft, definitions = _resolve(reader, root, source.path)
    mentions = _validate(reader, draft, definitions)
    source.raise_if_failed()
    check_hints(reader, draft)  # These follow types, which must be sound by now.
    source.raise_if_failed()
    return replace(_bind(draft, mentions), warnings=tuple(source.diagnostics))


def _parse(reader: Reader, source: Source) -> YamlMap:
    document = load_yaml(source)
    if document is None:
        hint = "'capsmith init' writes a first spec"
        raise source.fatal(Position(), "not-a-spec", "the file is empty", hint)
    keys = document.keys() if isinstance(document, YamlMap) else set()
    if "capsmith" not in keys and keys & {"openapi", "swagger"}:
        hint = "'capsmith import' turns it into a spec"
        raise source.fatal(document.position, "not-a-spec", "this is an OpenAPI document", hint)
    form = grammar.INCLUDING if "include" in keys and document["include"] else grammar.SPEC
    return reader.section(document, form, Position(), "the spec")


def _resolve(reader: Reader, root: YamlMap, path: str) -> tuple[Spec, Definitions]:
    """Read each section after those that it refers to. A capability gets its HTTP binding as it is read."""
    settings = YamlMap()
    if "service" in root:
        settings = reader.section(root["service"], grammar.SERVICE, root.at_key("service"), "the service")
    service = read_service(reader, settings, [*BUILT_IN_ERRORS, *root.get("errors", ())])
    permissions = read_permissions(reader, root.get("permissions"))
    roles = read_roles(reader, root.get("roles"), permissions)
    definitions = Definitions(reader, Scope(reader, root.get("types")))
    placement = Placement(reader, definitions, service.auth)
    errors = read_errors(reader, root.get("errors"), definitions, placement)
    binder = Binder(reader, definitions, placement)
    tenant = settings.get("tenant", "optional")
    read = Capabilities(reader, definitions, binder, service, permissions, errors, tenant).read
    capabilities = {
        name: read(name, value, position)
        for name, value, position in reader.entries(
            root.get("capabilities"), "capability", grammar.CAPABILITY_NAME
        )
    }
    return Spec(
        path=path,
        service=service,
        permissions=permissions,
        roles=roles,
        types=definitions.types,
        errors=errors,
        capabilities=capabilities,
        groups=_groups(reader, root.get("groups"), capabilities),
        events=read_events(reader, root.get("events"), definitions),
        acceptances=_acceptances(reader, root.get("accept")),
        positions=root.key_positions,
    ), definitions


def _validate(reader: Reader, draft: Spec, definitions: Definitions) -> Mentions:
    """The checks that need every declaration."""
    Literals(reader, definitions).settle_defaults()
    check_finite(reader, definitions)
    mentions = find_mentions(definitions.types)
    check_depth(reader, definitions.types, mentions)
    check_clashes(reader, definitions, draft.capabilities.values())
    check_hooks(reader, definitions, draft.service, draft.capabilities)
    return mentions


def _bind(draft: Spec, mentions: Mentions) -> Spec:
    """Give each type its module."""
    types = assign_groups(draft.types, mentions, draft.capabilities.values(), draft.errors.values())
    return replace(draft, types=types)


def _acceptances(reader: Reader, node: YamlMap | None) -> dict[str, Acceptance]:
    acceptances = {}
    for finding, reason, position in reader.entries(node, "finding", grammar.FINDING_ID):
        words = reason.split() if isinstance(reason, str) else []
        if not words:
            reader.error(
                position, "bad-value", "an accepted finding needs a reason", "say why the change is meant"
            )
        acceptances[finding] = Acceptance(finding, " ".join(words), position)
    return acceptances


def _groups(reader: Reader, node: YamlMap | None, capabilities: Mapping[str, Capability]) -> dict[str, Group]:
    members: dict[str, list[Capability]] = {}
    for capability in capabilities.values():
        members.setdefault(capability.group, []).append(capability)
    summaries = {}
    for name, summary, position in reader.entries(node, "group", grammar.NAME):
        if name not in members:
            reader.unknown(position, "group", name, members)
        summaries[name] = reader.value(summary, grammar.LINE, position, f"the summary of '{name}'")
    return {
        name: Group(
            name=name,
            summary=(summaries.get(name) or "").strip(),
            capabilities=tuple(listed),
        )
        for name, listed in members.items()
    }
