"""The identity provider in the served OpenAPI document. The generated one cannot know a deployment's."""

from typing import Any

_SCHEME = "oidc"


def with_provider(document: dict[str, Any], issuer: str) -> dict[str, Any]:
    """Offers it beside the token. An operation already names its permission, which is the scope."""
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    document["components"]["securitySchemes"][_SCHEME] = {"type": "openIdConnect", "openIdConnectUrl": url}
    for item in document["paths"].values():
        for operation in (*item.values(), *item.get("x-oai-additionalOperations", {}).values()):
            needs = operation.get("security", []) if isinstance(operation, dict) else []
            needs += [{_SCHEME: one["token"]} for one in needs if one.keys() == {"token"}]
    return document
