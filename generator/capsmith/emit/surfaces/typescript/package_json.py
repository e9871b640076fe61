"""The manifest by which npm publishes the client."""

import re
from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.spec.model import Service

_PRE_RELEASE = re.compile(r"v?[0-9]+\.[0-9]+\.[0-9]+(-(?:[A-Za-z][A-Za-z0-9]*)(?:\.(?:0|[1-9][0-9]*))?)")


def package_json(service: Service) -> dict[str, Any]:
    packages = service.packages
    links = {label.lower(): url for label, url in packages.links}
    people = [sparse(name=author.name, email=author.email) for author in packages.authors]
    own_terms = packages.license and "LicenseRef-" in packages.license
    return {
        "name": packages.typescript,
        "version": _version(service.version),
        "description": service.summary,
        **sparse(
            license="UNLICENSED" if own_terms else packages.license,  # npm's word for "not open source".
            author=people and people[0],
            contributors=people[1:],
            homepage=links.get("homepage") or links.get("documentation"),
            repository="repository" in links and {"type": "git", "url": _git_url(links["repository"])},
            bugs=links.get("issues"),
        ),
        "type": "module",
        "sideEffects": False,
        # `main` and `types` are for tools that do not read `exports`.
        "main": "./dist/index.js",
        "types": "./dist/index.d.ts",
        "exports": {".": {"types": "./dist/index.d.ts", "default": "./dist/index.js"}},
        "files": ["dist", "src/**/*.ts"],
        "engines": {"node": ">=20"},
        "scripts": {"build": "tsc", "prepack": "tsc"},
        "devDependencies": {"typescript": ">=5.2"},
    }


def _version(version: str) -> str:
    """npm insists on three numbers. A beta must stay one, or it would take the release's number."""
    numbers = [*re.findall("[0-9]{1,15}", version), "0", "0", "0"][:3]
    pre_release = _PRE_RELEASE.fullmatch(version)
    return ".".join(str(int(number)) for number in numbers) + (pre_release[1] if pre_release else "")


def _git_url(url: str) -> str:
    return f"git+{url.rstrip('/').removesuffix('.git')}.git"
