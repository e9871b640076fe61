"""The catalogue, routing and mistakes in files, in the API's terms."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from capsmith.source.diagnostics import Diagnostic, InvalidSource
from kairo.catalogue import facts, routing
from kairo.model_files import LiveFile, Parsed
from kairo_api.errors import CatalogueInvalid
from kairo_api.models import FileDiagnostic, Vendor


def today() -> date:
    return datetime.now(UTC).date()


def in_force(file: LiveFile[Parsed]) -> tuple[Parsed, list[Diagnostic]]:
    try:
        return file.current()
    except InvalidSource as error:
        found = without_folders(error.diagnostics)
        raise CatalogueInvalid(first_error(found), diagnostics=file_diagnostics(found)) from None


def without_folders(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """For answers that any member may get, who need not learn the server's paths."""
    return [replace(found, path=os.path.basename(found.path)) for found in diagnostics]


def first_error(diagnostics: Iterable[Diagnostic]) -> str:
    first, *others = (found for found in diagnostics if found.severity == "error")
    more = f" (and {len(others)} more)" if others else ""
    return f"{first.path}:{first.position.line}: {first.message}{more}"


def mistake_warnings(mistakes: list[Diagnostic]) -> tuple[str, ...]:
    if not mistakes:
        return ()
    return (
        f"A file has a mistake, so its last good content is used. {first_error(without_folders(mistakes))}",
    )


def routing_fields(
    catalogue: facts.Catalogue, result: routing.Routing, as_of: date, warnings: Sequence[str]
) -> dict[str, Any]:
    ages = (model.source.age(as_of) for model in catalogue.models if model.source)
    # Plain data: a model made here would be checked and copied again by each that holds it.
    return {
        "selected": result.selected and model_fields(result.selected, as_of),
        "reason": result.reason,
        "warnings": [*result.warnings, *warnings],
        "fallbacks": [model_fields(model, as_of) for model in result.fallbacks],
        "excluded": [exclusion._asdict() for exclusion in result.excluded],
        "as_of": as_of,
        **_present(oldest_facts_days=max(ages, default=None)),
    }


def model_fields(model: facts.Model, as_of: date) -> dict[str, Any]:
    source = model.source
    return _present(
        id=model.id,
        vendor=model.vendor,
        native_id=model.native_id,
        aliases=list(model.aliases),
        status=model.status,
        retires_on=model.retires_on,
        capabilities=list(model.capabilities),
        context_window=model.context_window,
        max_input=model.max_input,
        max_output=model.max_output,
        source=source and {"reference": source.reference, "checked": source.checked},
        age_days=source and source.age(as_of),
        note=model.note,
    )


def vendor_answer(vendor: facts.Vendor) -> Vendor:
    variable = vendor.credential_env
    # Searching the names keeps the value unread; `variable in os.environ` would fetch it.
    present = variable and variable in iter(os.environ)
    return Vendor(
        id=vendor.id,
        title=vendor.title,
        inference=vendor.inference,
        **_present(credential_env=variable, credential_present=present),
    )


def file_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[FileDiagnostic]:
    return [
        FileDiagnostic(
            severity=found.severity,
            code=found.code,
            message=found.message,
            file=found.path,
            line=found.position.line,
            column=found.position.column,
            **_present(hint=found.hint or None),
        )
        for found in diagnostics
    ]


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
