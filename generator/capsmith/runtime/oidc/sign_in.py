"""What the command line and the Cockpit ask a provider for, when a person signs in."""

from collections.abc import Iterable, Mapping
from typing import Any


def scopes_to_ask(endpoints: Mapping[str, Any], wanted: Iterable[str]) -> list[str]:
    known = endpoints.get("scopes_supported", ())
    return list(dict.fromkeys([*wanted, *(one for one in ("openid", "offline_access") if one in known)]))


def parameters_to_ask(endpoints: Mapping[str, Any], resource: str) -> dict[str, str | None]:
    """`resource` (RFC 8707), and the `prompt` without which OpenID Connect gives no refresh token."""
    # Entra ID takes the audience from the scopes and refuses most resources. Its consent needs an admin.
    if "msgraph_host" in endpoints:
        return {"resource": None, "prompt": None}
    offline = "offline_access" in endpoints.get("scopes_supported", ())
    return {"resource": resource, "prompt": "consent" if offline else None}


def no_client_message(issuer: str, redirect_uri: str, env_prefix: str) -> str:
    return (
        f"{issuer} does not let clients register themselves. Register a public client there with the "
        f"redirect URI {redirect_uri}, and set {env_prefix}_OIDC_CLIENT_ID on the server."
    )
