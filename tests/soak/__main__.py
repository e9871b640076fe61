"""`make soak`: mixed load on Kairo with two workers, then SIGTERM, then the overload cases."""

import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import click
import sqlalchemy

from tests.bench import stocked
from tests.bench.measuring import resident
from tests.soak import checks, overload
from tests.soak.traffic import MIX, PROMPTS, Visitor
from tests.support.servers import wait_for
from tests.support.site import Site

WORKERS = 2
TENANTS = 8
SAMPLES = 60


@click.command()
@click.option("--minutes", type=click.FloatRange(0, min_open=True), default=10, show_default=True)
@click.option("--database", metavar="URL", help="An empty database to fill. By default, a new SQLite file.")
@click.option("--overload-only", is_flag=True, help="Skip the mixed load.")
def main(minutes, database, overload_only):
    """Fail on an unexpected status, growing memory, a dropped request or a faulty log line."""
    faults = [] if overload_only else _mixed_load(minutes, database)
    faults += overload.faults()
    if faults:
        raise click.ClickException("\n".join(["the soak failed:", *faults]))
    print("\nPassed.")


def _mixed_load(minutes, database):
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, database or f"sqlite:///{folder}/kairo.db")
        with site.connection() as connection:
            if sqlalchemy.inspect(connection).get_table_names():
                raise click.UsageError("The database has tables already. Name an empty one.")
        with site:
            stocked.add_prompts(site, PROMPTS)
            people = [_people(site, f"tenant-{number}") for number in range(TENANTS)]
        with site.serve("--workers", str(WORKERS)) as server:
            return list(_soak(server, [Visitor(server, *each) for each in people], minutes * 60))


def _people(site, tenant):
    return (
        tenant,
        site.member(f"admin-{tenant}", tenant, "tenant_admin"),
        site.member(f"member-{tenant}", tenant),
    )


def _soak(server, visitors, seconds):
    wait_for(lambda: len(checks.workers_of(server)) == WORKERS)
    samples, stopped = {worker: [] for worker in checks.workers_of(server)}, threading.Event()
    with ThreadPoolExecutor(len(visitors)) as threads:
        visits = [threads.submit(visitor.visit_until, stopped) for visitor in visitors]
        try:
            _watch(samples, visitors, seconds)
        finally:
            stopped.set()
    for visit in visits:
        visit.result()
    statuses = sum((visitor.statuses for visitor in visitors), Counter())
    print("\n| Status | HTTP | MCP |\n|---|--:|--:|")
    for status in sorted({status for _, status in statuses}):
        print(f"| {status} | {statuses['HTTP', status]:,} | {statuses['MCP', status]:,} |")

    for step in MIX:
        if errors := [error for visitor in visitors for error in visitor.surprises.get(step.__name__, ())]:
            yield f"{step.__name__} failed {len(errors)} times, as in: {errors[0]}"
    yield from checks.flat_memory(samples)
    yield from checks.graceful_stop(server, visitors[0].member)
    answered = set().union(*(visitor.answered for visitor in visitors))
    yield from checks.structured_log(server, answered, ("kairo_", stocked.VALUES["question"]))


def _watch(samples, visitors, seconds):
    print("| Minute | Calls |" + "".join(f" Worker {worker} |" for worker in samples))
    print("|--:" * (2 + len(samples)) + "|")
    for number in range(1, SAMPLES + 1):
        time.sleep(seconds / SAMPLES)
        for worker, sizes in samples.items():
            try:
                sizes.append(resident(worker))
            except FileNotFoundError:
                raise click.ClickException(f"worker {worker} died") from None
        if number % (SAMPLES // 10) == 0:
            calls = sum(len(visitor.answered) for visitor in visitors)
            memory = "".join(f" {sizes[-1] / 1e6:.1f} MB |" for sizes in samples.values())
            print(f"| {seconds * number / SAMPLES / 60:.1f} | {calls:,} |{memory}", flush=True)


main()
