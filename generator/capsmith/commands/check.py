import difflib
from itertools import islice
from pathlib import Path

import click

from capsmith.commands import FINDINGS, load_and_warn, out_option, spec_option
from capsmith.source.diagnostics import printable

MAX_DIFF_LINES = 40
_CONTEXT = 2


@click.command("check")
@spec_option
@out_option
def command(spec_path: Path, out: Path) -> None:
    """Fail if the generated files are not what the spec gives.

    Names each changed, missing or orphaned file, with a diff. Writes nothing.
    """
    from capsmith.emit import emit_all
    from capsmith.output import OutputFolder

    folder = OutputFolder(out, emit_all(load_and_warn(spec_path)))
    drift, strays = folder.drift(), folder.strays(spec_path)
    lines = []
    for path in drift.changed:
        found = (folder.read(path) or b"").decode(errors="replace")
        lines += [f"changed: {out / path}", *_diff(found, folder.files[path])]
    lines += [f"missing: {out / path}" for path in drift.missing]
    lines += [f"orphaned: {out / path}" for path in drift.orphaned]
    if lines:
        lines.append("Run `capsmith generate`, and commit what it changes.")
    lines += [
        f"orphaned: {out / path} (Capsmith did not write it: delete it or move it out)" for path in strays
    ]
    click.echo(printable("\n".join(lines) or f"{out} matches {spec_path}."))
    if lines:
        raise SystemExit(FINDINGS)


def _diff(found: str, wanted: str) -> list[str]:
    """The first differences, from what is on disk (-) to what the spec gives (+)."""
    old, new = found.split("\n"), wanted.split("\n")
    # Only a window from the first difference is compared: difflib is quadratic on large JSON files.
    same = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    start = max(0, same - _CONTEXT)
    window = slice(start, start + 25 * MAX_DIFF_LINES)
    cut = max(len(old), len(new)) > window.stop
    groups = difflib.SequenceMatcher(None, old[window], new[window]).get_grouped_opcodes(_CONTEXT)
    lines = []
    for group in islice(groups, 1 if cut else None):
        lines.append(f"@@ line {start + group[0][1] + 1} @@")
        for kind, old_from, old_to, new_from, new_to in group:
            lines += [(" " if kind == "equal" else "-") + line for line in old[window][old_from:old_to]]
            lines += ["+" + line for line in new[window][new_from:new_to] if kind != "equal"]
    more = ["..."] if cut or len(lines) > MAX_DIFF_LINES else []
    return [f"    {line[:200]}" for line in lines[:MAX_DIFF_LINES] + more]
