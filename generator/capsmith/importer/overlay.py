"""An OpenAPI Overlay: actions that each change what a JSONPath selects in a document."""

import math
import re
from collections.abc import Callable
from typing import Any

import jsonpath

from capsmith.importer.nodes import Node, mapping, position_of, sequence, text
from capsmith.source.diagnostics import InvalidSource, Source, suggest
from capsmith.source.yaml import MAX_ALIASED_VALUES, MAX_DEPTH, YamlMap

_ACTION_KEYS = ("target", "description", "update", "copy", "remove", "$ref")


class Overlay:
    """`copied` is told of each mapping that enters the document, with the one that it is a copy of."""

    def __init__(self, source: Source, root: Any, copied: Callable[[Node, Node], None]) -> None:
        self._source = source
        self._root: Node = root if isinstance(root, dict) else {}
        self._copied = copied
        self._action = self._root
        self._room = math.inf  # How many more values it may add.

    def apply(self, document: YamlMap) -> None:
        version = text(self._root, "overlay")
        if not version:
            raise self._fault("this is not an OpenAPI Overlay: it has no top-level 'overlay' version")
        if not re.match(r"1\.[0-2](\.|$)", version):
            raise self._fault(f"this is Overlay {version}; only 1.0 to 1.2 can be applied")
        actions = sequence(self._root, "actions")
        if not actions or not all(isinstance(action, dict) for action in actions):
            raise self._fault("'actions' must be a list of mappings, each with a 'target'")
        # A YAML alias makes one value stand in several places, and an action changes only its target.
        document.update({key: self._copy(value) for key, value in document.items()})
        self._room = MAX_ALIASED_VALUES
        for action in actions:
            self._action = action
            self._act(document, self._resolved(action))

    def _resolved(self, action: Node) -> Node:
        for key in action:
            if key not in _ACTION_KEYS and not key.startswith("x-"):
                raise self._fault(f"an action has no key '{key}'", suggest(key, _ACTION_KEYS))
        if "$ref" not in action:
            return action
        name = (
            text(action, "$ref").removeprefix("#/components/actions/").replace("~1", "/").replace("~0", "~")
        )
        reusable = mapping(mapping(self._root, "components"), "actions")
        if name not in reusable:
            raise self._fault(f"'{text(action, '$ref')}' names no action", suggest(name, reusable))
        return {**mapping(mapping(reusable, name), "fields"), **action}

    def _act(self, document: YamlMap, action: Node) -> None:
        if not isinstance(action.get("remove", False), bool):
            raise self._fault("'remove' is true or false")
        if action.keys().isdisjoint({"update", "copy", "remove"}):
            raise self._fault("an action needs 'update', 'copy' or 'remove: true'")
        matches = self._select(document, action, "target")
        if not matches:
            message = f"{text(action, 'target')} selects nothing, so this action changes nothing"
            self._source.warning(position_of(self._action), "unused-action", message)
        if action.get("remove"):
            # Deeper and later ones first, so that the indexes of the others hold.
            for match in sorted(matches, key=lambda match: match.parts, reverse=True):
                del self._holder(match)[match.parts[-1]]
        elif "update" in action or "copy" in action:
            value = action["update"] if "update" in action else self._only(document, action)
            for match in matches:
                self._update(match, value)

    def _select(self, document: YamlMap, action: Node, key: str) -> list[jsonpath.JSONPathMatch]:
        query = text(action, key).strip()
        if not query.startswith("$"):
            raise self._fault(f"'{key}' must be a JSONPath, which starts with $")
        try:
            return list({match.parts: match for match in jsonpath.finditer(query, document)}.values())
        except (jsonpath.JSONPathError, re.error, RecursionError) as error:
            reason = str(error).partition("\n")[0]
            hint = "put a key with / or { in brackets and quotes: $.paths['/pets/{id}'].get"
            raise self._fault(f"{query} is not a JSONPath: {reason}", hint) from None

    def _only(self, document: YamlMap, action: Node) -> Any:
        matches = self._select(document, action, "copy")
        if len(matches) != 1:
            raise self._fault(f"'copy' must select one value, and selects {len(matches)}")
        return self._copy(matches[0].obj)  # The target may lie within it.

    def _holder(self, match: jsonpath.JSONPathMatch) -> Any:
        holder = match.parent.obj if match.parent else None
        key = match.parts[-1] if match.parts else None
        if not (isinstance(holder, list) or (isinstance(holder, dict) and key in holder)):
            raise self._fault(f"{match.path} is not a member of the document, so it must stay")
        return holder

    def _update(self, match: jsonpath.JSONPathMatch, value: Any) -> None:
        if isinstance(match.obj, list) and not isinstance(value, list):
            value = [value]
        merged = self._merged(match.obj, value, match.path, len(match.parts))
        if merged is not match.obj:
            holder, key = self._holder(match), match.parts[-1]
            holder[key] = merged
            getattr(holder, "spellings", {}).pop(key, None)

    def _merged(self, old: Any, new: Any, path: str, depth: int) -> Any:
        if old is not None and _kind(old) != _kind(new):
            hint = "to replace it, remove it in an action before this one"
            raise self._fault(f"{path} is {_kind(old)}, and cannot be updated with {_kind(new)}", hint)
        if isinstance(old, list):
            old.extend(self._copy(new, depth))
        elif isinstance(old, dict):
            for key, value in new.items():
                old[key] = self._merged(old.get(key), value, f"{path}[{key!r}]", depth + 1)
                if isinstance(old, YamlMap):
                    old.spellings[key] = text(new, key)
        else:
            return self._copy(new, depth)
        return old

    def _copy(self, value: Any, depth: int = 0) -> Any:
        self._room -= 1
        if self._room < 0:
            raise self._fault(f"this overlay adds more than {MAX_ALIASED_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise self._fault(f"this nests the document deeper than {MAX_DEPTH} levels")
        if isinstance(value, list):
            return [self._copy(item, depth + 1) for item in value]
        if not isinstance(value, YamlMap):
            return value
        copy = YamlMap(value.position)
        copy.update({key: self._copy(item, depth + 1) for key, item in value.items()})
        copy.spellings.update(value.spellings)
        self._copied(copy, value)
        return copy

    def _fault(self, message: str, hint: str | None = None) -> InvalidSource:
        return self._source.fatal(position_of(self._action), "overlay", message, hint)


def _kind(value: Any) -> str:
    return (
        "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else "a single value"
    )
