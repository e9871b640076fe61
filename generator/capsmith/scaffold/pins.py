"""The versions for a new project's constraints.txt: those that Capsmith is running on."""

from collections.abc import Iterable
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def installed_versions(requirements: Iterable[str]) -> dict[str, str]:
    """Of these libraries and all that they need in turn, as far as they are installed."""
    versions: dict[str, str] = {}
    seen = set()
    pending = [(text, "") for text in requirements]
    while pending:
        text, extra = entry = pending.pop()
        requirement = Requirement(text)
        if entry in seen or (requirement.marker and not requirement.marker.evaluate({"extra": extra})):
            continue
        seen.add(entry)
        if found := next(iter(metadata.distributions(name=requirement.name)), None):
            versions[canonicalize_name(requirement.name)] = found.version
            pending += [(need, extra) for need in found.requires or () for extra in ("", *requirement.extras)]
    return dict(sorted(versions.items()))
