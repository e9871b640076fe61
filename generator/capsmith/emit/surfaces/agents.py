"""`SKILL.md` and `llms.txt`, for agents that have a shell and no MCP. Both stay short at any size."""

import json
import re
import textwrap
from collections.abc import Iterable
from functools import partial
from itertools import islice

from capsmith.emit.readme import cli_examples
from capsmith.emit.rendering import templates
from capsmith.emit.surfaces.mcp.manifest import credentials
from capsmith.emit.surfaces.reference import markdown
from capsmith.spec.model import Spec

_MOST_GROUPS = 40
_MOST_EXAMPLES = 3
_LONGEST_LINE = 120
# The limits of the Agent Skills format.
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1_024

TEMPLATES = templates(
    "agents",
    text=lambda text: markdown.text(text[: 4 * _LONGEST_LINE]),
    quoted=partial(json.dumps, ensure_ascii=False),
)


def emit(spec: Spec) -> dict[str, str]:
    service = spec.service
    words = list(dict.fromkeys(capability.command[0] for capability in spec.on("cli")))
    skill = re.sub("[^a-z0-9]+", "-", service.name.lower())[:_LONGEST_NAME].strip("-")
    description = (
        f"{service.summary[: _LONGEST_DESCRIPTION // 2]} Use the {service.name} command line when a task "
        f"involves {service.name}: {', '.join(words[:_MOST_GROUPS])}."
    )
    examples = (line for line in cli_examples(spec) if len(line) <= _LONGEST_LINE and line.isprintable())
    shared = {"service": service, "searches": "search" not in words, "most_groups": _MOST_GROUPS}
    return {
        f"skills/{skill}/SKILL.md": TEMPLATES.get_template("SKILL.md.jinja").render(
            shared,
            skill=skill,
            description=textwrap.shorten(re.sub("[<>]", "", description), _LONGEST_DESCRIPTION),
            examples=list(islice(examples, _MOST_EXAMPLES)),
            groups=_with_summaries(spec, words),
        ),
        "llms.txt": TEMPLATES.get_template("llms.txt.jinja").render(
            shared,
            base=f"{service.url.rstrip('/')}/" if service.url and service.handlers else "",
            credentials=credentials(service),
            groups=_with_summaries(spec, dict.fromkeys(capability.group for capability in spec.on("http"))),
        ),
    }


def _with_summaries(spec: Spec, names: Iterable[str]) -> list[tuple[str, str]]:
    groups = {name: spec.groups.get(name.replace("-", "_")) for name in names}
    return [
        (name, textwrap.shorten(group.summary, _LONGEST_LINE) if group else "")
        for name, group in groups.items()
    ]
