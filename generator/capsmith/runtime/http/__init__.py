"""The HTTP adapter."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from capsmith.runtime.context import Launch
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.handlers import Handlers
    from capsmith.runtime.http.app import App


def create_app(
    service: Service,
    handlers: "Handlers | None" = None,
    *,
    origins: Iterable[str] = (),
    cockpit: bool = True,
    check_host: bool = True,
    url: str | None = None,
) -> "App":
    """The service as an ASGI app. `origins` adds to those in `<SERVICE>_ORIGINS`."""
    # Imported here, so that the command line can describe `serve` without loading a server.
    from capsmith.runtime.executor import Executor
    from capsmith.runtime.handlers import require_all
    from capsmith.runtime.http.app import App
    from capsmith.runtime.http.origins import OriginGuard

    executor = Executor(service, Launch("serve", url), handlers)
    if handlers is None:
        require_all(service)
    return App(executor, OriginGuard(service, origins, check_host=check_host), cockpit=cockpit)
