"""Where an update finds the values that it starts from."""

from collections import defaultdict
from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.rows import required, rows_of
from capsmith.emit.surfaces.cockpit.scopes import Scopes
from capsmith.spec import names
from capsmith.spec.model import Capability, Field, Record, Spec

Path = tuple[str, ...]  # Keys that lead into a record.


class Edits:
    def __init__(self, spec: Spec, capabilities: list[Capability], scopes: Scopes) -> None:
        self._spec = spec
        self._scopes = scopes
        self._getters: dict[str, list[Capability]] = defaultdict(list)  # By route, and by subject.
        self._found_values: dict[str, list[Field]] = {}
        self._keys: dict[str, set[str]] = defaultdict(set)  # What a subject's getters require.
        for each in capabilities:
            if each.effect == "read" and each.http.method == "GET" and each.shape == "value":
                self._getters[nouns.outline(each.http.path)].append(each)
                if nouns.verb(each) in nouns.SHOWING:
                    subject = each.name.rpartition(".")[0]
                    self._getters[subject].append(each)
                    self._keys[subject].update(field.name for field in required(spec, each))

    def describe(self, target: Capability, listed: dict[str, Any]) -> dict[str, Any] | None:
        """`listed` says how a row of a list has the values, for want of a read of one thing."""
        if not nouns.edits(target):
            return None
        values = self._values(target)
        by_choice = target.http.method != "PUT" and not any(each.required for each in values)
        return {"partial": target.http.method == "PATCH" or by_choice, **(self._source(target) or listed)}

    def current(self, target: Capability, record: Record, at: Path = ()) -> dict[str, Path]:
        """The inputs whose present values the record holds."""
        members = {names.snake(member.name): member for member in record.fields if not member.secret}
        found = {}
        for taken in self._values(target):
            name = names.snake(taken.name)
            if member := members.get("etag" if name == "if_match" else name):
                found[taken.key] = (*at, member.key)
            elif taken is target.http.whole_body and isinstance(self._spec.sole(taken.type), Record):
                found[taken.key] = at
        return found

    def _values(self, target: Capability) -> list[Field]:
        if target.name not in self._found_values:
            self._found_values[target.name] = self._find_values(target)
        return self._found_values[target.name]

    def _find_values(self, target: Capability) -> list[Field]:
        outside = {each.field.key for each in target.http.parameters}
        return [
            each
            for each in self._spec.record(target.input).fields
            if not each.secret and not self.locates(target, each)
            if each.key not in outside or nouns.guards(each, target) or not target.http.wire.body
        ]

    def locates(self, target: Capability, taken: Field) -> bool:
        """Also true of an update's key outside its route, as `id` is in `POST /books/update`."""
        is_key = taken.name in self._keys[target.name.rpartition(".")[0]] and nouns.edits(target)
        return is_key or self._scopes.locates(target, taken)

    def _source(self, target: Capability) -> dict[str, Any]:
        same_route = self._getters[nouns.outline(target.http.path)]
        by_name = self._getters[target.name.rpartition(".")[0]] if nouns.verb(target) != "set" else []
        routed = {getter.name for getter in same_route}
        for getter in (*same_route, *by_name):
            takes = self._passed(target, getter, by_place=getter.name in routed)
            complete = all(each.key in takes for each in required(self._spec, getter))
            if not complete or getter.group != target.group:
                continue
            found = [
                self.current(target, rows.record, rows.at)
                for rows in rows_of(self._spec, getter)
                if not rows.many
            ]
            if current := max(found, key=len, default={}):
                return sparse(call=getter.name, takes=takes, current=current)
        return {}

    def _passed(self, target: Capability, getter: Capability, *, by_place: bool) -> dict[str, str]:
        """The getter's inputs, each with the update's input that fills it."""
        values = {each.name for each in self._values(target)}
        own = {each.name: each for each in self._spec.record(target.input).fields if each.name not in values}
        passed = {
            each.key: own[each.name].key
            for each in self._spec.record(getter.input).fields
            if each.name in own
        }
        if by_place:
            theirs, mine = ([each.field.key for each in one.http.path_parameters] for one in (getter, target))
            passed |= dict(zip(theirs, mine, strict=True))
        return passed
