"""Errors, as responses that hold problem documents."""

from typing import Any

from capsmith.emit.json_schema import Schema, Schemas, described, extensions
from capsmith.emit.surfaces.openapi.content import PROBLEM_MEMBERS, SCHEMAS, headers
from capsmith.emit.surfaces.openapi.error_formats import with_error_format
from capsmith.runtime.portable.errors import ApiError
from capsmith.runtime.problems import MEDIA_TYPE, AnswerWithheld, DeadlineExceeded, InProgress, KeyReused
from capsmith.spec.model import Capability, Error, Spec

_FIELD_ERROR = {
    "type": "object",
    "properties": {
        "field": {"type": "string", "description": "A dotted path. Empty for the input as a whole."},
        "message": {"type": "string"},
    },
    "required": ["field", "message"],
}
_FIELD_ERRORS = {"properties": {"errors": {"type": "array", "items": _FIELD_ERROR}}, "required": ["errors"]}
_LATE: dict[type[ApiError], str] = {DeadlineExceeded: "The call did not finish in time."}
_OF_KEYS: dict[type[ApiError], str] = {one: one().detail for one in (InProgress, AnswerWithheld, KeyReused)}
# The dot keeps it apart from the spec's own errors.
BUILT_IN_RESPONSE = "Problem.built_in"


def raisable_anywhere(spec: Spec) -> list[Error]:
    """The refusals that a handler may raise without listing them."""
    return [error for error in spec.errors.values() if error.built_in and error.status < 500]


def possible_errors(spec: Spec, capability: Capability) -> list[Error]:
    """Those it declares, and those that the server may answer before or instead of the handler."""
    http = capability.http
    guarded = capability.access != "public" or capability.tenant_required
    built_in = {
        "invalid_input": True,
        "unauthenticated": guarded or capability.name == spec.service.sign_in,
        "forbidden": guarded,
        "not_found": bool(http.path_parameters),
        "too_large": http.wire.body is not None or http.wire.open,
        "internal": True,
    }
    codes = dict.fromkeys([*capability.errors, *(code for code, occurs in built_in.items() if occurs)])
    return [spec.errors[code] for code in codes]


class Problems:
    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas

    def responses(self, capability: Capability) -> dict[str, Any]:
        by_status: dict[int, list[Error]] = {}
        for error in possible_errors(self._schemas.spec, capability):
            by_status.setdefault(error.status, []).append(error)
        # A listed status hides the range below, so it names the built-in error that shares it.
        for error in raisable_anywhere(self._schemas.spec):
            if error not in by_status.get(error.status, [error]):
                by_status[error.status].append(error)
        listed: dict[str, Any] = {
            str(status): self.response(errors)
            if errors[1:] or capability.error_format
            else {"$ref": f"#/components/responses/{errors[0].code}"}
            for status, errors in sorted(by_status.items())
        }
        wire = capability.http.wire
        for own, about in ((_OF_KEYS if wire.idempotent else {}) | (_LATE if wire.timeout else {})).items():
            listed[str(own.status)] = self._of_the_server(own, about, by_status.get(own.status, []))
        listed = dict(sorted(listed.items()))
        if capability.error_format:
            listed["4XX"] = self.response(raisable_anywhere(self._schemas.spec))
            return with_error_format(listed, capability.error_format)
        return listed | {"4XX": {"$ref": f"#/components/responses/{BUILT_IN_RESPONSE}"}}

    def response(self, errors: list[Error]) -> dict[str, Any]:
        """The response for errors that share a status."""
        targets = {error.code: f"{SCHEMAS}Problem.{error.code}" for error in errors}
        choices = [{"$ref": target} for target in targets.values()]
        schema: Schema = choices[0]
        sent = headers(
            self._schemas,
            (f for e in errors for f in self._schemas.spec.error_fields(e) if f.location == "header"),
        )
        if len(errors) > 1:
            schema = {"oneOf": choices, "discriminator": {"propertyName": "code", "mapping": targets}}
            for header in sent.get("headers", {}).values():
                header["required"] = False
        return {
            "description": "\n\n".join(f"`{e.code}`: {e.doc}" if e.doc else f"`{e.code}`" for e in errors),
            **sent,
            **({} if errors[0].status == 304 else {"content": {MEDIA_TYPE: {"schema": schema}}}),
        }

    def _of_the_server(self, error: type[ApiError], about: str, declared: list[Error]) -> dict[str, Any]:
        """The response for an error that no spec declares, with the spec's errors of the same status."""
        code = {"code": {"type": "string", "const": error.code}}
        schema: Schema = {
            "type": "object",
            "properties": PROBLEM_MEMBERS | code,
            "required": [*PROBLEM_MEMBERS],
        }
        about, others = f"`{error.code}`: {about}", {}
        if declared:
            others = self.response(declared)
            schema = {"anyOf": [others["content"][MEDIA_TYPE]["schema"], schema]}
            about = f"{others['description']}\n\n{about}"
            for header in others.get("headers", {}).values():
                header["required"] = False
        return others | {"description": about, "content": {MEDIA_TYPE: {"schema": schema}}}

    def definitions(self, errors: list[Error]) -> dict[str, Schema]:
        # The dot keeps them apart from the spec's own types.
        return {f"Problem.{error.code}": self._definition(error) for error in errors}

    def _definition(self, error: Error) -> Schema:
        own = self._schemas.of_fields(
            field for field in self._schemas.spec.error_fields(error) if field.location != "header"
        )
        if error.code == "invalid_input":
            own = _FIELD_ERRORS
        fixed = {
            "status": {"type": "integer", "const": error.status},
            "code": {"type": "string", "const": error.code},
        }
        identity = {"code": error.code, "status": error.status} | (
            {"built_in": True} if error.built_in else {}
        )
        return {
            **described(error.doc, None),
            "type": "object",
            "properties": PROBLEM_MEMBERS | fixed | own["properties"],
            "required": [*PROBLEM_MEMBERS, *own.get("required", ())],
            **extensions(error=identity),
        }
