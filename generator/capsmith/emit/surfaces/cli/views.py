"""The presentation hints of every type that a command can print."""

from capsmith.emit.python_source import literal, wrapped
from capsmith.spec.model import (
    NULL,
    Constant,
    Enum,
    Field,
    ListOf,
    MapOf,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
)
from capsmith.spec.python_names import python_name

# An alias may contain itself through a list or a map.
_DEEPEST_LOOK = 4


class Views:
    """Collects the types whose looks are asked for, and those that they lead to."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        # A tagged union has one for each variant.
        self._records = {
            f"error {error.code}": [spec.record(error.record)]
            for error in spec.errors.values()
            if error.record
        }
        self._enums: dict[str, Enum] = {}

    def look(self, ref: TypeRef, depth: int = 0) -> str:
        match [found for found in self._spec.alternatives(ref) if found != NULL]:
            case [ListOf(item)] if depth < _DEEPEST_LOOK:
                return self.look(item, depth + 1)
            case [MapOf(value)] if depth < _DEEPEST_LOOK:
                return "*" + self.look(value, depth + 1)
            case [Primitive("datetime" | "decimal" | "bytes" | "file" | "json" as name)]:
                return name
            case [Constant()]:
                return "badge"
            case [Enum() as enum] if enum.tones:
                self._enums[python_name(enum)] = enum
                return python_name(enum)
            case [Record() | TaggedUnion() as named]:
                self._records[python_name(named)] = self._spec.records(named)
                return python_name(named)
        return ""

    def sources(self) -> tuple[list[str], list[str]]:
        """The entries of `RECORDS` and of `TONES`."""
        written: dict[str, str] = {}
        while pending := self._records.keys() - written.keys():
            written |= {name: self._record(name) for name in pending}
        tones = [
            _mapping(f"{literal(name)}: ", {str(value): tone for value, tone in enum.tones.items()}, 4)
            for name, enum in sorted(self._enums.items())
        ]
        return [written[name] for name in sorted(written)], tones

    def _record(self, name: str) -> str:
        records = self._records[name]
        looks = {field.key: look for one in records for field in one.fields if (look := self._field(field))}
        columns: dict[str, None] = {}
        row_keys = set()
        for record in records:
            keys = {field.name: field.key for field in record.fields}
            columns |= dict.fromkeys(field.key for field in record.fields if isinstance(field.type, Constant))
            columns |= dict.fromkeys(keys[column] for column in record.columns)
            row_keys.add(keys.get(record.row_key or "", ""))
        arguments = [_mapping("", looks, 8)] if looks else []
        if all(record.columns for record in records):
            arguments.append(f"columns={literal(tuple(columns))}")
        if len(row_keys) == 1 and (row_key := row_keys.pop()):
            arguments.append(f"key={literal(row_key)}")
        return wrapped(f"{literal(name)}: Record(", arguments, ")", 4)

    def _field(self, field: Field) -> str:
        look = self.look(field.type)
        maps = "*" * look.count("*")
        is_type = look.lstrip("*") in self._enums or look.lstrip("*") in self._records
        return maps + field.display if field.display and not is_type else look


def _mapping(lead: str, entries: dict[str, str], indent: int) -> str:
    return wrapped(
        lead + "{", (f"{literal(key)}: {literal(value)}" for key, value in entries.items()), "}", indent
    )
