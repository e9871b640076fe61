import pytest

from kairo_sdk import Kairo, refresher, reporter
from tests.registry.conftest import cluster, unsynced  # noqa: F401
from tests.support.site import Site

MODELS = """
    source: {reference: here, checked: 2027-01-01}
    vendors:
      - {id: openai, inference: remote}
      - {id: anthropic, inference: remote}
      - {id: lab, inference: local}
    models:
      - {id: o, vendor: openai, native_id: o-1, capabilities: [text]}
      - {id: a, vendor: anthropic, native_id: a-1, capabilities: [text]}
      - {id: l, vendor: lab, native_id: l-1, capabilities: [text]}
"""
AGENT = """
    key: agent
    model_policy_key: all
    tags: [support]
    metadata: {owner: {team: care}}
    parameters: {temperature: 0.2, max_tokens: 300, stop: END, openai: {seed: 7}, anthropic: {top_k: 5}}
    tools:
      - name: find_order
        description: Finds one.
        parameters: {type: object, properties: {id: {type: string}}}
    placeholders: {a: {}, history: {type: messages}, photo: {}, paper: {}}
    messages:
      - {role: system, template: Be brief.}
      - role: user
        parts: [{text: "{{a}}"}, {image: "{{photo}}"}, {file: "{{paper}}", filename: p.pdf}]
      - placeholder: history
"""
NUMBER = {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer", "maximum": 5}}}


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A running Kairo, at `site.server`, with something of everything that decides a render."""
    folder = tmp_path_factory.mktemp("sdk")
    with Site(folder, f"sqlite:///{folder / 'kairo.db'}") as site:
        site.write("models.yaml", MODELS)
        site.write("model_policies.yaml", "{all: {models: [a, l, o]}, one: {model: a}}")
        site.write("prompts/agent.yaml", AGENT)
        site.write(
            "features.yaml",
            """
            features:
              - {key: bound, module: m, name: Bound}
              - {key: free, module: m, name: Free, tenant_choice: true}
              - {key: plain, module: m, name: Plain, enabled: false}
            """,
        )
        site.prompt(
            "caller", "{{tenant_name}} {{actor_name}} {{tenant_role}}", context_kind="kairo.tenant_context"
        )
        site.prompt("list", "{{#b}}<{{.}}>{{/b}}{{typo}}", placeholders={"b": {"type": "array"}})
        site.prompt("schema", "{{n}}", input_schema=NUMBER, output_schema=NUMBER, model_policy_key="one")
        site.prompt("hello", "Hello")
        gone = site.prompt("gone", "text")
        for number in (1, 2, 3):
            site.prompt("reply", f"{number}: {{{{a}}}}", placeholders={"a": {"required": True}})
            site.sync()
            gone.unlink(missing_ok=True)
        site.tokens = {
            "backend": site.member("backend", portal_role="portal_backend"),
            "acme": site.member("ada", "acme", "tenant_admin"),
            "beta": site.member("bob", "beta"),
            "nobody": site.member("eve"),
        }
        for tenant in ("late", "steps", "bare"):
            site.call("tenants.create", id=tenant)
        site.call("tenants.update", id="late", status="suspended")
        site.call("prompts.labels.set", key="reply", label="production", version=1)
        site.call("prompts.rollouts.set", key="reply", label="production", version=3, percent=50)
        site.call("prompts.rollouts.set", key="reply", version=1, percent=50, sticky_by="tenant")
        site.call("prompts.pins.set", key="reply", label="production", version=2, tenant="beta")
        site.call("config.set", key="prompt.default_execution_mode", value="pipeline", tenant="steps")
        for feature in ("bound", "free"):
            site.call("config.set", site.tokens["acme"], key=f"features.{feature}.enabled", value=True)
            site.call("config.set", key=f"features.{feature}.enabled", value={"percent": 50})
        site.call("config.set", key="colour", value={"of": "all"})
        site.call("config.set", key="tone", value="old")
        site.call("config.set", key="tone", value="new", percent=50)
        site.call("config.set", key="colour", value="beta's own", tenant="beta")
        site.call("config.set", key="password", value="in the clear", tenant="beta")
        site.call("config.set", key="password", value={"ref": "env"}, is_secret=True)
        with site.serve() as site.server:
            yield site


@pytest.fixture(scope="module")
def clients(site):
    made = {name: Kairo(site.server, token) for name, token in site.tokens.items()}
    for client in made.values():
        assert client.wait_until_fresh(60)  # On a busy machine, two seconds may not be enough.
    yield made
    for client in made.values():
        client.close()


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(refresher, "INTERVAL", 0.1)
    monkeypatch.setattr(reporter, "INTERVAL", 0.1)
    monkeypatch.setattr(reporter, "RETRY_INTERVAL", 0.1)
