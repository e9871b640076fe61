import os

import pytest

from capsmith.verify import SURFACES, CannotVerify, verify
from tests.support.paths import ROOT, node_tool
from tests.support.project import Project

SPEC = """\
capsmith: 1
service: {name: locker, version: '1', summary: Keep things., handlers: locker.handlers, auth: basic}
types:
  Key: {type: string, secret: true}
  Item: {fields: {name: string, at: datetime, id: uuid, key: Key, note: optional string | null}}
errors:
  gone: {status: 410}
capabilities:
  box.put:
    summary: Keep a file.
    access: authenticated
    surfaces: [cli, http]
    http: PUT /box
    input: {content: {type: file, in: body}}
    examples:
      - input: {content: {name: a.txt, media_type: text/Plain, data: aGk=}}
  box.get:
    summary: Give it back.
    access: authenticated
    http: GET /box
    output: file
    errors: [gone]
    examples:
      - output: {name: a.txt, media_type: text/Plain, data: aGk=}
  box.count:
    summary: Count.
    access: authenticated
    tenant: required
    effect: read
    framing: ndjson
    input: {json: {type: integer, format: int64}, input: bytes}
    output: stream<json>
    examples:
      - input: {json: 9223372036854775807, input: /w==}
        output: [9223372036854775807, 255, example, {$problem: {code: gone, status: 410}}]
  box.item:
    summary: Show an item.
    access: authenticated
    effect: read
    input: {how: {type: string, default: well}}
    output: Item
    errors: [gone]
    examples:
      - output: {at: '2027-01-01T01:00:00+01:00', id: 0000000A-0000-4000-8000-000000000000}
      - {name: wrong, output: {name: cup, key: guess, note: null}}
      - {name: crash, input: {how: crash}, output: {}}
      - {name: no error, error: gone}
      - {name: an error, input: {how: gone}, error: gone}
"""
HANDLERS = {
    "__init__": """
        import asyncio, os

        def lifespan():
            raise AssertionError("real storage")

        async def scratch_lifespan():
            assert os.environ["CAPSMITH_VERIFY"] == "1"
            print("noise")
            yield {"loop": asyncio.get_running_loop()}
            assert "UNTIDY" not in os.environ, "left a mess"
    """,
    "box": """
        import asyncio, os, time
        from locker_api.errors import Gone

        async def box_put(ctx, request):
            assert "file" not in ctx.state and ctx.state["loop"] is asyncio.get_running_loop()
            ctx.state["file"] = request.content

        def box_get(ctx, request):
            print("noise")
            time.sleep(float(os.environ.get("NAP", 0)))
            if "file" not in ctx.state:
                raise Gone("Nothing was kept.")
            return ctx.state["file"]

        async def box_count(ctx, request):
            for item in (request.json_, request.input[0], ctx.caller.tenant):
                yield item
            yield {"$problem": {"code": "gone", "status": 410}}  # An item, though it looks like a failure.

        def box_item(ctx, request):
            if request.how != "well":
                raise Gone() if request.how == "gone" else ZeroDivisionError("the cause")
            id = "0000000a-0000-4000-8000-000000000000"
            return {"name": "mug", "at": "2027-01-01T00:00:00Z", "id": id, "key": "hidden"}
    """,
}


def line_of(text):
    return SPEC[: SPEC.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def locker(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("locker"), SPEC, HANDLERS)


@pytest.fixture
def with_tsc(monkeypatch):
    monkeypatch.setenv("PATH", f"{node_tool('.bin')}{os.pathsep}{os.environ['PATH']}")


def test_kairos_examples_hold_on_scratch_storage(with_tsc, monkeypatch, tmp_path):
    monkeypatch.setenv("KAIRO_DATABASE_URL", f"sqlite:///{tmp_path}/real.sqlite")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    report = verify(ROOT / "spec/capabilities.yaml", ROOT / "generated", writes=True, surfaces=SURFACES)
    report.raise_if_failed()
    assert min(report.passed[surface] for surface in SURFACES) > 30
    assert list(tmp_path.iterdir()) == []


def test_every_surface_reports_the_line_and_the_difference(locker, with_tsc, monkeypatch):
    monkeypatch.setenv("LOCKER_URL", "not a URL, and not to be used")
    report = verify(locker.spec_path, locker.generated, writes=True)
    assert report.passed == {"cli": 5, "http": 5, "mcp": 4, "python": 5, "typescript": 5}
    for surface in SURFACES:
        wrong, crash, no_error = (failure for failure in report.failures if failure.surface == surface)
        assert (wrong.line, wrong.example) == (line_of("name: wrong"), "box.item (wrong)")
        assert wrong.difference.splitlines() == [
            'output.name: expected "cup", got "mug"',
            "output.key: differs, and is a secret",
            "output.note: expected null, but it is absent",
        ]
        assert crash.difference.endswith("ZeroDivisionError: the cause")
        assert no_error.difference == "expected the error gone, but the call succeeded"
    with pytest.raises(
        AssertionError, match=rf":{wrong.line}: box.item \(wrong\) failed on cli, http, mcp, python, type"
    ):
        report.raise_if_failed()


def test_writes_run_only_when_asked(locker):
    result = locker.capsmith("verify", "--surface", "cli", "--tenant", "north")
    assert result.returncode == 1
    assert "expected an answer, got the error gone: Nothing was kept." in result.stdout
    assert 'output.2: expected "example", got "north"' in result.stdout
    assert "Left out 1 example that writes" in result.stdout


def test_writes_are_refused_without_scratch_storage(tmp_path):
    real = {"__init__": "def lifespan():\n    open('real', 'w').close()\n    yield {}"}
    project = Project(tmp_path, SPEC, HANDLERS | real)
    result = project.capsmith("verify", "--writes")
    assert (result.returncode, "def scratch_lifespan():" in result.stderr) == (2, True)
    assert not (tmp_path / "real").exists()
    assert project.capsmith("verify", "--surface", "cli").returncode == 1
    assert (tmp_path / "real").exists()


@pytest.mark.parametrize(("options", "env"), [([], {"CAPSMITH_TOKEN": ""}), (["--token", " "], {})])
def test_an_empty_token_does_not_run_as_the_operator(locker, options, env):
    result = locker.capsmith("verify", *options, env=env)
    assert (result.returncode, "empty" in result.stderr) == (2, True)


def test_a_token_is_checked_by_the_service(locker):
    report = verify(locker.spec_path, locker.generated, surfaces=["cli"], token="a:stranger")
    assert report.passed == {"cli": 0}
    assert all("unauthenticated" in failure.difference for failure in report.failures)


def test_a_lifespan_that_fails_as_it_ends_is_a_failure(locker, monkeypatch):
    monkeypatch.setenv("UNTIDY", "1")
    failures = verify(locker.spec_path, locker.generated, surfaces=["http"]).failures
    [stop] = [failure for failure in failures if failure.example == "stopping the service"]
    assert "left a mess" in stop.difference


def test_a_handler_that_hangs_ends_its_surface(locker, monkeypatch):
    monkeypatch.setenv("NAP", "600")
    [failure] = verify(locker.spec_path, locker.generated, surfaces=["cli"], timeout=0.5).failures
    assert (failure.example, failure.difference.splitlines()[-1]) == (
        "box.get",
        "nothing came within 0.5 seconds",
    )


def test_typescript_is_not_skipped_when_it_is_asked_for(locker, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CannotVerify, match=r"needs Node\.js and tsc"):
        verify(locker.spec_path, locker.generated, surfaces=["typescript"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    examples:", "    x-examples:", "no capability has `examples`"),
        ("box.get:", "box.fetch:", "lacks box.fetch: run `capsmith generate`"),
        ("name: locker", "name: other", "has no other_api: run `capsmith generate`"),
    ],
)
def test_a_run_that_would_check_nothing_is_refused(locker, tmp_path, old, new, cause):
    (tmp_path / "spec.yaml").write_text(SPEC.replace(old, new))
    with pytest.raises(CannotVerify, match=cause):
        verify(tmp_path / "spec.yaml", locker.generated)
