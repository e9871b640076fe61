"""`kairo registry diff`."""

import json
import shutil
import subprocess
from datetime import date

import pytest

from capsmith.diff.formats import FORMATS
from kairo.review import listing_rules, prompt_rules
from kairo.review.report import review_since
from tests.support.paths import ROOT
from tests.support.site import Site

SOURCE = "{reference: manual, checked: 2026-12-01}"
FILES = {
    "prompts/p.yaml": """\
key: p
model_policy_key: usual
parameters: {temperature: 0.2}
placeholders:
  name: {type: string}
input_schema: {properties: {note: {type: string, maxLength: 9}}}
messages:
  - {role: user, template: 'Hello, {{name}}. {{> tone}}'}
""",
    "prompts/tone.yaml": "key: tone\nbody: Be kind.\n",
    "model_policies.yaml": "usual: {model: one}\n",
    "models.yaml": "vendors: [{id: v, title: V, inference: local}]\nmodels:\n"
    + "".join(
        f"  - {{id: {name}, vendor: v, capabilities: [text], source: {SOURCE}}}\n" for name in ("one", "two")
    ),
    "features.yaml": "features: [{key: f, module: m, name: F}]\n",
    "config.yaml": "settings: [{key: s, value: hunter2}]\n",
}


@pytest.fixture
def review(share, tmp_path):
    for name, text in FILES.items():
        share.write(name, text)
    shutil.copytree(share.path, tmp_path / "old")

    def after(old, new):
        for name, text in FILES.items():
            share.write(name, text.replace(old, new))
        return review_since(str(tmp_path / "old"), date(2027, 1, 1), merge_base=False)

    return after


@pytest.mark.parametrize(
    ("old", "new", "passes", "rules"),
    [
        ("key: p\n", "key: p  # The same.\ntests: [{contains: Hello}]\n", True, ""),
        ("name: {type: string}", "name: {required: true}", False, "PLACEHOLDER_REQUIRED"),
        ("  name: {", "  age: {required: true}\n  name: {", False, "PLACEHOLDER_REQUIRED"),
        ("  name: {", "  age: {}\n  name: {", True, "PLACEHOLDER_CHANGED"),
        ("  name: {", "  who: {", False, "PLACEHOLDER_RENAMED"),
        ("name: {type: string}", "name: {type: number}", False, "PLACEHOLDER_TYPE_CHANGED"),
        ("name: {type: string}", "name: {type: json}", True, "PLACEHOLDER_CHANGED"),
        ("maxLength: 9", "maxLength: 5", False, "SCHEMA_CHANGED"),
        (", maxLength: 9", "", True, "SCHEMA_EXTENDED"),
        ("Hello", "Hi", True, "TEXT_CHANGED"),
        ("kind.", "brief.", True, "TEXT_CHANGED TEXT_CHANGED"),
        ("0.2", "1", True, "PARAMETER_CHANGED"),
        ("model: one", "model: two", True, "MODEL_CHANGED"),
        ("model: one", "require: [vision]", False, "MODEL_LOST"),
        ("key: p\n", "key: p\ntools: [{name: t}]\ntags: [a]\n", True, "CALL_CHANGED PROMPT_DESCRIBED"),
        ("key: p\n", "key: q\n", False, "PROMPT_REMOVED DECLARATION_ADDED"),
        (
            "key: p\n",
            "key: p\nexecution_mode: pipeline\nsteps: [{key: s, type: template}]\n",
            False,
            "ANSWER_CHANGED CALL_CHANGED",
        ),
        ("{key: f, module: m, name: F}", "", False, "FEATURE_REMOVED"),
        ("{key: s, value: hunter2}", "", False, "DEFAULT_REMOVED"),
        ("hunter2", "{ref: env}, is_secret: true", True, "DECLARATION_CHANGED DECLARATION_CHANGED"),
    ],
)
def test_a_change_gets_its_rule(review, old, new, passes, rules):
    found = review(old, new)
    assert (found.passed, [one.rule.id for one in found.findings]) == (passes, rules.split())
    assert "hunter2" not in FORMATS["text"](found)


def test_each_format_shows_a_changed_text_as_text(review):
    found = review("Be kind.", '"```\\n::error::%0A\\e[0m"')
    text, markdown, github = (FORMATS[name](found) for name in ("text", "markdown", "github"))
    assert "      -Be kind.\n      +```\n      +::error::" in text
    assert "````diff\n@@ -1 +1,2 @@\n-Be kind.\n" in markdown
    assert "prompts/tone.yaml,line=2," in github
    assert "%0A+::error::%250A" in github
    assert "\x1b" not in markdown + github


def test_the_page_lists_each_rule():
    page = (ROOT / "docs/kairo/review.md").read_text("utf-8")
    for rule in (*listing_rules.rule, *prompt_rules.rule):
        assert f"| `{rule.id}` | {rule.on_input} | {rule.doc} |" in page


def test_the_command_reads_git_and_no_database(tmp_path):
    site = Site(tmp_path, "sqlite:////no/such/folder/kairo.db")
    site.prompt("p", "{{name}}", placeholders={"name": {}})
    for command in ("init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm First"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    site.prompt("p", "{{who}}", placeholders={"who": {}})

    result = site.run("registry", "diff", "HEAD", "--format", "json")
    renamed, text = json.loads(result.stdout)["findings"]
    assert (result.returncode, renamed["class"], renamed["file"]) == (1, "breaking", "share/prompts/p.yaml")
    assert text["diff"].endswith("-{{name}}\n+{{who}}")
    site.write("accept.yaml", f"{renamed['id']}: Every caller sends both.")
    result = site.run("registry", "diff", "HEAD", "--merge-base")
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "Passes: 1 safe, 1 accepted")
    assert site.run("registry", "diff", "absent").returncode == 2


def test_a_revision_is_read_as_its_checkout_would_be(tmp_path):
    site = Site(tmp_path)
    prompts = site.share / "prompts"
    for number, name in enumerate(
        ("two words", "zoë", "line\nbreak", "x missing", "0 blob 1", "../../linked")
    ):
        (prompts / f"{name}.yaml").write_text(f"key: p{number}\nbody: |\n  0a blob 3\n  {number}\n")
    (prompts / "link.yaml").symlink_to("../../linked.yaml")
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "q.yaml").write_text("{key: q, body: No final line break}")
    (prompts / "folder").symlink_to("../../more")

    def commit():
        for command in ("init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm Next"):
            subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)

    commit()
    result = site.run("registry", "diff", "HEAD", "--format", "json")
    assert (result.returncode, json.loads(result.stdout)["findings"]) == (0, [])
    (prompts / "lost.yaml").symlink_to("nowhere.yaml")
    commit()
    (prompts / "lost.yaml").unlink()
    result = site.run("registry", "diff", "HEAD")
    assert result.returncode and "lost.yaml:1: git has no such file" in result.stderr
