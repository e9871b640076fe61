"""The client: typed methods, blocking and async, that hand their arguments to the shared core."""

from dataclasses import dataclass, field

import jinja2

from capsmith.emit.idempotency import key_argument
from capsmith.emit.python_source import WIDTH, docstring, import_from, literal, natural, packed, wrapped
from capsmith.emit.surfaces.python.annotations import Annotations, import_block
from capsmith.emit.surfaces.python.models import described
from capsmith.spec.model import Capability, Field, Group, Spec
from capsmith.spec.python_names import python_name, python_path

_FROM_CORE = {"ABSENT", "Absent", "AsyncGroup", "Group", "Lazy", "Page", "PendingPage", "PendingPaged"}


@dataclass
class _Class:
    """The methods under one path of attributes, such as `prompts.versions`."""

    name: str
    doc: str = ""
    children: dict[str, "_Class"] = field(default_factory=dict)
    capabilities: list[Capability] = field(default_factory=list)


def client_files(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    files = {}
    roots = {}
    for group in spec.groups.values():
        if classes := _classes(group):
            roots[python_name(group)] = classes[0]
            files[f"client/{python_name(group)}.py"] = _module(spec, environment, group, classes)
    files["client/__init__.py"] = environment.get_template("client_index.py.jinja").render(
        roots=roots, modules=sorted(roots, key=natural), doc=_client_documentation(spec)
    )
    return files


def _classes(group: Group) -> list[_Class]:
    classes: dict[tuple[str, ...], _Class] = {}
    for capability in group.capabilities:
        for depth in range(1, len(python_path(capability)) if "http" in capability.surfaces else 0):
            path = python_path(capability)[:depth]
            if path not in classes:
                name = "".join(word.title().replace("_", "") for word in path) + "Calls"
                while any(name == other.name for other in classes.values()):
                    name += "_"
                classes[path] = _Class(name, group.summary if depth == 1 else "")
                if depth > 1:
                    classes[path[:-1]].children[path[-1]] = classes[path]
        if "http" in capability.surfaces:
            classes[python_path(capability)[:-1]].capabilities.append(capability)
    return list(classes.values())


def _module(spec: Spec, environment: jinja2.Environment, group: Group, classes: list[_Class]) -> str:
    members = {word for capability in group.capabilities for word in python_path(capability)[1:]}
    annotations = Annotations(spec, members)
    annotations.used |= {"Group", "AsyncGroup"} | ({"Lazy"} if len(classes) > 1 else set())
    methods = {
        capability.name: _methods(annotations, capability)
        for one in classes
        for capability in one.capabilities
    }
    local = [
        annotations.models_import(".."),
        import_from(".._core.client", annotations.used & _FROM_CORE),
        import_from(".._core.paged", annotations.used & {"Paged"}),
        annotations.core_import(".."),
        f"from ..operations.{python_name(group)} import OPERATIONS",
    ]
    return environment.get_template("client.py.jinja").render(
        imports=import_block(annotations.standard_imports(), local),
        group=group,
        classes=classes,
        methods=methods,
    )


def _methods(annotations: Annotations, capability: Capability) -> dict[str, str]:
    """The method's source, by the prefix of its class."""
    record = annotations.spec.record(capability.input)
    keywords = [_keyword(annotations, one) for one in record.fields]
    key = key_argument(capability, {python_name(one) for one in record.fields})
    keywords += [f"{key}: str | None = None"] if key else []
    declared = ["self, *", *keywords] if keywords else ["self"]
    passed = [
        f"OPERATIONS[{literal(capability.name)}]",
        *([key] if key else []),
        *(f"{python_name(one)}={python_name(one)}" for one in record.fields),
    ]
    if record.open:
        declared.append(f"**_extra: {annotations.use('Any')}")
        passed.append("**_extra")
    if len(f"        {', '.join(declared)},") <= WIDTH:
        declared = [", ".join(declared)]
    doc = docstring(_documentation(annotations.spec, capability), 8)
    returned = capability.item or capability.output
    item = "None" if returned is None else annotations.of(returned)

    def method(prefix: str) -> str:
        result, call, awaits = item, "_call", bool(prefix)
        if capability.shape == "page":
            result = f"{annotations.use('PendingPage' if prefix else 'Page')}[{item}]"
            call, awaits = "_page", False
        elif capability.paged_item:
            page = annotations.use("PendingPaged" if prefix else "Paged")
            result, call, awaits = f"{page}[{annotations.of(capability.paged_item)}, {item}]", "_page", False
        elif capability.shape == "stream":
            result = f"{annotations.use(f'{prefix}Generator')}[{item}, None{'' if prefix else ', None'}]"
            call, awaits = "_stream", False
        opening = f"{'async ' if awaits else ''}def {python_path(capability)[-1]}("
        signature = wrapped(opening, declared, f") -> {result}:", 4)
        returns = "" if result == "None" else "return "
        body = packed(f"{returns}{'await ' if awaits else ''}self.{call}(", passed, ")", 8)
        return f"{signature}\n        {doc}\n        {body}"

    return {prefix: method(prefix) for prefix in ("", "Async")}


def _keyword(annotations: Annotations, one: Field) -> str:
    if annotations.omittable(one):
        return f"{python_name(one)}: {annotations.or_none(one)} = None"
    written = annotations.of(one.type)
    if one.required:
        return f"{python_name(one)}: {written}"
    return f"{python_name(one)}: {annotations.use('Absent')} | {written} = {annotations.use('ABSENT')}"


def _documentation(spec: Spec, capability: Capability) -> str:
    notice = "" if capability.deprecated is None else f"Deprecated. {capability.deprecated}"
    arguments = {python_name(one): _argument(one) for one in spec.record(capability.input).fields}
    if key := key_argument(capability, arguments):
        arguments[key] = "Calls with the same key run once. By default each call has a new one."
    own = [spec.errors[code] for code in capability.errors if code not in spec.service.errors]
    raises = {python_name(error): error.doc or error.code for error in own}
    sections = (
        capability.summary,
        capability.doc,
        notice,
        _section("Args", arguments),
        _section("Raises", raises),
    )
    return "\n\n".join(filter(None, map(str.strip, sections)))


def _client_documentation(spec: Spec) -> str:
    raises = {python_name(spec.errors[code]): spec.errors[code].doc or code for code in spec.service.errors}
    return f"{spec.service.summary}\n\n{_section('Any call may raise', raises)}".strip()


def _argument(one: Field) -> str:
    default = "" if one.default is None else f"The server's default is {literal(one.default.value)}."
    return f"{described(one)} {default}"


def _section(title: str, entries: dict[str, str]) -> str:
    lines = [f"    {name}: {' '.join(text.split())}" for name, text in entries.items() if text.strip()]
    return "\n".join([f"{title}:", *lines]) if lines else ""
