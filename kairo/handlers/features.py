from capsmith.runtime import Context
from kairo.identity.actors import acting_tenant
from kairo.installation import database_of
from kairo.registry.declared import page_of
from kairo.registry.features import with_state
from kairo_api.models import FeaturesListInput, FeaturesListOutput


def features_list(ctx: Context, request: FeaturesListInput) -> FeaturesListOutput:
    database, tenant = database_of(ctx), acting_tenant(ctx, request.tenant)
    page = page_of(database, "feature", request)
    page["items"] = with_state(database, page["items"], tenant)
    return FeaturesListOutput.model_validate(page)
