import os
from pathlib import Path

from capsmith.runtime import Context
from kairo.folder import PROMPTS, own_folder
from kairo.registry.files import or_share_invalid
from kairo_api.errors import ImportIncomplete, InvalidInput
from kairo_api.models import ImportedPrompt, PromptsImportInput, PromptsImportOutput


def prompts_import(ctx: Context, request: PromptsImportInput) -> PromptsImportOutput:
    # Imported here, since a server never needs Jinja.
    from kairo.importing.prompt_files import write_prompts
    from kairo.importing.translation import Translation
    from kairo.model_answers import file_diagnostics, first_error

    path = Path(os.path.expanduser(request.path))
    if not os.path.exists(path):
        raise InvalidInput.at("path", f"There is no file or folder {path}.")
    share = Path(os.path.expanduser(request.into)) if request.into else own_folder() or Path()
    translation = Translation(path).read()
    if not translation.prompts and not translation.diagnostics:
        raise InvalidInput.at("path", f"{path} holds no .json, .prompt or .prompty file.")
    rows = or_share_invalid(
        lambda: write_prompts(
            translation.prompts, share, overwrite=request.overwrite, dry_run=request.dry_run
        )
    )
    for prompt in translation.prompts:
        if Path(prompt.source.path).resolve().is_relative_to((share / PROMPTS).resolve()):
            prompt.differs(1, f"move this file out of {PROMPTS}/, where it fails `registry check`")
    of_prompts = (one for prompt in translation.prompts for one in prompt.source.diagnostics)
    found = sorted({*translation.diagnostics, *of_prompts})
    prompts = [ImportedPrompt.model_validate(row) for row in rows]
    if any(one.severity == "error" for one in found):
        verb = "would be" if request.dry_run else "were"
        count = f"{len(rows)} of {len(translation.prompts)} prompts {verb} imported."
        raise ImportIncomplete(
            f"{count} {first_error(found)}", prompts=prompts, diagnostics=file_diagnostics(found)
        )
    return PromptsImportOutput(dry_run=request.dry_run, prompts=prompts, diagnostics=file_diagnostics(found))
