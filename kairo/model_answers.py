"""The catalogue in force, in the API's terms. A file is read again once it has changed."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from capsmith.source.diagnostics import Diagnostic, InvalidSource, Source
from kairo.catalogue import facts, routing
from kairo.catalogue.policies import Policy, read_policies
from kairo.catalogue.reader import read_catalogue
from kairo.folder import VARIABLE, share_files
from kairo_api.errors import CatalogueInvalid
from kairo_api.models import FileDiagnostic, Routing, Vendor

Parsed = TypeVar("Parsed")


def today() -> date:
    return datetime.now(UTC).date()


def current_catalogue() -> facts.Catalogue:
    return _current("models", read_catalogue)


def routing_for_policy(key: str) -> Routing:
    policy = _current("model_policies", read_policies).get(key)
    return _policy_answer(current_catalogue(), key, policy, today())


def routing_fields(catalogue: facts.Catalogue, result: routing.Routing, as_of: date) -> dict[str, Any]:
    ages = (model.source.age(as_of) for model in catalogue.models if model.source)
    # Plain data: a model made here would be checked and copied again by each that holds it.
    return {
        "selected": result.selected and model_fields(result.selected, as_of),
        "reason": result.reason,
        "warnings": result.warnings,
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


@lru_cache(maxsize=256)
def _policy_answer(catalogue: facts.Catalogue, key: str, policy: Policy | None, as_of: date) -> Routing:
    undeclared = routing.Routing(None, f"The model policy '{key}' is not declared.", [], [], [])
    result = policy.route(catalogue, as_of) if policy else undeclared
    return Routing.model_validate(routing_fields(catalogue, result, as_of))


def _current(name: str, read: Callable[[Source], Parsed]) -> Parsed:
    setting = os.environ.get(VARIABLE, "")
    try:
        path = _path(name, setting, _stamp(os.path.expanduser(setting.strip())))
        parsed: Parsed = _parsed(path, read, _stamp(path))
    except InvalidSource as error:
        first, *others = error.diagnostics
        detail = f"{first.path}:{first.position.line}: {first.message}"
        detail += f" (and {len(others)} more)" if others else ""
        raise CatalogueInvalid(detail, diagnostics=file_diagnostics(error.diagnostics)) from None
    return parsed


def _stamp(path: str | Path) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()  # Reading it will say what is wrong.
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=4)
def _path(name: str, setting: str, folder_stamp: tuple[int, ...]) -> Path:
    return share_files(prompts=False)[name].path


@lru_cache(maxsize=4)
def _parsed(path: Path, read: Callable[[Source], Any], stamp: tuple[int, ...]) -> Any:
    source = Source.read(path)
    parsed = read(source)
    source.raise_if_failed()
    return parsed
