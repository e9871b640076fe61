"""Loaded by Schemathesis, through SCHEMATHESIS_HOOKS."""

import schemathesis
from schemathesis.specs.openapi.checks import positive_data_acceptance


@schemathesis.check
def positive_data_acceptance_but_for_cursors(ctx, response, case):
    """No schema can say that a cursor must be one that the server gave out."""
    if response.status_code == 400 and [error["field"] for error in response.json()["errors"]] == ["cursor"]:
        return None
    return positive_data_acceptance(ctx, response, case)
