"""The hints that lead from one capability to another: a record's `actions`, and a field's `schema_from`."""

from collections.abc import Mapping

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap, plain
from capsmith.spec import grammar
from capsmith.spec.model import (
    JSON,
    Action,
    Alternative,
    Capability,
    Enum,
    Field,
    MapOf,
    Primitive,
    Record,
    SchemaSource,
    Spec,
)
from capsmith.spec.reader import Reader, describe


def read_actions(reader: Reader, record: YamlMap) -> tuple[Action, ...]:
    actions = []
    for index, value in enumerate(record.get("actions", ())):
        node = reader.section(value, grammar.ACTION, record["actions"].at(index), "an action")
        if "call" in node:
            actions.append(
                Action(
                    call=node["call"],
                    title=node.get("title", "").strip(),
                    input=_paths(reader, node.get("input")),
                    ask=_paths(reader, node.get("ask")),
                    when=plain(node.get("when", {})),
                    switch=node.get("switch"),
                    positions=node.value_positions,
                )
            )
    return tuple(actions)


def _paths(reader: Reader, node: YamlMap | None) -> dict[str, str]:
    return {
        name: path
        for name, path, position in reader.entries(node, "input", grammar.NAME)
        if reader.value(path, grammar.NAME, position, f"the field for '{name}'")
    }


def read_schema_source(reader: Reader, field: YamlMap) -> SchemaSource | None:
    if "schema_from" not in field:
        return None
    node = reader.section(field["schema_from"], grammar.SCHEMA_FROM, field.at("schema_from"), "'schema_from'")
    return SchemaSource(node["call"], node.get("field"), node.value_positions) if "call" in node else None


def check_hints(reader: Reader, spec: Spec) -> None:
    checker = _Checker(reader, spec)
    inputs = {capability.input for capability in spec.capabilities.values()}
    extended = {each.extends for each in spec.types.values() if isinstance(each, Record)}
    for record in spec.types.values():
        if not isinstance(record, Record):
            continue
        for action in record.actions:
            checker.action(record, action)
        for field in record.fields:
            if field.blank and field.required:
                checker.bad(field.positions["blank"], f"'{field.name}' is required, so it is never blank")
            if field.schema_from and record.name in inputs:
                checker.schema_source(record, field, field.schema_from)
            elif field.schema_from and record.name not in extended:
                checker.bad(field.positions["schema_from"], "'schema_from' belongs on a capability's input")


class _Checker:
    def __init__(self, reader: Reader, spec: Spec) -> None:
        self._reader = reader
        self._spec = spec
        self._reported: set[tuple[Position, str]] = set()

    def bad(self, position: Position, message: str) -> None:
        # An inherited field is checked in each record that has it.
        if (position, message) not in self._reported:
            self._reported.add((position, message))
            self._reader.error(position, "bad-hint", message)

    def action(self, record: Record, action: Action) -> None:
        at = action.positions
        for path, wanted in action.when.items():
            kind = (field := self._field(record, path, at["when"])) and self._spec.sole(field.type)
            if isinstance(kind, Enum) and wanted is not None and wanted not in kind.values:
                self._reader.unknown(at["when"], "value", str(wanted), [str(each) for each in kind.values])
            elif kind == Primitive("boolean") and not isinstance(wanted, bool | None):
                self.bad(at["when"], f"'{path}' is true or false, never {describe(wanted)}")
        target = self._capability(action.call, at)
        if target is None:
            return
        inputs = {field.name: field for field in self._spec.record(target.input).fields}
        for key, paths in (("input", action.input), ("ask", action.ask)):
            for name, path in paths.items():
                source = self._field(record, path, at[key])
                if source and source.secret:
                    self.bad(at[key], f"'{path}' is secret, so it fills no form")
                if name not in inputs:
                    self._reader.unknown(at[key], "input", name, inputs)
                elif key == "ask" and not isinstance(self._spec.sole(inputs[name].type), MapOf):
                    self.bad(at[key], f"'ask' adds an entry to a map, and '{name}' is not one")
        if action.switch is not None:
            self._switch(record, action, target)

    def _switch(self, record: Record, action: Action, target: Capability) -> None:
        name, at = action.switch or "", action.positions["switch"]
        fields = {field.name: field for field in record.fields}
        taken = {field.name for field in self._spec.record(target.input).fields}
        if name not in fields:
            self._reader.unknown(at, "field", name, fields)
        elif self._spec.sole(fields[name].type) != Primitive("boolean"):
            self.bad(at, f"a switch shows a boolean, and '{name}' is not one")
        elif name not in {*action.input.values(), *taken}:
            self.bad(at, f"'input' must say which input of '{target.name}' takes '{name}'")
        elif target.effect != "write":
            self.bad(at, f"a switch calls a write, and '{target.name}' is a {target.effect}")

    def schema_source(self, record: Record, field: Field, source: SchemaSource) -> None:
        kind = self._spec.sole(field.type)
        if kind != JSON and not isinstance(kind, MapOf):
            self.bad(field.positions["schema_from"], "only a map or json takes its fields from a schema")
        giver = self._capability(source.call, source.positions)
        if giver is None:
            return
        at = source.positions["call"]
        if giver.effect != "read" or giver.shape != "value" or giver.output is None:
            self.bad(at, f"'{giver.name}' must be a read that answers with one value")
            return
        given = {each.name for each in record.fields if each is not field}
        for needed in self._spec.record(giver.input).fields:
            if needed.required and needed.name not in given:
                self.bad(at, f"'{giver.name}' requires '{needed.name}', which is not beside '{field.name}'")
        if source.field is not None:
            self._field(self._spec.sole(giver.output), source.field, source.positions["field"])

    def _capability(self, name: str, positions: Mapping[str, Position]) -> Capability | None:
        found = self._spec.capabilities.get(name)
        if found is None:
            self._reader.unknown(positions["call"], "capability", name, self._spec.capabilities)
        elif "http" not in found.surfaces or name in (
            self._spec.service.sign_in,
            self._spec.service.sign_out,
        ):
            self.bad(positions["call"], f"the Cockpit has no page for '{name}'")
        return found

    def _field(self, holder: Alternative | None, path: str, position: Position) -> Field | None:
        found = None
        for name in path.split("."):
            fields = {field.name: field for field in holder.fields} if isinstance(holder, Record) else {}
            if (found := fields.get(name)) is None:
                self._reader.unknown(position, "field", name, fields)
                return None
            holder = self._spec.sole(found.type)
        return found
