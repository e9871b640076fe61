"""`kairo prompts import`. What is written is judged by what it renders."""

import json
import random

import jinja2
import pytest

from kairo.declarations import read_declarations
from kairo.handlers.prompts.importing import prompts_import
from kairo.kernel import Prompt
from kairo_api.errors import ImportIncomplete, InvalidInput
from kairo_api.models import PromptsImportInput
from tests.support.share import Share
from tests.support.site import Site


class Moving:
    def __init__(self, share, folder):
        self.share, self.old = share, Share(folder)

    def run(self, path="", **options):
        """Returns each diagnostic as `file:line severity message`."""
        try:
            self.answer = prompts_import(None, PromptsImportInput(path=str(self.old.path / path), **options))
        except ImportIncomplete as error:
            self.answer = error
        assert [one for one in self.share.diagnostics() if one.severity == "error"] == []
        return [
            f"{one.file.rpartition('/')[2]}:{one.line} {one.severity} {one.message}"
            for one in self.answer.diagnostics
        ]

    def one(self, name, text):
        self.old.write(name, text)
        return self.run(name, overwrite=True)

    def prompt(self, key="p"):
        return Prompt(self.share.file(key).content)

    def render(self, key="p", /, **values):
        rendered = self.prompt(key).render(values, {})
        return [tuple(one.values()) for one in rendered.messages] if rendered.messages else rendered.text


@pytest.fixture
def moving(share, tmp_path):
    return Moving(share, tmp_path / "old")


def test_langfuse(moving):
    chat = {"name": "support/reply", "type": "chat", "tags": ["support"], "commitMessage": "Shorter"}
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
    messages = [
        {
            "role": "system",
            "content": '@@@langfusePrompt:name=house tone|label=production@@@ Give {"n":{{ n }}}.',
        },
        {"type": "placeholder", "name": "history"},
        {"type": "chatmessage", "role": "user", "content": '{{question}} {{"as": "typed"}} {% if %}\n'},
    ]
    config = {"model": "m", "temperature": 0.2, "stop": "1e3", "languages": ["en"], "tools": [tool]}
    export = [
        chat | {"version": 3, "labels": ["latest"], "prompt": [{"role": "user", "content": "Draft"}]},
        chat | {"version": 2, "labels": ["production"], "prompt": messages, "config": config},
        {"name": "house tone", "type": "text", "version": 1, "prompt": "Be {{tone}}.", "config": {}},
    ]
    text = json.dumps(export, indent=1)
    found = moving.one("export.json", text)

    history = [{"role": "user", "content": "{{tone}}"}]
    assert moving.render("support/reply", tone="kind", n=3, question="Why?", history=history) == [
        ("system", 'Be kind. Give {"n":3}.'),
        ("user", "{{tone}}"),
        ("user", 'Why? {{"as": "typed"}} {% if %}\n'),
    ]
    prompt, file = moving.prompt("support/reply"), moving.share.file("support/reply")
    assert (prompt.parameters | {"tools": prompt.tools}, file.tags) == (config, ["support"])
    assert file.metadata == {"langfuse": {"commitMessage": "Shorter", "version": 2, "labels": ["production"]}}
    assert {one.key for one in prompt.placeholders if one.required} == {"tone", "n", "question"}
    assert list(prompt.document["partials"]) == ["house-tone"]
    line = text[: text.index("{{question}}")].count("\n") + 1
    expected = ["version 3 of", "set production", "'house tone' cannot be a key", "not its label production"]
    expected.append("'parameters', languages will be sent")
    for words in (*expected, f":{line} warning '{{% if' stays text", f':{line} warning {{{{"as"'):
        assert sum(words in one for one in found) == 1, (words, found)


def test_dotprompt(moving):
    moving.old.write("_style.prompt", "Be {{tone}}.\nAlways.\n")
    moving.old.write("_place.prompt", "- {{name}} ({{country}})\n")
    trip = """
    ---
    model: googleai/gemini
    config: {temperature: 0.4, maxOutputTokens: 400}
    tools: [lookUp]
    input:
      schema:
        tone: string, how it sounds
        photo?: string
        places(array, where to go): {name: string, country: string}
        budget?(enum): [low, high]
      default: {tone: brief}
    output: {format: json, schema: {days: integer}}
    acme.owner: travel
    ---
    {{! Reviewed in May. }}
    {{role "system"}}
    {{> style tone=tone}}
    {{#if budget}}
    Spend {{budget}}.
    {{else}}
    Spend freely.
    {{/if}}
    {{history}}
    {{role "user"}}
    {{#if places}}
    Go to:
    {{#each places}}
    {{> place this}}
    {{/each}}
    {{/if}}
    {{#if photo}}{{media url=photo}}{{/if}}
    """
    moving.old.write("trips/plan.prompt", trip)
    found = moving.run()

    places = [{"name": "Oslo", "country": "NO"}, {"name": "Lima", "country": "PE"}]
    text = {"type": "text", "text": "Go to:\n- Oslo (NO)\n- Lima (PE)\n"}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}
    history = [{"role": "assistant", "content": "Hello."}]
    assert moving.render("trips/plan", places=places, photo=image["image_url"]["url"], history=history) == [
        ("system", "Be brief.\nAlways.\nSpend freely.\n"),
        ("assistant", "Hello."),
        ("user", [text, image]),
    ]
    assert moving.render("trips/plan", places=[], budget="low", tone="dry") == [
        ("system", "Be dry.\nAlways.\nSpend low.\n")
    ]
    prompt = moving.prompt("trips/plan")
    assert prompt.parameters == {"temperature": 0.4, "max_tokens": 400}
    assert prompt.output_schema["required"] == ["days"]
    assert list(prompt.document["partials"]) == ["style"]
    kept = {"model": "googleai/gemini", "tools": ["lookUp"], "acme.owner": "travel"}
    assert moving.share.file("trips/plan").metadata == kept
    assert [one.split()[0] for one in found] == [f"plan.prompt:{line}" for line in (2, 4, 13, 28)]
    assert (moving.share.path / "prompts/trips/plan.yaml").read_text().startswith("# Reviewed in May.\n")


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("{{#each xs}}{{this}},{{else}}none{{/each}}", {"xs": [1, 2]}, "1,2,"),
        ("{{#each xs}}{{this}},{{else}}none{{/each}}", {}, "none"),
        (
            "{{#if xs.length}}Some: {{/if}}{{#each xs as |x|}}{{x.n}}{{../u}}{{/each}}",
            {"xs": [{"n": 1}, {"n": 2}], "u": "m"},
            "Some: 1m2m",
        ),
        (
            "{{#with user}}{{name}} of {{@root.team}}{{/with}}",
            {"user": {"name": "Ada"}, "team": "A"},
            "Ada of A",
        ),
        ("{{#if a}}A{{else if b}}B{{else}}C{{/if}}", {"b": True}, "B"),
        ("{{#unless a}}no{{^}}yes{{/unless}}", {"a": True}, "yes"),
        ("a \n {{~{x}~}} \n b \\{{x}} {{xs.[1]}}", {"x": "<", "xs": [1, 2]}, "a<b {{x}} 2"),
        ("{{!-- }} --}}{{json data}}", {"data": [1]}, "[1]"),
    ],
)
def test_handlebars(moving, template, values, expected):
    moving.one("p.prompt", template)
    assert moving.render(**values) == expected


def test_prompty_1(moving):
    moving.old.write("tools.json", '[{"type": "function", "function": {"name": "find"}}]')
    moving.old.write(
        "p.prompty",
        """
        ---
        name: Support
        authors: [Ada]
        model:
          api: chat
          configuration: {type: azure_openai, azure_deployment: big, api_key: hunter2}
          parameters: {max_tokens: 128, tools: '${file:tools.json}'}
        inputs:
          customer: {type: object}
          question: {type: string, default: Hello?}
        ---
        # System:
        Help {{ customer['name'] }}.{# Be short. #}
        {% for turn in turns %}
        {{turn.role}}:
        {{turn.content}}
        {% endfor %}
        {% if example %}
        assistant:
        {{example}}
        {% endif %}
        user[name="x"]:
        {{question}} user:
        ![photo]({{photo}})
        """,
    )
    found = moving.run("p.prompty")
    turns = [{"role": "user", "content": "Hi"}]
    assert moving.render(customer={"name": "Bo"}, turns=turns, example="Yes.") == [
        ("system", "Help Bo."),
        ("user", "Hi"),
        ("assistant", "Yes."),
        ("user", [{"type": "text", "text": "Hello? user:"}]),
    ]
    assert (moving.prompt().parameters, len(moving.prompt().tools)) == ({"max_tokens": 128}, 1)
    assert [one.split()[0] for one in found] == [f"p.prompty:{line}" for line in (3, 4, 6, 22)]
    assert "hunter2" not in (moving.share.path / "prompts/p.yaml").read_text() + str(moving.answer)


def test_prompty_2(moving):
    text = """
    ---
    model: {id: m, options: {maxOutputTokens: 9, additionalProperties: {user: me}}}
    inputs:
      - {name: talk, kind: thread}
      - {name: count, kind: integer, required: true}
    outputs: [{name: score, kind: float, required: true}]
    tools:
      - {name: find, kind: function, parameters: [{name: q, kind: string, enumValues: [a]}]}
    template: {format: {kind: mustache}}
    ---
    Give {{count}}{{#items}} {{name}}{{unit}}{{/items}}.
    {{talk}}
    """
    moving.one("p.prompty", text.replace("\n", "\r\n").replace("    ", "").lstrip().encode("utf-8-sig"))
    talk = [{"role": "user", "content": "Hi"}]
    values = {"count": 2, "talk": talk, "items": [{"name": "a"}, {"name": "b"}], "unit": "!"}
    assert moving.render(**values) == [("system", "Give 2 a! b!."), ("user", "Hi")]
    prompt = moving.prompt()
    assert prompt.parameters == {"user": "me", "max_tokens": 9}
    assert prompt.output_schema["properties"] == {"score": {"type": "number"}}
    assert prompt.tools[0]["parameters"]["properties"] == {"q": {"type": "string", "enum": ["a"]}}


def random_jinja(choose, depth=0, item=None):
    def inner(item=item):
        return random_jinja(choose, depth + 1, item)

    def tag(text):
        return f"{{%{choose(['', '', '-'])} {text} {choose(['', '', '-'])}%}}"

    def piece():
        test = choose(
            ["a", "not b", "a and b", "b or rows", "rows", "rows|length > 0", f"{item or 'user'}.flag"]
        )
        match choose(range(4 if depth > 1 else 7)):
            case 0 | 1:
                return choose(["\n", "  ", "x", "\n  y\n", "{ ", " }", "{% raw %}{{z}}{% endraw %}"])
            case 2 | 3:
                return (
                    f"{{{{ {choose(['a', 'user.name', f'{item}.n' if item else 'a | default(1, true)'])} }}}}"
                )
            case 4 if not item:
                return (
                    tag("for row in rows")
                    + inner("row")
                    + choose(["", tag("else") + inner()])
                    + tag("endfor")
                )
        return (
            tag(f"if {test}")
            + inner()
            + choose(["", tag("elif b") + inner(), tag("else") + inner()])
            + tag("endif")
        )

    return "".join(piece() for _ in range(choose(range(1, 5))))


def test_what_is_translated_without_an_error_prints_what_jinja_prints(moving):
    choose = random.Random(20).choice
    templates = {f"t{number}": f"<{random_jinja(choose)}>" for number in range(150)}
    for key, template in templates.items():
        moving.old.write(f"{key}.prompty", f"---\nmodel: {{api: completion}}\n---\n{template}".encode())
    moving.run()
    assert len(moving.answer.prompts) > 100
    for file in read_declarations().prompts:
        prompt, original = Prompt(file.content), jinja2.Template(templates[file.key])
        types = {one.key: one.type for one in prompt.placeholders}
        for _ in range(6):
            rows = [{"n": n, "flag": choose([True, False])} for n in range(choose([0, 1, 3]))]
            values = {"a": choose(["", "A"]), "b": choose([True, False]), "rows": rows}
            values |= {"user": {"name": "U", "flag": choose([True, False])}}
            values |= {name: bool(values[name]) for name, kind in types.items() if kind == "boolean"}
            assert prompt.render(values, {}).text == original.render(values), templates[file.key]


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("p.prompt", "---\nname: p\n---\n\n{{shout name}}", 5, "cannot say {{shout name}}"),
        ("p.prompt", '\n{{#ifEquals a "b"}}x{{/ifEquals}}', 2, "ifEquals"),
        ("p.prompt", "{{#each xs}}\n{{@index}}\n{{/each}}", 2, "@index"),
        ("p.prompt", "{{#each xs}}\n{{#if ../a}}{{this}}{{/if}}{{/each}}", 2, "innermost section"),
        ("p.prompt", "{{#each xs}}{{name}}\n{{../name}}{{/each}}", 2, "'name' is hidden"),
        ("p.prompt", '{{#each xs}}\n{{role "user"}}{{/each}}', 2, "a loop cannot make messages"),
        ("p.prompt", '\n{{#if a}}{{role "model"}}{{/if}} text', 2, "depends on this condition"),
        ("p.prompt", "\n\n{{> absent}}", 3, "absent"),
        ("_p.prompt", "{{> p}}", 1, "{{>p}}"),
        ("p.prompt", "\n{{#if a}}", 2, "never closed"),
        ("p.prompt", "---\nname: [\n---\nx", 3, "expected"),
        ("p.prompt", "---\nname: p\nx", 1, "never closed"),
        ("p.prompt", "{{#if a}}" * 2000, 1, "too deeply"),
        ("p.prompt", '{{role "narrator"}}x', 1, "'role' cannot be 'narrator'"),
        ("p.prompty", "---\nname: p\n---\nuser:\n{{ name | upper }}", 5, "the filter 'upper'"),
        ("p.prompty", "\n{% if n > 3 %}x{% endif %}", 2, "a comparison"),
        ("p.prompty", "{% for x in xs %}\n{{ loop.index }}{% endfor %}", 2, "'loop'"),
        ("p.prompty", "\n\n{% set a = 1 %}", 3, "{% set %}"),
        ("p.prompty", "\n{% if %}", 2, "not valid Jinja"),
        ("p.prompty", "\n{{ m.role }}:\nx", 2, "cannot choose a message's role"),
        ("p.prompty", "---\nsample: ${file:../own/x.json}\n---\nx", 2, "outside what is imported"),
        (
            "p.prompty",
            "{% if " + " and ".join(["(a or b)"] * 40) + " %}x{% endif %}",
            1,
            "more than 10,000 tags",
        ),
        ("p.json", '{"name": "p",\n "prompt": "{{first name}}"}', 2, "'first name'"),
        (
            "p.json",
            '{"name": "p",\n "prompt": "@@@langfusePrompt:name=q|version=1@@@"}',
            2,
            "'q' is not among",
        ),
        (
            "p.json",
            '{"name": "p",\n "prompt": "@@@langfusePrompt:name=p|version=1@@@"}',
            2,
            "include each other",
        ),
        ("p.json", '{"data": [\n{"name": "p", "versions": [1]}]}', 2, "'prompt' must be"),
        ("p.json", '{"name": "p",\n,}', 2, "expecting"),
        ("p.json", "[1]", 1, "no prompt of"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_said_is_named_and_gets_no_file(moving, name, text, line, words):
    errors = [one for one in moving.one(name, text.encode()) if " error " in one]
    assert any(one.startswith(f"{name}:{line} ") and words in one for one in errors), errors
    assert moving.answer.prompts == list(moving.share.path.rglob("*.yaml")) == []


def test_no_file_is_lost_or_written_outside_the_folder(moving):
    names = ["a/../../../up", "Twin", "twin", "mine"]
    moving.old.write("all.json", json.dumps([{"name": name, "prompt": "New"} for name in names]))
    mine = moving.share.write("prompts/elsewhere.yml", "{key: mine, body: Old}")
    assert len(moving.run(dry_run=True)) == 2
    assert list(moving.share.path.rglob("*.y*ml")) == [mine]
    assert ["also gives" in one or "exists" in one for one in moving.run()] == [True, True]
    assert (moving.render("mine"), moving.render(names[0])) == ("Old", "New")
    moving.run(overwrite=True)
    assert [one.action for one in moving.answer.prompts] == ["unchanged", "unchanged", "replaced"]
    assert moving.render("mine") == "New"
    with pytest.raises(InvalidInput):
        moving.run("absent")


@pytest.mark.parametrize(
    ("name", "cause"), [("語" * 90, "too long"), ("folder", "Is a directory"), ("café", "this locale")]
)
def test_a_file_that_cannot_be_written_is_named_and_the_others_are_written(tmp_path, name, cause):
    site = Site(tmp_path)
    (site.share / "prompts" / "folder.yaml").mkdir()
    if cause == "this locale":
        site.env |= {"LC_ALL": "C", "PYTHONUTF8": "0"}
    (tmp_path / "all.json").write_text(json.dumps([{"name": one, "prompt": "Hi"} for one in (name, "fine")]))
    result = site.run("prompts", "import", "all.json")
    assert result.returncode == 1
    assert cause in result.stderr
    assert (site.share / "prompts" / "fine.yaml").is_file()


@pytest.mark.parametrize("names", [("greeting", "hello"), ("hello", "greeting")])
def test_two_prompts_are_never_written_to_one_file(tmp_path, names):
    site = Site(tmp_path)
    (site.share / "prompts" / "hello.yaml").write_text("key: greeting\nbody: Old\n")
    (tmp_path / "all.json").write_text(json.dumps([{"name": one, "prompt": "Hi"} for one in names]))
    result = site.run("prompts", "import", "all.json", "--overwrite")
    assert result.returncode == 1
    assert "also gives hello.yaml" in result.stderr


def test_the_command_needs_no_database(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "hello.prompt").write_text("Hello, {{name}}.")
    result = site.run("prompts", "import", "hello.prompt")
    assert [one["key"] for one in json.loads(result.stdout)["prompts"]] == ["hello"]
    assert (site.share / "prompts/hello.yaml").exists()
    assert not site.default_file.exists()
