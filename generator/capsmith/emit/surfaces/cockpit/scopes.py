"""The inputs that say where a call applies, such as a tenant or a version.

Inputs that mean the same get one scope name. The browser hands a page's values on by that name, so that what
the page is narrowed to goes with each of its links and buttons.
"""

from collections import Counter, defaultdict

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.row_keys import COMMON_WORDS
from capsmith.spec import names
from capsmith.spec.model import Capability, Enum, Field, Primitive, Spec, names_in

_KINDS = ("string", "integer", "uuid", "date", "datetime", "boolean")
# These say how to show a list, or hold whatever someone writes.
_NOT_SCOPES = frozenset(
    {
        *("cursor", "limit", "offset", "page", "page_size", "per_page"),
        *("starting_after", "ending_before", "sort", "sort_by", "order", "order_by", "direction"),
        *("expand", "fields", "filter", "keyword", "q", "query", "search", "term"),
        *("body", "comment", "content", "description", "input", "message", "note", "reason"),
        *("idempotency_key", "request_id"),
    }
)
# Imported documents often leave these unmarked, and a scope may stand in an address.
_SECRETS = frozenset({"apikey", "passphrase", "password", "secret", "token"})


class Scopes:
    def __init__(self, spec: Spec, capabilities: list[Capability]) -> None:
        self._spec = spec
        named = {capability.name: self._inputs(capability) for capability in capabilities}
        takers = Counter(scope for inputs in named.values() for scope in set(inputs.values()))
        filters: set[str] = set()
        # By group: what a GET or DELETE of one thing needs to find it.
        self._locating: dict[str, set[str]] = defaultdict(set)
        for capability in capabilities:
            inputs = named[capability.name]
            if capability.effect == "read":
                filters.update(scope for key, scope in inputs.items() if self._narrows(capability, key))
            sweeps = capability.http.method == "DELETE" and not nouns.routed(capability)
            removes_one = capability.effect == "destroy" and not sweeps
            if removes_one or (capability.effect == "read" and nouns.shows(capability)):
                self._locating[capability.group].update(inputs.values())
        shared = {scope for scope in filters | set().union(*self._locating.values()) if takers[scope] > 1}
        self._of = {
            capability.name: {
                key: scope
                for key, scope in named[capability.name].items()
                # The other inputs of an update are the thing's own values, whatever the page is narrowed to.
                if scope in shared and (not nouns.edits(capability) or self._locates(capability, key, scope))
            }
            for capability in capabilities
        }

    def of(self, capability: Capability) -> dict[str, str]:
        """Each scoping input's key, with its scope."""
        return self._of[capability.name]

    def locates(self, capability: Capability, taken: Field) -> bool:
        """Whether the input says which thing is meant, and not what it should become."""
        scope = self.of(capability).get(taken.key)
        in_route = taken.name in nouns.routed(capability)
        return in_route or scope in self._locating[capability.group]

    def _narrows(self, read: Capability, key: str) -> bool:
        """Text in the body of a read is more likely what the read works on."""
        field = next((each for each in read.http.body_fields if each.key == key), None)
        if field is None or nouns.verb(read) in nouns.LISTING:
            return True
        name = names.snake(field.name)
        kind = self._spec.sole(field.type)
        return (
            not (isinstance(kind, Primitive) and kind.name == "string")
            or name == "tenant"
            or name.endswith("_id")
        )

    def _locates(self, capability: Capability, key: str, scope: str) -> bool:
        outside = any(each.field.key == key for each in capability.http.parameters)
        return (outside and capability.http.wire.body is not None) or scope in self._locating[
            capability.group
        ]

    def _inputs(self, capability: Capability) -> dict[str, str]:
        fields = self._spec.record(capability.input).fields
        found = {
            each.key: scope
            for each in fields
            if (scope := self.name_of(each)) and not nouns.guards(each, capability)
        }
        # A comparison is about its later side.
        for key, scope in found.items():
            if scope.startswith("to_") and f"from_{scope[3:]}" in found.values():
                found[key] = scope[3:]
        return found

    def name_of(self, field: Field) -> str | None:
        name, kind = names.snake(field.name), self._spec.sole(field.type)
        secret = field.secret or name.endswith("api_key") or name.rpartition("_")[2] in _SECRETS
        if secret or field.display in ("long_text", "diff") or name in _NOT_SCOPES:
            return None
        if isinstance(kind, Enum):  # One list's `status` is seldom another's.
            return f"{name}:{'|'.join(sorted(map(str, kind.values))[:4])}"
        if not (isinstance(kind, Primitive) and kind.name in _KINDS):
            return None
        if name not in COMMON_WORDS:
            return name
        # A bare `id` or `key` could be anything's, unless its type says whose.
        alias = next(names_in(field.type), "")
        return f"{name}:{alias}" if set(names.words(alias)) - COMMON_WORDS else None
