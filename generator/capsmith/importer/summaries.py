"""One-line summaries from descriptions."""

import re

from capsmith.spec import names

_LONGEST = 200
_SENTENCE_END = re.compile(r"(?<=[^.\s]{2}[.!?])\s+(?=[A-Z*`\[<])|\n\s*\n")
# A first paragraph that says nothing of what the operation does, where another follows.
_NOTICE = re.compile(r"\A\W{0,4}deprecated\W*?[:.].*?\n[ \t]*\n(?=.*\w)", re.IGNORECASE | re.DOTALL)


def first_sentence(description: str) -> str:
    untagged = re.sub(
        r"</?(?:p|b|br|div|span|h\d|strong|em|code|a)\b[^<>]*>", "", description[: 10 * _LONGEST]
    )
    sentence = " ".join(_SENTENCE_END.split(untagged.strip().lstrip("#> "), maxsplit=1)[0].split())
    if len(sentence) > _LONGEST:
        return sentence[:_LONGEST].rsplit(" ", 1)[0] + " ..."
    return sentence[:1].upper() + sentence[1:] + ("." if sentence[-1:].isalnum() else "")


def summary_from_names(capability: str, operation_id: str) -> str:
    """For an operation that says nothing of itself."""
    group, _, action = capability.partition(".")
    words, stated = action.split("_"), [word.lower() for word in names.words(operation_id)]
    # `deleteSiteAsset` is named `assets.delete_site`, but does not delete a site.
    of_group = {word.rstrip("s") for word in group.split("_")}
    dropped = {word.rstrip("s") for word in stated if word not in words}
    if dropped and dropped <= of_group and stated[0] == words[0]:
        words = stated
    elif len(words) == 1 and group != "api":
        words += group.split("_")
    return first_sentence(" ".join(words))


def summary_and_doc(summary: str, description: str, otherwise: str) -> dict[str, str]:
    """The doc is left out where it only repeats the summary."""
    line = " ".join(summary.split())
    if not line or len(line) > _LONGEST:
        description = "\n\n".join(filter(None, (summary, description)))
        line = first_sentence(_NOTICE.sub("", description)) or otherwise
    repeats = line.rstrip(".").casefold() == " ".join(description.split()).rstrip(".").casefold()
    return {"summary": line} if repeats or not description else {"summary": line, "doc": description}


def with_note(doc: str, note: str) -> str:
    if not doc or note in doc:
        return doc or note
    return f"{doc}\n\n{note}" if "\n" in doc or not doc.endswith(".") else f"{doc} {note}"
