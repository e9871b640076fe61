import json

from capsmith.runtime import Context
from kairo.declarations import check_declarations
from kairo.installation import installation_of
from kairo.model_answers import file_diagnostics, today
from kairo.registry.files import or_share_invalid
from kairo_api.errors import InvalidInput
from kairo_api.models import (
    RegistryCheckInput,
    RegistryCheckOutput,
    RegistryDiffInput,
    RegistryDiffOutput,
    RegistrySyncInput,
    RegistrySyncOutput,
    SyncChange,
)


def registry_check(ctx: Context, request: RegistryCheckInput) -> RegistryCheckOutput:
    files = or_share_invalid(check_declarations)
    return RegistryCheckOutput(
        prompts=len(files.prompts),
        features=len(files.features),
        placeholders=len(files.placeholders),
        settings=len(files.settings),
        model_policies=len(files.policies),
        tests=files.tests,
        diagnostics=file_diagnostics(files.warnings),
    )


def registry_diff(ctx: Context, request: RegistryDiffInput) -> RegistryDiffOutput:
    # Imported here, since a server needs nothing of Capsmith's build time.
    from capsmith.diff.revisions import NoSuchSide
    from kairo.review.report import printed, review_since

    try:
        review = or_share_invalid(
            lambda: review_since(request.revision, today(), merge_base=request.merge_base)
        )
    except NoSuchSide as error:
        raise InvalidInput.at("revision", str(error)) from None
    findings = json.loads(printed(review, "json"))["findings"]
    return RegistryDiffOutput(passed=review.passed, findings=findings, report=printed(review, request.format))


def registry_sync(ctx: Context, request: RegistrySyncInput) -> RegistrySyncOutput:
    # Imported here, since `check` needs no storage.
    from kairo.logs.audit import Origin
    from kairo.registry.sync import Snapshot, dry_run, sync

    installation, snapshot = installation_of(ctx), Snapshot.take()
    database, shared = installation.unprepared_database, installation.configured
    if request.dry_run:
        steps = dry_run(database, snapshot)
    else:
        steps = sync(database, Origin.of(ctx), snapshot, shared=shared, confirmed=request.yes)
    return RegistrySyncOutput(
        dry_run=request.dry_run,
        changes=[SyncChange.model_validate(step.summary()) for step in steps],
        diagnostics=file_diagnostics(snapshot.files.warnings),
    )
