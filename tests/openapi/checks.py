"""Loaded by Schemathesis. Two of its checks are wrapped, to allow answers that are right by design."""

import json
import os
import re
from urllib.parse import unquote

import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import positive_data_acceptance

STAND_INS = json.loads(os.environ.get("FUZZ_STAND_INS", "{}"))
# Rules that no schema here can state, by the field that they refuse and words of their message.
BEYOND_SCHEMAS = {
    "cursor": "cursor",
    "email": "In lower case",
    "Idempotency-Key": "printable ASCII|double quotes",
    "models": "not both",
    "scope": "whole registry",
    "tenant": "belongs to no tenant",
    "value": "must be|not declared",  # A setting's value is any JSON, and must suit its key.
    "version": "With answers",
}


@schemathesis.check
def valid_input_is_accepted(ctx, response, case):
    if response.status_code == 422:  # An error that the operation declares, about what is stored.
        return None
    if (
        response.status_code == 400
        and (errors := response.json().get("errors"))
        and all(map(_beyond_schemas, errors))
    ):
        return None
    return positive_data_acceptance(ctx, response, case)


def _beyond_schemas(error):
    return error["field"] in BEYOND_SCHEMAS and re.search(BEYOND_SCHEMAS[error["field"]], error["message"])


@schemathesis.check
def the_server_does_not_fail(ctx, response, case):
    if response.status_code == 501 and response.json()["code"] == "mode_not_implemented":
        return None
    return not_a_server_error(ctx, response, case)


@schemathesis.hook
def before_call(ctx, case, kwargs):
    """Ids are learnt from answers, and removing the caller would turn the rest of the run into refusals."""
    for name, value in (case.path_parameters or {}).items():
        case.path_parameters[name] = STAND_INS.get(unquote(str(value)), value)


@schemathesis.hook
def before_load_schema(ctx, document):
    """Schemathesis reads `format: int64` as a bound. In the spec language, a `format` is only a hint."""
    for schema in document["components"]["schemas"].values():
        for member in schema.get("properties", {}).values():
            if member.get("format") == "int64":
                del member["format"]
