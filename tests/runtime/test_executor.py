import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.project import Project
from tests.support.servers import wait_for


@pytest.mark.parametrize(
    ("token", "method", "path", "status"),
    [
        ("", "GET", "/v1/count/running", 200),
        ("wrong", "GET", "/v1/count/running", 200),
        ("", "GET", "/v1/whoami", 401),
        ("wrong", "GET", "/v1/whoami", 401),
        ("apprentice", "GET", "/v1/whoami", 200),
        ("apprentice", "DELETE", "/v1/bench", 403),
        ("master", "GET", "/v1/shelf", 403),
        ("lodger", "GET", "/v1/shelf", 200),
        ("master", "POST", "/v1/bench/local", 404),
        # Access is decided before the input is looked at.
        ("", "GET", "/v1/echo/a/not-a-number.json", 401),
    ],
)
def test_access(http, token, method, path, status):
    assert (
        http.request(method, path, headers={"authorization": f"Bearer {token}".strip()}).status_code == status
    )


def test_a_declared_error_is_a_problem_document_without_secrets(http):
    response = http.post("/v1/bench/fail", json={"how": "declared", "password": "hunter2"})
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json() == {
        "type": "about:blank",
        "title": "Conflict",
        "status": 409,
        "detail": "Too hot for [secret].",
        "code": "too_hot",
        "degrees": 90,
    }


@pytest.mark.parametrize(
    ("how", "logged"),
    [
        ("crash", "RuntimeError: cannot use [secret]"),
        ("undeclared", "does not list too_cold"),
        ("wrong_output", "title: Input should be a valid string"),
        ("exit", "SystemExit"),
    ],
)
def test_what_breaks_the_declaration_is_internal_and_only_the_log_says_why(http, workshop_url, how, logged):
    response = http.post("/v1/bench/fail", json={"how": how, "password": "hunter2"})
    assert (response.status_code, response.json()["code"]) == (500, "internal")
    assert logged not in response.text
    [line] = [
        line for line in workshop_url.log().splitlines() if f'"{response.headers["x-request-id"]}"' in line
    ]
    assert logged in json.loads(line)["message"]
    assert "hunter2" not in workshop_url.log()


def test_undeclared_fields_never_leave_and_defaults_are_stated(http):
    assert http.post("/v1/bench/fail", json={"how": "extra_output"}).json() == {
        "title": "kept",
        "pinned": False,
    }


def test_a_handler_that_blocks_stalls_no_other_request(workshop):
    with workshop.serve() as url, ThreadPoolExecutor(3) as pool:
        waits = [pool.submit(httpx2.get, f"{url}/v1/wait?seconds=3", timeout=60) for _ in range(3)]
        wait_for(lambda: httpx2.get(f"{url}/v1/count/running").json() == 3)
        # SIGTERM finishes what is in flight.
        url.process.terminate()
        assert [wait.result().json() for wait in waits] == [3, 3, 3]


HOOKED = """
    capsmith: 1
    service: {name: hooked, version: '1', summary: Hooks.,
              handlers: hooked.handlers, auth: {header: X-API-Key}}
    permissions: {look: Look.}
    roles: {viewer: [look]}
    capabilities:
      seen.list: {summary: List the calls., access: look, http: GET /seen, output: json}
"""
HOOKS = """
    from hooked_api import ROLES
    from capsmith.runtime import Caller

    {kind}def lifespan(launch):
        yield [launch.mode]
        print("closed", flush=True)

    {kind}def authenticate(state, token):
        return Caller("reader", "north", ROLES["viewer"]) if token == "good" else None

    {kind}def observe(ctx, outcome):
        ctx.state.append([ctx.caller.subject, ctx.surface, outcome.code])
        raise RuntimeError("an observer's failure is not the caller's")
"""


@pytest.mark.parametrize("kind", ["", "async "])
def test_hooks_may_be_plain_or_async(tmp_path, kind):
    handlers = {
        "__init__": HOOKS.format(kind=kind),
        "seen": "def seen_list(ctx, request): return list(ctx.state)",
    }
    with Project(tmp_path, HOOKED, handlers).serve() as url:
        answers = [httpx2.get(f"{url}/seen", headers={"x-api-key": key}) for key in ("bad", "good", "good")]
        url.process.terminate()
        url.process.wait()
        assert "closed" in url.log()
    assert answers[2].json() == ["serve", ["anonymous", "http", "unauthenticated"], ["reader", "http", None]]


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"WORKSHOP_TOKENS": "s3cret=nobody"}, "entry 1 of WORKSHOP_TOKENS"),
        ({"WORKSHOP_MAX_BODY": "10MB"}, "WORKSHOP_MAX_BODY must be a whole number"),
        ({"WORKSHOP_ORIGINS": "*"}, "an origin is one site's URL"),
    ],
)
def test_a_bad_setting_stops_the_server_and_names_itself(workshop, env, cause):
    result = workshop.run("serve", "--port", "0", env=env)
    assert result.returncode != 0
    assert cause in result.stderr
    assert "s3cret" not in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_lifespan_that_fails_stops_the_server(tmp_path, workers):
    hooks = "from capsmith.runtime import SetupError\ndef lifespan():\n    raise SetupError('no database')"
    project = Project(tmp_path, HOOKED, {"__init__": hooks, "seen": "seen_list = print"})
    result = project.run("serve", "--port", "0", "--workers", workers)
    assert result.returncode != 0
    assert "no database" in result.stderr


@pytest.mark.parametrize("earlier", [1, 2])
def test_tables_of_another_format_ask_to_be_regenerated(tmp_path, earlier):
    project = Project(tmp_path, HOOKED)
    init = project.generated / "hooked_api/__init__.py"
    init.write_text(init.read_text() + f"FORMAT = {earlier}\n")
    assert "regenerate" in project.run("--help").stderr


def test_only_the_called_group_is_loaded(workshop):
    loaded = workshop.python("""
        import asyncio, sys
        from capsmith.runtime import Launch
        from capsmith.runtime.backend import Call
        from capsmith.runtime.executor import Executor
        from capsmith.runtime.service import Service
        import workshop_api.asgi
        executor = Executor(Service.load("workshop_api"), Launch("cli"))
        assert asyncio.run(executor.execute(Call("count.running", "cli", lambda _: {}))).body == b"0"
        print(*sys.modules)
    """).split()
    assert "workshop_api.models.count" in loaded
    assert [name for name in loaded if name.endswith(".echo") or name in ("mcp", "jinja2", "yaml")] == []


def test_an_error_keeps_no_secret_field_and_a_wordlike_token_garbles_nothing(tmp_path):
    spec = """
        capsmith: 1
        service: {name: vault, version: '1', summary: A vault., handlers: vault.handlers}
        errors:
          locked: {status: 423, fields: {pin: {type: integer, secret: true}, ask: string}}
        capabilities:
          door.open: {summary: Open it., access: public, errors: [locked]}
    """
    handler = """
        from vault_api.errors import Locked
        def door_open(ctx, request):
            raise Locked(pin=4711, ask="an admin")
    """
    result = Project(tmp_path, spec, {"door": handler}).run("--json", "--token", "admin", "door", "open")
    assert json.loads(result.stderr).items() >= {"pin": "[secret]", "ask": "an admin"}.items()
