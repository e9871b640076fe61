"""Finding a service's hand-written code."""

import hashlib
import importlib.util
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from capsmith.runtime.context import Caller
from capsmith.runtime.service import Service, SetupError


@dataclass(frozen=True)
class Handlers:
    find: Callable[[str], Callable[..., Any]]  # A capability's handler. Raises `SetupError` without one.
    lifespan: Callable[..., Any] | None = None
    authenticate: Callable[..., Any] | None = None  # Without it, tokens come from the environment.
    observe: Callable[..., Any] | None = None
    ready: Callable[..., Any] | None = None
    around: Callable[..., Any] | None = None
    caller_from_claims: Callable[..., Any] | None = None

    @classmethod
    def of(cls, service: Service) -> "Handlers":
        package = _import(service, _package(service))
        hooks = {name: getattr(package, name, None) for name in ("lifespan", "authenticate", "observe")}
        for name in ("ready", "around", "caller_from_claims"):
            # The name may also be that of a group's module, or of a flag.
            if callable(hook := getattr(package, name, None)):
                hooks[name] = hook
        return cls(lambda capability: _find(service, capability), **hooks)


def _package(service: Service) -> str:
    if service.handlers is None:
        raise SetupError(
            "the spec has no service.handlers, so nothing can run here: "
            f"name a package there, or call a server with --url or {service.env_prefix}_URL"
        )
    return service.handlers


def _import(service: Service, name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise SetupError(
            f"{service.name}'s handlers {name} are not on Python's path: "
            "`capsmith stubs` writes missing handlers, and `pip install -e .` makes them importable"
        ) from None


def _location(service: Service, capability: str) -> tuple[str, str]:
    group = service.groups[capability.partition(".")[0]]
    return f"{_package(service)}.{group}", service.module("routes").HANDLERS[capability]


def _find(service: Service, capability: str) -> Callable[..., Any]:
    module, name = _location(service, capability)
    handler: Callable[..., Any] | None = getattr(_import(service, module), name, None)
    if not callable(handler):
        raise SetupError(f"{capability} has no handler {module}.{name}: `capsmith stubs` adds it")
    return handler


def require_all(service: Service) -> None:
    """Raise unless every capability has a handler.

    A module whose compiled code names all of its handlers is not imported, so start-up stays flat.
    """
    names: dict[str, Iterable[str]] = {}
    missing: dict[str, None] = {}
    for capability in service.module("routes").HANDLERS:
        module, name = _location(service, capability)
        if module not in names:
            found: Any = importlib.util.find_spec(module)
            code = found and found.loader and found.loader.get_code(module)
            names[module] = set(code.co_names) if code else ()
        if name not in names[module]:
            try:
                _find(service, capability)
            except SetupError as error:
                missing[str(error)] = None
    if missing:
        raise SetupError("\n".join(missing))


class EnvironmentTokens:
    """`<SERVICE>_TOKENS=token1=role,token2=role@tenant`. A caller's subject is the role's name."""

    def __init__(self, service: Service) -> None:
        variable = f"{service.env_prefix}_TOKENS"
        self._callers: dict[bytes, Caller] = {}
        entries = filter(None, map(str.strip, (service.setting("TOKENS") or "").split(",")))
        for number, entry in enumerate(entries, 1):
            token, _, grant = (part.strip() for part in entry.rpartition("="))
            role, _, tenant = grant.partition("@")
            # The entry is never quoted: whatever is wrong with it, a part of it is a secret.
            if not token or role not in service.roles:
                roles = ", ".join(service.roles) or "the spec has none"
                raise SetupError(
                    f"entry {number} of {variable} is not TOKEN=ROLE or TOKEN=ROLE@TENANT (roles: {roles})"
                )
            if _digest(token) in self._callers:
                raise SetupError(f"entry {number} of {variable} repeats an earlier token")
            self._callers[_digest(token)] = Caller(role, tenant or None, service.roles[role])

    def find(self, token: str) -> Caller | None:
        return self._callers.get(_digest(token))


def _digest(token: str) -> bytes:
    """Looked up by digest, so that timing says nothing of a token's characters."""
    return hashlib.blake2s(token.encode(errors="replace")).digest()
