from capsmith.runtime import Context
from kairo.installation import database_of
from kairo.registry.declared import page_of
from kairo_api.models import PlaceholdersListInput, PlaceholdersListOutput


def placeholders_list(ctx: Context, request: PlaceholdersListInput) -> PlaceholdersListOutput:
    # A placeholder is stored under its context kind and its key.
    prefix = f"{request.context_kind} " if request.context_kind else ""
    return PlaceholdersListOutput.model_validate(page_of(database_of(ctx), "placeholder", request, prefix))
