from collections.abc import Iterator

from capsmith.runtime import Context
from kairo.identity.access import sees_all_tenants, served_tenant
from kairo.installation import database_of
from kairo.registry.declared import page_of
from kairo.registry.features import tenant_switches, with_state
from kairo.registry.setting_changes import Slot
from kairo.registry.setting_rights import Rights
from kairo.storage.database import Row
from kairo_api.models import FeaturesListInput, FeaturesListOutput


def features_list(ctx: Context, request: FeaturesListInput) -> FeaturesListOutput:
    database, tenant = database_of(ctx), served_tenant(ctx, request.tenant)
    if sees_all_tenants(ctx, tenant):

        def with_tenants(features: list[Row]) -> Iterator[Row]:
            switches = tenant_switches(database, features, request.subject)
            return (one | {"tenants": own} for one, own in zip(features, switches, strict=True))

        page = page_of(database, "feature", request, expand=with_tenants)
    else:
        page = page_of(database, "feature", request)
    page["items"] = with_state(database, page["items"], tenant, request.subject)
    rights = Rights(ctx, database, tenant)
    for feature in page["items"]:
        feature["can_switch"] = rights.may_set(Slot(feature["setting"], tenant))
    return FeaturesListOutput.model_validate(page)
