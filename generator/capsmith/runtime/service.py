"""A generated package, as the runtime sees it. Nothing here loads a model until it is asked for."""

import os
from binascii import a2b_base64
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

    from capsmith.runtime.portable.errors import ApiError
    from capsmith.runtime.portable.operation import Operation

# Raise this with any change to the generated tables or to `portable` that older output cannot follow.
FORMAT = 3
# Checked in once, beside the generated package, where people read them. A wheel has them inside it.
SHARED_FILES = ("openapi.json", "mcp/tools.json", "llms.txt")
METADATA_PATH = "/.well-known/oauth-protected-resource"  # RFC 9728.
CALLER_PATH = "/.well-known/caller"
TENANT_HEADER = "acting-tenant"


class SetupError(Exception):
    """The service cannot start as it is configured. A `lifespan` may raise it too; no traceback is shown."""


def nonempty_env(variable: str) -> str | None:
    """The value of an environment variable, or None if it is not set. A blank one raises `SetupError`.

    For whatever falls back on more power or other data: `export TOKEN=$(a command that failed)` sets it so.
    """
    value = os.environ.get(variable)
    if value is not None and not value.strip():
        raise SetupError(f"{variable} is set but empty: give it a value, or unset it")
    return value and value.strip()


class Service(NamedTuple):
    package: str
    name: str
    version: str
    summary: str
    env_prefix: str
    groups: Mapping[str, str]  # Each group's module, among the tables and among the handlers.
    handlers: str | None = None
    url: str | None = None
    auth: Literal["bearer", "basic", "header"] = "bearer"
    auth_header: str = "authorization"
    # The named ones, and the token if clients send it in the query: a scheme, and a header or a key.
    credentials: Mapping[str, tuple[str, str]] = {}
    errors: tuple[str, ...] = ()
    idempotent: bool = False  # Some capability is.

    @staticmethod
    def load(package: str) -> "Service":
        found = getattr(import_module(package), "FORMAT", None)
        if found != FORMAT:
            raise SetupError(
                f"{package} has tables of format {found}, and this Capsmith reads format {FORMAT}: "
                "regenerate with `capsmith generate`"
            )
        service: Service = import_module(f"{package}.service").SERVICE
        return service

    def module(self, name: str) -> ModuleType:
        return import_module(f"{self.package}.{name}")

    def file(self, name: str) -> "Path":
        """A data file of the generated package."""
        from pathlib import Path  # Help would take a tenth longer with it.

        folder = Path(import_module(self.package).__path__[0])
        if name not in SHARED_FILES or (folder / name).exists():
            return folder / name
        if not (folder.parent / name).exists():
            raise SetupError(f"{self.package} was packaged without generated/{name}: put it in {folder}")
        return folder.parent / name

    @property
    def roles(self) -> Mapping[str, frozenset[str]]:
        roles: Mapping[str, frozenset[str]] = import_module(self.package).ROLES
        return roles

    @property
    def permissions(self) -> frozenset[str]:
        return frozenset(import_module(self.package).PERMISSIONS)

    @property
    def api_errors(self) -> "tuple[type[ApiError], ...]":
        """What to catch: the generated package has its own copy of the runtime's class."""
        from capsmith.runtime.portable.errors import ApiError

        return ApiError, self.module("errors").ApiError

    def operation(self, capability: str) -> "Operation":
        """Load the capability's group. Raises `KeyError` for an unknown name."""
        group = self.groups[capability.partition(".")[0]]
        operation: Operation = self.module(f"operations.{group}").OPERATIONS[capability]
        return operation

    def setting(self, name: str) -> str | None:
        """The environment variable `<SERVICE>_<NAME>`, unless it is empty."""
        return os.environ.get(f"{self.env_prefix}_{name}", "").strip() or None

    @property
    def credential_variables(self) -> dict[str, str]:
        return credential_variables(self.env_prefix, self.credentials)

    def configured_credentials(self) -> dict[str, str]:
        found = {name: nonempty_env(variable) for name, variable in self.credential_variables.items()}
        return {name: value for name, value in found.items() if value}

    def token_from(self, get_header: Callable[[str], str | None]) -> str | None:
        """Read the token by the service's scheme. Header names are asked for in lower case."""
        return read_secret(self.auth, get_header(self.auth_header))


def credential_variables(env_prefix: str, names: Iterable[str]) -> dict[str, str]:
    """The environment variable of each named credential."""
    return {name: f"{env_prefix}_CREDENTIAL_{name.upper()}" for name in names if name != "token"}


def read_secret(scheme: str, header: str | None) -> str | None:
    if not header or scheme == "header":
        return header or None
    stated, _, token = header.partition(" ")
    if stated.lower() != scheme:
        return None
    try:
        return (token.strip() if scheme == "bearer" else a2b_base64(token).decode()) or None
    except ValueError:
        return None
