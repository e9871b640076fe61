"""The part of a spec that its customers may see."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from capsmith.spec.capabilities import OPEN_ACCESS
from capsmith.spec.model import Capability, Error, Spec
from capsmith.spec.reachability import dependents, reachable


def http_part(spec: Spec) -> Spec:
    """Without the roles, the capabilities that are not offered over HTTP, and what only those use."""
    offered = {capability.name: capability for capability in spec.on("http")}
    if len(offered) == len(spec.capabilities):
        return replace(spec, roles={})
    raised = {code for capability in offered.values() for code in capability.errors}
    private = {code for capability in spec.capabilities.values() for code in capability.errors} - raised
    errors = {
        code: error
        for code, error in spec.errors.items()
        if error.built_in or code in spec.service.errors or code not in private
    }
    needed = reachable(spec, [*_roots(offered.values(), errors.values()), *spec.payload_types()])
    hidden = reachable(spec, _roots(spec.capabilities.values(), spec.errors.values())) - needed
    # A type that no capability uses is exported too, unless that would give away a hidden one.
    hidden = dependents(spec, hidden)
    named = [name for name, definition in spec.types.items() if not definition.inline and name not in hidden]
    exported = needed | reachable(spec, named)
    groups = {
        name: replace(group, capabilities=members)
        for name, group in spec.groups.items()
        if (members := tuple(one for one in group.capabilities if one.name in offered))
    }
    prompts = spec.service.mcp_prompts
    service = replace(
        spec.service,
        sign_in=spec.service.sign_in if spec.service.sign_in in offered else None,
        sign_out=spec.service.sign_out if spec.service.sign_out in offered else None,
        mcp_prompts=prompts if prompts and {prompts.list, prompts.get} <= offered.keys() else None,
    )
    required = {capability.access for capability in offered.values()}
    return replace(
        spec,
        service=service,
        permissions={name: permission for name, permission in spec.permissions.items() if name in required},
        roles={},
        types={name: definition for name, definition in spec.types.items() if name in exported},
        errors=errors,
        capabilities=offered,
        groups=groups,
    )


def without_permissions(spec: Spec) -> Spec:
    """Who may call what is the server's business: a client only needs to know when to send a token."""
    capabilities = {
        name: capability if capability.access in OPEN_ACCESS else replace(capability, access="authenticated")
        for name, capability in spec.capabilities.items()
    }
    groups = {
        name: replace(group, capabilities=tuple(capabilities[one.name] for one in group.capabilities))
        for name, group in spec.groups.items()
    }
    return replace(spec, permissions={}, roles={}, capabilities=capabilities, groups=groups)


def _roots(capabilities: Iterable[Capability], errors: Iterable[Error]) -> Iterator[str]:
    for capability in capabilities:
        yield from capability.type_names()
    yield from (error.record for error in errors if error.record)
