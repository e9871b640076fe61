"""Rules for the service's own settings."""

from capsmith.diff.pairs import Specs
from capsmith.diff.rule import CLI, CLIENTS, MCP, NOWHERE, PYTHON, TYPESCRIPT, WIRE, Note, Notes, Rules, shown

rule = Rules("The service")

_HOOKS = {"sign_in": WIRE, "sign_out": WIRE, "mcp_prompts": MCP}


@rule("breaking", "service.name")
def service_renamed(specs: Specs) -> Notes:
    """The service has another name, and so have its command, packages and environment variables."""
    if (old := specs.old.service.name) != (new := specs.new.service.name):
        yield Note(f"The service is renamed from {old} to {new}.", surfaces=CLIENTS | MCP | CLI)


@rule("breaking", "packages.python packages.typescript packages.cli python_package.name npm_package.name")
def package_renamed(specs: Specs) -> Notes:
    """A client or the customers' command line is published under another name."""
    old, new = specs.old.service, specs.new.service
    for key, surfaces in {"python": PYTHON, "typescript": TYPESCRIPT, "cli": CLI | MCP}.items():
        before, after = getattr(old.packages, key), getattr(new.packages, key)
        # A name that the spec does not give follows from another, whose change is reported.
        if before != after and key in old.packages.named | new.packages.named:
            message = f"The {key} package is renamed from {before} to {after}."
            yield Note(message, new.positions.get("packages"), surfaces=surfaces)


@rule("safe", "service.packages packages.license packages.authors packages.links", NOWHERE)
def packages_described(specs: Specs) -> Notes:
    """The packages' licence, authors or links change."""
    old, new = specs.old.service, specs.new.service
    position = new.positions.get("packages")
    if (before := old.packages.license) != (after := new.packages.license):
        yield Note(f"The packages' licence changes from {before or 'none'} to {after or 'none'}.", position)
    if (old.packages.authors, old.packages.links) != (new.packages.authors, new.packages.links):
        yield Note("The packages' authors or links change.", position)


@rule("breaking", "service.url", CLIENTS)
def url_changed(specs: Specs) -> Notes:
    """Clients that rely on the default URL call another server, or none."""
    old, new = specs.old.service.url, specs.new.service.url
    if old and old.rstrip("/") != (new or "").rstrip("/"):
        yield f"The clients' default URL changes from {old} to {new or 'none'}."


@rule(
    "breaking",
    "service.sign_in service.sign_out service.mcp_prompts mcp_prompts.list mcp_prompts.get",
    WIRE | MCP,
)
def hook_changed(specs: Specs) -> Notes:
    """Signing in, signing out or MCP prompts are no longer served, or by another capability."""
    for key, surfaces in _HOOKS.items():
        old, new = getattr(specs.old.service, key), getattr(specs.new.service, key)
        if old and old != new:
            message = f"The service's {key} changes from {old} to {new or 'none'}."
            yield Note(message, specs.new.service.positions.get(key), surfaces=surfaces)


@rule("safe", "service.url service.sign_in service.sign_out service.mcp_prompts", NOWHERE)
def setting_added(specs: Specs) -> Notes:
    """The service gains a default URL, a way to sign in or out, or MCP prompts."""
    for key, surfaces in {"url": CLIENTS, **_HOOKS}.items():
        if not getattr(specs.old.service, key) and (new := getattr(specs.new.service, key)):
            yield Note(
                f"The service's {key} is now {new}.", specs.new.service.positions[key], surfaces=surfaces
            )


@rule("breaking", "service.handlers", CLI | MCP)
def handlers_removed(specs: Specs) -> Notes:
    """The service names no handlers, so its commands work only against a server."""
    if specs.old.service.handlers and not specs.new.service.handlers:
        yield "The service no longer has handlers, so its commands work only against a server."


@rule("safe", "service.handlers", NOWHERE, cosmetic=True)
def handlers_moved(specs: Specs) -> Notes:
    """The handlers are in another package. No caller can tell."""
    if (new := specs.new.service.handlers) and new != specs.old.service.handlers:
        yield f"The handlers are now in {new}."


@rule("safe", "service.imported", NOWHERE, cosmetic=True)
def imported_changed(specs: Specs) -> Notes:
    """The spec is marked as imported, or no longer."""
    if specs.old.service.imported != specs.imported:
        yield f"The spec is {'now' if specs.imported else 'no longer'} marked as imported."


@rule("safe", "service.version", NOWHERE, cosmetic=True)
def version_changed(specs: Specs) -> Notes:
    """The service's version is another."""
    if (old := specs.old.service.version) != (new := specs.new.service.version):
        yield f"The version changes from {shown(old)} to {shown(new)}."


@rule("safe", "service.summary service.doc spec.groups spec.permissions", NOWHERE, cosmetic=True)
def service_described(specs: Specs) -> Notes:
    """The description of the service, a group or a permission changes."""
    old, new = specs.old, specs.new
    if (old.service.summary, old.service.doc) != (new.service.summary, new.service.doc):
        yield "The description of the service changes."
    for name, group in new.groups.items():
        if old.groups.get(name, group).summary != group.summary:
            yield Note(f"The summary of the group {name} changes.", new.positions.get("groups"))
    for name, permission in new.permissions.items():
        if old.permissions.get(name, permission).doc != permission.doc:
            yield Note(f"The description of the permission {name} changes.", permission.position)
