"""The usual render in a few operations: templates of plain tags, and a fitting value for each placeholder.

It only ever gives what the general way would. For anything else, a mistake included, it gives None.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from kairo.kernel.limits import MAX_CHARACTERS
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.results import Rendered, Validation
from kairo.kernel.template import Template
from kairo.kernel.text import Text, is_blank

Shortcut: TypeAlias = Callable[[Mapping[str, Any], Mapping[str, Any]], Rendered | None]

_TYPES = {"string": str, "number": int}
# The size is checked after the text is made, so that must not be many times the size of the values.
_MAX_REPEATS = 4
_NOTHING_TO_REPORT = Validation([], [], [])


def no_shortcut(values: Mapping[str, Any], context: Mapping[str, Any]) -> None:
    return None


def shortcut_for(text: Text, placeholders: Sequence[Placeholder]) -> Shortcut:
    messages = []
    for role, content in text.messages:
        if not isinstance(content, Template) or (plain := content.plain()) is None:
            return no_shortcut
        messages.append((role, *plain))
    types = tuple((one.key, _TYPES.get(one.type)) for one in placeholders)
    repeats = Counter(name for *_, tags in messages for name, _ in tags)
    if repeats.keys() - dict(types).keys() or max(repeats.values(), default=0) > _MAX_REPEATS:
        return no_shortcut
    defaults = {one.key: one.default for one in placeholders if one.default is not None}
    of_caller = [one.key for one in placeholders if one.context_kind]
    count, is_chat = len(types), text.is_chat
    _, body_start, body_tags = messages[0]

    def render(values: Mapping[str, Any], context: Mapping[str, Any]) -> Rendered | None:
        given = values
        if defaults or of_caller:
            given = {**defaults, **values}
            for key in of_caller:
                if key in context:
                    if key in values:
                        return None
                    given[key] = context[key]
        if len(given) != count:
            return None
        for key, wanted in types:
            if type(given.get(key)) is not wanted:
                return None
        if not is_chat:
            pieces = [body_start]
            for name, after in body_tags:
                pieces.append(f"{given[name]}{after}")
            whole = "".join(pieces)
            return Rendered(whole, None, _NOTHING_TO_REPORT) if len(whole) <= MAX_CHARACTERS else None
        chat, texts, size = [], [], 0
        for role, filled, tags in messages:
            if tags:
                pieces = [filled]
                for name, after in tags:
                    pieces.append(f"{given[name]}{after}")
                filled = "".join(pieces)
            size += len(filled)
            if not is_blank(filled):
                chat.append({"role": role, "content": filled})
                texts.append(filled)
        return Rendered("\n\n".join(texts), chat, _NOTHING_TO_REPORT) if size <= MAX_CHARACTERS else None

    return render
