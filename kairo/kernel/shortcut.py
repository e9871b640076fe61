"""The usual render in a few operations: templates of plain tags, and values that plainly fit.

It only ever gives what the general way would. For anything else, a mistake included, it gives None.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from kairo.kernel.limits import MAX_CHARACTERS
from kairo.kernel.messages import is_plain
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.results import Rendered, Validation
from kairo.kernel.template import Template
from kairo.kernel.text import Text

Shortcut: TypeAlias = Callable[[Mapping[str, Any], Mapping[str, Any]], Rendered | None]

# The types that print as Python prints them, and those that will do where no template prints them.
_PRINTED: dict[str, type] = {"string": str, "number": int}
_UNPRINTED = _PRINTED | {"boolean": bool, "array": list, "object": dict, "messages": list}
# The size is checked after the text is made, so that must not be many times the size of the values.
_MAX_REPEATS = 4
_NOTHING_TO_REPORT = Validation([], [], [])

_Tags: TypeAlias = tuple[tuple[str, str], ...]


def no_shortcut(values: Mapping[str, Any], context: Mapping[str, Any]) -> None:
    return None


def shortcut_for(text: Text, placeholders: Sequence[Placeholder]) -> Shortcut:
    # A role, the opening text and the tags. A conversation has its name, and None for tags.
    messages: list[tuple[str, str, _Tags | None]] = []
    for name, content in text.messages:
        if content is None:
            messages.append((name, "", None))
        elif isinstance(content, Template) and (plain := content.plain()):
            messages.append((name, *plain))
        else:
            return no_shortcut
    repeats = Counter(name for *_, tags in messages for name, _ in tags or ())
    types = tuple(
        (one.key, (_PRINTED if one.key in repeats else _UNPRINTED).get(one.type)) for one in placeholders
    )
    placed = [name for name, _, tags in messages if tags is None]
    if (
        repeats.keys() - dict(types).keys()
        or max(repeats.values(), default=0) > _MAX_REPEATS
        or sorted(placed) != sorted(one.key for one in placeholders if one.type == "messages")
    ):
        return no_shortcut
    defaults = {one.key: one.default for one in placeholders if one.default is not None}
    optional = {one.key for one in placeholders if not one.required and one.default is None}
    of_caller = [one.key for one in placeholders if one.context_kind]
    count, is_chat, opening, body_tags = len(types), text.is_chat, messages[0][1], messages[0][2] or ()

    def render(values: Mapping[str, Any], context: Mapping[str, Any]) -> Rendered | None:
        given, validation = values, _NOTHING_TO_REPORT
        if defaults or of_caller:
            given = {**defaults, **values}
            for key in of_caller:
                if key in context:
                    if key in values:
                        return None
                    given[key] = context[key]
        for key, wanted in types:
            if type(given.get(key)) is not wanted:
                if key not in optional or given.get(key) is not None:
                    return None
                if validation is _NOTHING_TO_REPORT:
                    given = filled_in = {**given}
                    validation = Validation([], [], [])
                filled_in[key] = ""
                validation.missing_optional.append(key)
        if len(given) != count:
            return None
        if is_chat:
            return _chat(messages, given, validation)
        pieces = [opening]
        for name, after in body_tags:
            pieces.append(f"{given[name]}{after}")
        whole = "".join(pieces)
        return Rendered(whole, None, validation) if len(whole) <= MAX_CHARACTERS else None

    return render


def _chat(
    messages: list[tuple[str, str, _Tags | None]], given: Mapping[str, Any], validation: Validation
) -> Rendered | None:
    chat, texts = [], []
    for role, filled, tags in messages:
        if tags is None:
            for said in given[role]:
                if not is_plain(said):
                    return None
                chat.append(said.copy())
                texts.append(said["content"])
            continue
        if tags:
            pieces = [filled]
            for name, after in tags:
                pieces.append(f"{given[name]}{after}")
            filled = "".join(pieces)
        if filled and not filled.isspace():
            chat.append({"role": role, "content": filled})
            texts.append(filled)
    whole = "\n\n".join(texts)
    # Near the limit, the general way decides: it counts a conversation as JSON, which can be far longer.
    return Rendered(whole, chat, validation) if len(whole) <= MAX_CHARACTERS // 20 else None
