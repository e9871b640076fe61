"""Reads how a service's secrets travel, and which of them each capability takes."""

from collections.abc import Collection

from capsmith.runtime.portable.credentials import TOKEN, Carrier
from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec import grammar
from capsmith.spec.model import Auth, Security
from capsmith.spec.reader import Reader

_BEARER = ("bearer", "Authorization")


def read_auth(reader: Reader, service: YamlMap) -> Auth:
    token = _carrier(reader, service.get("auth", "bearer"), service.at("auth"), "'auth'")
    in_query = token[0] == "query"
    credentials = {TOKEN: token} if in_query else {}
    for name, value, position in reader.entries(service.get("credentials"), "credential", grammar.ERROR_CODE):
        if name == TOKEN:
            reader.error(
                position, "reserved-name", "'auth' says how the token travels", "rename the credential"
            )
        elif value := reader.value(value, grammar.CARRIER, position, f"the credential '{name}'"):
            credentials[name] = _carrier(reader, value, position, f"the credential '{name}'")
    security = read_security(reader, service, credentials)
    scheme, header = _BEARER if in_query else token
    return Auth(scheme, header, credentials, security or ())


def _carrier(reader: Reader, declared: object, position: Position, subject: str) -> Carrier:
    if isinstance(declared, str):
        return reader.value(declared, grammar.AUTH_SCHEME, position, subject) or "bearer", "Authorization"
    scheme = "query" if isinstance(declared, YamlMap) and "query" in declared else "header"
    form = grammar.QUERY_AUTH if scheme == "query" else grammar.HEADER_AUTH
    return scheme, reader.section(declared, form, position, subject).get(scheme, "")


def read_security(reader: Reader, node: YamlMap, credentials: Collection[str]) -> Security | None:
    """Each set of credentials that admits a caller: None if it is not stated, and empty for the token."""
    if (listed := node.get("security")) is None:
        return None
    known = dict.fromkeys((TOKEN, *credentials))
    sets = []
    for names, position in zip(listed, listed.positions, strict=True):
        if isinstance(names, YamlList) and names:
            sets.append(tuple(reader.references(names, "credential", known)))
        elif not isinstance(names, str):
            hint = "write [token, [app_id, app_key]] for the token, or else both of the others"
            reader.error(position, "bad-value", "each of 'security' is a name or a list of names", hint)
        elif names in known:
            sets.append((names,))
        else:
            reader.unknown(position, "credential", names, known)
    return () if sets == [(TOKEN,)] else tuple(sets)
