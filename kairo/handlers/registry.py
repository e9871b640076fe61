from contextlib import nullcontext

from capsmith.runtime import Context
from kairo.installation import installation_of
from kairo.model_answers import file_diagnostics
from kairo.registry.files import read_files
from kairo_api.models import (
    RegistryCheckInput,
    RegistryCheckOutput,
    RegistrySyncInput,
    RegistrySyncOutput,
    SyncChange,
)


def registry_check(ctx: Context, request: RegistryCheckInput) -> RegistryCheckOutput:
    files = read_files(strictly=True)
    return RegistryCheckOutput(
        prompts=len(files.prompts),
        features=len(files.features),
        placeholders=len(files.placeholders),
        settings=len(files.settings),
        model_policies=len(files.policies),
        diagnostics=file_diagnostics(files.warnings),
    )


def registry_sync(ctx: Context, request: RegistrySyncInput) -> RegistrySyncOutput:
    # Imported here, since `check` needs no storage.
    from kairo.logs.audit import Origin
    from kairo.registry.sync import Snapshot, sync

    installation, snapshot = installation_of(ctx), Snapshot.take()
    database = installation.untouched_database
    with database.for_rehearsal() if request.dry_run else nullcontext(database) as target:
        steps = sync(
            target,
            Origin.of(ctx),
            snapshot,
            shared=installation.configured,
            confirmed=request.yes,
            dry_run=request.dry_run,
        )
    return RegistrySyncOutput(
        dry_run=request.dry_run,
        changes=[SyncChange.model_validate(step.summary()) for step in steps],
        diagnostics=file_diagnostics(snapshot.files.warnings),
    )
