"""Reads a body or a chat's messages, and points from a place in a template to its place in the file."""

from dataclasses import dataclass
from typing import Any

from capsmith.source.diagnostics import Position, Source
from kairo.kernel.limits import MAX_PROBLEMS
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


def read_text(owner: Entry, body_key: str) -> WrittenText:
    templates: list[WrittenTemplate] = []
    if "messages" not in owner:
        body = {"body": _template(owner, body_key, templates)} if body_key in owner else {}
        return WrittenText(body, templates)
    if body_key in owner:
        owner.error("messages", "contradiction", f"give '{body_key}' or 'messages', not both")
    if owner.map["messages"] == []:
        owner.error("messages", "missing-key", "'messages' needs at least one message")
    messages = [
        {
            "role": entry.keys(["role", "template"]).choice("role", ROLES),
            "template": _template(entry, "template", templates),
        }
        for entry in owner.entries("messages", "a message")
    ]
    return WrittenText({"messages": messages}, templates)


def _template(owner: Entry, key: str, templates: list[WrittenTemplate]) -> str:
    text = owner.text(key)
    written = WrittenTemplate(Scan(text), owner.source, owner.map.at(key))
    for fault in written.scan.faults[:MAX_PROBLEMS]:
        owner.source.error(written.position(fault.offset), fault.code, fault.message, fault.hint)
    if not written.scan.faults:
        templates.append(written)
    return text
