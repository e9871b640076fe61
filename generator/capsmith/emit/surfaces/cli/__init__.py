"""The command line: a table of commands for each first word, the view hints, and `__main__`."""

import keyword
import re

from capsmith.emit.python_source import literal, plain_text, wrapped
from capsmith.emit.rendering import templates
from capsmith.emit.surfaces.cli.commands import command_source
from capsmith.emit.surfaces.cli.views import Views
from capsmith.runtime.cli.descriptors import summary_of
from capsmith.spec.model import Capability, Spec

TEMPLATES = templates("cli", literal=literal)


def emit(spec: Spec) -> dict[str, str]:
    by_word: dict[str, list[Capability]] = {}
    for capability in spec.on("cli"):
        by_word.setdefault(capability.command[0], []).append(capability)
    views = Views(spec)
    files: dict[str, str] = {}
    index = []
    for word, capabilities in by_word.items():
        module = re.sub(r"[^a-z0-9]", "_", word.lower())
        module = module if module[0].isalpha() else f"word_{module}"
        while keyword.iskeyword(module) or f"cli/{module}.py" in files:
            module += "_"
        files[f"cli/{module}.py"] = TEMPLATES.get_template("commands.py.jinja").render(
            commands=[command_source(spec, capability, views) for capability in capabilities],
            has_flags=any(spec.record(capability.input).fields for capability in capabilities),
        )
        index.append(
            wrapped(f"{literal(word)}: (", map(literal, (module, _summary(spec, capabilities))), ")", 4)
        )
    records, tones = views.sources()
    files["cli/__init__.py"] = TEMPLATES.get_template("index.py.jinja").render(
        summary=plain_text(spec.service.summary), words=index
    )
    files["cli/_views.py"] = TEMPLATES.get_template("views.py.jinja").render(records=records, tones=tones)
    files["__main__.py"] = TEMPLATES.get_template("main.py.jinja").render(service=spec.service)
    return {f"{spec.service.package}/{path}": text for path, text in files.items()}


def _summary(spec: Spec, capabilities: list[Capability]) -> str:
    first = capabilities[0]
    if len(first.command) == 1:
        return plain_text(first.summary)
    group = spec.groups.get(first.command[0].replace("-", "_"))
    if group and group.summary:
        return plain_text(group.summary)
    return summary_of(list(dict.fromkeys(word for one in capabilities for word in one.command[1:2])))
