"""Security requirements as `auth`, `access` and permissions."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from capsmith.importer.document import Document
from capsmith.importer.drafts import STRING, Member
from capsmith.importer.field_names import is_wire_name
from capsmith.importer.nodes import Node, location_of, mapping, mappings, prose, strings, text
from capsmith.importer.operations import Operation
from capsmith.importer.summaries import first_sentence
from capsmith.spec import grammar
from capsmith.spec.capabilities import OPEN_ACCESS
from capsmith.spec.model import Auth
from capsmith.spec.routes import FRAMING_HEADERS


class _Carrier(NamedTuple):
    """How a scheme's secret travels."""

    location: str
    name: str
    scheme: str = ""  # `bearer` or `basic`; otherwise the value is sent as it is given.


_BEARER = _Carrier("header", "Authorization", "bearer")


def is_header_name(name: str) -> bool:
    assert grammar.HEADER_NAME.pattern
    return bool(grammar.HEADER_NAME.pattern.fullmatch(name)) and name.lower() not in FRAMING_HEADERS


class Security:
    """The token travels by the scheme that most operations accept by itself. Any other secret is an input."""

    def __init__(self, document: Document, operations: Sequence[Operation], earlier: Auth | None) -> None:
        self._document = document
        listed = mapping(mapping(document.root, "components"), "securitySchemes")
        self._schemes = {name: document.follow(node) for name, node in listed.items()}
        # From 3.2 on, a requirement may name its scheme by a reference.
        for name in {name for one in operations for way in self._requirements(one) for name in way}:
            if name not in listed and "/" in name and (target := document.look_up(document.root, name)):
                self._schemes[name] = document.follow(target.value)
        self._carriers = {
            name: found for name, node in self._schemes.items() if (found := self._carrier(node))
        }
        ways = [[self._needs(way) for way in self._requirements(operation)] for operation in operations]
        uses = Counter(carrier for own in ways for carrier in dict.fromkeys(chain.from_iterable(own)))
        alone = Counter(way[0] for own in ways for way in own if len(way) == 1)
        ranked = sorted(uses, key=lambda one: (-alone[one], -uses[one])) or list(self._carriers.values())
        if earlier:
            kept = _Carrier("header", earlier.header, "" if earlier.scheme == "header" else earlier.scheme)
            ranked = [kept, *ranked] if alone[kept] else ranked
        self._token = next((carrier for carrier in ranked if carrier.location == "header"), _BEARER)
        self.permissions: dict[str, str] = {}
        self._guarded = not document.is_own and any(self.access(one) != "public" for one in operations)

    @property
    def roles(self) -> dict[str, list[str]]:
        """OpenAPI has none, but the mock's tokens need one."""
        return {"user": sorted(self.permissions)} if self._guarded else {}

    @property
    def auth(self) -> str | dict[str, str]:
        return self._token.scheme or {"header": self._token.name}

    def carries_token(self, header: str) -> bool:
        return header.lower() == self._token.name.lower()

    def access(self, operation: Operation) -> str:
        ways = self._requirements(operation)
        if not ways or not all(ways):
            return "authenticated" if not ways and self._has_token_parameter(operation) else "public"
        scopes = {frozenset(scope for name in way for scope in strings(way, name)) for way in ways}
        if len(scopes) > 1 or not (needed := sorted(scopes.pop())):
            return "authenticated"
        # A scope is often a URL, whose last step is its name.
        short = [re.sub(r"^https?://.*/(?=.)", "", scope) for scope in needed]
        name = re.sub("[^A-Za-z0-9.:/_-]+", "_", "_and_".join(short)).strip(".:/_-")[:100]
        if not name or name.startswith("x-") or name in OPEN_ACCESS:
            name = f"scope.{name}"
        self.permissions.setdefault(name, " ".join(map(self._scope_doc, needed)))
        return name

    def inputs(self, operation: Operation) -> list[Member]:
        """The secrets that the operation needs besides the token, in the way that needs fewest."""
        ways = [
            [c for c in self._needs(way) if c != self._token] for way in self._requirements(operation) if way
        ]
        members = []
        for carrier in min(ways, key=len, default=[]):
            message = f"a service has one token, so the {carrier.location} {carrier.name} becomes an input"
            scheme = next(self._schemes[name] for name, other in self._carriers.items() if other == carrier)
            self._document.warn(scheme, "credential", message)
            start = f", starting with `{carrier.scheme.title()} `" if carrier.scheme else ""
            members.append(
                Member(
                    wire=carrier.name,
                    type=STRING,
                    required=len(ways) == len(self._requirements(operation)) == 1,
                    doc=f"The credential{start}.",
                    location=carrier.location,
                    keys={"secret": True},
                )
            )
        return members

    def alternatives(self, operation: Operation) -> set[str]:
        """Each way to be admitted, in words that do not depend on what the document calls its schemes."""
        return {
            " with ".join(sorted(self._described(name, strings(way, name)) for name in way))
            for way in self._requirements(operation)
            if way
        }

    def _described(self, name: str, scopes: list[str]) -> str:
        scheme = self._schemes.get(name, {})
        kind, key, flows = text(scheme, "type"), text(scheme, "name"), mapping(scheme, "flows")
        if kind == "apiKey":
            location = location_of(scheme)
            kind = f"the {location} {key.lower() if location == 'header' else key}"
        holders = [scheme, *(mapping(flows, flow) for flow in flows)]
        urls = {text(holder, key) for holder in holders for key in holder if key.endswith("Url")}
        details = ", ".join([*sorted(urls), *sorted(scopes)])
        return (text(scheme, "scheme").lower() or kind or name) + (details and f" ({details})")

    def _has_token_parameter(self, operation: Operation) -> bool:
        return any(
            location_of(found) == "header"
            and self.carries_token(text(found, "name"))
            and found.get("required")
            for found in operation.parameters
        )

    def _requirements(self, operation: Operation) -> list[Node]:
        return mappings(operation.node if "security" in operation.node else self._document.root, "security")

    def _needs(self, way: Node) -> list[_Carrier]:
        return list(dict.fromkeys(self._carriers[name] for name in way if name in self._carriers))

    def _carrier(self, scheme: Node) -> _Carrier | None:
        kind, name, location = text(scheme, "type"), text(scheme, "name"), location_of(scheme)
        word = text(scheme, "scheme").lower() if kind == "http" else "bearer"
        if kind in ("http", "oauth2", "openIdConnect"):
            return _Carrier("header", "Authorization", word if word in ("bearer", "basic") else "")
        if location == "cookie":
            return _Carrier("header", "Cookie")
        if (location == "header" and is_header_name(name)) or (location == "query" and is_wire_name(name)):
            return _Carrier(location, name)
        self._document.warn(scheme, "credential", "this scheme is left to the HTTP client that you pass in")
        return None

    def _scope_doc(self, scope: str) -> str:
        for scheme in self._schemes.values():
            for flow in (flows := mapping(scheme, "flows")):
                if doc := first_sentence(prose(mapping(mapping(flows, flow), "scopes"), scope)):
                    return doc
        return first_sentence(f"The scope {scope}")
