"""Which values of a setting a caller may change. Lists say so, and the changes check the same."""

from functools import cached_property

from sqlalchemy import select

from capsmith.runtime import Context
from kairo.registry.features import SWITCHES, portal_switches
from kairo.registry.setting_changes import Slot
from kairo.registry.settings import EVERYONE, Layer
from kairo.setting_keys import REGISTRY_SYNC, switched_by
from kairo.storage.database import Reader
from kairo.storage.tables import config_entries

GLOBAL = "kairo.config.global.manage"
_MANAGE = "kairo.config.registry.manage"


class Rights:
    """Of a caller who acts for this tenant, or for none."""

    def __init__(self, ctx: Context, reader: Reader, tenant: str | None) -> None:
        self._permissions = ctx.caller.permissions
        self._reader = reader
        self.tenant = tenant

    def may_set(self, slot: Slot) -> bool:
        only_global = slot.key == REGISTRY_SYNC and slot.tenant is not None
        return self._reaches(slot) and not only_global and not self.overruled(slot, Slot(slot.key, None))

    def may_remove(self, slot: Slot) -> bool:
        return self._reaches(slot) and not self.overruled(slot)

    def overruled(self, *slots: Slot) -> bool:
        """Whether a portal admin has switched a feature in one of these slots, and wins over the caller."""
        if GLOBAL in self._permissions or switched_by(slots[0].key) is None:
            return False
        return not self._portal_slots.isdisjoint(slots)

    def _reaches(self, slot: Slot) -> bool:
        return _MANAGE in self._permissions and (slot.tenant is not None or GLOBAL in self._permissions)

    @cached_property
    def _portal_slots(self) -> set[Slot]:
        entries = config_entries.c
        query = select(entries.key, entries.tenant).where(
            SWITCHES,
            entries.tenant.in_([EVERYONE, self.tenant or EVERYONE]),
            entries.layer.in_([Layer.GLOBAL.value, Layer.TENANT.value]),
            entries.by_portal_admin,
        )
        slots = [Slot(row["key"], row["tenant"] or None) for row in self._reader.rows(query)]
        binding = set(portal_switches(self._reader, {slot.key for slot in slots}))
        return {slot for slot in slots if slot.key in binding}
