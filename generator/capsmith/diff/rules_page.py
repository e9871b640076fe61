"""docs/review-rules.md, made from the rules: `python -m capsmith.diff.rules_page > docs/review-rules.md`."""

from capsmith.diff.rule import EVERYWHERE, SURFACES, Rule
from capsmith.diff.rules import GROUPS, documents

_HEAD = """\
# Review rules

<!-- Made by `python -m capsmith.diff.rules_page`. Edit the rules in generator/capsmith/diff/rules/. -->

Every rule of [`capsmith diff`](review.md). A finding lists only those of the rule's surfaces on which an
affected capability is offered, and is safe if there is none. An error's fields count as an output. A type
that is both input and output takes the worse class."""


def _row(rule: Rule) -> str:
    verdict: str = rule.on_input
    if rule.on_input != rule.on_output:
        verdict = f"{rule.on_input} on input, {rule.on_output} on output"
    surfaces = "all" if rule.surfaces == EVERYWHERE else ", ".join(s for s in SURFACES if s in rule.surfaces)
    doc = rule.doc.replace("|", r"\|")
    return f"| `{rule.id}` | {verdict} | {surfaces or 'none'} | {doc} |"


def rules_page() -> str:
    lines = [_HEAD]
    for group in (*GROUPS, *documents.GROUPS):
        lines += ["", f"## {group.title}", "", "| Rule | Class | Surfaces | When |", "|---|---|---|---|"]
        lines += map(_row, group)
    return "\n".join(lines)


if __name__ == "__main__":
    print(rules_page())
