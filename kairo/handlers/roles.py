from capsmith.runtime import Context
from kairo.installation import database_of
from kairo.registry.declared import declared, page_of
from kairo_api.models import RolesListInput, RolesListOutput


def roles_list(ctx: Context, request: RolesListInput) -> RolesListOutput:
    database = database_of(ctx)
    permissions = {document["name"]: document for document in declared(database, "permission")}
    page = page_of(database, "role", request)
    for role in page["items"]:
        role["permissions"] = [permissions[name] for name in role["permissions"] if name in permissions]
    return RolesListOutput.model_validate(page)
