"""Applies the rules to both sides, and gives a review that Capsmith's formats can print."""

import os
import tempfile
from datetime import date
from pathlib import Path

import click

from capsmith.diff.formats import FORMATS
from capsmith.diff.review import Finding, Review, Version, finding_id, fresh_acceptances
from capsmith.diff.revisions import read_tree
from capsmith.diff.rule import VERDICTS
from capsmith.source.diagnostics import Position
from kairo import folder
from kairo.review import listing_rules, prompt_rules
from kairo.review.sides import Side, copy_files


def review_since(revision: str, today: date, *, merge_base: bool) -> Review:
    """`revision` may also be a folder. Raises `NoSuchSide` or `InvalidSource`."""
    own = folder.own_folder()
    root = (own or folder.SHIPPED).resolve()
    name = os.path.relpath(root)
    after = Side(root, name, today, is_own=bool(own))
    # A branch is often named like a folder, so only a path counts as one.
    if os.path.isdir(revision) and (os.path.isabs(revision) or revision.startswith(".")):
        return _review(Side(Path(revision).resolve(), revision, today, is_own=bool(own)), after)
    tree = read_tree(revision, root, merge_base=merge_base)
    with tempfile.TemporaryDirectory(prefix="kairo-diff-") as scratch:
        copy_files(tree, root, Path(scratch))
        return _review(Side(Path(scratch), f"{revision}:{name}", today, is_own=bool(own)), after)


def printed(review: Review, format_name: str) -> str:
    return click.unstyle(FORMATS[format_name](review))


def _review(before: Side, after: Side) -> Review:
    fresh = fresh_acceptances(before.acceptances, after.acceptances)
    subjects = [(listing_rules.rule, listing_rules.Sides(before, after), ())] + [
        (prompt_rules.rule, prompt_rules.Pair(key, before, after), (key,))
        for key in after.prompt_files
        if key in before.prompt_files
    ]
    findings = []
    for rules, subject, reached in subjects:
        for rule, note in ((one, seen) for one in rules for seen in one.notes(subject)):
            identity = finding_id(rule, note.message, note.diff)
            findings.append(
                Finding(
                    id=identity,
                    rule=rule,
                    verdict=rule.on_input,
                    message=note.message,
                    position=note.position or Position(),
                    old_position=note.old_position,
                    surfaces=(),
                    capabilities=reached,
                    directions=(),
                    accepted=fresh[identity].reason if identity in fresh else None,
                    diff=note.diff,
                )
            )
    findings.sort(key=lambda found: (VERDICTS.index(found.verdict), found.position.order))
    ids = {found.id for found in findings}
    return Review(
        old_path=before.name,
        new_path=after.name,
        findings=tuple(findings),
        grants=None,
        unmatched=tuple(one for key, one in fresh.items() if key not in ids),
        version=Version("", "", None, None),
        accept_under=f"{folder.ACCEPTED}.yaml in your folder",
    )
