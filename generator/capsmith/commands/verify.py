from pathlib import Path

import click

from capsmith.commands import FINDINGS, Unusable, out_option, spec_option
from capsmith.runtime import SetupError, nonempty_env
from capsmith.source.diagnostics import printable
from capsmith.verify import SURFACES, CannotVerify, verify
from capsmith.verify.steps import DEFAULT_TIMEOUT


@click.command("verify")
@spec_option
@out_option
@click.option("--writes", is_flag=True, help="Also run the examples whose effect is not read.")
@click.option(
    "--surface", "surfaces", type=click.Choice(SURFACES), multiple=True, help="Only this one. Repeatable."
)
@click.option("--tenant", help="The tenant that the local operator acts for.")
@click.option("--token", help="Call as this token's holder instead.  [env var: CAPSMITH_TOKEN]")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="Seconds for each example.",
)
def command(
    spec_path: Path,
    out: Path,
    writes: bool,
    surfaces: tuple[str, ...],
    tenant: str | None,
    token: str | None,
    timeout: float,
) -> None:
    """Run the spec's examples through every surface.

    Each surface gets a fresh process, which runs the handlers' scratch_lifespan in place of their lifespan.
    Without one, --writes is refused.
    """
    try:
        token = nonempty_env("CAPSMITH_TOKEN") if token is None else token
        report = verify(
            spec_path, out, writes=writes, surfaces=surfaces, tenant=tenant, token=token, timeout=timeout
        )
    except (CannotVerify, SetupError) as error:
        raise Unusable(printable(str(error))) from None
    click.echo(str(report))
    if report.failures:
        raise click.exceptions.Exit(FINDINGS)
