"""What can change in a prompt that both sides have. Each rule's docstring is its row in the docs."""

from collections.abc import Iterator
from typing import Any

from capsmith.diff.pairs import Matching
from capsmith.diff.rule import NOWHERE, Note, Notes, Rules, shown
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.printing import to_yaml
from kairo.kernel.text_diff import unified_diff
from kairo.review.sides import Side

rule = Rules("A prompt")

_ANNOTATIONS = ("title", "description", "examples", "default", "$comment")
_NAMED = ("properties", "patternProperties", "$defs", "definitions")


class Pair:
    def __init__(self, key: str, before: Side, after: Side) -> None:
        self.key, self.before, self.after = key, before, after
        self.old, self.new = before.prompt(key), after.prompt(key)
        old, new = ({one.key: one for one in prompt.placeholders} for prompt in (self.old, self.new))
        self.kept = [(old[key], new[key]) for key in new if key in old]
        self.renamed, self.removed, self.added = _renames(
            [one for key, one in old.items() if key not in new],
            [one for key, one in new.items() if key not in old],
        )

    def note(self, message: str, *keys: str, diff: str = "") -> Note:
        return Note(message, self.after.place(self.after.prompt_files[self.key].path, *keys), diff=diff)

    def of_placeholder(self, placeholder: Placeholder, change: str, name: str = "") -> Note:
        in_schema = placeholder.key in (self.new.input_schema or {}).get("properties", {})
        keys = ("input_schema", "properties") if in_schema else ("placeholders",)
        return self.note(
            f"The placeholder '{name or placeholder.key}' of {self.key} {change}.", *keys, placeholder.key
        )

    def changed(self, part: str, what: str) -> Notes:
        old, new = (prompt.document.get(part) for prompt in (self.old, self.new))
        if old != new:
            yield self.note(f"The {what} of {self.key} {_verb(old, new)}.", part, diff=_diff(old, new))


def _renames(removed: list[Placeholder], added: list[Placeholder]) -> Matching[Placeholder]:
    """One that goes while another of its type comes: callers would send a value that is no longer read."""
    pairs = []
    for old in [one for one in removed if not one.context_kind]:
        alike = [one for one in added if not one.context_kind and one.type == old.type]
        if new := min(alike, key=lambda one: one.required != old.required, default=None):
            pairs.append((old, new))
            removed.remove(old)
            added.remove(new)
    return Matching(pairs, removed, added)


def _verb(old: Any, new: Any) -> str:
    return "is added" if old is None else "is removed" if new is None else "changes"


def _diff(old: Any, new: Any) -> str:
    texts = ("" if one is None else one if isinstance(one, str) else to_yaml(one) for one in (old, new))
    before, after = (text.split("\n") if text else [] for text in texts)
    if before[-1:] == after[-1:] == [""]:
        before, after = before[:-1], after[:-1]
    return unified_diff(before, after, "", "").split("\n", 2)[-1].removesuffix("\n")


@rule("breaking", "", NOWHERE)
def placeholder_renamed(pair: Pair) -> Notes:
    """A placeholder goes, and another of its type comes."""
    for old, new in pair.renamed:
        yield pair.of_placeholder(new, f"is renamed to '{new.key}'", old.key)


@rule("breaking", "", NOWHERE)
def placeholder_required(pair: Pair) -> Notes:
    """A required placeholder is added, or an optional one becomes required."""
    for new in pair.added:
        if new.required:
            yield pair.of_placeholder(new, "is new, and required")
    for old, new in pair.kept:
        if new.required and not old.required:
            yield pair.of_placeholder(new, "becomes required")


@rule("breaking", "", NOWHERE)
def placeholder_type_changed(pair: Pair) -> Notes:
    """A placeholder refuses values that it took, or changes between the request and a context kind."""
    for old, new in pair.kept:
        if old.type != new.type and not _widens(old, new):
            yield pair.of_placeholder(new, f"changes its type from {old.type} to {new.type}")
        if bool(old.context_kind) != bool(new.context_kind):
            yield pair.of_placeholder(new, f"now comes from {new.context_kind or 'the request'}")


def _widens(old: Placeholder, new: Placeholder) -> bool:
    return new.type == "json" or (old.type, new.type) == ("messages", "array")


@rule("safe", "", NOWHERE)
def placeholder_changed(pair: Pair) -> Notes:
    """A placeholder is added as optional, is removed, takes more, or has another default or description."""
    for new in pair.added:
        if not new.required:
            yield pair.of_placeholder(new, "is new, and optional")
    for old in pair.removed:
        yield pair.of_placeholder(old, "is removed, so a value for it is ignored")
    for old, new in pair.kept:
        if old.required and not new.required:
            yield pair.of_placeholder(new, "becomes optional")
        if old.type != new.type and _widens(old, new):
            yield pair.of_placeholder(new, f"changes its type from {old.type} to {new.type}")
        if shown(old.default) != shown(new.default):
            yield pair.of_placeholder(
                new, f"changes its default from {shown(old.default)} to {shown(new.default)}"
            )
        if old.description != new.description:
            yield pair.of_placeholder(new, "has another description")


@rule("breaking", "", NOWHERE)
def answer_changed(pair: Pair) -> Notes:
    """A prompt changes between `render` and `run`, or a chat becomes a plain text."""
    old, new = ("render" if one.execution_mode == "single" else "run" for one in (pair.old, pair.new))
    if old != new:
        yield pair.note(
            f"{pair.key} now needs prompts.{new}, and no longer answers prompts.{old}.", "execution_mode"
        )
    elif old == "render" and pair.old.messages and not pair.new.messages:
        yield pair.note(f"{pair.key} no longer gives messages.", "body")


def _rules_of(schema: Any, *, names: bool = False) -> Any:
    """A schema without what only describes."""
    if isinstance(schema, list):
        return [_rules_of(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if names or key not in _ANNOTATIONS}
    return {
        key: value
        if key in ("const", "enum") and not names
        else _rules_of(value, names=not names and key in _NAMED)
        for key, value in kept.items()
    }


def _may_refuse_more(pair: Pair) -> bool:
    """Beyond what the rules for placeholders report."""
    old, new = (_rules_of(one.input_schema or {}) for one in (pair.old, pair.new))
    before, after = old.pop("properties", {}), new.pop("properties", {})
    if new.get("additionalProperties", True) is not True and before.keys() - after.keys():
        return True
    levels = [(old, {key: rules for key, rules in new.items() if key not in ("required", "type")})]
    for was, now in pair.kept:
        earlier, later = before.get(now.key, {}), after.get(now.key, {})
        if not (isinstance(earlier, dict) and isinstance(later, dict)):
            levels.append(({"schema": earlier}, {"schema": later}))
        else:
            explained = was.type != now.type or later.get("type") == now.type
            levels.append(
                (earlier, {key: rules for key, rules in later.items() if key != "type" or not explained})
            )
    return any(earlier.get(key) != rules for earlier, later in levels for key, rules in later.items())


def _output_rules_differ(pair: Pair) -> bool:
    old = pair.old.output_schema
    return old is not None and _rules_of(old) != _rules_of(pair.new.output_schema)


@rule("unclear", "", NOWHERE)
def schema_changed(pair: Pair) -> Notes:
    """`input_schema` has a new or another constraint, or `output_schema` promises something else."""
    if _may_refuse_more(pair):
        yield from pair.changed("input_schema", "input schema")
    if _output_rules_differ(pair):
        yield from pair.changed("output_schema", "output schema")


@rule("safe", "", NOWHERE)
def schema_extended(pair: Pair) -> Notes:
    """Any other change to a schema."""
    if not _may_refuse_more(pair):
        yield from pair.changed("input_schema", "input schema")
    if not _output_rules_differ(pair):
        yield from pair.changed("output_schema", "output schema")


@rule("safe", "", NOWHERE)
def text_changed(pair: Pair) -> Notes:
    """The body, the messages or the text of an included prompt changes."""
    old, new = (one.body if one.body is not None else one.messages for one in (pair.old, pair.new))
    if old != new:
        yield pair.note(
            f"The text of {pair.key} changes.",
            "messages" if pair.new.messages else "body",
            diff=_diff(old, new),
        )
    before, after = (one.document.get("partials", {}) for one in (pair.old, pair.new))
    for key in (key for key in after if before.get(key, after[key]) != after[key]):
        yield pair.note(
            f"The text of {pair.key} changes with {key}, which it includes.",
            diff=_diff(before[key], after[key]),
        )


@rule("safe", "", NOWHERE)
def parameter_changed(pair: Pair) -> Notes:
    """A parameter is added, removed or has another value."""
    old, new = pair.old.parameters, pair.new.parameters
    for name in old | new:
        before, after = (shown(one[name]) if name in one else "unset" for one in (old, new))
        if before != after:
            yield pair.note(
                f"The parameter '{name}' of {pair.key} changes from {before} to {after}.", "parameters", name
            )


@rule("safe", "", NOWHERE)
def call_changed(pair: Pair) -> Notes:
    """The tools, the steps, the model policy or the context kind change."""
    yield from pair.changed("tools", "list of tools")
    yield from pair.changed("steps", "list of steps")
    yield from pair.changed("model_policy_key", "model policy")
    yield from pair.changed("context_kind", "context kind")
    modes = {pair.old.execution_mode, pair.new.execution_mode}
    if len(modes) == 2 and "single" not in modes:
        yield from pair.changed("execution_mode", "execution mode")


def _routes(pair: Pair) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each call of both sides, with its models then and now."""

    def by_call(side: Side, document: dict[str, Any]) -> dict[str, list[str]]:
        calls = {f"the step '{step['key']}' of {pair.key}": step for step in document.get("steps", ())}
        owners = {name: step for name, step in calls.items() if step["type"] == "llm_call"} or {
            pair.key: document
        }
        return {name: side.models.get(owner.get("model_policy_key"), []) for name, owner in owners.items()}

    old, new = by_call(pair.before, pair.old.document), by_call(pair.after, pair.new.document)
    return ((name, old[name], new[name]) for name in new if name in old)


@rule("breaking", "", NOWHERE)
def model_lost(pair: Pair) -> Notes:
    """A call was routed to a model, and now is to none."""
    for call, old, new in _routes(pair):
        if old and not new:
            yield pair.note(f"No model is selected for {call}, which had {old[0]}.", "model_policy_key")


@rule("safe", "", NOWHERE)
def model_changed(pair: Pair) -> Notes:
    """A call is routed to another model or other fallbacks, by its file, a policy or the catalogue."""
    for call, old, new in _routes(pair):
        if new and old[:1] != new[:1]:
            yield pair.note(
                f"The model of {call} changes from {old[0] if old else 'none'} to {new[0]}.",
                "model_policy_key",
            )
        elif new and old != new:
            yield pair.note(
                f"The fallbacks of {call} change.",
                "model_policy_key",
                diff=_diff(old[1:] or None, new[1:] or None),
            )


@rule("safe", "", NOWHERE)
def prompt_described(pair: Pair) -> Notes:
    """A prompt's name, description, tags, metadata or `auto_activate` change."""
    for part in ("name", "description", "tags", "metadata", "auto_activate"):
        values = (getattr(side.prompt_files[pair.key], part) for side in (pair.before, pair.after))
        old, new = (value if value or value is False else None for value in values)
        if old != new:
            yield pair.note(f"'{part}' of {pair.key} {_verb(old, new)}.", part, diff=_diff(old, new))
