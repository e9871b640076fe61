from capsmith.runtime import Context
from kairo.identity.access import actor_of
from kairo.installation import database_of
from kairo.registry.declared import declared
from kairo.registry.features import with_state
from kairo.storage.database import Row
from kairo_api import ROLES
from kairo_api.models import Entitlements, FeatureState, MeEntitlementsInput


def me_entitlements(ctx: Context, request: MeEntitlementsInput) -> Entitlements:
    actor, database = actor_of(ctx), database_of(ctx)
    features = declared(database, "feature")

    def states(tenant: str | None) -> Row:
        return {
            state["key"]: {name: state[name] for name in fields if name in state}
            for state in with_state(database, features, tenant)
        }

    fields = tuple(FeatureState.model_fields)
    by_tenant = {tenant: states(tenant) for tenant in {None, actor.tenant}}

    def entitlement(role: str | None, tenant: str | None) -> Row:
        """Without a role, everything that the caller holds."""
        return {
            "capabilities": sorted(ROLES[role] if role else actor.permissions),
            "features": by_tenant[tenant],
        }

    account = {"id": actor.id, "email": actor.subject, "name": actor.name, "role": actor.portal_role}
    tenant = {"id": actor.tenant, "name": actor.tenant_name, "role": actor.tenant_role}
    return Entitlements.model_validate(
        {
            **entitlement(None, actor.tenant),
            "enforcement": "probe",
            "account": account | entitlement(actor.portal_role, None),
            "tenant": tenant | entitlement(actor.tenant_role, actor.tenant) if actor.tenant else None,
        }
    )
