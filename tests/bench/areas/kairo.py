import contextlib
import itertools
import json
import sys
import timeit
from datetime import date
from functools import partial

from capsmith.source.diagnostics import Source
from kairo.catalogue.reader import read_catalogue
from kairo.catalogue.routing import Need, route
from kairo.kernel import Prompt
from tests.bench import stocked
from tests.bench.load import request, seconds_per_exchange, seconds_per_request
from tests.bench.measuring import Row, medians, run
from tests.bench.stocked import PAGE, TENANT, VALUES
from tests.support.servers import serving
from tests.support.site import COMMAND, Site, http

PEER = "tests.bench.plain_kairo"


def rows(folder):
    yield from _against_peer(folder / "peer")
    yield from _as_data_grows(folder / "data")
    yield from _routing(folder / "models")
    yield from _pipelines(folder / "pipelines")
    yield from _polls(folder / "polls")
    yield _review(folder / "review")
    for count in (100, 1000, 10_000):
        yield from _cold_start(folder / f"cold{count}", count)


@contextlib.contextmanager
def _served(site, **member):
    """Gives the server, with the `site` and a `token`, by default that of a tenant's admin."""
    token = site.member("ada", **member or {"tenant": TENANT, "role": "tenant_admin"})
    site.restart()
    with site.serve() as server:
        server.site, server.token = site, token
        yield server


def _peer_env(site):
    return site.env | {"DATABASE_URL": f"sqlite:///{site.default_file}"}


def _renders(server, prompts):
    """Each prompt in turn, without end."""
    return itertools.cycle(
        (
            request("POST", f"/api/prompts/desk.{number}/render", {"values": VALUES}, server.token),
            stocked.rendered(number).encode(),
        )
        for number in range(prompts)
    )


def _logged(url, site, renders, **options):
    """Seconds per render. Each must have left its row in the execution log."""
    sent, before = itertools.count(), stocked.last_execution(site)
    cost = seconds_per_exchange(url, (render for render, _ in zip(renders, sent, strict=False)), **options)
    assert stocked.last_execution(site) - before == next(sent)
    return cost


def _against_peer(folder):
    site = stocked.with_prompts(folder, 10)
    as_shipped = (sys.executable, "-m", "uvicorn", f"{PEER}.api:app")  # Each prints a line for a call.
    with _served(site) as ours, serving(as_shipped, _peer_env(site), site.folder) as theirs:
        for callers, connections, target in (("16 callers", 16, 2), ("one caller", 1, None)):
            measures = (
                partial(_logged, url, site, _renders(ours, 10), connections=connections)
                for url in (ours, theirs)
            )
            work = f"Kairo: authenticated, logged render, {callers}"
            yield Row(work, "FastAPI, SQLAlchemy", medians(*measures), "/s", target)


def _as_data_grows(folder):
    with (
        _served(stocked.with_prompts(folder / "large", 10_000)) as large,
        _served(stocked.with_prompts(folder / "small", 10)) as small,
    ):
        stocked.fill_logs(large.site, 10**6)
        stocked.fill_logs(small.site, 10)
        every, few = _renders(large, 10_000), _renders(small, 10)
        # A version is compiled at its first render, and that is not what a running server spends.
        seconds_per_exchange(large, itertools.islice(every, 10_000), seconds=600)

        def from_ten_rows():
            stocked.fill_logs(small.site, 10, ["executions"])
            return _logged(small, small.site, few)

        size, peer = "10,000 prompts and a million rows in each log", "Ten of each"
        costs = medians(partial(_logged, large, large.site, every), from_ten_rows)
        yield Row(f"Kairo: render, {size}", peer, costs, "/s", ceiling=1.5)
        costs = medians(*map(_audit_page, (large, small)))
        yield Row(f"Kairo: a page of audit, {size}", peer, costs, "ms", ceiling=1.5)


def _repeated(server, method, path, body=None, *, check):
    """A measure of one caller's request. Each answer must equal one that passed `check`."""
    with http(server, server.token) as client:
        answer = client.request(method, path, json=body)
    assert check(answer.json()), answer.text[:500]
    sent = request(method, path, body, server.token)
    return partial(seconds_per_request, server, sent, answer.content, connections=1, seconds=0.5)


def _seconds_each(function, times):
    """With the collector off: here it would walk this process's heap, which no server has."""
    return timeit.timeit(function, number=times) / times


def _audit_page(server):
    return _repeated(server, "GET", f"/api/audit?limit={PAGE}", check=lambda page: len(page["items"]) == PAGE)


def _routing(folder):
    def routed(count, answer):
        counts = len(answer["fallbacks"]) + 1, len(answer["excluded"])
        return answer["selected"]["id"] == "model-1" and counts == (count // 2, count // 2)

    def cold(site, count):
        result = run(*COMMAND, "models", "route", "--require", "vision", env=site.env)
        assert routed(count, json.loads(result.output))
        return result.seconds

    def alone(site, count):
        catalogue = read_catalogue(Source.read(site.share / "models.yaml"))

        def choose():
            chosen = route(catalogue, Need(("vision",)), date.today())
            assert chosen.selected.id == "model-1" and len(chosen.excluded) == count // 2

        return partial(_seconds_each, choose, 10**5 // count)

    warm, started, chosen = [], [], []
    with contextlib.ExitStack() as servers:
        for count in (10_000, 1000):
            site = Site(folder / str(count))
            stocked.write_models(site, count)
            server = servers.enter_context(_served(site))
            warm.append(
                _repeated(server, "GET", "/api/v1/models/route?require=vision", check=partial(routed, count))
            )
            started.append(partial(cold, site, count))
            chosen.append(alone(site, count))
        for how, measures in {
            "over HTTP": warm,
            "from a cold start": started,
            "the choice alone": chosen,
        }.items():
            work = f"Kairo: routing among 10,000 models, {how}"
            yield Row(work, "1,000 models", medians(*measures), "ms", ceiling=12)


def _pipelines(folder):
    site, lengths = Site(folder), (100, 10)
    for count in lengths:
        stocked.write_pipeline(site, count)

    def finished(count, ran):
        return ran["output"] == f"Ada is at step {count} of {count}" and len(ran["values"]) == count

    def over_http(server, count):
        path = f"/api/prompts/pipeline.{count}/run"
        return _repeated(server, "POST", path, {"values": VALUES}, check=partial(finished, count))

    def alone(count):
        with site.connection() as connection:
            stored = "SELECT content FROM prompt_versions WHERE key = ?"
            prompt = Prompt(connection.exec_driver_sql(stored, (f"pipeline.{count}",)).scalar())

        def run_steps():
            assert finished(count, vars(prompt.run(VALUES, {}, {})))

        return partial(_seconds_each, run_steps, 20_000 // count)

    with _served(site) as server:
        for how, measure in (("over HTTP", partial(over_http, server)), ("the steps alone", alone)):
            costs = medians(*map(measure, lengths))
            yield Row(f"Kairo: a pipeline of 100 steps, {how}", "10 steps", costs, "ms", ceiling=12)


def _polls(folder):
    """What applications ask again and again while nothing changes."""
    flags, context = "/ofrep/v1/evaluate/flags", {"context": {"targetingKey": "ada", "tenant": "t1"}}

    def poll(server, method, path, body=None):
        client = servers.enter_context(http(server, server.token))
        known = {"If-None-Match": client.request(method, path, json=body).headers["etag"]}

        def ask():
            assert client.request(method, path, json=body, headers=known).status_code == 304

        return partial(_seconds_each, ask, 200)

    def backend(count):
        site = stocked.with_tenants(folder / str(count), count)
        return servers.enter_context(_served(site, portal_role="portal_backend"))

    with contextlib.ExitStack() as servers:
        both = [backend(1000), backend(100)]
        for work, measure in {
            "one OFREP flag": lambda server: _repeated(
                server, "POST", f"{flags}/f.n1", context, check=lambda flag: flag["value"] is False
            ),
            "an OFREP provider's poll": lambda server: poll(server, "POST", flags, context),
            "an SDK's poll": lambda server: poll(server, "GET", "/api/snapshot"),
        }.items():
            work = f"Kairo: {work}, 1,000 tenants and features"
            yield Row(work, "100 of each", medians(*map(measure, both)), "ms", ceiling=1.5)


def _review(folder):
    def after_one_edit(count):
        site = stocked.with_prompts(folder / str(count), count)
        for words in ("init", "add .", "-c user.name=A -c user.email=a@example.com commit -m First"):
            run("git", *words.split(), cwd=site.share)
        site.prompt("added", "Text")
        site.restart()

        def seconds():
            result = run(*COMMAND, "registry", "diff", "HEAD", env=site.env)
            assert "Passes: 1 safe" in result.output, result.output
            return result.seconds

        return seconds

    costs = medians(after_one_edit(1000), after_one_edit(100))
    return Row("`kairo registry diff`, 1,000 prompts", "100 prompts", costs, "ms", ceiling=10)


def _cold_start(folder, count):
    site = stocked.with_prompts(folder, count)
    site.restart()
    words = ("prompts", "render", f"desk.{count // 2}", "--values", json.dumps(VALUES))

    def seconds(command, env):
        before = stocked.last_execution(site)
        result = run(*command, *words, env=env)
        assert stocked.rendered(count // 2) in result.output, result.output
        assert stocked.last_execution(site) == before + 1
        return result.seconds

    *ours, theirs = medians(
        partial(seconds, COMMAND, site.env),
        partial(seconds, COMMAND, site.env | {"KAIRO_DATABASE_URL": f"sqlite:///{site.default_file}"}),
        partial(seconds, (sys.executable, "-m", PEER), _peer_env(site)),
        repeat=2,
    )
    work, peer = f"`kairo prompts render`, cold, {count:,} prompts", "Typer, SQLAlchemy"
    yield Row(work, peer, [ours[0], theirs], "ms", 1.5)
    if count > 1000:  # With a database named, Kairo looks for no edits, and the peer never does.
        yield Row(f"{work}, with `KAIRO_DATABASE_URL`", peer, [ours[1], theirs], "ms")
