import json
import os
import shlex
import shutil
import subprocess
from urllib.parse import unquote

import pytest
import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

from capsmith.__main__ import main
from capsmith.scaffold import project_files
from tests.support import docs
from tests.support.paths import BIN, ROOT

SPEC = """\
capsmith: 1
service: {name: shop, version: 1.4.2, summary: Sell books.}
permissions: {read: See books.}
roles: {guest: [read]}
types:
  Title: {type: string, maxLength: 200}
  Format: {enum: [paper, ebook]}
capabilities:
  books.find: {summary: Find., access: read, input: {title: Title, format: Format}}
"""
TIGHTER = SPEC.replace("200", "100")


def git(*arguments):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def diff(*arguments):
    return CliRunner().invoke(main, ["diff", *arguments], catch_exceptions=False)


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(old, new, format="json"):
        (tmp_path / "old.yaml").write_text(old, "utf-8")
        (tmp_path / "new.yaml").write_text(new, "utf-8")
        result = diff("old.yaml", "new.yaml", "--format", format)
        return json.loads(result.stdout) | {"exit": result.exit_code} if format == "json" else result

    return compare


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """A repository whose project is in a subfolder, with one commit that has no spec."""
    project = tmp_path / "origin" / "my shop"
    (project / "spec").mkdir(parents=True)
    monkeypatch.chdir(project)
    git("init", "--initial-branch=main", "..")
    git("commit", "--allow-empty", "-m", "Start")

    def commit(text):
        (project / "spec" / "capabilities.yaml").write_text(text, "utf-8")
        git("add", ".")
        git("commit", "-m", "Change")

    return commit


def refusal(*arguments):
    result = diff(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def test_each_side_may_be_a_revision(commit):
    commit(SPEC)
    commit(TIGHTER)
    assert diff("HEAD").stdout == "No changes\n"
    assert diff("HEAD~1").exit_code == 1
    assert diff("HEAD", "HEAD~1").exit_code == 0
    assert "HEAD:my shop/spec/capabilities.yaml:6: CONSTRAINT_TIGHTENED" in diff("HEAD~1", "HEAD").stdout
    assert diff("HEAD~1:my shop/spec/capabilities.yaml", "HEAD:./spec/capabilities.yaml").exit_code == 1


def test_the_merge_base_leaves_out_what_main_did_since(commit):
    commit(SPEC)
    git("branch", "topic")
    commit(SPEC.replace("ebook", "ebook, audio"))
    git("switch", "topic")
    commit(SPEC.replace("200", "300"))
    assert diff("main").exit_code == 1
    assert diff("--merge-base", "main").stdout.startswith("Passes: 1 safe")


def test_a_missing_side_is_explained(commit):
    commit(SPEC)
    assert "my shop/spec/capabilities.yaml does not exist at HEAD~1" in refusal("HEAD~1")
    assert "'mian' is neither a file nor a git revision" in refusal("mian")
    assert "in place of a range, give OLD and NEW" in refusal("main...HEAD")
    assert "neither a file nor" in refusal("--", "--output=x")


def test_a_shallow_clone_is_explained(commit, tmp_path, monkeypatch):
    commit(SPEC)
    git("branch", "topic")
    commit(TIGHTER)
    git("switch", "topic")
    commit(SPEC + "# Another.\n")
    git("clone", "--depth=1", "--no-single-branch", (tmp_path / "origin").as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone" / "my shop")
    assert "did you mean 'origin/main'?" in refusal("main")
    assert "git fetch --unshallow" in refusal("HEAD~1")
    assert "no commit in common; this clone is shallow" in refusal("--merge-base", "origin/main")


def test_outside_a_repository(compare, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "'main' is not a file, and git cannot look for a revision" in refusal("main")


def test_an_invalid_side_is_named_with_its_problems(compare):
    result = compare(SPEC.replace("title: Title", "title: Titel"), SPEC, "text")
    assert result.exit_code == 2
    assert "old.yaml:9:61: error[unknown-type]" in result.stderr
    assert "the old spec (old.yaml) is invalid" in result.stderr
    assert "the new spec (new.yaml) is invalid" in compare(SPEC, "a: [", "text").stderr


def test_an_acceptance_covers_one_finding_once(compare):
    [finding] = compare(SPEC, TIGHTER)["findings"]
    accept = f"accept: {{{finding['id']}: No title is that long.}}\n"
    report = compare(SPEC, "# Lines may move.\n" + TIGHTER + accept)
    assert (report["exit"], report["findings"][0]["accepted"]) == (0, "No title is that long.")
    assert report["version"]["suggested"] == "2.0.0"
    for format in ("text", "markdown", "github"):
        assert "No title is that long." in compare(SPEC, TIGHTER + accept, format).stdout

    tighter_still = compare(SPEC, SPEC.replace("200", "50") + accept)
    assert (tighter_still["exit"], tighter_still["unmatched_acceptances"]) == (1, [finding["id"]])
    another = "  books.add: {summary: Add., access: read, input: {title: Title}}\n"
    assert compare(SPEC + another, TIGHTER + another + accept)["exit"] == 1
    assert compare(SPEC + accept, TIGHTER + accept)["exit"] == 1


@pytest.mark.parametrize(
    ("version", "change", "suggested"),
    [
        ("1.4.2", ("200", "100"), "2.0.0"),
        ("0.4.2", ("200", "100"), "0.5.0"),
        ("1.4.2", ("200", "300"), "1.5.0"),
        ("1.4.2", ("Find.", "Search."), "1.4.3"),
        ("1.10", ("200", "300"), "1.11"),
        ("v3", ("200", "100"), "v4"),
        ("2027-01-31", ("200", "100"), None),
    ],
)
def test_the_suggested_version(compare, version, change, suggested):
    old = SPEC.replace("1.4.2", version)
    assert compare(old, old.replace(*change))["version"]["suggested"] == suggested


def test_who_gains_and_loses(compare):
    report = compare(SPEC, SPEC.replace("access: read", "access: public"))
    assert report["exit"] == 1
    assert report["access"] == [
        {"who": who, "gains": ["books.find"], "loses": []} for who in ("no token", "any token")
    ]
    report = compare(SPEC, SPEC.replace("[read]", "[]"))
    assert report["access"] == [{"who": "role guest", "gains": [], "loses": ["books.find"]}]


HOSTILE = "| <img src=x> **b** _i_ `c` [l](u) @all #1 https://example.com &lt; ~~s~~ 100% \\"


def test_the_specs_text_stays_text(compare):
    old = SPEC.replace("ebook", "ebook, " + json.dumps(HOSTILE))
    identity = compare(old, SPEC)["findings"][0]["id"]
    new = (
        SPEC + f"accept: {{{identity}: {json.dumps(HOSTILE + chr(27) + chr(10) + '::error::x ##[error]')}}}\n"
    )

    markdown = compare(old, new, "markdown").stdout
    assert markdown.startswith("## Passes: 1 accepted")
    cells = [
        token.children
        for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    ]
    [change] = [cell for cell in cells if cell and "Format loses" in cell[0].content]
    markup = [part.type for part in change if part.type != "text"]
    assert markup == ["html_inline", "strong_open", "strong_close"]  # Our own, round "Reason:".
    assert HOSTILE in change[-1].content.replace("\u2060", "")
    assert not any(live in change[-1].content for live in ("@all", "#1", "https://"))

    annotation, verdict = compare(old, new, "github").stdout.splitlines()
    assert annotation.startswith("::warning file=new.yaml,line=7,title=Breaking ENUM_VALUE_REMOVED-")
    assert HOSTILE in unquote(annotation) and "##[" not in annotation
    assert verdict == "Passes: 1 accepted"
    assert "\\x1b" in compare(old, new, "text").stdout


def test_a_long_report_fits_in_a_comment(compare):
    many = "".join(f"  books.get{n}: {{summary: Get., access: read}}\n" for n in range(800))
    markdown = compare(SPEC + many, SPEC, "markdown").stdout
    assert len(markdown) < 65_536
    assert (
        markdown.startswith("## Needs attention: 800 breaking") and "more. The text format lists" in markdown
    )


def test_the_workflow_here_and_in_init_passes_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    path = ".github/workflows/spec.yml"
    assert project_files("sample")[path] == (ROOT / path).read_bytes()
    linted = subprocess.run(["actionlint", path], cwd=ROOT, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


def test_the_workflows_review_step(commit, tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/spec.yml").read_text("utf-8"))
    script = workflow["jobs"]["review"]["steps"][-1]["run"].replace(".venv/bin", shlex.quote(str(BIN)))
    summary = tmp_path / "summary.md"

    def step():
        summary.write_text("")
        env = os.environ | {"BASE": "HEAD~1", "GITHUB_STEP_SUMMARY": str(summary)}
        done = subprocess.run(["bash", "-e", "-c", script], env=env, capture_output=True, text=True)
        return done.returncode, summary.read_text().partition(":")[0], done.stdout.partition(" ")[0]

    commit(SPEC)
    assert step() == (0, "This pull request adds the spec, so there is nothing to compare", "")
    commit(TIGHTER)
    assert step() == (1, "## Needs attention", "::error")


def test_the_manual_is_true(tmp_path):
    assert len(docs.follow("docs/review.md", tmp_path)) == 5
