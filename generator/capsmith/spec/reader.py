"""Checks YAML against the grammar. What does not fit is reported and left out, so reading can go on."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from capsmith.source.diagnostics import Position, Source, suggest
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec import grammar, names
from capsmith.spec.grammar import Form, Kind

# A suggestion compares a word with every choice, so many mistakes in a large spec would take minutes.
_MAX_COMPARISONS = 100_000
_MAX_LISTED_CHOICES = 8
_HABITS = {
    "description": "doc",
    "properties": "fields",
    "permission": "access",
    "returns": "output",
    "response": "output",
    "params": "input",
    "parameters": "input",
    "request": "input",
    "route": "http",
    "path": "http",
    "method": "http",
    "min": "minimum",
    "max": "maximum",
    "regex": "pattern",
    "discriminator": "tag",
    "title": "summary",
}
_ADVICE = {
    "required": "a field is required unless it has a default or its type begins with 'optional'",
    "nullable": "add '| null' to the type",
    "items": "write the type as list<Item>",
    "openapi": "this is an OpenAPI document: 'capsmith import' turns it into a spec",
    "union": "declare a tagged union under 'types', and use its name here",
}


def describe(value: Any) -> str:
    """A value as a message names it."""
    if isinstance(value, str):
        return f"'{value[:57]}...'" if len(value) > 60 else f"'{value}'"
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "null" if value is None else str(value).lower()[:60]


def mapping_at(position: Position, **values: Any) -> YamlMap:
    """The long form of something that the spec abbreviates."""
    node = YamlMap(position)
    node.update(values)
    return node


class Reader:
    def __init__(self, source: Source) -> None:
        self.error = source.error
        self.warning = source.warning
        self._path = source.path
        self._comparisons = 0

    def place(self, there: Position, here: Position) -> str:
        """How a message at one position names another."""
        return f"line {there.line}" if there.file == here.file else f"{there.file or self._path}:{there.line}"

    def suggest(self, word: str, choices: Collection[str]) -> str | None:
        self._comparisons += len(choices)
        if self._comparisons > _MAX_COMPARISONS:
            return None
        listed = f"choose from {', '.join(choices)}" if 0 < len(choices) <= _MAX_LISTED_CHOICES else None
        return suggest(word, choices) or listed

    def unknown(self, position: Position, what: str, name: str, choices: Collection[str]) -> None:
        hint = self.suggest(name, choices)
        self.error(position, f"unknown-{what}", f"there is no {what} {describe(name)}", hint)

    def value(
        self, value: Any, kind: Kind, position: Position, subject: str, spelling: str | None = None
    ) -> Any:
        """The value, or None if it is not of this kind."""
        if kind.spelled and spelling and value is not None:
            value = spelling
        if kind.admits(value):
            return value
        hint = None
        if kind.choices and isinstance(value, str):
            hint = suggest(value, map(str, kind.choices))
        elif kind.choices and value == 304:
            hint = "declare 304 under 'errors', since it is not the answer to every call"
        elif kind.types == (YamlList,) and isinstance(value, str):
            hint = "put it in brackets: [first, second]"
        elif kind is grammar.EXPRESSION and isinstance(value, list):
            hint = "write a list as list<Item>, and a choice of values as {enum: [first, second]}"
        elif kind.types == (str,) and value is not None and not isinstance(value, str):
            hint = "quote this, if it is meant as text"
        self.error(position, "bad-value", f"{subject} must be {kind.expected}, not {describe(value)}", hint)
        return None

    def section(self, node: Any, form: Form, position: Position, subject: str) -> YamlMap:
        """The keys of the form that the node sets well. An empty value counts as no value."""
        if type(node) is not YamlMap:
            hint = f"give it {', '.join(map(repr, form.required))}" if form.required else None
            self.error(position, "bad-value", f"{subject} must be a mapping, not {describe(node)}", hint)
            return YamlMap(position)
        checked = YamlMap(node.position)
        checked.key_positions, checked.value_positions = node.key_positions, node.value_positions
        checked.spellings = node.spellings
        misspelt = set()
        for name, value in node.items():
            key = form.keys.get(name)
            if key is None:
                if not name.startswith("x-"):
                    misspelt.add(self._unknown_key(node, name, form, subject))
            elif key.kind.admits(value):
                checked[name] = value
            elif value is not None:
                value = self.value(value, key.kind, node.at(name), f"'{name}'", node.spellings.get(name))
                if value is not None:
                    checked[name] = value
        for name in form.required:
            if node.get(name) is None and f"did you mean '{name}'?" not in misspelt:
                self.error(position, "missing-key", f"{subject} needs '{name}'", form.keys[name].doc)
        return checked

    def subsection(self, node: YamlMap, key: str, form: Form) -> YamlMap:
        """The section under a key. Empty if the key is absent."""
        if key not in node:
            return YamlMap(node.position)
        return self.section(node[key], form, node.at(key), f"'{key}'")

    def _unknown_key(self, node: YamlMap, name: str, form: Form, subject: str) -> str | None:
        hint: str | None
        if node[name] is None and node.at(name).line == node.position.line and name != next(iter(node)):
            hint = "quote the text before this: inside { }, a comma ends a value"
        elif _HABITS.get(name) in form.keys:
            hint = f"did you mean '{_HABITS[name]}'?"
        elif name == "type" and form.keys.keys() & {"enum", "fields"}:
            hint = (
                "'enum' and 'fields' stand in place of 'type': remove it, and use 'optional: true' if need be"
            )
        else:
            hint = _ADVICE.get(name) or self.suggest(name, [key for key in form.keys if key not in node])
        self.error(node.at_key(name), "unknown-key", f"{subject} has no key {describe(name)}", hint)
        return hint

    def declaration(
        self, node: Any, forms: Mapping[str, Form], position: Position, subject: str
    ) -> tuple[Form, YamlMap]:
        """A field or a type, in whichever of the forms it takes. A bare expression is its `type`."""
        if type(node) is YamlMap:
            for key, form in forms.items():
                if key in node:
                    return form, self.section(node, form, position, subject)
            for name in node:
                for key, form in forms.items():
                    if _HABITS.get(name) == key or suggest(name, [key]):
                        return form, self.section(node, form, position, subject)
            hint = _ADVICE["union"] if "union" in node else "a record lists its fields under 'fields'"
            self.error(position, "missing-key", f"{subject} needs one of {', '.join(map(repr, forms))}", hint)
        else:
            self.value(node, grammar.EXPRESSION, position, subject)
        return grammar.ALIAS, YamlMap(position)

    def entries(self, node: YamlMap | None, what: str, kind: Kind) -> Iterator[tuple[str, Any, Position]]:
        """A mapping's names, values and places. A bad name is reported and kept, so its uses are not."""
        if node is None:
            return
        for name, value in node.items():
            if name.startswith("x-"):
                continue
            position = node.key_positions[name]
            if len(name) > names.MAX_NAME_LENGTH:
                self.error(position, "bad-name", f"a name has at most {names.MAX_NAME_LENGTH} characters")
            elif not kind.admits(name):
                message = f"the {what} name {describe(name)} must be {kind.expected}"
                better = (".".join(map(names.snake, name.split("."))), names.pascal(name))
                hint = next((f"try '{other}'" for other in better if kind.admits(other)), None)
                self.error(position, "bad-name", message, hint)
            yield name, value, position

    def items(self, node: YamlList | None, kind: Kind, subject: str) -> dict[str, Position]:
        """A list's distinct items, each with its place."""
        found: dict[str, Position] = {}
        if node is None:
            return found
        for item, position in zip(node, node.positions, strict=True):
            if self.value(item, kind, position, f"each of {subject}") is None:
                continue
            if item in found:
                self.error(position, "duplicate-value", f"{describe(item)} is listed twice", "remove one")
            found.setdefault(item, position)
        return found

    def references(self, node: YamlList | None, what: str, known: Collection[str]) -> tuple[str, ...]:
        """A list of names that are declared elsewhere."""
        listed = self.items(node, grammar.NAME, f"the {what}s")
        for name, position in listed.items():
            if name not in known:
                self.unknown(position, what, name, known)
        return tuple(name for name in listed if name in known)


class Namespace:
    """Names that only one thing may have, such as routes or a record's Python attributes."""

    def __init__(self, reader: Reader, what: str, hint: str = "rename one of them") -> None:
        self._reader = reader
        self._what = what
        self._hint = hint
        self._owners: dict[str, tuple[str, Position]] = {}

    def claim(self, name: str, owner: str, position: Position) -> bool:
        claim = (owner, position)
        first = self._owners.setdefault(name, claim)
        if first is not claim:
            (earlier, there), (later, here) = sorted((first, claim), key=lambda claim: claim[1].order)
            place = self._reader.place(there, here)
            message = f"'{later}' and '{earlier}' ({place}) would share the {self._what} '{name}'"
            self._reader.error(here, "name-clash", message, self._hint)
        return first is claim
