"""What differs between two versions of a prompt."""

from dataclasses import dataclass
from typing import Literal

from kairo.kernel.json_values import to_json
from kairo.kernel.prompt import Prompt
from kairo.kernel.text_diff import unified_diff


@dataclass(frozen=True)
class Change:
    part: str
    kind: Literal["added", "removed", "changed"]


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    diff: str


def compare(old: Prompt, new: Prompt, old_name: str, new_name: str) -> Comparison:
    before, after = _parts(old), _parts(new)
    changes = [
        Change(part, "added" if part not in before else "removed" if part not in after else "changed")
        for part in {**after, **before}
        if before.get(part) != after.get(part)
    ]
    if [part for part in before if part in after] != [part for part in after if part in before]:
        changes.append(Change("order", "changed"))
    old_lines, new_lines = (prompt.source.removesuffix("\n").split("\n") for prompt in (old, new))
    return Comparison(changes, unified_diff(old_lines, new_lines, old_name, new_name))


def _parts(prompt: Prompt) -> dict[str, str]:
    parts: dict[str, object] = {}
    for name, value in prompt.document.items():
        if name == "steps":
            parts |= {f"steps.{step['key']}": step for step in value}
        elif name in ("placeholders", "partials"):
            parts |= {f"{name}.{key}": item for key, item in value.items()}
        else:
            parts[name] = value
    return {name: to_json(value) for name, value in parts.items()}
