"""features.yaml."""

from dataclasses import dataclass

from capsmith.source.diagnostics import Source
from kairo.reading import Entry


@dataclass(frozen=True)
class Feature:
    key: str
    module: str
    name: str
    description: str
    enabled: bool


def read_features(source: Source) -> list[Feature]:
    lines: dict[str, int] = {}
    return [
        Feature(
            key=entry.keys(["key", "module", "name"], ["description", "enabled"]).claim(lines, "key"),
            module=entry.name("module"),
            name=entry.text("name").strip(),
            description=entry.text("description").strip(),
            enabled=entry.flag("enabled", default=True),
        )
        for entry in Entry.listing(source, "features", "a feature")
    ]
