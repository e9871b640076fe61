"""Swagger 2.0 in the terms of OpenAPI 3. Nothing moves, so that references and positions stay valid."""

from typing import Any

from capsmith.importer.nodes import Amended, Node, location_of, mapping, strings, text, walk
from capsmith.runtime.portable.media import essence

_JSON, _FORM, _MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


def upgrade_root(root: dict[str, Any]) -> None:
    schemes = {
        name: _security_scheme(scheme)
        for name, scheme in mapping(root, "securityDefinitions").items()
        if isinstance(scheme, dict)
    }
    root["components"] = {"schemas": mapping(root, "definitions"), "securitySchemes": schemes}
    root["servers"] = _servers(root, root)
    # Azure lists the paths that have a query apart.
    root["paths"] = {**mapping(root, "paths"), **mapping(root, "x-ms-paths")}


def upgrade_discriminators(file_root: Any) -> None:
    for node in walk(file_root):
        if isinstance(node.get("discriminator"), str) and isinstance(node, dict):
            node["discriminator"] = {"propertyName": node["discriminator"]}


def upgrade_operation(
    root: Node, node: Node, parameters: list[Node], responses: dict[str, Node]
) -> tuple[Node, list[Node]]:
    """The operation with `requestBody` and `content`, and those of its parameters that are not the body."""
    consumes, produces = (strings(node if key in node else root, key) for key in ("consumes", "produces"))
    changes: dict[str, Any] = {
        "responses": {
            status: _response(response, produces, strings(node, "produces") if status == "200" else [])
            for status, response in responses.items()
        }
    }
    if bodies := [one for one in parameters if location_of(one) == "body"]:
        offer = Amended(bodies[-1], {})
        changes["requestBody"] = Amended(offer, {"content": dict.fromkeys(consumes or [_JSON], offer)})
    elif fields := [one for one in parameters if location_of(one) == "formdata"]:
        changes["requestBody"] = _form(fields, consumes)
    if "schemes" in node:
        changes["servers"] = _servers(root, node)
    others = [one for one in parameters if location_of(one) not in ("body", "formdata")]
    return Amended(node, changes), [Amended(one, _style(one)) for one in others]


def _servers(root: Node, holder: Node) -> list[Node]:
    host, path = text(root, "host").strip().rstrip("/"), "/" + text(root, "basePath").strip().strip("/")
    schemes = [scheme.lower() for scheme in strings(holder, "schemes")]
    if host and "://" not in host:
        host = f"{'http' if 'http' in schemes and 'https' not in schemes else 'https'}://{host}"
    return [{"url": host + path}]


def _security_scheme(scheme: Node) -> Node:
    if text(scheme, "type") == "basic":
        return Amended(scheme, {"type": "http", "scheme": "basic"})
    if text(scheme, "type") == "oauth2":
        return Amended(scheme, {"flows": {text(scheme, "flow"): scheme}})
    return scheme


def _style(parameter: Node) -> dict[str, Any]:
    if text(parameter, "type") != "array":
        return {}
    written = text(parameter, "collectionFormat")
    usual = "simple" if location_of(parameter) in ("path", "header") else "form"
    return {"style": _STYLES.get(written, usual), "explode": written == "multi"}


def _form(fields: list[Node], consumes: list[str]) -> Node:
    named = {text(field, "name"): field for field in fields}
    required = [name for name, field in named.items() if field.get("required") is True]
    declared = set(map(essence, consumes))
    has_file = any("file" in (text(one, "type"), text(mapping(one, "items"), "type")) for one in fields)
    media_type = _MULTIPART if has_file or declared & {_FORM, _MULTIPART} == {_MULTIPART} else _FORM
    offer = {
        "schema": {"type": "object", "properties": named, "required": required},
        "encoding": {name: Amended(one, _style(one)) for name, one in named.items() if _style(one)},
    }
    return Amended(
        fields[0], {"required": bool(required), "content": {media_type: Amended(fields[0], offer)}}
    )


def _response(response: Node, produces: list[str], stated: list[str]) -> Node:
    """No `schema` means no body, unless an example or the operation's own `produces` says otherwise."""
    examples = mapping(response, "examples")
    if "schema" in response:
        names = produces or [_JSON]
    else:
        names = list(examples) or ([] if any("json" in name or "*" in name for name in stated) else stated)
    content = {
        name: Amended(response, {"examples": {name: {"value": examples[name]}} if name in examples else {}})
        for name in names
    }
    return Amended(response, {"content": content})
