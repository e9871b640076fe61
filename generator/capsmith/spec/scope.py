"""The declared type names, and what an expression that mentions them means."""

from collections.abc import Iterator
from typing import Any

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap
from capsmith.spec import constraints, grammar
from capsmith.spec.expressions import (
    KEYWORDS,
    PRIMITIVES,
    SHADOWABLE,
    BadExpression,
    Expression,
    members_of,
    one_of,
    parse_expression,
    spell,
)
from capsmith.spec.grammar import Form
from capsmith.spec.model import ListOf, Named, OneOf, Primitive, TypeRef, names_in
from capsmith.spec.reachability import reach
from capsmith.spec.reader import Reader, mapping_at

MAX_CHAIN = 32
MAX_ALTERNATIVES = 1000
# Stands for a type whose mistake is already reported. Later checks let it pass.
UNKNOWN = Primitive("json", (("format", "unknown"),))

_UNKNOWN_EXPRESSION = Expression(UNKNOWN, ())
_HABITS = {
    **dict.fromkeys(("str", "text"), "string"),
    **dict.fromkeys(("int", "int32", "int64", "long"), "integer"),
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(("decimal", "numeric"), "decimal"),
    **dict.fromkeys(("any", "object"), "json"),
    **dict.fromkeys(("none", "nil", "void"), "null"),
    "bool": "boolean",
    "timestamp": "datetime",
    "binary": "bytes",
    "array": "list<string>",
    "dict": "map<json>",
}


def _heritable(node: YamlMap, *keys: str) -> dict[str, Any]:
    return {key: node[key] for key in keys if key in node} | ({"default": node} if "default" in node else {})


class Scope:
    def __init__(self, reader: Reader, node: YamlMap | None) -> None:
        self._reader = reader
        self.declared: dict[str, tuple[Form, YamlMap, Position]] = {}
        self.aliases: dict[str, TypeRef] = {}
        self._members: dict[str, list[TypeRef]] = {}
        self._depths: dict[str, int] = {}
        self._inherited: dict[str, dict[str, Any]] = {}
        self._opening: list[str] = []
        for name, value, position in reader.entries(node, "type", grammar.TYPE_NAME):
            assert node is not None
            if name in KEYWORDS:
                hint = f"try '{name.capitalize()}'"
                reader.error(position, "bad-name", f"'{name}' is a word of type expressions", hint)
            if type(value) is str:
                self.declared[name] = (grammar.ALIAS, mapping_at(node.at(name), type=value), position)
            else:
                form, checked = reader.declaration(value, grammar.TYPE_FORMS, position, f"the type '{name}'")
                self.declared[name] = (form, checked, position)
        self._shadowed = SHADOWABLE.intersection(self.declared)
        for name in self.declared:
            self._open(name)
        self._secrets = self._find_secrets()

    def expression(self, text: str | None, position: Position, *, output: bool = False) -> Expression:
        if text is None:
            return _UNKNOWN_EXPRESSION
        try:
            parsed = parse_expression(text, self._shadowed)
        except BadExpression as error:
            self._reader.error(position, "bad-type", str(error), error.hint)
            return _UNKNOWN_EXPRESSION
        if parsed.shape != "value" and not output:
            message = f"{parsed.shape}<T> can only be a capability's whole output"
            self._reader.error(position, "bad-type", message, "write a list as list<Item>")
        for name in parsed.names:
            if name not in self.declared:
                self._unknown(name, position)
                parsed = parsed._replace(type=UNKNOWN, names=())
        return parsed

    def _unknown(self, name: str, position: Position) -> None:
        habit = _HABITS.get(name.lower())
        hint = (
            f"did you mean '{habit}'?" if habit else self._reader.suggest(name, [*PRIMITIVES, *self.declared])
        )
        message = f"there is no type '{name[:60]}'"
        self._reader.error(position, "unknown-type", message, hint or "declare it under 'types'")

    def members(self, ref: TypeRef) -> list[TypeRef]:
        """What a value of this type may be, with aliases and untagged unions opened up."""
        if type(ref) is OneOf:
            return [found for member in ref.members for found in self.members(member)]
        return self._members.get(ref.name, [ref]) if type(ref) is Named else [ref]

    def record_name(self, text: str, position: Position, subject: str) -> str | None:
        """The record that this text names, itself or through an alias."""
        parsed = self.expression(text, position)
        match self.members(parsed.type):
            case [Named(name)] if self.declared[name][0] is grammar.RECORD and not parsed.optional:
                return name
            case members if UNKNOWN not in members:
                hint = "name a type that has 'fields'"
                if subject == "'input'":
                    hint = f"to take it as the whole body, write input: {{body: {{type: {text}, in: body}}}}"
                self._reader.error(
                    position, "not-a-record", f"{subject} must be a record, not '{text}'", hint
                )
        return None

    def constrain(self, ref: TypeRef, node: YamlMap) -> TypeRef:
        """Apply a declaration's constraints to each member of its type that takes them."""
        given = {keyword: value for keyword, value in node.items() if keyword in grammar.CONSTRAINTS}
        if not given or UNKNOWN in (members := self.members(ref)):
            return ref
        taken = [constraints.keywords_of(member) & given.keys() for member in members]
        for keyword in given.keys() - set().union(*taken):
            message = f"'{keyword}' is for a {constraints.takers_of(keyword)}, not for '{spell(ref)}'"
            listed = any(type(member) is ListOf for member in members)
            hint = "use minItems or maxItems, or constrain the items in an alias" if listed else None
            self._reader.error(node.at_key(keyword), "bad-constraint", message, hint)
        narrowed = [
            constraints.narrow(self._reader, member, given, node)
            if keywords and isinstance(member, Primitive | ListOf)
            else member
            for member, keywords in zip(members, taken, strict=True)
        ]
        return one_of(narrowed)

    def inherited(self, ref: TypeRef) -> dict[str, Any]:
        """What a field takes from its type, null aside: `doc`, `display` and the node that has `default`."""
        if type(ref) is OneOf and len(ref.members) == 2 and ref.members[1] == PRIMITIVES["null"]:
            ref = ref.members[0]
        return self._inherited.get(ref.name, {}) if type(ref) is Named else {}

    def is_secret(self, names: tuple[str, ...]) -> bool:
        return not self._secrets.isdisjoint(names)

    def _open(self, name: str) -> None:
        form, node, position = self.declared[name]
        if form is grammar.ENUM:
            self._inherited[name] = _heritable(node, "display")
        if form is not grammar.ALIAS or name in self.aliases:
            return
        parsed = self.expression(node.get("type"), node.at("type"))
        if parsed.optional:
            hint = f"write 'optional {name}' where it is used"
            self._reader.error(node.at("type"), "bad-type", "only a field can be optional", hint)
        ref = parsed.type if self._open_members(name, parsed.type, position) else UNKNOWN
        self._inherited[name] = self.inherited(ref) | _heritable(node, "doc", "display")
        self.aliases[name] = self.constrain(ref, node)
        self._members[name] = self.members(self.aliases[name])

    def _open_members(self, name: str, ref: TypeRef, position: Position) -> bool:
        """Resolve the aliases that this one stands for directly. False if that cannot be done."""
        direct = [m.name for m in members_of(ref) if type(m) is Named]
        self._opening.append(name)
        looped = [other for other in direct if other in self._opening]
        too_long = len(self._opening) > MAX_CHAIN
        if looped:
            loop = " -> ".join([*self._opening[self._opening.index(looped[0]) :], looped[0]])
            hint = "an alias may contain itself only inside a list, a map or a record"
            self._reader.error(position, "type-cycle", f"'{name}' is defined as itself: {loop}", hint)
        elif not too_long:
            for other in direct:
                self._open(other)
        self._opening.pop()
        depth = 1 + max((self._depths.get(other, 0) for other in direct), default=0)
        if too_long or depth > MAX_CHAIN:
            self._reader.error(position, "too-deep", f"more than {MAX_CHAIN} aliases stand for one another")
        elif len(self.members(ref)) > MAX_ALTERNATIVES:
            self._reader.error(position, "too-large", f"'{name}' has over {MAX_ALTERNATIVES:,} alternatives")
        elif not looped:
            self._depths[name] = depth
            return True
        return False

    def _find_secrets(self) -> set[str]:
        """The types marked secret, and the aliases that hold one."""
        marked = [name for name, (_, node, _) in self.declared.items() if node.get("secret")]
        holders: dict[str, list[str]] = {}
        for name in self.aliases if marked else ():
            for held in self._mentioned(name):
                holders.setdefault(held, []).append(name)
        return reach(marked, lambda name: holders.get(name, ()))

    def _mentioned(self, alias: str) -> Iterator[str]:
        """As it was written, since constraining an alias replaces its name by its type."""
        node = self.declared[alias][1]
        return names_in(self.expression(node.get("type"), node.at("type")).type)
