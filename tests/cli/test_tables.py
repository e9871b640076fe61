import json

from tests.support.project import Project

SPEC = r"""
capsmith: 1
service: {name: odd, version: '1.10', summary: "Quotes \"\"\" {{ and \e[2J.", handlers: odd.handlers}
types:
  Tree: {type: list<Tree>}
  Level: {enum: [1, 2]}
capabilities:
  import.run:
    summary: "A backslash \\ and \e[2J."
    doc: |
      Steps:

      - one
      - two
    access: public
    input: {cache: optional boolean, level: optional Level, tree: optional Tree, class: optional string}
    output: Tree
  completion.make: {summary: Not the built-in one., access: public}
  hidden.thing: {summary: Not here., access: public, surfaces: [http]}
"""
HANDLER = "def import_run(ctx, request):\n    return request.tree * request.level"


def test_awkward_names_and_text_work(tmp_path):
    project = Project(tmp_path, SPEC, {"import_": HANDLER})
    root = project.run("--help").stdout
    assert r'Quotes """ {{ and \x1b[2J.' in root
    assert "hidden" not in root
    assert "Not the built-in one." in project.run("completion", "--help").stdout
    assert (
        "A backslash \\ and \\x1b[2J.\n\n  Steps:\n\n  - one\n  - two"
        in project.run("import", "run", "-h").stdout
    )
    result = project.run("import", "run", "--level", "2", "--tree", "[[]]", "--class", "x")
    assert json.loads(result.stdout) == [[[]], [[]]]
