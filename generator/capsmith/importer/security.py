"""Security requirements as `auth`, `access` and permissions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from capsmith.importer.document import Document
from capsmith.importer.field_names import is_wire_name, plain_name
from capsmith.importer.nodes import EXTENSION, Node, location_of, mapping, mappings, prose, strings, text
from capsmith.importer.operations import Operation
from capsmith.importer.summaries import first_sentence
from capsmith.importer.yaml_writer import Block
from capsmith.runtime.portable.credentials import TOKEN, Carrier
from capsmith.spec import grammar, names
from capsmith.spec.capabilities import OPEN_ACCESS
from capsmith.spec.model import Auth
from capsmith.spec.model import Security as Sets
from capsmith.spec.routes import FRAMING_HEADERS


class _Carrier(NamedTuple):
    """How a scheme's secret travels."""

    location: str
    name: str
    scheme: str = ""  # `bearer` or `basic`; otherwise the value is sent as it is given.

    @property
    def written(self) -> str | dict[str, str]:
        return self.scheme or {self.location: self.name}

    @property
    def settled(self) -> Carrier:
        """As the model of a spec has it."""
        return self.scheme or self.location, self.name

    def is_at(self, location: str, name: str) -> bool:
        same = name.lower() == self.name.lower() if location == "header" else name == self.name
        return same and location == self.location


_BEARER = _Carrier("header", "Authorization", "bearer")
_KEY_NAME = re.compile(r"(?i).*(api|app|auth|access|subscription|security|client)[-_]?(key|token|secret)")
_VAGUE_KEY_NAME = re.compile(r"(?i)(x-)?(key|token|secret)")
_KEY_DOC = re.compile(r"(?i)\bauth(entic|ori[sz]|\b)|\b(api|access|application)[-_ ]?(key|token)")


def _is_key(name: str, doc: str) -> bool:
    """A plain `key` or `token` may be data, so its description decides."""
    return bool(_KEY_NAME.fullmatch(name) or (_VAGUE_KEY_NAME.fullmatch(name) and _KEY_DOC.search(doc)))


def _written(sets: Sets) -> list[str | list[str]]:
    return [one[0] if len(one) == 1 else list(one) for one in sets]


def is_header_name(name: str) -> bool:
    return grammar.HEADER_NAME.admits(name) and name.lower() not in FRAMING_HEADERS


class Security:
    """The token travels by the scheme that most operations accept by itself. Any other secret gets a name."""

    def __init__(self, document: Document, operations: Sequence[Operation], earlier: Auth | None) -> None:
        self._document = document
        self.permissions: dict[str, str] = {}
        listed = mapping(mapping(document.root, "components"), "securitySchemes")
        self._schemes = {name: document.follow(node) for name, node in listed.items()}
        # From 3.2 on, a requirement may name its scheme by a reference.
        for name in {name for one in operations for way in self._requirements(one) for name in way}:
            if name not in listed and "/" in name and (target := document.look_up(document.root, name)):
                self._schemes[name] = document.follow(target.value)
        found = {name: self._carrier(node) for name, node in self._schemes.items()}
        self._carriers = {name: carrier for name, carrier in found.items() if carrier}
        self._undeclared = {} if document.is_own else self._undeclared_keys(operations)
        self._carriers = self._undeclared | self._carriers
        ways = {operation: self._ways(operation) for operation in operations}
        uses = Counter(one for own in ways.values() for one in dict.fromkeys(chain.from_iterable(own)))
        self._token = self._pick_token(ways.values(), uses, earlier)
        self._names = self._name_others(self._carriers.values() if document.is_own else uses, earlier)
        guarded = (one for one in operations if self._is_guarded(one))
        usual = Counter(map(self._sets, guarded)).most_common(1)
        self._usual = usual[0][0] if usual else ()
        self._guarded = not document.is_own and any(self.access(one) != "public" for one in operations)

    @property
    def roles(self) -> dict[str, list[str]]:
        """OpenAPI has none, but the mock's tokens need one."""
        return {"user": sorted(self.permissions)} if self._guarded else {}

    @property
    def settings(self) -> dict[str, Any]:
        """The service's `auth`, `credentials` and `security`."""
        return {
            "auth": self._token != _BEARER and self._token.written,
            "credentials": Block((name, one.written) for one, name in self._names.items() if name != TOKEN),
            "security": _written(self._usual),
        }

    def keys(self, operation: Operation) -> dict[str, Any]:
        """The capability's `security`, unless it is the service's."""
        sets = self._sets(operation)
        usual = self._usual if self._is_guarded(operation) else ()
        return {} if sets == usual else {"security": _written(sets) or [TOKEN]}

    def is_credential(self, location: str, name: str) -> bool:
        """Whether a parameter is one, and so no input."""
        return any(one.is_at(location, name) for one in self._names)

    def is_repeated(self, operation: Operation, name: str, doc: str) -> bool:
        """Whether a form's field asks again for the secret that the operation's scheme carries."""
        is_usual = any(one.name == name for one in self._undeclared.values())
        return is_usual and _is_key(name, doc) and any(self._requirements(operation))

    def sends_cookie(self, operation: Operation) -> bool:
        """A request has one Cookie header, which is then the credential."""
        return any(one.is_at("header", "cookie") for one in chain([self._token], *self._ways(operation)))

    def _pick_token(
        self, ways: Iterable[list[list[_Carrier]]], uses: Counter[_Carrier], earlier: Auth | None
    ) -> _Carrier:
        """Never a key that is only ever half of a pair."""
        if self._document.is_own:
            return self._carriers.get(TOKEN, _BEARER)
        alone = Counter(way[0] for own in ways for way in own if len(way) == 1)
        kept = [one for one in alone if earlier and one.settled == earlier.carriers[TOKEN]]
        ranked = sorted(
            (one for one in uses if alone[one] or one.scheme), key=lambda one: (-alone[one], -uses[one])
        )
        return next(chain(kept, ranked, () if uses else self._carriers.values()), _BEARER)

    def _name_others(self, carriers: Iterable[_Carrier], earlier: Auth | None) -> dict[_Carrier, str]:
        found = {self._token: TOKEN}
        kept = {carrier: name for name, carrier in earlier.credentials.items()} if earlier else {}
        for carrier in (one for one in carriers if one not in found):
            scheme = next((name for name, other in self._carriers.items() if other == carrier), "bearer")
            name = kept.get(carrier.settled) or names.snake(plain_name(scheme.replace("OAuth", "Oauth")))
            while name in found.values():
                name += "_key"
            found[carrier] = name
        return found

    def _undeclared_keys(self, operations: Sequence[Operation]) -> dict[str, _Carrier]:
        """API keys that most operations take as a parameter, and that no scheme describes."""
        taken = [
            _Carrier(location_of(node), text(node, "name"))
            for operation in operations
            for node in operation.parameters
            if location_of(node) in ("header", "query")
            and _is_key(text(node, "name"), text(node, "description"))
        ]
        counts = Counter(one.name for one in taken)
        found: dict[str, _Carrier] = {}
        for one in dict.fromkeys(taken):
            is_declared = any(known.is_at(one.location, one.name) for known in self._carriers.values())
            if 2 * counts[one.name] > len(operations) and not is_declared:
                is_free = one.name not in (TOKEN, *found, *self._schemes)
                found[one.name if is_free else f"{one.name}_{one.location}"] = one
        return found

    def _as_parameters(self, operation: Operation) -> dict[_Carrier, bool]:
        """The credentials that the operation lists among its parameters, and whether each is required."""
        found = {}
        for node in () if self._document.is_own else operation.parameters:
            place = location_of(node), text(node, "name")
            carriers = (*self._carriers.values(), _BEARER)
            if carrier := next((one for one in carriers if one.is_at(*place)), None):
                found[carrier] = node.get("required") is True
        return found

    def _ways(self, operation: Operation) -> list[list[_Carrier]]:
        ways = [needs for way in self._requirements(operation) if (needs := self._needs(way))]
        parameters = self._as_parameters(operation)
        in_ways = list(dict.fromkeys(chain.from_iterable(ways)))
        # Keys that are all required go together, even if they are listed as alternatives, as Trello's are.
        if ways and all(map(parameters.get, in_ways)):
            ways = [in_ways]
        further = [one for one in parameters if not any(o.is_at(one.location, one.name) for o in in_ways)]
        needed = [one for one in further if parameters[one]]
        additions = [further, *([*needed, one] for one in further if one not in needed), needed]
        return [[*way, *more] for more in additions for way in ways or [[]] if way or more]

    def _sets(self, operation: Operation) -> Sets:
        """Empty for the token alone."""
        ways, parameters = self._ways(operation), self._as_parameters(operation)
        if not any(parameters.values()):  # An optional key may stand in for the scheme, as Google's does.
            ways += [[one] for one in parameters if one in self._undeclared.values()]
        found = tuple(dict.fromkeys(tuple(self._names[one] for one in way) for way in ways))
        return () if found == ((TOKEN,),) else found

    def _is_guarded(self, operation: Operation) -> bool:
        return (text(operation.node, f"{EXTENSION}access") or self.access(operation)) != "public"

    def access(self, operation: Operation) -> str:
        ways = self._requirements(operation)
        if not ways or not all(ways):
            return "authenticated" if not ways and any(self._as_parameters(operation).values()) else "public"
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
