"""Joins each prompt's file with the others into a version that stands alone."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from kairo.declarations.calls import read_mapping
from kairo.declarations.draft import Draft
from kairo.declarations.placeholders import BUILT_IN_KINDS, OnlyIfUsed
from kairo.declarations.references import References
from kairo.declarations.steps import MAPPINGS
from kairo.kernel.json_values import to_json
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.prompt import ExecutionMode
from kairo.kernel.references import uses
from kairo.yaml_entries import one_of

MAX_PARTIALS = 100


@dataclass(frozen=True)
class PromptFile:
    key: str
    name: str
    description: str
    context_kind: str | None
    execution_mode: ExecutionMode | None
    path: str
    content: str  # JSON for `kairo.kernel.Prompt`. The order of its keys is part of it.
    content_hash: str
    tags: list[str]
    metadata: dict[str, Any]
    auto_activate: bool


@dataclass(frozen=True)
class _Linked:
    placeholders: dict[str, Placeholder]
    partials: dict[str, str]
    unknown: list[str]


class Linker:
    def __init__(self, placeholders: Iterable[Placeholder], policies: Collection[str]) -> None:
        self.policies = policies
        self.kinds: dict[str | None, dict[str, Placeholder]] = {kind: {} for kind in BUILT_IN_KINDS}
        self.kind_of: dict[str, str] = {}
        for placeholder in placeholders:
            if not isinstance(placeholder, OnlyIfUsed):
                self.kind_of.setdefault(placeholder.key, str(placeholder.context_kind))
            self.kinds.setdefault(placeholder.context_kind, {})[placeholder.key] = placeholder
        self.drafts: dict[str, Draft] = {}
        self.linked: dict[str, _Linked] = {}

    def link(self, drafts: Iterable[Draft]) -> list[PromptFile]:
        for draft in drafts:
            if (first := self.drafts.setdefault(draft.key, draft)) is not draft and draft.key:
                message = f"'{draft.key}' is already declared in {first.entry.source.path}"
                hint = "choose another key; to replace a shipped prompt, give your file the same name"
                draft.entry.error("key", "duplicate-key", message, hint)
        files = [self._link(self.drafts[key]) for key in self._included_first()]
        return sorted(files, key=lambda file: file.key)

    def _included_first(self) -> list[str]:
        graph = {key: [k for k in draft.includes if k in self.drafts] for key, draft in self.drafts.items()}
        sorter = TopologicalSorter(graph)
        try:
            sorter.prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            message = f"the prompts include each other: {' -> '.join(cycle)}"
            for template in self.drafts[cycle[0]].templates:
                for tag in template.scan.tags:
                    if (tag.sigil, tag.name) == (">", cycle[1]):
                        template.source.error(template.position(tag.start), "cycle", message)
        order: list[str] = []
        while ready := sorter.get_ready():
            order += ready
            sorter.done(*ready)
        return order

    def _link(self, draft: Draft) -> PromptFile:
        entry = draft.entry
        kind = entry.name("context_kind") or None
        linked = self.linked[draft.key] = _Linked(self._placeholders(draft, kind), {}, [])
        self._include(draft, linked, kind)
        unknown = References(draft, linked.placeholders, self.kind_of).check()
        linked.unknown[:] = dict.fromkeys([*unknown, *linked.unknown])
        for owner in (entry, *(step.entry for step in draft.steps)):
            if (policy := owner.name("model_policy_key")) and policy not in self.policies:
                message = f"model_policies.yaml has no policy '{policy}'"
                owner.error("model_policy_key", "unknown-policy", message, one_of(policy, self.policies))
        document = {
            "execution_mode": draft.mode,
            "context_kind": kind,
            "model_policy_key": entry.name("model_policy_key") or None,
            **{key: value or None for key, value in draft.call.items()},
            "placeholders": {key: _content(one) for key, one in linked.placeholders.items()} or None,
            "input_schema": draft.input_schema,
            **draft.text.content,
            "steps": [step.content for step in draft.steps] or None,
            "output_schema": draft.output_schema,
            "partials": linked.partials or None,
            "unknown_placeholders": linked.unknown or None,
        }
        content = to_json({key: value for key, value in document.items() if value is not None})
        return PromptFile(
            key=draft.key,
            name=entry.text("name").strip() or draft.key,
            description=entry.text("description").strip(),
            context_kind=kind,
            execution_mode=draft.mode,
            path=entry.source.path,
            content=content,
            content_hash=hashlib.sha256(content.encode()).hexdigest(),
            tags=list(dict.fromkeys(tag for tag, _ in entry.words("tags") if tag)),
            metadata=read_mapping(entry, "metadata"),
            auto_activate=entry.flag("auto_activate", default=True),
        )

    def _placeholders(self, draft: Draft, kind: str | None) -> dict[str, Placeholder]:
        entry = draft.entry
        if kind and kind not in self.kinds:
            hint = one_of(kind, [known for known in self.kinds if known])
            entry.error("context_kind", "unknown-context-kind", f"there is no context kind '{kind}'", hint)
        of_kind = {
            key: one for key, one in self.kinds.get(kind, {}).items() if not isinstance(one, OnlyIfUsed)
        }
        own = entry.entry("placeholders", "'placeholders'").map
        for key in own.keys() & of_kind.keys():
            message = f"'{key}' is already declared by {kind}"
            entry.source.error(own.at_key(key), "duplicate-key", message, "remove it here")
        return draft.placeholders | of_kind

    def _include(self, draft: Draft, linked: _Linked, kind: str | None) -> None:
        types = {key: one.type for key, one in linked.placeholders.items()}
        mappings = (step.content.get(key, ()) for step in draft.steps for key in MAPPINGS)
        mapped = {name for mapping in mappings for name in mapping}
        for template in draft.templates:
            for tag, in_item, _ in uses(template.scan, types):
                if tag.sigil == ">" and (fault := self._merge(tag.name, in_item, types, mapped, linked)):
                    template.source.error(template.position(tag.start), *fault)
        used = draft.used_names | {name.partition(".")[0] for name in linked.unknown}
        for key, one in self.kinds.get(kind, {}).items():
            if key in used and key not in mapped and key not in linked.placeholders:
                linked.placeholders[key], types[key] = one, one.type
        linked.unknown[:] = [
            name for name in linked.unknown if name.partition(".")[0] not in {*types, *mapped}
        ]

    def _merge(
        self, key: str, in_item: bool, declared: Collection[str], mapped: Collection[str], linked: _Linked
    ) -> tuple[str, str, str] | None:
        """Pin an included prompt and take over its placeholders, or say why that cannot be done."""
        if key not in self.drafts:
            return "unknown-partial", f"there is no prompt '{key}'", one_of(key, self.drafts)
        included, body = self.linked[key], self.drafts[key].text.content.get("body")
        if body is None or self.drafts[key].steps:
            return "bad-partial", f"'{key}' cannot be included", "a partial has a 'body' and no steps"
        if len(linked.partials.keys() | included.partials.keys() | {key}) > MAX_PARTIALS:
            return "too-large", f"a prompt can include at most {MAX_PARTIALS} others", ""
        linked.partials.update({key: body, **included.partials})
        linked.unknown.extend(() if in_item else included.unknown)
        for name, theirs in included.placeholders.items():
            if name in mapped and not theirs.context_kind:
                continue  # A step supplies it.
            # Inside a section, the item may well supply the value.
            theirs = replace(theirs, required=False) if in_item and not theirs.context_kind else theirs
            ours = linked.placeholders.setdefault(name, theirs)
            shadowed = in_item and not (ours.context_kind or theirs.context_kind)
            if not shadowed and (ours.type, not ours.context_kind) != (theirs.type, not theirs.context_kind):
                return "conflict", f"'{key}' declares '{name}' with another type or origin", "rename one"
            if theirs.required and not ours.required and name not in declared:
                linked.placeholders[name] = theirs
        return None


def _content(placeholder: Placeholder) -> dict[str, Any]:
    fields = {key: value for key, value in vars(placeholder).items() if value and key != "key"}
    return fields if placeholder.default is None else fields | {"default": placeholder.default}
