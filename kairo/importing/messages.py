"""Cuts a tree into messages and parts, and settles the placeholders that it needs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby
from typing import Any

from capsmith.source.diagnostics import Source
from kairo.importing.inferred_types import Shape
from kairo.importing.mustache import TooManyTags, Writer
from kairo.importing.nodes import Foreign, History, If, Include, Media, Node, Ref, Role
from kairo.kernel.limits import MAX_TAGS

_MARKERS = (Role, History, Media)


def translate(prompt: Foreign) -> None:
    """Give the prompt its `body` or its `messages`, and its placeholders."""
    values = Shape.of(prompt.keys.get("input_schema"))
    in_schema = set(values.fields)
    for name, declared in prompt.placeholders.items():
        values.fields[name] = Shape.of(declared)
    nodes = _hoisted(prompt, prompt.nodes, count())
    # The first pass learns the values' shapes, which decide how the second writes a condition.
    _content(replace(prompt, source=Source("", "")), nodes, values)
    prompt.keys |= _content(prompt, nodes, values)
    for name, shape in values.fields.items():
        if name not in in_schema or shape.declared == "messages":
            kind = shape.kind or prompt.printed_type
            required = {"required": True} if prompt.requires_values and shape.printed else {}
            prompt.placeholders[name] = {"type": kind} | required | prompt.placeholders.get(name, {})
            prompt.placeholders[name]["type"] = kind


def _hoisted(prompt: Foreign, nodes: list[Node], visits: Iterator[int]) -> list[Node]:
    """With each marker out of its conditions, which go round its text: Kairo leaves out what is blank."""
    if next(visits) > 2 * MAX_TAGS:
        raise TooManyTags
    hoisted: list[Node] = []
    for number, node in enumerate(nodes):
        if isinstance(node, Include) and _has_marker(copy := _hoisted(prompt, node.copy, visits)):
            prompt.differs(
                node.line, f"'{node.prompt.key}' is copied in, since it starts a message or a part"
            )
            hoisted += copy
        elif isinstance(node, If):
            then, otherwise = (_hoisted(prompt, branch, visits) for branch in (node.then, node.otherwise))
            if not _has_marker([*then, *otherwise]):
                hoisted.append(node)
                continue
            inside = [*_under(prompt, node, then, "then"), *_under(prompt, node, otherwise, "otherwise")]
            rest = (one for one in nodes[number + 1 :] if not isinstance(one, str) or one.strip())
            opens_with_role = next((one for one in otherwise if not _is_blank(one)), None)
            if any(isinstance(one, Role) for one in inside) and not (
                isinstance(next(rest, None), Role | History | None)
                and isinstance(opens_with_role, Role | None)
            ):
                hint = "start each branch, and what follows the condition, with a role"
                prompt.refuse(node.line, "the role of some text depends on this condition", hint)
            hoisted += inside
        else:
            hoisted.append(node)
    return hoisted


def _under(prompt: Foreign, condition: If, branch: list[Node], side: str) -> Iterator[Node]:
    def guarded(nodes: list[Node]) -> If:
        then, otherwise = (nodes, []) if side == "then" else ([], nodes)
        return condition._replace(then=then, otherwise=otherwise)

    for is_marker, run in groupby(branch, lambda node: isinstance(node, _MARKERS)):
        nodes = list(run)
        if not is_marker and not all(map(_is_blank, nodes)):
            yield guarded(_trimmed(nodes) if _has_marker(branch) else nodes)
        for node in nodes if is_marker else ():
            if isinstance(node, History) and (side, condition.ref) != ("then", Ref(0, (node.name,))):
                prompt.refuse(node.line, "a conversation cannot depend on a condition", "send an empty one")
            yield node._replace(source=[guarded(node.source)]) if isinstance(node, Media) else node


def _content(prompt: Foreign, nodes: list[Node], values: Shape) -> dict[str, Any]:
    writer = Writer(prompt, values)
    if not _has_marker(nodes):
        return {"body": writer.template(_trimmed(nodes) if prompt.trims else nodes)}
    messages: list[dict[str, Any]] = []
    role = "user"
    for is_boundary, run in groupby(nodes, lambda node: isinstance(node, Role | History)):
        if not is_boundary:
            match parts := list(_parts(prompt, writer, list(run))):
                case [{"text": text}]:
                    messages.append({"role": role, "template": text})
                case [_, *_]:
                    messages.append({"role": role, "parts": parts})
            continue
        for node in run:
            if isinstance(node, Role):
                role = node.name
            elif isinstance(node, History):
                values.at((node.name,)).declared = "messages"
                messages.append({"placeholder": node.name})
    return {"messages": messages}


def _parts(prompt: Foreign, writer: Writer, nodes: list[Node]) -> Iterator[dict[str, str]]:
    for is_media, run in groupby(nodes, lambda node: isinstance(node, Media)):
        if is_media:
            yield from ({one.kind: writer.template(one.source)} for one in run if isinstance(one, Media))
        elif not all(map(_is_blank, text := list(run))):
            yield {"text": writer.template(_trimmed(text) if prompt.trims else text)}


def _trimmed(nodes: list[Node]) -> list[Node]:
    solid = [number for number, node in enumerate(nodes) if not _is_blank(node)]
    nodes = nodes[solid[0] : solid[-1] + 1] if solid else []
    if nodes and isinstance(nodes[0], str):
        nodes[0] = nodes[0].lstrip()
    if nodes and isinstance(nodes[-1], str):
        nodes[-1] = nodes[-1].rstrip()
    return nodes


def _is_blank(node: Node) -> bool:
    return isinstance(node, str) and not node.strip()


def _has_marker(nodes: list[Node]) -> bool:
    return any(isinstance(node, _MARKERS) for node in nodes)
