"""One snapshot of the registry, and what it gives to a call. A change on the server makes a new one."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from kairo.evaluation.releases import ACTIVE, Rollout, Selection, select_version
from kairo.kernel import Prompt
from kairo.kernel.shortcut import Shortcut
from kairo_sdk import errors

_FORMAT = 1
_MAX_PLANS = 100_000

_compiled = lru_cache(20_000)(Prompt)


class Outcome(NamedTuple):
    """What the execution log says of a render, besides its time."""

    key: str
    tenant: str | None
    label: str | None = None
    version: int | None = None
    selected_by: str | None = None
    arm: str | None = None
    error: str | None = None


@dataclass(slots=True, eq=False)
class Plan:
    """All that is the same for each render of one version, chosen in one way."""

    outcome: Outcome
    selection: Selection
    prompt: Prompt
    shortcut: Shortcut
    context: dict[str, Any]
    described: dict[str, Any]
    model: dict[str, Any] | None
    rollout: Rollout | None = None
    stable: int = 0


class State:
    def __init__(self, snapshot: Any) -> None:
        """Raises `ValueError` for what is no snapshot."""
        try:
            if snapshot["format"] != _FORMAT:
                raise ValueError("it needs a newer kairo_sdk")
            self._context, self._own = snapshot["context"], snapshot["own"]
            self._any_tenant, self._tenants = snapshot["any_tenant"], snapshot["tenants"]
            self._prompts, self._models = snapshot["prompts"], snapshot["models"]
            self._tenant = self._context["tenant_id"]
        except (TypeError, KeyError):
            raise ValueError("it is no snapshot of Kairo's") from None
        # By key, label and tenant as they were asked for. For a side of a roll-out, by a plan and the side.
        self.plans: dict[tuple[Any, ...], Plan] = {}

    def tenant(self, asked: str | None) -> str | None:
        """The tenant that a call is for."""
        if asked is None or asked == self._tenant:
            own: str | None = self._tenant
            return own
        if self._tenant is not None:
            raise errors.Forbidden(f"You act for the tenant {self._tenant}, and cannot reach another.")
        if self._any_tenant is None:
            raise errors.Forbidden("Naming a tenant needs the permission kairo.tenant.serve.")
        if asked not in self._tenants:
            raise errors.TenantNotFound(f"No tenant has the id {asked!r}.")
        return asked

    def values(self, part: str, tenant: str | None) -> Mapping[str, Any]:
        """The `features`, the `settings` or the `defaults` that apply to a tenant."""
        if self._own[part] is None:
            raise errors.Forbidden(f"This token may not read {part}.")
        if tenant == self._tenant:
            own: dict[str, Any] = self._own[part]
            return own
        return ChainMap(self._tenants[tenant][part], self._any_tenant[part])

    def plan(self, key: str, label: str | None, asked: str | None) -> Plan:
        """If it has a `rollout`, then `side` gives the plan to render by."""
        tenant = self.tenant(asked)
        if tenant != self._tenant and self._tenants[tenant]["status"] != "active":
            raise errors.TenantSuspended(f"{tenant} is suspended.")
        if key not in self._prompts:
            near = get_close_matches(str(key), self._prompts, 1, 0.8) if len(self._prompts) < 1000 else ()
            hint = "".join(f": did you mean '{one}'?" for one in near) or "."
            raise errors.PromptNotFound(f"No prompt has the key {key!r}{hint}")
        release = self._prompts[key]["releases"].get(ACTIVE if label is None else label)
        if release is None or label == ACTIVE:
            raise errors.LabelNotFound(f"{key} has no label {label}.")
        if self._prompts[key]["status"] == "archived":
            raise errors.PromptArchived(f"{key} is archived, since its file was removed.")
        stable, pinned = release["version"], release["pins"].get(tenant)
        rollout = release["rollout"] and Rollout(*(release["rollout"][name] for name in Rollout._fields))
        selection = select_version(key, label, stable, pinned, rollout, None, tenant)
        plan = self._plan(key, label, tenant, selection)
        if selection.arm:
            plan.rollout, plan.stable = rollout, stable
        self.plans[key, label, asked] = plan
        return plan

    def side(self, plan: Plan, subject: str) -> Plan:
        key, tenant, label = plan.outcome[:3]
        selection = select_version(key, label, plan.stable, None, plan.rollout, subject, tenant)
        if (found := self.plans.get((plan, selection))) is None:
            found = self.plans[plan, selection] = self._plan(key, label, tenant, selection)
        return found

    def _plan(self, key: str, label: str | None, tenant: str | None, selection: Selection) -> Plan:
        if len(self.plans) > _MAX_PLANS:
            self.plans.clear()
        described, context = self._prompts[key], self._context
        if tenant != self._tenant:
            context = context | {"tenant_id": tenant, "tenant_name": self._tenants[tenant]["name"]}
        content = described["versions"][str(selection.version)]
        prompt = _compiled(content, self.values("defaults", tenant)["execution_mode"])
        model = self._models.get(prompt.model_policy_key)
        outcome = Outcome(key, tenant, label, *selection)
        return Plan(outcome, selection, prompt, prompt.shortcut, context, described, model)
