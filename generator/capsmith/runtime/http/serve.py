"""The built-in command `serve`."""

import contextlib
import gc
import socket
from functools import partial
from typing import Any

import click

from capsmith.runtime.http import create_app
from capsmith.runtime.service import Service, SetupError

# How long requests in flight may take to finish after SIGTERM.
GRACE_SECONDS = 30


def command(service: Service) -> click.Command:
    @click.command("serve")
    @click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
    @click.option(
        "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
    )
    @click.option(
        "--workers", type=click.IntRange(1), default=1, show_default=True, help="How many processes."
    )
    @click.option(
        "--origin",
        "origins",
        multiple=True,
        metavar="URL",
        help="Admit a proxy or a browser app. Repeatable.",
    )
    @click.option("--mock", is_flag=True, help="Answer from the spec's examples, without handlers.")
    @click.option("--cockpit/--no-cockpit", default=True, help="Whether to serve the web console.")
    def serve(**options: Any) -> None:
        """Serve the HTTP API, MCP, OpenAPI and the Cockpit."""
        _serve(service, **options)

    return serve


def _serve(service: Service, host: str, port: int, workers: int, **options: Any) -> None:
    import uvicorn
    from uvicorn.config import STARTUP_FAILURE
    from uvicorn.supervisors import Multiprocess

    from capsmith.runtime.http.guard import is_loopback
    from capsmith.runtime.http.protocol import BoundedProtocol

    listener = _listen(host, port)
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
    make_app = partial(_make_app, service.package, url=url, check_host=is_loopback(host), **options)
    app = make_app()  # Even with workers, so that a mistake in the set-up is told once, and here.
    config = uvicorn.Config(
        app if workers == 1 else make_app,
        factory=workers > 1,
        workers=workers,
        http=BoundedProtocol,
        interface="asgi3",
        lifespan="on",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
        # Longer than proxies keep an idle connection, so that they never reuse one that is closing.
        timeout_keep_alive=75,
    )
    console = f" (Cockpit: {url}/cockpit)" * options["cockpit"]
    click.echo(f"Serving {'a mock of ' * options['mock']}{service.name} on {url}{console}", err=True)
    with listener, contextlib.suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            supervisor = Multiprocess(config, sockets=[listener])
            supervisor.run()
            if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
                raise SystemExit(STARTUP_FAILURE)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _make_app(package: str, *, mock: bool, **options: Any) -> Any:
    from capsmith.runtime.log import configure_logging

    service = Service.load(package)
    configure_logging(service, "info")
    handlers = None
    if mock:
        from capsmith.runtime.mock import mock_handlers

        handlers = mock_handlers(service)
    app = create_app(service, handlers, **options)
    # What is loaded by now lives as long as the process, so collections need not walk it.
    gc.freeze()
    # A large body is a great many objects at once, none of them garbage.
    gc.set_threshold(50_000)
    return app
