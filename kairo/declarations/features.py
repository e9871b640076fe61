"""features.yaml."""

from dataclasses import dataclass

from capsmith.source.diagnostics import Source
from kairo.yaml_entries import Entry


@dataclass(frozen=True)
class Feature:
    key: str
    module: str
    name: str
    description: str
    enabled: bool
    tenant_choice: bool  # A tenant admin's switch wins over a portal admin's.


def read_features(source: Source) -> list[Feature]:
    lines: dict[str, int] = {}
    return [
        Feature(
            key=entry.keys(["key", "module", "name"], ["description", "enabled", "tenant_choice"]).claim(
                lines, "key"
            ),
            module=entry.name("module"),
            name=entry.text("name").strip(),
            description=entry.text("description").strip(),
            enabled=entry.flag("enabled", default=True),
            tenant_choice=entry.flag("tenant_choice"),
        )
        for entry in Entry.listing(source, "features", "a feature")
    ]
