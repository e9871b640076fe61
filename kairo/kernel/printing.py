"""A version as YAML that reads, and compares, line by line."""

import re
from typing import Any

import yaml

_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _Dumper(yaml.SafeDumper):
    def analyze_scalar(self, scalar: str) -> Any:
        analysis = super().analyze_scalar(scalar)
        # A trailing space, a tab or an emoji would otherwise turn a whole template into one quoted line.
        analysis.allow_block = not _NEEDS_ESCAPE.search(scalar)
        analysis.allow_single_quoted &= not analysis.multiline  # It would fold the line breaks.
        return analysis


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, "|" if "\n" in text else None
    ),
)


def to_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
