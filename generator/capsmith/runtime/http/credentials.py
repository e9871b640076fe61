"""A request's named credentials, or its key in the query, read as the caller's token."""

from urllib.parse import parse_qsl, unquote_plus

from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.portable.credentials import TOKEN
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.service import Service, read_secret


def take_token(exchange: Exchange, service: Service, operation: Operation) -> str | None:
    """The first complete set, joined by colons. Its keys leave the query, of whose input they are no part."""
    query = exchange.scope["query_string"].decode("latin-1")
    keys = {key for scheme, key in service.credentials.values() if scheme == "query"}
    others = [pair for pair in query.split("&") if unquote_plus(pair.partition("=")[0]) not in keys]
    exchange.scope["query_string"] = "&".join(others).encode("latin-1")
    in_query = dict(parse_qsl(query))
    found = {
        name: in_query.get(key) if scheme == "query" else read_secret(scheme, exchange.header(key.lower()))
        for name, (scheme, key) in service.credentials.items()
    }
    token = found[TOKEN] = found.get(TOKEN) or service.token_from(exchange.header)
    complete = next((names for names in operation.security if all(map(found.get, names))), None)
    return ":".join(found[name] or "" for name in complete) if complete else token
