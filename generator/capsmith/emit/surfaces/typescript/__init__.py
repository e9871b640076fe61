"""The TypeScript client: types and tables from the spec, over a core that is copied verbatim."""

import re
from dataclasses import dataclass, field

from capsmith.emit.rendering import TEMPLATES, json_text, templates
from capsmith.emit.surfaces.typescript import syntax
from capsmith.emit.surfaces.typescript.declarations import Declarations
from capsmith.emit.surfaces.typescript.tables import Tables
from capsmith.spec.model import Capability, Service, Spec

FOLDER = "typescript"


@dataclass
class Namespace:
    """The client, or one of its nested groups."""

    methods: dict[str, Capability] = field(default_factory=dict)
    children: "dict[str, Namespace]" = field(default_factory=dict)


def emit(spec: Spec) -> dict[str, str]:
    environment = templates(FOLDER, comment=syntax.comment, key=syntax.key, literal=syntax.literal)
    environment.filters["error_name"] = lambda code: spec.errors[code].typescript
    declarations = Declarations(spec)
    context = {
        "spec": spec,
        "declarations": declarations,
        "tables": Tables(spec, declarations.received),
        "root": _namespaces(spec),
        "summaries": {group.typescript: group.summary for group in spec.groups.values()},
    }
    files = {
        f"src/{name}.ts": environment.get_template(f"{name}.ts.jinja").render(context)
        for name in ("index", "client", "models", "errors", "service")
    }
    files |= {
        f"src/core/{path.name}": path.read_text("utf-8") for path in (TEMPLATES / FOLDER).glob("core/*.ts")
    }
    files["tsconfig.json"] = (TEMPLATES / FOLDER / "tsconfig.json").read_text("utf-8")
    files["package.json"] = json_text(_package(spec.service))
    files[".gitignore"] = "dist/\nnode_modules/\n"
    return {f"{FOLDER}/{path}": text for path, text in sorted(files.items())}


def _namespaces(spec: Spec) -> Namespace:
    root = Namespace()
    for capability in spec.on("http"):
        *groups, method = capability.typescript
        namespace = root
        for group in groups:
            namespace = namespace.children.setdefault(group, Namespace())
        namespace.methods[method] = capability
    return root


def _package(service: Service) -> dict[str, object]:
    # npm insists on three numbers.
    numbers = [*re.findall("[0-9]{1,15}", service.version), "0", "0", "0"][:3]
    return {
        "name": service.package.replace("_", "-"),
        "version": ".".join(str(int(number)) for number in numbers),
        "description": service.summary,
        "type": "module",
        "sideEffects": False,
        "exports": {".": {"types": "./dist/index.d.ts", "default": "./dist/index.js"}},
        "files": ["dist", "src"],
        "engines": {"node": ">=20"},
        "scripts": {"build": "tsc", "prepack": "tsc"},
        "devDependencies": {"typescript": ">=5.2"},
    }
