"""A review as text, JSON, Markdown or GitHub's annotations. The spec's own text stays text in each."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import click

from capsmith.diff.review import Finding, Review
from capsmith.diff.rule import VERDICTS
from capsmith.source.diagnostics import printable

_MAX_NAMES = 12
# GitHub refuses a comment of more than 65,536 characters.
_MAX_TABLE = 40_000
_MAX_CELL = 1_000
_COLOURS = {"breaking": "red", "access": "yellow", "unclear": "magenta", "safe": "green"}


def _line(text: str) -> str:
    return printable(" ".join(text.split()))


def _names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _verdict(review: Review) -> str:
    if not review.findings:
        return "No changes"
    kinds = [
        "accepted" if found.accepted and found.verdict != "safe" else found.verdict
        for found in review.findings
    ]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in (*VERDICTS, "accepted") if kind in kinds)
    return f"{'Passes' if review.passed else 'Needs attention'}: {counts}"


def _version(review: Review) -> str:
    old, new, step, suggested = review.version
    if step is None:
        return ""
    advice = f"Suggested version: {suggested}" if suggested else "Suggested: a new version"
    return f"{advice} (a {step} change from {old}; the spec says {new})."


def _how_to_accept(review: Review) -> str:
    return f"To accept a finding on purpose, put its id and your reason under {review.accept_under}."


def _place(review: Review, finding: Finding) -> tuple[str, int]:
    if finding.old_position:
        return finding.old_position.file or review.old_path, finding.old_position.line
    return finding.position.file or review.new_path, finding.position.line


def _reach(finding: Finding) -> str:
    if finding.verdict == "breaking" and finding.directions:
        return f"{_names(finding.capabilities)} (breaking on {' and '.join(finding.directions)})"
    return _names(finding.capabilities)


def _diff_lines(finding: Finding) -> list[str]:
    # GitHub's runner obeys `##[name]` anywhere in a job's log.
    return printable(finding.diff).replace("##[", "## [").split("\n") if finding.diff else []


def _unmatched(review: Review) -> list[str]:
    return [
        f"The acceptance of {entry.finding} on line {entry.position.line} fits no finding."
        for entry in review.unmatched
    ]


def as_text(review: Review) -> str:
    lines = [click.style(_verdict(review), bold=True)]
    for verdict, findings in groupby(review.findings, lambda finding: finding.verdict):
        lines += ["", click.style(verdict.capitalize(), fg=_COLOURS[verdict], bold=True)]
        for finding in findings:
            path, line = _place(review, finding)
            lines.append("  " + _line(f"{path}:{line}: {finding.rule.id}: {finding.message}"))
            details = {"accepted": finding.accepted}
            if verdict != "safe":
                details = {
                    "surfaces": ", ".join(finding.surfaces),
                    "reaches": _reach(finding),
                    "id": finding.id,
                } | details
            lines += [f"      {label + ':':9} {_line(text)}" for label, text in details.items() if text]
            lines += [f"      {line}" for line in _diff_lines(finding)]
    if review.grants:
        lines += ["", click.style("Who gains or loses what", bold=True)]
    for who, *changes in review.grants or ():
        lines += [
            f"  {who}: {verb} {', '.join(c)}"
            for verb, c in zip(("gains", "loses"), changes, strict=True)
            if c
        ]
    closing = [*_unmatched(review), _version(review), "" if review.passed else _how_to_accept(review)]
    if any(closing):
        lines += ["", *map(_line, filter(None, closing))]
    return "\n".join(lines)


def as_json(review: Review) -> str:
    findings = [
        {
            "id": finding.id,
            "rule": finding.rule.id,
            "class": finding.verdict,
            "message": finding.message,
            **dict(zip(("file", "line"), _place(review, finding), strict=True)),
            "surfaces": finding.surfaces,
            "capabilities": finding.capabilities,
            "directions": finding.directions,
            "accepted": finding.accepted,
            **({"diff": finding.diff} if finding.diff else {}),
        }
        for finding in review.findings
    ]
    document = {
        "old": review.old_path,
        "new": review.new_path,
        "passed": review.passed,
        "version": review.version._asdict(),
        "findings": findings,
        "access": [grant._asdict() for grant in review.grants or ()],
        "unmatched_acceptances": [entry.finding for entry in review.unmatched],
    }
    return json.dumps(document, indent=2)


def _inert(text: str) -> str:
    """Text for one cell. Escapes do not stop GitHub's mentions and bare links, so a word joiner does."""
    text = _line(text if len(text) <= _MAX_CELL else text[:_MAX_CELL] + "...")
    escaped = re.sub(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"@|#|:(?=\S)|(?i:www(?=\.)|gh(?=-\d))", r"\g<0>&#8288;", escaped)


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], limit: int) -> list[str]:
    lines = ["", f"| {' | '.join(head)} |", "|" + "---|" * len(head)]
    for count, row in enumerate(rows):
        lines.append(f"| {' | '.join(row)} |")
        if (limit := limit - len(lines[-1])) < 0:
            return [*lines[:-1], "", f"And {len(rows) - count:,} more. The text format lists them all."]
    return lines


def _row(review: Review, finding: Finding) -> tuple[str, ...]:
    verdict = f"**{finding.verdict.capitalize()}**" if finding.blocks else finding.verdict.capitalize()
    change = _inert(finding.message)
    if finding.accepted:
        verdict, change = f"{verdict}, accepted", f"{change}<br>**Reason:** {_inert(finding.accepted)}"
    position = finding.old_position or finding.position
    line = _inert(f"{position.file}:{position.line}") if position.file else str(position.line)
    line += " (old)" if finding.old_position else ""
    identity = finding.rule.id if finding.verdict == "safe" else finding.id
    return verdict, change, ", ".join(finding.surfaces), _inert(_reach(finding)), line, f"`{identity}`"


def _diff_blocks(review: Review) -> list[str]:
    lines: list[str] = []
    room = _MAX_TABLE // 2
    for finding in (finding for finding in review.findings if finding.diff):
        text = "\n".join(_diff_lines(finding))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        block = ["", _inert(finding.message), "", f"{fence}diff", text, fence]
        if (room := room - len("\n".join(block))) < 0:
            return [*lines, "", "The other changes are too long to show. The text format has them all."]
        lines += block
    return lines


def as_markdown(review: Review) -> str:
    lines = [f"## {_verdict(review)}"]
    for sentence in filter(None, (_version(review), *_unmatched(review)[:_MAX_NAMES])):
        lines += ["", _inert(sentence)]
    if review.findings:
        rows = [_row(review, finding) for finding in review.findings]
        lines += _table(("Class", "Change", "Surfaces", "Reaches", "Line", "Id"), rows, _MAX_TABLE)
        lines += _diff_blocks(review)
    if review.findings and review.grants is not None:
        lines += ["", "### Who gains or loses what"]
        changes = [
            tuple(map(_inert, (who, _names(gains), _names(loses)))) for who, gains, loses in review.grants
        ]
        lines += (
            _table(("Caller", "Gains", "Loses"), changes, _MAX_TABLE // 3) if changes else ["", "Nobody."]
        )
    if not review.passed:
        lines += ["", _how_to_accept(review)]
    return "\n".join(lines)


def _annotation(level: str, path: str, line: int, title: str, message: str, *below: str) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(special, lambda found: f"%{ord(found[0]):02X}", _line(text))

    # The runner also obeys an older form of command, `##[name]`, anywhere in a line.
    body = escaped(message, "%").replace("##[", "## [")
    body += "".join(f"%0A{line.replace('%', '%25')}" for line in below)
    return f"::{level} file={escaped(path, '[%:,]')},line={line},title={escaped(title, '[%:,]')}::{body}"


def as_annotations(review: Review) -> str:
    lines = []
    for finding in review.findings:
        surfaces = f" Surfaces: {', '.join(finding.surfaces)}." if finding.surfaces else ""
        reach = f" Reaches {_reach(finding)}." if finding.capabilities else ""
        reason = f" Accepted: {finding.accepted}" if finding.accepted else ""
        message = finding.message + surfaces + reach + reason
        level = "error" if finding.blocks else "notice" if finding.verdict == "safe" else "warning"
        title = f"{finding.verdict.capitalize()} {finding.id}"
        path = finding.position.file or review.new_path
        lines.append(_annotation(level, path, finding.position.line, title, message, *_diff_lines(finding)))
    for entry, message in zip(review.unmatched, _unmatched(review), strict=True):
        path = entry.position.file or review.new_path
        lines.append(_annotation("warning", path, entry.position.line, "Unused acceptance", message))
    return "\n".join([*lines, _verdict(review)])


FORMATS: Mapping[str, Callable[[Review], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "json": as_json,
    "github": as_annotations,
}
