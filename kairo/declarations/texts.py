"""Reads a body or a chat's messages, and points from a place in a template to its place in the file."""

from dataclasses import dataclass, field
from typing import Any

from capsmith.source.diagnostics import Position, Source
from kairo.kernel.limits import MAX_PROBLEMS
from kairo.kernel.messages import PART_OPTIONS
from kairo.kernel.syntax import Scan
from kairo.yaml_entries import Entry

ROLES = ("system", "developer", "user", "assistant")


@dataclass(frozen=True)
class WrittenTemplate:
    scan: Scan
    source: Source
    start: Position

    def position(self, offset: int) -> Position:
        """YAML may have folded or unindented the text, but it keeps the order of the tags' openings."""
        opening = self.scan.text[offset : offset + 1]
        earlier = self.scan.text.count(opening, 0, offset)
        column = self.start.column - 1
        for number in range(self.start.line, len(self.source.lines) + 1):
            line = self.source.lines[number - 1]
            if line.startswith(("|", ">"), column) and number == self.start.line:
                column = len(line)  # The block's header, where a comment may stand.
            if earlier < (here := line.count(opening, column)) and opening:
                rest = line[column:].split(opening, earlier + 1)[-1]
                return Position(number, len(line) - len(rest))
            earlier, column = earlier - here, 0
        return self.start


@dataclass(frozen=True)
class WrittenText:
    """`content` has a `body`, or `messages`, or nothing."""

    content: dict[str, Any]
    templates: list[WrittenTemplate]
    conversations: list[tuple[str, Position]] = field(default_factory=list)  # Each `{placeholder: name}`.


def read_text(owner: Entry, body_key: str) -> WrittenText:
    templates: list[WrittenTemplate] = []
    if "messages" not in owner:
        body = {"body": _template(owner, body_key, templates)} if body_key in owner else {}
        return WrittenText(body, templates)
    if body_key in owner:
        owner.error("messages", "contradiction", f"give '{body_key}' or 'messages', not both")
    if owner.map["messages"] == []:
        owner.error("messages", "missing-key", "'messages' needs at least one message")
    placed: list[tuple[str, Position]] = []
    messages = [_message(entry, templates, placed) for entry in owner.entries("messages", "a message")]
    return WrittenText({"messages": messages}, templates, placed)


def _message(
    entry: Entry, templates: list[WrittenTemplate], placed: list[tuple[str, Position]]
) -> dict[str, Any]:
    if "placeholder" in entry:
        placed.append((entry.keys(["placeholder"]).text("placeholder").strip(), entry.map.at("placeholder")))
        return {"placeholder": placed[-1][0]}
    if "parts" not in entry:
        role = entry.keys(["role", "template"], ["parts", "placeholder"]).choice("role", ROLES)
        return {"role": role, "template": _template(entry, "template", templates)}
    role = entry.keys(["role", "parts"], ["template"]).choice("role", ROLES)
    if "template" in entry:
        entry.error("parts", "contradiction", "give 'template' or 'parts', not both", "add a 'text' part")
    if entry.map["parts"] == []:
        entry.error("parts", "missing-key", "'parts' needs at least one part")
    return {
        "role": role,
        "parts": [_part(part, role, templates) for part in entry.entries("parts", "a part")],
    }


def _part(entry: Entry, role: str | None, templates: list[WrittenTemplate]) -> dict[str, str]:
    kinds = [kind for kind in PART_OPTIONS if kind in entry]
    if len(kinds) != 1:
        message, hint = "a part has one of 'text', 'image' and 'file'", "write it as {image: '{{photo}}'}"
        entry.source.error(entry.map.position, "bad-part", message, hint)
        return {}
    keys = [key for key in (*kinds, PART_OPTIONS[kinds[0]]) if key]
    entry.keys(optional=keys)
    if kinds != ["text"] and role not in ("user", None):
        entry.error(kinds[0], "bad-part", "vendors take images and files only in a user's message")
    return {key: _template(entry, key, templates) for key in keys if key in entry}


def _template(owner: Entry, key: str, templates: list[WrittenTemplate]) -> str:
    text = owner.text(key)
    written = WrittenTemplate(Scan(text), owner.source, owner.map.at(key))
    for fault in written.scan.faults[:MAX_PROBLEMS]:
        owner.source.error(written.position(fault.offset), fault.code, fault.message, fault.hint)
    if not written.scan.faults:
        templates.append(written)
    return text
