"""The phases of an import: read the operations, repair and tidy their types, write the spec."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from capsmith.importer import paths, repairs, tagging, tidying
from capsmith.importer.capabilities import Capabilities
from capsmith.importer.capability_names import tag_groups
from capsmith.importer.document import Document
from capsmith.importer.drafts import Choices, Draft, Drafts, Fields
from capsmith.importer.errors import declared_errors
from capsmith.importer.nodes import EXTENSION, mapping, mappings, prose, text
from capsmith.importer.prose import first_sentence, summary_and_doc
from capsmith.importer.schemas import Schemas
from capsmith.importer.security import Security
from capsmith.importer.type_writer import TypeWriter
from capsmith.importer.yaml_text import Block, Spaced, yaml_text
from capsmith.source.diagnostics import Diagnostic, InvalidSource
from capsmith.spec import names, parse_spec
from capsmith.spec.model import Spec


@dataclass(frozen=True, slots=True)
class Imported:
    text: str
    spec: Spec
    warnings: list[Diagnostic]  # About the document, in its order.


def import_openapi(path: Path, name: str | None = None) -> Imported:
    """Raises `InvalidSource` if the document cannot be used. By default its title names the service."""
    document = Document(path)
    operations = list(paths.operations(document))
    if not operations:
        raise document.fatal(document.root, "no-operations", "this document has no operations under 'paths'")
    url, added, shared = paths.url_and_prefix(document, operations)
    schemas, security = Schemas(document), Security(document, operations)
    capabilities = Capabilities(schemas, security, operations, shared)
    errors = declared_errors(schemas)
    document.raise_if_failed()

    roots = capabilities.roots | {error.draft: error.record_name for error in errors}
    _refine(schemas.drafts, list(roots))
    writer = TypeWriter(schemas.drafts, roots)
    written = capabilities.written(writer, added + shared)
    written_errors = Block({error.code: error.written(writer) for error in errors})
    settings = {"prefix": added + shared, "url": url, "auth": security.auth != "bearer" and security.auth}
    sections = {
        "capsmith": 1,
        "service": _service(document, name, settings),
        "groups": _groups(document, operations, capabilities.names),
        "permissions": Block(
            mapping(document.root, f"{EXTENSION}permissions") or sorted(security.permissions.items())
        ),
        "roles": Block(mapping(document.root, f"{EXTENSION}roles") or security.roles),
        "types": writer.types(),
        "errors": written_errors,
        "capabilities": written,
    }
    spec_text = yaml_text(Spaced((key, section) for key, section in sections.items() if section))
    return Imported(spec_text, _loaded(document, spec_text), document.diagnostics)


def _refine(drafts: Drafts, roots: Sequence[Draft]) -> None:
    exact = drafts.document.is_own
    repairs.untangle_aliases(drafts, drafts.reached(roots))
    tagging.tag_unions(drafts, roots)
    tidying.dissolve_aliases(drafts, roots)
    if not exact:
        repairs.end_endless_records(drafts, drafts.reached(roots))
        repairs.settle_defaults(drafts, drafts.reached(roots))
        tidying.merge_repeats(drafts, roots, Choices)
        tidying.merge_readings(drafts, roots)
        tidying.merge_repeats(drafts, roots, Fields)


def _service(document: Document, name: str | None, settings: dict[str, Any]) -> Block:
    info, own = mapping(document.root, "info"), mapping(document.root, f"{EXTENSION}service")
    title = " ".join(prose(info, "title").split())
    words = [w for w in names.words(re.sub(r"(?i)\b(open|rest )?api\b", "", title)) if w[0].isalpha()]
    service = {
        "name": name or text(own, "name") or "-".join(words[:3])[:60].rstrip("-") or "service",
        "version": " ".join(prose(info, "version").split()) or "0.1.0",
        **summary_and_doc(prose(info, "summary") or title, prose(info, "description"), "An imported API."),
    }
    hooks = {key: own.get(key) for key in ("errors", "sign_in", "sign_out", "mcp_prompts")}
    return Block((key, value) for key, value in (service | settings | hooks).items() if value)


def _groups(document: Document, operations: Sequence[paths.Operation], capabilities: Sequence[str]) -> Block:
    summaries, known = {}, tag_groups(operations)
    for tag in mappings(document.root, "tags"):
        name, doc = text(tag, "name"), prose(tag, "description")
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
        cause = (
            "its x-capsmith keys may have been edited" if document.is_own else "this is a fault in Capsmith"
        )
        failure = document.fatal(
            document.root, "not-importable", f"the spec made from this is not valid: {cause}"
        )
        raise InvalidSource([*failure.diagnostics, *error.diagnostics]) from None
