"""Checking JWT access tokens, by RFC 9068 and with room for providers that are older than it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any

import jwt

from capsmith.runtime.log import logger
from capsmith.runtime.oidc.access_token import AccessToken
from capsmith.runtime.oidc.issuer import Issuer
from capsmith.runtime.oidc.settings import Settings
from capsmith.runtime.problems import IssuerUnavailable
from capsmith.runtime.service import Service

_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
# Seconds that the issuer's clock may be ahead of ours. Expiry gets no such grace: clients renew early.
_CLOCK_SKEW = 60
_MOST_REMEMBERED = 10_000
_ONLY_IN_ID_TOKENS = {"nonce", "at_hash", "c_hash", "s_hash"}
_ONLY_IN_ACCESS_TOKENS = {"scope", "scp", "client_id", "cid", "appid"}


class Verifier:
    def __init__(self, service: Service) -> None:
        self.settings = settings = Settings.of(service)
        self.issuer = Issuer(settings.issuer)
        # An MCP client asks for a token for the URL that it calls.
        below = [
            f"{one.rstrip('/')}{end}" for one in settings.audiences if "://" in one for end in ("", "/mcp")
        ]
        self._audiences = [*settings.audiences, *below]
        # A signature costs more than all the rest of a call, so it is checked once for each set of keys.
        self._verified: dict[str, AccessToken] = {}
        self._verified_by = self.issuer.keys

    async def verify(self, token: str) -> AccessToken | None:
        """None if it does not name this issuer: it may be the service's own. Raises `IssuerUnavailable`."""
        self.issuer.keep_fresh()
        known = self._verified.get(token)
        if known and self._verified_by is self.issuer.keys and time.time() < known.claims["exp"]:
            return known
        if token.count(".") != 2:
            return None
        try:
            unverified = jwt.decode_complete(token, options={"verify_signature": False})
        except (jwt.PyJWTError, ValueError):
            return None
        if unverified["payload"].get("iss") != self.issuer.url:
            return None
        try:
            claims = await self._claims(token, unverified["header"])
        except (jwt.PyJWTError, TypeError, ValueError, OverflowError) as reason:
            logger.info("a token of %s was refused: %s", self.issuer.url, reason)
            return AccessToken({}, self.settings)
        if len(self._verified) >= _MOST_REMEMBERED:
            self._verified.clear()
        known = self._verified[token] = AccessToken(claims, self.settings)
        return known

    async def _claims(self, token: str, header: dict[str, Any]) -> Mapping[str, Any]:
        if header.get("alg") not in _ALGORITHMS:
            raise jwt.InvalidAlgorithmError("It is not signed with an asymmetric algorithm")
        claims = self._decode(token, header)
        if claims is None:
            await self.issuer.fetch_now()
            if not self.issuer.keys:
                raise IssuerUnavailable()
            claims = self._decode(token, header)
        if claims is None:
            raise jwt.InvalidSignatureError("None of the issuer's keys signed it")
        if time.time() >= claims["exp"]:
            raise jwt.ExpiredSignatureError("It has expired")
        if not claims["sub"]:
            raise jwt.MissingRequiredClaimError("sub")
        if not self._is_access_token(header, claims):
            raise jwt.InvalidTokenError("It is not an access token")
        if "cnf" in claims:
            raise jwt.InvalidTokenError("It is bound to a client's key, and so is no bearer token")
        return MappingProxyType(claims)

    def _decode(self, token: str, header: dict[str, Any]) -> dict[str, Any] | None:
        """None unless one of the keys at hand signed it."""
        keys, algorithm = self.issuer.keys, header["alg"]
        if self._verified_by is not keys:
            self._verified, self._verified_by = {}, keys
        for key in keys:
            if header.get("kid") in (None, key.get("kid")) and key.get("alg", algorithm) == algorithm:
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    return jwt.decode(
                        token,
                        jwt.PyJWK(key, algorithm),
                        [algorithm],
                        {"require": ["exp", "sub"]},
                        audience=self._audiences,
                        issuer=self.issuer.url,
                        leeway=_CLOCK_SKEW,
                    )
        return None

    def _is_access_token(self, header: dict[str, Any], claims: dict[str, Any]) -> bool:
        """An ID token has a client's id as its audience, so it gets this far where that is ours too."""
        kind = str(header.get("typ", "jwt")).lower().removeprefix("application/")
        if kind != "jwt":
            return kind == "at+jwt"
        if stated := claims.get("token_use") or claims.get("typ"):  # Cognito's and Keycloak's own marks.
            return stated in ("access", "Bearer")
        if claims.keys() & _ONLY_IN_ID_TOKENS:
            return False
        if claims.keys() & _ONLY_IN_ACCESS_TOKENS:
            return True
        if {"tid", "ver"} <= claims.keys():  # Entra ID's ID tokens have `roles` too, but never `azp`.
            return "azp" in claims
        named = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        if self.settings.client_id in named or claims.get("azp") in named:
            return False
        return any(":" in one for one in named) or "azp" in claims or "roles" in claims
