"""What the Cockpit knows of a service: a small index, and a file per group that is loaded on demand."""

from collections import defaultdict
from typing import Any

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.cockpit.describe import describe_capability, describe_type, gate
from capsmith.emit.surfaces.cockpit.json_layout import reviewable
from capsmith.emit.surfaces.cockpit.links import Link, Linker
from capsmith.emit.surfaces.cockpit.rows import opening_order
from capsmith.spec.model import Capability, Spec, names_in
from capsmith.spec.python_names import SHARED_MODULE, python_module, python_name
from capsmith.spec.reachability import reachable

FORMAT = 3
_LINK_MEMBERS = (
    *("carry", "narrows", "opens", "scopes", "place", "current", "fixed"),
    *("title", "otherwise", "ask", "when", "switch"),
)


def emit(spec: Spec) -> dict[str, str]:
    service = spec.service
    # The Cockpit calls these two itself, so they get no page.
    session = (service.sign_in, service.sign_out)
    offered = [capability for capability in spec.on("http") if capability.name not in session]
    groups: dict[str, list[Capability]] = defaultdict(list)
    for capability in offered:
        groups[capability.group].append(capability)

    linker = Linker(spec, offered)
    types: dict[str, dict[str, Any]] = defaultdict(dict)
    for name in _reached(spec, spec.on("http")):
        types[python_module(spec.types[name])][name] = describe_type(
            spec.types[name], linker.keys.of.get(name)
        )

    own = [spec.capabilities[name] for name in session if name and "http" in spec.capabilities[name].surfaces]
    shared = types[SHARED_MODULE]
    for capability in own:
        shared |= {name: describe_type(spec.types[name], None) for name in _reached(spec, [capability])}

    documents = {
        "index.json": _index(spec, groups, own),
        "types.json": shared,
    }
    for name, capabilities in groups.items():
        documents[f"groups/{name}.json"] = {
            "opens_on": [capability.name for capability in opening_order(spec, capabilities)],
            "capabilities": {each.name: describe_capability(spec, each, linker) for each in capabilities},
            "links": {
                record: [_link(link) for link in links] for record, links in linker.links[name].items()
            },
            "types": types[python_name(spec.groups[name])],
        }
    return {f"{service.package}/cockpit/{path}": reviewable(value) for path, value in documents.items()}


def _index(spec: Spec, groups: dict[str, list[Capability]], own: list[Capability]) -> dict[str, Any]:
    service = spec.service
    return {
        "format": FORMAT,
        "service": {
            "name": service.name,
            "version": service.version,
            "summary": service.summary,
            "package": service.package,
            "npm_package": service.packages.typescript,
            # Only a project of one's own has a script of the service's name.
            "command": service.name
            if service.handlers and not service.imported
            else f"python -m {service.package}",
            "env_prefix": service.env_prefix,
            "auth": {"scheme": service.auth.scheme, "header": service.auth.header},
        },
        "session": {
            "sign_in" if each.name == service.sign_in else "sign_out": describe_capability(spec, each)
            for each in own
        },
        "groups": [
            sparse(
                name=name,
                summary=spec.groups[name].summary,
                gates=list({(each.access, each.tenant_required): gate(each) for each in members}.values()),
            )
            for name, members in groups.items()
        ],
    }


def _link(link: Link) -> dict[str, Any]:
    target = link.target
    return {
        "to": target.name,
        "effect": target.effect,
        "method": target.http.method,
        **gate(target),
    } | sparse(
        fill={key: path[0] if len(path) == 1 else path for key, path in link.fill.items()},
        **{name: getattr(link, name) for name in _LINK_MEMBERS},
    )


def _reached(spec: Spec, capabilities: list[Capability]) -> list[str]:
    """The named types that the inputs and outputs lead to, sorted. Inputs are described in place."""
    refs = [field.type for each in capabilities for field in spec.record(each.input).fields]
    refs += [each.output for each in capabilities if each.output]
    return sorted(reachable(spec, (name for ref in refs for name in names_in(ref))))
