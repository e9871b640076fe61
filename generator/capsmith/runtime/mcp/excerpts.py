"""The part of a result that an agent asks for, cut to what a model can afford to read."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, islice, takewhile
from typing import Any

from pydantic_core import from_json, to_json

from capsmith.runtime.portable.errors import InvalidInput

# Bytes of JSON, or about 6,000 tokens.
LONGEST_RESULT = 24_000
NOTES = "_omitted"
_SMALLEST_PART = 400
_MOST_STEPS = 100
_STEP = re.compile(r"((?:[^.\[\\]|\\.)*)(?:\[(?:\*?|([0-9]{1,18})|([0-9]{0,18}):([0-9]{0,18}))\])?(?:\.|\Z)")
_KEPT_OF_A_PAGE = ("next_cursor", "truncated")
_AGAIN = "To get a part, repeat the call with its path in fields. Fewer fields leave room for more items."
_NOT_AGAIN = "The call has run: do not repeat it. Fetch the rest with a capability that reads."


@dataclass(slots=True)
class _Choice:
    """Of one value. It applies to each item of a list."""

    members: "dict[str, _Choice]" = field(default_factory=dict)
    whole: bool = False
    start: int = 0
    stop: int | None = None
    met: bool = False


class Excerpt:
    """`fields` are paths such as `items.title`, `items[20:]` or `text[9000:]`."""

    def __init__(self, fields: list[str], *, repeatable: bool) -> None:
        self._root = _Choice(whole=not fields)
        self._repeatable = repeatable
        self._left_out: list[str] = []
        for path in fields:
            _add(self._root, path)

    def __call__(self, document: bytes) -> bytes:
        if self._root == _Choice(whole=True) and len(document) <= LONGEST_RESULT:
            return document
        output = from_json(document)
        root = _anchored(self._root, output)
        chosen, notes = _chosen(output, root), dict[str, Any]()
        if unknown := _unmet(root, ""):
            notes["no_such_fields"] = unknown
        if root.members and not _any_met(root):  # A write's answer would be lost to a slip.
            chosen, root = output, _Choice()
        elif root.members:
            chosen |= {key: output[key] for key in _KEPT_OF_A_PAGE if key in output}
        chosen = self._fitted(chosen, LONGEST_RESULT, "", root)
        if self._left_out:
            notes |= {"too_long": self._left_out, "how": _AGAIN if self._repeatable else _NOT_AGAIN}
        return to_json(chosen | ({NOTES: notes} if notes else {}))

    def _fitted(self, value: Any, room: int, path: str, choice: _Choice) -> Any:
        if isinstance(value, dict):
            return self._fitted_object(value, room, path, choice)
        if not (value and isinstance(value, str | list)):
            return value
        if isinstance(value, str):
            if len(to_json(value)) <= room:
                return value
            kept: Any = value[: max(1, _fitting(value[:room], room, overhead=-2))]
        elif count := _fitting(value, room):
            kept = value[:count]
        else:
            kept = [self._fitted(value[0], room, f"{path}[{choice.start}]", _Choice(choice.members))]
        self._note(path, choice, len(kept), len(value), "characters" if isinstance(value, str) else "items")
        return kept

    def _fitted_object(self, value: dict[str, Any], room: int, path: str, choice: _Choice) -> dict[str, Any]:
        """Small members stay whole, and the large ones share what room is left."""
        sizes = {key: len(to_json(key)) + len(to_json(member)) + 2 for key, member in value.items()}
        if sum(sizes.values()) < room:
            return value
        least = accumulate(min(size, _SMALLEST_PART) for size in sizes.values())
        keys = list(islice(value, max(1, sum(total <= room for total in least))))
        self._note(path, choice, len(keys), len(value), "members")
        fitted = {}
        for done, key in enumerate(sorted(keys, key=sizes.__getitem__)):
            share = max(room // (len(keys) - done), _SMALLEST_PART)
            inner = choice.members.get(key) or _Choice()
            fitted[key] = self._fitted(value[key], share, _joined(path, key), inner)
            room -= min(share, sizes[key])
        return {key: fitted[key] for key in keys}

    def _note(self, path: str, choice: _Choice, kept: int, length: int, unit: str) -> None:
        if kept < length:
            stop = "" if choice.stop is None else choice.stop
            self._left_out.append(f"{path}[{choice.start + kept}:{stop}] ({length - kept:,} {unit})")


def _add(choice: _Choice, path: str) -> None:
    at = 0
    for _ in range(_MOST_STEPS):
        if not (step := _STEP.match(path, at)):
            break
        key, index, start, stop = step.groups()
        if key:
            choice = choice.members.setdefault(re.sub(r"\\(.)", r"\1", key), _Choice())
        if index:
            choice.start, choice.stop = int(index), int(index) + 1
        elif start is not None:
            choice.start, choice.stop = int(start or 0), int(stop) if stop else None
        if (at := step.end()) == len(path):
            choice.whole = True
            return
    raise InvalidInput.at("fields", f"{path[:100]!r} is no path such as items.title or items[20:40]")


def _anchored(root: _Choice, output: dict[str, Any]) -> _Choice:
    """Agents ask a list of books for `title`, and mean `items.title`."""
    inner = [key for key, value in output.items() if isinstance(value, list) or key == "result"]
    if root.members and len(inner) == 1 and not root.members.keys() & output.keys():
        return _Choice({inner[0]: root})
    return root


def _chosen(value: Any, choice: _Choice) -> Any:
    choice.met = True
    if isinstance(value, str):
        return value[choice.start : choice.stop]
    if isinstance(value, list):
        items = value[choice.start : choice.stop]
        if not items:
            _excuse(choice)
        each = _Choice(choice.members, choice.whole)
        return [_chosen(item, each) for item in items] if choice.members else items
    if value is None:
        _excuse(choice)
    if not isinstance(value, dict):
        return value
    return {
        key: _chosen(member, choice.members[key]) if key in choice.members else member
        for key, member in islice(value.items(), choice.start, choice.stop)
        if choice.whole or key in choice.members
    }


def _excuse(choice: _Choice) -> None:
    """A null or an empty list does not show that the fields below it are wrong."""
    for member in choice.members.values():
        member.met = True
        _excuse(member)


def _unmet(choice: _Choice, path: str) -> list[str]:
    paths = {_joined(path, key): member for key, member in choice.members.items()}
    return [found for at, member in paths.items() for found in (_unmet(member, at) if member.met else [at])]


def _any_met(choice: _Choice) -> bool:
    return any(one.met and (one.whole or not one.members or _any_met(one)) for one in choice.members.values())


def _fitting(items: Any, room: int, overhead: int = 1) -> int:
    totals = accumulate(len(to_json(item)) + overhead for item in items)
    return sum(1 for _ in takewhile(lambda total: total <= room, totals))


def _joined(path: str, key: str) -> str:
    step = re.sub(r"([.\[\\])", r"\\\1", key)
    return f"{path}.{step}" if path else step
