"""The phases of an import: read the operations, repair and simplify their types, write the spec."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from capsmith.importer import repairs, simplification, tagged_unions
from capsmith.importer.capabilities import Capabilities, Purpose
from capsmith.importer.capability_names import tag_groups
from capsmith.importer.document import Document
from capsmith.importer.drafts import Choices, Draft, Drafts, Fields
from capsmith.importer.errors import declared_errors
from capsmith.importer.events import Events, Webhook
from capsmith.importer.nodes import EXTENSION, Node, mapping, mappings, prose, text, walk
from capsmith.importer.operations import Operation, read_operations, url_and_prefix
from capsmith.importer.schemas import Schemas
from capsmith.importer.security import Security
from capsmith.importer.stable_names import Earlier
from capsmith.importer.summaries import first_sentence, summary_and_doc
from capsmith.importer.type_writer import TypeWriter
from capsmith.importer.yaml_writer import Block, Spaced, yaml_text
from capsmith.source.diagnostics import Diagnostic, InvalidSource
from capsmith.spec import names, parse_spec
from capsmith.spec.model import NamedType, Spec

_LONGEST_NAME = 24  # It comes before each MCP tool's name.


@dataclass(frozen=True, slots=True)
class Imported:
    text: str
    spec: Spec
    warnings: list[Diagnostic]  # About the document, in its order.
    document: Document
    security: Security
    operations: Mapping[str, Operation]  # By the name of each capability.
    schemas: Mapping[str, Node]  # By the name of each type.
    webhooks: Mapping[str, Webhook]  # By the name of each event.


def import_openapi(path: Path, name: str | None = None) -> Imported:
    """Raises `InvalidSource` if the document cannot be used. By default its title names the service."""
    return convert(Document(path), name)


def convert(
    document: Document, name: str | None = None, earlier: Earlier | None = None, purpose: Purpose = "spec"
) -> Imported:
    operations = list(read_operations(document))
    url, added, shared = url_and_prefix(document, operations)
    schemas = Schemas(document)
    security = Security(document, operations, earlier.spec.service.auth if earlier else None)
    capabilities = Capabilities(schemas, security, operations, shared, earlier, purpose)
    events = Events(schemas, earlier.spec.events if earlier else {}, for_review=purpose != "spec")
    if not operations and not events.webhooks:
        raise document.fatal(document.root, "no-operations", "this document has no operations under 'paths'")
    errors = declared_errors(schemas)
    document.raise_if_failed()

    roots = capabilities.roots | events.roots | {error.draft: error.record_name for error in errors}

    def earlier_types() -> Mapping[Draft, NamedType]:
        pairs = (*capabilities.earlier_roots(), *events.earlier_roots())
        return earlier.types(schemas.drafts, pairs) if earlier else {}

    _repair(schemas.drafts, list(roots))
    if purpose == "spec" and not document.is_own:
        _merge(schemas.drafts, list(roots), earlier_types())
    elif not document.is_own:
        # Equal inline schemas stay apart in a review, so that a change to one renames neither.
        simplification.merge_readings(schemas.drafts, list(roots))
    type_names = {draft: old.name for draft, old in earlier_types().items() if not old.inline}
    writer = TypeWriter(schemas.drafts, roots, type_names)
    # A review compares the documents' own schemes, whatever they are called.
    secrets = security.settings if purpose == "spec" else {"auth": security.settings["auth"]}
    settings = {"prefix": added + shared, "url": url, **secrets}
    service = _service(document, name or (earlier.spec.service.name if earlier else None), settings)
    written = capabilities.written(writer, service["name"], added + shared)
    written_errors = Block({error.code: error.written(writer) for error in errors})
    written_events = events.written(writer)
    sections = {
        "capsmith": 1,
        "service": service,
        "groups": _groups(document, operations, list(capabilities.operations)),
        "permissions": Block(
            mapping(document.root, f"{EXTENSION}permissions") or sorted(security.permissions.items())
        ),
        "roles": Block(mapping(document.root, f"{EXTENSION}roles") or security.roles),
        "types": writer.types(),
        "errors": written_errors,
        "events": written_events,
    }
    spec_text = yaml_text(
        Spaced({key: section for key, section in sections.items() if section} | {"capabilities": written})
    )
    spec = _loaded(document, spec_text)
    return Imported(
        spec_text,
        spec,
        document.diagnostics,
        document,
        security,
        capabilities.operations,
        writer.nodes,
        events.webhooks,
    )


def _repair(drafts: Drafts, roots: Sequence[Draft]) -> None:
    exact = drafts.document.is_own
    repairs.untangle_aliases(drafts, drafts.reached(roots))
    tagged_unions.tag_unions(drafts, roots)
    simplification.dissolve_aliases(drafts, roots)
    if not exact:
        reached = drafts.reached(roots)
        repairs.end_endless_records(drafts, reached)
        repairs.settle_defaults(drafts, reached)


def _merge(drafts: Drafts, roots: Sequence[Draft], earlier: Mapping[Draft, NamedType]) -> None:
    simplification.merge_repeats(drafts, roots, Choices, earlier)
    simplification.merge_readings(drafts, roots)
    simplification.merge_repeats(drafts, roots, Fields, earlier)


def _service(document: Document, name: str | None, settings: dict[str, Any]) -> Block:
    info, own = mapping(document.root, "info"), mapping(document.root, f"{EXTENSION}service")
    title = " ".join(prose(info, "title").split())
    words = [w for w in names.words(re.sub(r"(?i)\b(open|rest )?api\b", "", title)) if w[0].isalpha()]
    short = textwrap.shorten(
        " ".join(word[:_LONGEST_NAME] for word in words[:3]), _LONGEST_NAME, placeholder=""
    )
    service = {
        "name": name or text(own, "name") or short.replace(" ", "-") or "service",
        "version": " ".join(prose(info, "version").split()) or "0.1.0",
        **summary_and_doc(prose(info, "summary") or title, prose(info, "description"), "An imported API."),
    }
    settings = settings | {"imported": not document.is_own}
    hooks = {key: own.get(key) for key in ("errors", "sign_in", "sign_out", "mcp_prompts")}
    return Block((key, value) for key, value in (service | settings | hooks).items() if value)


def _groups(document: Document, operations: Sequence[Operation], capabilities: Sequence[str]) -> Block:
    summaries, known = {}, tag_groups(document, operations)
    for tag in mappings(document.root, "tags"):
        name, doc = text(tag, "name"), prose(tag, "description") or prose(tag, "summary")
        summaries[name if document.is_own else known.get(name)] = (
            doc if document.is_own else first_sentence(doc)
        )
    groups = dict.fromkeys(name.partition(".")[0] for name in capabilities)
    return Block((group, summaries[group]) for group in groups if summaries.get(group))


def _loaded(document: Document, spec_text: str) -> Spec:
    """Nothing is written that `generate` would refuse."""
    try:
        return parse_spec(spec_text, "the new spec")
    except InvalidSource as error:
        if deep := next((found for found in error.diagnostics if found.code == "too-deep"), None):
            raise document.fatal(document.root, "too-deep", deep.message) from None
        extended = any(key.startswith(EXTENSION) for node in walk(document.root) for key in node)
        cause = "check its x-capsmith keys" if extended else "this is a fault in Capsmith"
        failure = document.fatal(
            document.root, "not-importable", f"the spec made from this is not valid: {cause}"
        )
        raise InvalidSource([*failure.diagnostics, *error.diagnostics]) from None
