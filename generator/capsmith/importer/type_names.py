"""Names for types: the document's own where they are free, else from where a type is used."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from capsmith.importer.drafts import Draft
from capsmith.spec import names

LONGEST = 60
_CLASS = re.compile("[A-Z][A-Za-z0-9]*")


def class_like(text: str) -> str:
    name = (text if _CLASS.fullmatch(text) else names.pascal(text))[: 2 * LONGEST]
    return name if name[:1].isalpha() else f"Type{name}"


def singular(name: str, otherwise: str = "Item") -> str:
    if name.endswith("Item"):
        return name
    if name.endswith("ies"):
        return name[:-3] + "y"
    if re.search("(ss|x|ch|sh|us)es$", name):
        return name[:-2]
    return name[:-1] if re.search("[^sui]s$", name) else name + otherwise


class TypeNames:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.of: dict[Draft, str] = {}
        self.postponed: dict[Draft, str] = {}  # Reserved, but not yet in use.
        self._taken = set(reserved)
        self._numbers: Counter[str] = Counter()

    def claim(self, *choices: str) -> str:
        """The first choice that is free, or else the last with a number."""
        name = next((choice for choice in choices if choice and choice not in self._taken), choices[-1])
        while name in self._taken:
            self._numbers[choices[-1]] += 1
            name = f"{choices[-1]}{self._numbers[choices[-1]] + 1}"
        self._taken.add(name)
        return name

    def name_as_written(self, drafts: Sequence[Draft]) -> None:
        for draft in drafts:
            self.of[draft] = draft.name
            self._taken.add(names.class_name(draft.name))

    def name_declared(self, drafts: Sequence[Draft], earlier: Mapping[Draft, str]) -> None:
        """A dotted name, such as `io.example.v1.Pet`, is cut to its shortest ending that no other has."""
        endings = Counter(ending for name in {draft.name for draft in drafts} for ending in _endings(name))
        received = {draft.origin for draft in drafts if not draft.sent}
        for draft in sorted(drafts, key=lambda draft: draft.sent):
            stem = re.sub(r"(Input|Request|Body|Output)?\d*$", "", old := earlier.get(draft, ""))
            if not {stem, old}.isdisjoint(_endings(draft.name)):
                self.keep(draft, old)
        sent_first = {draft.origin for draft in drafts if draft.sent and draft in self.of}
        for draft in sorted(
            (draft for draft in drafts if draft not in self.of),
            key=lambda draft: (draft.sent and draft.origin in received, "." in draft.name),
        ):
            choices = _endings(draft.name)
            name = next((ending for ending in choices if endings[ending] == 1), choices[-1])
            if draft.sent and draft.origin in received:
                self.of[draft] = self.claim(f"{name}Input", f"{name}Request")
            elif draft.origin in sent_first:
                self.of[draft] = self.claim(name, f"{name}Output")
            else:
                self.of[draft] = self.claim(name, f"{name}Body" if draft.sent else name)

    def keep(self, draft: Draft, name: str) -> None:
        if draft not in self.of and name not in self._taken:
            self.of[draft] = self.claim(name)

    def postpone(self, draft: Draft) -> None:
        if draft in self.of:
            self.postponed[draft] = self.of.pop(draft)


def _endings(name: str) -> list[str]:
    steps = name.split(".")[-8:]
    endings = [class_like("".join(map(class_like, steps[start:]))) for start in reversed(range(len(steps)))]
    return list(dict.fromkeys(endings))
