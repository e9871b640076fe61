import os
import subprocess
import sys

import pytest

from kairo import model_answers
from kairo.catalogue.facts import Vendor
from tests.support.site import Site, refused

MODELS = """
source: {reference: https://acme.example/models, checked: 2020-01-01}
vendors:
  - {id: acme, inference: remote, credential_env: ACME_API_KEY}
  - {id: other, inference: remote, credential_env: OTHER_API_KEY}
models:
  - {id: large, vendor: acme, aliases: [best], capabilities: [text, vision]}
  - {id: small, vendor: acme, aliases: [best], capabilities: [text], status: preview}
  - {id: third, vendor: other, capabilities: [text]}
"""


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        site.write("models.yaml", MODELS)
        yield site


def test_list_filters_and_still_answers_with_diagnostics(site):
    def listed(**filters):
        return [model["id"] for model in site.call("models.list", **filters)["models"]]

    assert listed() == ["large", "small", "third"]
    assert listed(vendor="acme") == listed(id="best") == ["large", "small"]
    assert listed(capability="vision") == ["large"]
    assert listed(status="preview", vendor="acme") == ["small"]
    answer = site.call("models.list")
    assert [(one["line"], one["code"]) for one in answer["diagnostics"]] == [
        (2, "stale-facts"),
        (8, "duplicate-alias"),
    ]
    assert answer["models"][0]["age_days"] > 2000
    assert not site.default_file.exists()


def test_wrong_names_are_errors(site):
    with refused("unknown_model") as problem:
        site.call("models.list", id="larg")
    assert problem["suggestion"] == "large"
    with refused("unknown_vendor"):
        site.call("models.route", vendor="zzz")
    with refused("ambiguous_model"):
        site.call("models.route", model="best")
    result = site.run("models", "route", "--require", "visoin")
    assert result.returncode == 2
    assert "did you mean" in result.stderr.lower()
    with refused("invalid_input") as problem:
        site.call("models.route", require=["visoin"])
    assert problem["errors"][0]["message"].endswith("did you mean 'vision'?")


def test_an_edit_counts_from_the_next_call(site):
    assert site.call("models.route")["selected"]["id"] == "large"
    site.write("models.yaml", MODELS.replace("id: large", "id: huge"))
    assert site.call("models.route")["selected"]["id"] == "huge"
    site.write("models.yaml", MODELS.replace("[text]", "[txt]"))
    assert site.call("models.route")["selected"]["id"] == "huge"
    reported = site.call("models.list")["diagnostics"]
    assert [one["line"] for one in reported if one["code"] == "unknown-word"] == [8, 9]
    site.restart()
    with refused("catalogue_invalid") as problem:
        site.call("models.list")
    assert problem["diagnostics"] == reported
    assert str(site.share) not in str(problem)
    (site.share / "models.yaml").unlink()
    assert site.call("models.list")["vendors"][0]["id"] != "acme"


def test_only_the_presence_of_a_credential_is_reported(site):
    result = site.run("models", "list", env={"ACME_API_KEY": "sk-hidden"})
    assert result.stdout.index('"credential_present":true') < result.stdout.index(
        '"credential_present":false'
    )
    assert "sk-hidden" not in result.stdout + result.stderr


def test_no_code_reads_a_credential(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-hidden")
    read, original = [], type(os.environ).__getitem__
    monkeypatch.setattr(
        type(os.environ), "__getitem__", lambda env, key: read.append(key) or original(env, key)
    )
    assert model_answers.vendor_answer(Vendor("acme", "Acme", "remote", "ACME_API_KEY")).credential_present
    assert "ACME_API_KEY" not in read


@pytest.mark.parametrize(
    "secret",
    ["credential_env: sk-hidden", "api_key: sk-hidden", "credential_env: *sk-hidden", "price: sk-hidden"],
)
def test_a_secret_or_a_price_is_refused_and_not_repeated(site, secret):
    site.write("models.yaml", MODELS.replace("credential_env: ACME_API_KEY", secret))
    with refused("catalogue_invalid") as problem:
        site.call("models.list")
    assert problem["diagnostics"][0]["line"] == 4
    assert "hidden" not in str(problem)


def test_a_models_command_loads_no_storage(site):
    command = [sys.executable, "-v", "-m", "kairo_api", "models", "route"]
    imports = subprocess.run(command, env=site.env, capture_output=True, text=True, check=True).stderr
    assert "import 'kairo.catalogue.routing'" in imports
    assert "import 'sqlalchemy'" not in imports
    assert "import 'kairo.kernel'" not in imports
