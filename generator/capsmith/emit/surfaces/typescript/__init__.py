"""The TypeScript client: types and tables from the spec, over the client that the Cockpit runs too."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from capsmith import runtime
from capsmith.emit import typescript_source as syntax
from capsmith.emit.readme import readme
from capsmith.emit.rendering import NOTICE, TEMPLATES, json_text, sparse, templates
from capsmith.emit.surfaces.typescript.conversions import Shapes
from capsmith.emit.surfaces.typescript.declarations import Declarations
from capsmith.emit.surfaces.typescript.events import events_module
from capsmith.emit.surfaces.typescript.package_json import package_json
from capsmith.emit.wire import describe, describe_error_headers
from capsmith.spec.model import Capability, Error, Named, Spec
from capsmith.spec.public import http_part
from capsmith.spec.typescript_names import typescript_errors, typescript_name, typescript_path

FOLDER = "typescript"
_BROWSER_CLIENT = Path(runtime.__path__[0]) / "cockpit" / "assets" / "client"


@dataclass
class Namespace:
    """The client, or one of its nested groups."""

    methods: dict[str, Capability] = field(default_factory=dict)
    children: "dict[str, Namespace]" = field(default_factory=dict)


def emit(spec: Spec) -> dict[str, str]:
    classes = typescript_errors(spec)  # Of the whole spec, as `diff` reviews them.
    spec = http_part(spec)
    environment = templates(FOLDER, comment=syntax.comment, key=syntax.key, literal=syntax.literal)
    environment.filters.update(error_name=classes.__getitem__, type_name=typescript_name)
    declarations = Declarations(spec)
    shapes = Shapes(spec, declarations.received)
    context = {
        "spec": spec,
        "declarations": declarations,
        "operations": {each.handler: _operation(spec, shapes, each) for each in spec.on("http")},
        "errors": {code: _error(spec, shapes, error, classes[code]) for code, error in spec.errors.items()},
        "shapes": shapes.named(),  # After the two above, which mention them.
        "root": _namespaces(spec),
        "summaries": {typescript_name(group): group.summary for group in spec.groups.values()},
    }
    files = {
        f"src/{name}.ts": environment.get_template(f"{name}.ts.jinja").render(context)
        for name in ("index", "client", "models", "errors", "service")
    }
    for path in (*(TEMPLATES / FOLDER).glob("core/*.ts"), *_BROWSER_CLIENT.glob("*.[jt]s")):
        files[f"src/core/{path.stem}.ts"] = syntax.uncomment_types(path.read_text("utf-8"))
    if spec.events:
        files["src/events.ts"] = events_module(spec, environment, declarations)
    else:
        del files["src/core/events.ts"]
    # Imports end in .js, as Node.js needs. tsc and Vite find the .ts file by that name, but webpack does not.
    for source in list(map(PurePosixPath, files)):
        files[str(source.with_suffix(".js"))] = f'// {NOTICE}\nexport * from "./{source.name}";\n'
    files["README.md"] = readme(spec, "typescript")
    files["tsconfig.json"] = (TEMPLATES / FOLDER / "tsconfig.json").read_text("utf-8")
    files["package.json"] = json_text(package_json(spec.service))
    files[".gitignore"] = "dist/\nnode_modules/\n"
    return {f"{FOLDER}/{path}": text for path, text in sorted(files.items())}


def _operation(spec: Spec, shapes: Shapes, capability: Capability) -> dict[str, Any]:
    return describe(capability.http.wire) | sparse(
        effect=capability.effect,
        input=shapes.of_input(spec.record(capability.input)),
        output=capability.output and shapes.of(capability.output),
    )


def _error(spec: Spec, shapes: Shapes, error: Error, class_name: str) -> dict[str, Any]:
    return sparse(
        type=syntax.Code(f"errors.{class_name}"),
        fields=error.record and shapes.of(Named(error.record)),
        headers=describe_error_headers(spec, error),
    )


def _namespaces(spec: Spec) -> Namespace:
    root = Namespace()
    for capability in spec.on("http"):
        *groups, method = typescript_path(capability)
        namespace = root
        for group in groups:
            namespace = namespace.children.setdefault(group, Namespace())
        namespace.methods[method] = capability
    return root
