from capsmith.runtime import Context
from kairo.installation import installation_of
from kairo.model_answers import file_diagnostics
from kairo.registry.files import read_files, stamp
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
    from kairo.registry.sync import sync

    current, files = stamp(), read_files()
    database = installation_of(ctx).untouched_database
    steps = sync(database, Origin.of(ctx), files, stamp=current, dry_run=request.dry_run)
    return RegistrySyncOutput(
        dry_run=request.dry_run,
        changes=[SyncChange.model_validate(step.summary()) for step in steps],
        diagnostics=file_diagnostics(files.warnings),
    )
