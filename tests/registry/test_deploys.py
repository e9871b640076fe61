"""Old and new replicas of one database, each with its own copy of the files."""

import contextlib
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from capsmith.runtime import SetupError
from tests.support.site import Site, client, refused

MODELS = """
source: {reference: https://acme.example/models, checked: 2026-12-01}
vendors: [{id: acme, inference: remote}]
models:
  - {id: small, vendor: acme, capabilities: [text]}
"""


def git(site, *arguments, date="2027-01-01T12:00:00Z"):
    env = site.env | {"GIT_COMMITTER_DATE": date}
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *arguments]
    return subprocess.run(command, cwd=site.share, env=env, capture_output=True, text=True, check=True).stdout


def commit(site, **options):
    git(site, "init")
    git(site, "add", ".")
    git(site, "commit", "--message", "Change", **options)
    return git(site, "rev-parse", "HEAD").strip()


@pytest.fixture
def image(empty, tmp_path_factory):
    """Makes a replica with the files that `empty` has now."""
    with contextlib.ExitStack() as stack:

        def build(**env):
            replica = stack.enter_context(Site(tmp_path_factory.mktemp("image"), empty.url))
            shutil.copytree(empty.share, replica.share, dirs_exist_ok=True)
            replica.env |= env
            return replica

        yield build


def live_after(replica):
    replica.start("serve")
    return replica.call("prompts.render", key="note")["text"]


def test_a_git_revert_is_applied_and_no_old_replica_undoes_it(empty, image):
    empty.prompt("note", "good")
    first, good = commit(empty), image()
    empty.prompt("note", "bad")
    empty.prompt("extra", "bad")
    second, bad = commit(empty), image()  # In the same second.
    git(empty, "revert", "--no-edit", "HEAD", date="2026-01-01T12:00:00Z")  # By a slow clock.
    reverted = image()

    starts = [good, bad, good, reverted, bad]
    assert [live_after(replica) for replica in starts] == ["good", "bad", "bad", "good", "good"]
    assert [row["key"] for row in good.items("prompts.list", status="archived")] == ["extra"]
    empty.prompt("note", "uncommitted")
    empty.sync()
    commits = [row["commit"] for row in empty.items("prompts.versions.list", key="note")]
    assert commits == [git(empty, "rev-parse", "HEAD").strip() + "-dirty", second, first]
    assert live_after(reverted) == "uncommitted"


def test_shallow_clones_are_ordered_by_their_parents_whatever_the_clock(empty, image):
    def deploy(text, **options):
        empty.prompt("note", text)
        commit(empty, **options)
        replica = image()
        shutil.rmtree(replica.share)
        git(empty, "clone", "--depth=1", empty.share.as_uri(), replica.share)
        return replica

    good, bad, reverted = deploy("good"), deploy("bad"), deploy("good")  # In the same second.
    slow = deploy("bad", date="2026-01-01T12:00:00Z")
    starts = [bad, good, reverted, good, bad, slow, reverted]
    assert [live_after(one) for one in starts] == ["bad", "bad", "good", "good", "good", "bad", "bad"]


def test_the_newest_of_replicas_that_start_together_wins(empty, image):
    replicas = []
    for number, text in (("1.9", "old"), ("v1.10", "new")):
        empty.prompt("note", text)
        replicas.append(image(KAIRO_RELEASE=number, KAIRO_COMMIT=f"commit-{text}"))
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:
        servers = list(threads.map(stack.enter_context, [replica.serve() for replica in replicas]))
        token = empty.member("ada")
        for server in servers:
            with client(server, token) as kairo:
                assert kairo.prompts.render(key="note").text == "new"
    assert empty.items("prompts.versions.list", key="note")[0]["commit"] == "commit-new"


def test_going_back_to_an_older_release_needs_yes_and_then_holds(empty, image):
    def release(number):
        empty.prompt("note", f"text {number}")
        return image(KAIRO_RELEASE=str(number))

    old, new = release(1), release(900)
    assert live_after(new) == live_after(old) == "text 900"
    with refused("sync_refused"):
        old.sync()
    old.call("registry.sync", yes=True)
    assert live_after(new) == "text 1"
    assert live_after(release(2)) == "text 2"
    with pytest.raises(SetupError, match="KAIRO_RELEASE must be a number"):
        image(KAIRO_RELEASE="latest").start("serve")


def test_an_activation_holds_through_a_release_that_does_not_touch_the_prompt(empty, image):
    empty.release("note", "one", "two")
    empty.call("prompts.activate", key="note", version=1)
    assert live_after(image(KAIRO_RELEASE="7")) == "one"


def test_an_old_replica_routes_a_new_policy_to_a_new_model(empty, image):
    empty.write("models.yaml", MODELS)
    old = image()
    old.start("serve")
    empty.write("models.yaml", MODELS + "  - {id: eyes, vendor: acme, capabilities: [text, vision]}")
    empty.write("model_policies.yaml", "general: {require: [text]}\nseeing: {require: [vision]}")
    empty.prompt("caption", "Describe it.", model_policy_key="seeing")
    empty.prompt("plain", "Say it.", model_policy_key="general")
    empty.start("serve")
    catalogue = empty.share / "models.yaml"
    catalogue.write_bytes(b"\xef\xbb\xbf" + catalogue.read_bytes().replace(b"\n", b"\r\n"))
    assert empty.sync() == [("structured", "removed")]  # What start-up held back, and no new catalogue.

    def selected(replica, key):
        return replica.call("prompts.render", key=key)["model"]["selected"]["id"]

    assert selected(old, "caption") == "eyes"
    old.start("serve")
    assert selected(old, "caption") == "eyes"
    del old.env["KAIRO_SHARE"]
    old.start("serve")
    assert selected(old, "plain") == "small"  # Not a model of the shipped catalogue.

    empty.write("model_policies.yaml", "general: {model: smal}")
    empty.prompt("caption", "Describe it.")
    empty.sync()
    assert empty.call("prompts.render", key="caption", version=1)["model"]["selected"] is None
    assert "Did you mean 'small'?" in empty.call("prompts.render", key="plain")["model"]["reason"]


@pytest.mark.parametrize("name", ["models.yaml", "model_policies.yaml"])
def test_a_server_keeps_its_last_good_catalogue_and_reports_the_mistake(empty, caplog, name):
    empty.write("models.yaml", MODELS)
    empty.write("model_policies.yaml", "general: {require: [text]}\n")
    empty.prompt("note", "Say it.", model_policy_key="general")
    empty.start("serve")
    good = (empty.share / name).read_text()
    empty.write(name, good + "  - {id: other, vendor: acme, capabilties: [text]}")
    for _ in range(2):
        model = empty.call("prompts.render", key="note")["model"]
        assert model["selected"]["id"] == "small"
        assert f" {name}:" in model["warnings"][-1]
    assert str(empty.share) not in str(model) + str(empty.call("models.list"))
    assert caplog.text.count(f"The last good {name}") == 1
    empty.write(name, good)
    assert name not in str(empty.call("prompts.render", key="note")["model"]["warnings"])


def test_a_run_by_label_finishes_on_its_version_when_the_label_moves(empty, image):
    for question in ("First?", "Second?"):
        steps = [{"key": "ask", "type": "llm_call", "template": question}]
        empty.prompt("flow", None, execution_mode="pipeline", steps=steps)
        empty.sync()
    empty.call("prompts.labels.set", key="flow", label="production", version=1)
    request = {"key": "flow", "label": "production"}
    begun = empty.call("prompts.run", **request)
    empty.call("prompts.labels.set", version=2, **request)
    ended = image().call("prompts.run", version=begun["version"], answers={"ask": "Yes"}, **request)
    assert (ended["status"], ended["version"]) == ("completed", 1)
