"""The `<SERVICE>_OIDC_*` settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from capsmith.runtime.portable.hosts import is_secure
from capsmith.runtime.service import Service, SetupError, nonempty_env

_SCOPE = re.compile(r"[!#-\[\]-~]+")  # RFC 6749, section 3.3.


@dataclass(frozen=True)
class Settings:
    issuer: str
    audiences: tuple[str, ...]
    roles_claims: tuple[str, ...]
    tenant_claim: str
    role_map: Mapping[str, frozenset[str]]  # The permissions that each value of a roles claim gives.
    trusted_clients: frozenset[str]  # Their scopes count without a role. `*` stands for every client.
    client_id: str | None  # The public client of the command line and the Cockpit.
    scopes: tuple[str, ...]  # What clients are told to ask for.
    permissions: frozenset[str]

    @classmethod
    def of(cls, service: Service) -> "Settings":
        prefix = f"{service.env_prefix}_OIDC_"

        def listed(name: str) -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, (nonempty_env(prefix + name) or "").split(","))))

        issuer, audiences = service.setting("OIDC_ISSUER"), listed("AUDIENCE")
        if not (issuer and audiences):
            raise SetupError(f"set both {prefix}ISSUER and {prefix}AUDIENCE, or neither")
        if service.auth != "bearer":
            raise SetupError(
                f"{prefix}ISSUER needs bearer tokens, but the spec's service.auth is another kind"
            )
        if not is_secure(issuer) or re.search(r"[?#@\s]|/\.well-known/", issuer):
            raise SetupError(
                f"{prefix}ISSUER must be the provider's https:// URL, as its tokens have it in `iss`; "
                "http:// is for loopback only"
            )
        scopes = " ".join(listed("SCOPES")).split() or sorted(frozenset().union(*service.roles.values()))
        if not all(map(_SCOPE.fullmatch, scopes)):
            raise SetupError(f"{prefix}SCOPES must be scopes with spaces between them")
        if {one.lower() for one in listed("TRUST_SCOPES")} & {"1", "true", "yes", "on"}:
            raise SetupError(f"{prefix}TRUST_SCOPES lists the ids of clients, or is * for all of them")
        return cls(
            issuer,
            audiences,
            listed("ROLES_CLAIM") or ("roles",),
            nonempty_env(f"{prefix}TENANT_CLAIM") or "tenant",
            _role_map(service, listed("ROLE_MAP")) or service.roles,
            frozenset(listed("TRUST_SCOPES")),
            service.setting("OIDC_CLIENT_ID"),
            # Some providers refuse a request that has no scope.
            tuple(scopes or sorted(service.permissions) or ["openid"]),
            service.permissions,
        )


def _role_map(service: Service, entries: tuple[str, ...]) -> dict[str, frozenset[str]]:
    permissions: dict[str, frozenset[str]] = {}
    for entry in entries:
        group, _, role = (part.strip() for part in entry.rpartition("="))
        if not group or role not in service.roles:
            roles = ", ".join(service.roles) or "the spec has none"
            raise SetupError(
                f"{entry!r} in {service.env_prefix}_OIDC_ROLE_MAP is not GROUP=ROLE (roles: {roles})"
            )
        permissions[group] = permissions.get(group, frozenset()) | service.roles[role]
    return permissions
