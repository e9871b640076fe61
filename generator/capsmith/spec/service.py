"""Reads what a spec says of the service as a whole: its settings, permissions, roles and errors."""

import keyword
from collections.abc import Collection, Mapping

from capsmith.runtime.portable.errors import PROBLEM_MEMBERS
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar, names
from capsmith.spec.capabilities import OPEN_ACCESS
from capsmith.spec.credentials import read_auth
from capsmith.spec.definitions import Definitions
from capsmith.spec.model import Error, McpPrompts, Permission, Role, Service
from capsmith.spec.packages import read_packages
from capsmith.spec.placement import Placement
from capsmith.spec.python_names import python_error
from capsmith.spec.reader import Namespace, Reader, mapping_at
from capsmith.spec.routes import read_prefix

BUILT_IN_ERRORS = {
    code: Error(code=code, status=status, doc=doc, built_in=True)
    for code, status, doc in (
        ("invalid_input", 400, "The input does not fit its declaration."),
        ("unauthenticated", 401, "The token is missing or not valid."),
        ("forbidden", 403, "The caller may not do this."),
        ("not_found", 404, "There is nothing at this address."),
        ("method_not_allowed", 405, "This address does not take this method."),
        ("too_large", 413, "The request is larger than the limit."),
        ("internal", 500, "The service failed."),
    )
}


def read_service(reader: Reader, node: YamlMap, error_codes: Collection[str]) -> Service:
    name = node.get("name", "service")
    prefix = read_prefix(reader, node)
    handlers = node.get("handlers")
    if handlers and not all(w.isidentifier() and not keyword.iskeyword(w) for w in handlers.split(".")):
        reader.error(node.at("handlers"), "bad-name", f"Python cannot import a package called '{handlers}'")
    elif handlers and handlers.partition(".")[0] == names.package(name):
        message = f"'{names.package(name)}' is the generated package"
        reader.error(node.at("handlers"), "reserved-name", message, f"try '{names.snake(name)}.handlers'")
    pair = reader.subsection(node, "mcp_prompts", grammar.MCP_PROMPTS)
    prompts = McpPrompts(pair["list"], pair["get"]) if len(pair) == 2 else None
    return Service(
        name=name,
        version=node.get("version", "").strip(),
        summary=node.get("summary", "").strip(),
        doc=node.get("doc", "").strip(),
        prefix=prefix,
        handlers=handlers,
        url=node.get("url"),
        imported=node.get("imported", False),
        auth=read_auth(reader, node),
        errors=reader.references(node.get("errors"), "error", error_codes),
        sign_in=node.get("sign_in"),
        sign_out=node.get("sign_out"),
        mcp_prompts=prompts,
        packages=read_packages(reader, node, name),
        package=names.package(name),
        env_prefix=names.snake(name).upper(),
        position=node.position,
        positions=node.key_positions,
    )


def read_permissions(reader: Reader, node: YamlMap | None) -> dict[str, Permission]:
    permissions = {}
    for name, doc, position in reader.entries(node, "permission", grammar.PERMISSION_NAME):
        if name in OPEN_ACCESS:
            reader.error(position, "reserved-name", f"'{name}' is a kind of access", "rename the permission")
        doc = reader.value(doc, grammar.TEXT, position, f"the description of '{name}'")
        permissions[name] = Permission(name, (doc or "").strip(), position)
    return permissions


def read_roles(
    reader: Reader, node: YamlMap | None, permissions: Mapping[str, Permission]
) -> dict[str, Role]:
    roles = {}
    for name, listed, position in reader.entries(node, "role", grammar.ROLE_NAME):
        listed = reader.value(listed, grammar.NAMES, position, f"the role '{name}'")
        roles[name] = Role(name, reader.references(listed, "permission", permissions), position)
    return roles


def read_errors(
    reader: Reader, node: YamlMap | None, definitions: Definitions, placement: Placement
) -> dict[str, Error]:
    errors = dict(BUILT_IN_ERRORS)
    classes = Namespace(reader, "class name")
    for code, value, position in reader.entries(node, "error", grammar.ERROR_CODE):
        checked = reader.section(value, grammar.ERROR, position, f"the error '{code}'")
        if code in BUILT_IN_ERRORS or names.pascal(code) in map(names.pascal, BUILT_IN_ERRORS):
            hint = "remove it to use the built-in one, or choose a code such as 'book_not_found'"
            reader.error(position, "reserved-name", f"'{code}' is a built-in error", hint)
            continue
        classes.claim(python_error(code), code, position)
        record = None
        if checked.get("fields"):
            record = definitions.derived_name(f"{names.pascal(code)}Fields", position)
            structure = mapping_at(position, fields=checked["fields"])
            fields = definitions.add_record(record, structure, position, in_error=True).fields
            placement.headers(fields)
            for field in fields:
                if field.key in PROBLEM_MEMBERS:
                    message = f"'{field.key}' is a member of every problem document"
                    reader.error(field.position, "reserved-name", message, "rename the field")
                if checked.get("status") == 304 and field.location != "header":
                    placement.refuse(field, "an answer with status 304 has no body", "give it 'in: header'")
                elif field.location not in (None, "header"):
                    message = "an error's field is in its problem document, or in a header"
                    reader.error(field.positions["in"], "bad-binding", message)
        errors[code] = Error(
            code=code,
            status=checked.get("status", 500),
            doc=checked.get("doc", "").strip(),
            record=record,
            position=position,
            positions=checked.key_positions,
        )
    return errors
