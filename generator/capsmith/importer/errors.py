"""The declared errors in a document that Capsmith wrote. Another API's errors are no problem documents."""

from dataclasses import dataclass

from capsmith.importer.drafts import Draft, Fields
from capsmith.importer.nodes import EXTENSION, Node, mapping, prose, text
from capsmith.importer.outputs import Outputs
from capsmith.importer.schemas import Schemas
from capsmith.importer.type_writer import TypeWriter
from capsmith.importer.yaml_writer import Block
from capsmith.runtime.portable.errors import PROBLEM_MEMBERS
from capsmith.spec import names


@dataclass(frozen=True, slots=True)
class Error:
    code: str
    node: Node
    draft: Draft

    @property
    def record_name(self) -> str:
        return f"{names.pascal(self.code)}Fields"

    def written(self, writer: TypeWriter) -> dict[str, object]:
        fields = writer.fields(self.draft, self.record_name)
        status = mapping(self.node, f"{EXTENSION}error").get("status")
        written = {"status": status, "doc": prose(self.node, "description"), "fields": fields}
        return (Block if fields else dict)((key, value) for key, value in written.items() if value)


def declared_errors(schemas: Schemas) -> list[Error]:
    components = mapping(schemas.document.root, "components")
    errors = []
    for name in mapping(components, "schemas") if schemas.document.is_own else ():
        node = schemas.component(name)
        identity = mapping(node, f"{EXTENSION}error")
        if identity and not identity.get("built_in"):
            code = text(identity, "code")
            record = schemas.drafts.record(schemas.read(node, sent=False)) or Fields()
            members = [member for member in record.members if member.wire not in PROBLEM_MEMBERS]
            members += Outputs(schemas).headers(mapping(mapping(components, "responses"), code))
            errors.append(Error(code, node, schemas.drafts.add(node, Fields(members))))
    return errors
