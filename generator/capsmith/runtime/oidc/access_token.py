"""From a token's claims to who may do what."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from capsmith.runtime.context import Caller
from capsmith.runtime.oidc.settings import Settings


class AccessToken:
    """One of the identity provider's. If it was refused, it has no claims."""

    def __init__(self, claims: Mapping[str, Any], settings: Settings) -> None:
        self.claims = claims
        self._settings = settings
        scopes = claims.get("scope") or claims.get("scp")
        self._scopes = settings.permissions.intersection(
            scopes.split() if isinstance(scopes, str) else _names(scopes)
        )

    def caller(self, tenant: str | None) -> Caller:
        """For a service without a `caller_from_claims` hook. `tenant` is the one that they chose."""
        holder = self._holder
        return _changed(holder, tenant=tenant) if tenant in holder.tenants else holder

    def narrow(self, caller: Caller) -> Caller:
        """Scopes never add a permission, since many providers grant any scope that is asked for."""
        held = frozenset(caller.permissions)
        if not self._scopes or held <= self._scopes:
            return caller
        return _changed(caller, permissions=held & self._scopes, out_of_scope=held - self._scopes)

    @cached_property
    def _holder(self) -> Caller:
        claims, settings = self.claims, self._settings
        roles = [name for path in settings.roles_claims for name in _names(_claim(claims, path))]
        permissions = frozenset[str]().union(*(settings.role_map.get(name, ()) for name in roles))
        client = next((claims[name] for name in ("client_id", "azp", "cid", "appid") if name in claims), None)
        if self._scopes and settings.trusted_clients.intersection(["*", *_names(client)]):
            permissions = settings.permissions
        tenants = tuple(_names(_claim(claims, settings.tenant_claim)))
        tenant = tenants[0] if len(tenants) == 1 else None
        return self.narrow(Caller(claims["sub"], tenant, permissions, tenants=tenants))


def _changed(caller: Caller, **fields: Any) -> Caller:
    """Not `replace`: a hook's subclass may have an `__init__` of its own."""
    other = copy.copy(caller)
    for name, value in fields.items():
        object.__setattr__(other, name, value)
    return other


def _claim(claims: Mapping[str, Any], path: str) -> Any:
    """A dot leads into an object, but may also be part of a name, as in `https://example.com/roles`."""
    if path in claims:
        return claims[path]
    for name, value in claims.items():
        if isinstance(value, dict) and path.startswith(f"{name}."):
            return _claim(value, path[len(name) + 1 :])
    return None


def _names(value: Any) -> list[str]:
    """Providers write one name, a list of them, or an object with the names as its keys."""
    values = value if isinstance(value, list | dict) else [value]
    return [str(one) for one in values if type(one) in (str, int) and one != ""]
