"""The built-in command `serve`."""

import gc
import socket
from functools import partial
from typing import Any

import click

from capsmith.runtime.http import create_app
from capsmith.runtime.service import Service, SetupError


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
        help="Admit a proxy or a browser app, or all of https://*.example.com. Repeatable.",
    )
    @click.option("--mock", is_flag=True, help="Answer from the spec's examples, without handlers.")
    @click.option("--cockpit/--no-cockpit", default=True, help="Whether to serve the web console.")
    def serve(**options: Any) -> None:
        """Serve the HTTP API, MCP, OpenAPI and the Cockpit."""
        _serve(service, **options)

    return serve


def _serve(service: Service, host: str, port: int, workers: int, **options: Any) -> None:
    from capsmith.runtime.http.workers import run_server, supervise
    from capsmith.runtime.portable.hosts import is_loopback

    listener = _listen(host, port)
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
    make_app = partial(_make_app, service.package, url=url, check_host=is_loopback(host), **options)
    app = make_app()  # Even with workers, so that a mistake in the set-up is told once, and here.
    what = f"a mock of {service.name}" if options["mock"] else service.name
    console = f" (Cockpit: {url}/cockpit)" if options["cockpit"] else ""
    click.echo(f"Serving {what} on {url}{console}", err=True)
    with listener:
        if workers == 1:
            run_server(app, listener)
        else:
            supervise(make_app, listener, workers)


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
