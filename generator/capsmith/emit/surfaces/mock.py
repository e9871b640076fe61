"""The spec's examples, for `serve --mock` to answer from."""

from typing import Any

from capsmith.emit.rendering import json_text
from capsmith.spec.model import Example, Spec


def emit(spec: Spec) -> dict[str, str]:
    examples = {
        name: [_entry(example) for example in capability.examples]
        for name, capability in spec.capabilities.items()
        if capability.examples
    }
    return {f"{spec.service.package}/examples.json": json_text(examples)}


def _entry(example: Example) -> dict[str, Any]:
    entry: dict[str, Any] = {"input": example.input}
    if example.output:
        entry["output"] = example.output.value
    if example.error:
        entry["error"] = example.error
    return entry
