"""The OpenAPI 3.1 document. Its `x-capsmith-*` keywords let `capsmith import` recover the spec."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from capsmith.emit.json_schema import Schema, Schemas, extensions
from capsmith.emit.rendering import json_text, sparse
from capsmith.emit.surfaces.openapi.content import SCHEMAS
from capsmith.emit.surfaces.openapi.operations import operation
from capsmith.emit.surfaces.openapi.problems import (
    BUILT_IN_RESPONSE,
    Problems,
    possible_errors,
    raisable_anywhere,
)
from capsmith.emit.surfaces.openapi.webhooks import webhooks
from capsmith.spec.model import Capability, Error, Named, Spec, TypeRef
from capsmith.spec.routes import OPENAPI_METHODS, PLACEHOLDER


def emit(spec: Spec) -> dict[str, str]:
    return {"openapi.json": json_text(document(spec))}


def document(spec: Spec) -> dict[str, Any]:
    service = spec.service
    capabilities = spec.on("http")
    schemas = Schemas(spec, SCHEMAS)
    problems = Problems(schemas)
    paths: dict[str, dict[str, Any]] = {}
    # OpenAPI allows no two paths that differ only in the names of their parameters, so the first one's stay.
    spellings: dict[str, str] = {}
    taken: set[tuple[str, str]] = set()
    for capability in capabilities:
        http = capability.http
        path = spellings.setdefault(PLACEHOLDER.sub("{}", http.labelled_target), http.labelled_target)
        if (http.method, path) in taken:  # Only the patterns of their parameters tell the two apart.
            path = f"{path.partition('#')[0]}#{capability.name}"
        taken.add((http.method, path))
        item, described = paths.setdefault(path, {}), operation(schemas, problems, capability, path)
        if http.method in OPENAPI_METHODS:
            item[http.method.lower()] = described
        else:
            item.setdefault("x-oai-additionalOperations", {})[http.method] = described
    codes = {error.code for capability in capabilities for error in possible_errors(spec, capability)}
    errors = [error for error in spec.errors.values() if error.code in codes or error.built_in]
    groups = {capability.group for capability in capabilities}
    return {
        "openapi": "3.1.0",
        "info": sparse(
            title=service.name, version=service.version, summary=service.summary, description=service.doc
        ),
        **sparse(servers=service.url and [{"url": service.url}]),
        "tags": [
            sparse(name=g.name, description=g.summary) for g in spec.groups.values() if g.name in groups
        ],
        "paths": paths,
        **sparse(webhooks=webhooks(schemas)),
        "components": {
            "schemas": schemas.definitions(_types_in_use(spec, capabilities, errors))
            | problems.definitions(errors),
            "responses": {error.code: problems.response([error]) for error in errors}
            | {BUILT_IN_RESPONSE: problems.response(raisable_anywhere(spec))},
            "securitySchemes": {
                name: _security_scheme(*carrier) for name, carrier in service.auth.carriers.items()
            },
        },
        **extensions(
            service=sparse(
                name=service.name,
                prefix=service.prefix,
                errors=service.errors,
                sign_in=service.sign_in,
                sign_out=service.sign_out,
                mcp_prompts=service.mcp_prompts and asdict(service.mcp_prompts),
            ),
            permissions={permission.name: permission.doc for permission in spec.permissions.values()},
            roles={role.name: role.permissions for role in spec.roles.values()},
        ),
    }


def _types_in_use(spec: Spec, capabilities: list[Capability], errors: list[Error]) -> Iterator[TypeRef]:
    for capability in capabilities:
        if capability.output:
            yield capability.output
        record = spec.record(capability.input)
        yield from (field.type for field in record.fields) if record.inline else [Named(record.name)]
    yield from (event.payload for event in spec.events.values())
    yield from (field.type for error in errors for field in spec.error_fields(error))


def _security_scheme(scheme: str, name: str) -> Schema:
    if scheme in ("header", "query"):
        return {"type": "apiKey", "in": scheme, "name": name}
    return {"type": "http", "scheme": scheme}
