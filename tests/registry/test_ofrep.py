"""OFREP, as OpenFeature's published providers use it."""

import json
import shutil
import subprocess

import pytest
from openfeature import api
from openfeature.contrib.provider.ofrep import OFREPProvider
from openfeature.evaluation_context import EvaluationContext

from kairo_api.errors import FlagNotFound
from tests.support.paths import ROOT
from tests.support.site import Site, client, http, refused

FLAGS = "/ofrep/v1/evaluate/flags"
SUBJECTS = [f"user-{number}" for number in range(12)]
SCRIPT = """
const [url, token, subjects] = process.argv.slice(1);
const headers = [["Authorization", `Bearer ${token}`]];
const server = require("@openfeature/server-sdk").OpenFeature;
const web = require("@openfeature/web-sdk").OpenFeature;
(async () => {
  const { OFREPProvider } = require("@openfeature/ofrep-provider");
  await server.setProviderAndWait(new OFREPProvider({ baseUrl: url, headers }));
  const flags = server.getClient();
  const each = JSON.parse(subjects)
    .map((targetingKey) => flags.getBooleanValue("half", false, { targetingKey }));
  const missing = await flags.getBooleanDetails("key", true, { targetingKey: "a" });

  const statuses = [];
  let polled;
  const twice = new Promise((resolve) => (polled = resolve));
  const fetchImplementation = async (request) => {
    const response = await fetch(request);
    if (statuses.push(response.status) === 2) polled();
    return response;
  };
  const { OFREPWebProvider } = require("@openfeature/ofrep-web-provider");
  await web.setContext({ targetingKey: "user-1" });
  const options = { baseUrl: url, headers, pollInterval: 50, fetchImplementation };
  await web.setProviderAndWait(new OFREPWebProvider(options));
  await twice;
  const bulk = [web.getClient().getStringValue("tone", ""), web.getClient().getBooleanValue("half", false)];
  const half = await Promise.all(each);
  console.log(JSON.stringify({ half, missing: missing.errorCode, bulk, statuses: statuses.slice(0, 2) }));
  process.exit();
})();
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ofrep")
    with Site(folder, f"sqlite:///{folder / 'kairo.db'}") as site:
        site.write(
            "features.yaml",
            "features: [{key: half, module: m, name: H}, {key: dark, module: m, name: D, enabled: false}]",
        )
        site.sync()
        site.acme, site.backend = site.member("ada", "acme"), site.member("app", portal_role="portal_backend")
        site.member("bob", "other")
        values = {
            "features.half.enabled": {"percent": 50},
            "tone": "dry",
            "limit": 3,
            "ratio": 0.5,
            "shape": {"a": [1]},
            "none": None,
        }
        for key, value in values.items():
            site.call("config.set", key=key, value=value)
        site.call("config.set", key="tone", value="warm", tenant="acme")
        site.call("config.set", key="key", value={"ref": "env"}, is_secret=True)
        site.half = [site.items("features.list", subject=subject)[1]["enabled"] for subject in SUBJECTS]
        assert len(set(site.half)) == 2
        with site.serve() as site.server:
            yield site


def test_the_python_provider(served):
    provider = OFREPProvider(
        str(served.server), headers_factory=lambda: {"Authorization": f"Bearer {served.backend}"}
    )
    provider.session.trust_env = False
    api.set_provider(provider, "kairo")
    flags, acme = api.get_client("kairo"), EvaluationContext("a", {"tenant": "acme", "plan": ["any"]})
    with provider.session:
        halves = [
            flags.get_boolean_details("half", False, EvaluationContext(subject)) for subject in SUBJECTS
        ]
        assert [(one.value, one.reason) for one in halves] == [(on, "SPLIT") for on in served.half]
        dark, tone = flags.get_boolean_details("dark", True), flags.get_string_details("tone", "", acme)
        assert (dark.value, dark.variant, dark.reason) == (False, "off", "STATIC")
        assert (tone.value, tone.reason, flags.get_string_value("tone", "")) == (
            "warm",
            "TARGETING_MATCH",
            "dry",
        )
        assert (flags.get_integer_value("limit", 0), flags.get_float_value("ratio", 0.0)) == (3, 0.5)
        assert (flags.get_object_value("shape", {}), flags.get_string_value("none", "mine")) == (
            {"a": [1]},
            "mine",
        )
        failures = [
            flags.get_object_details("key", {}),
            flags.get_boolean_details("half", False),
            flags.get_boolean_details("dark", False, EvaluationContext("a", {"tenant": "nobody"})),
            flags.get_boolean_details("tone", False),
        ]
    api.clear_providers()
    assert [one.error_code.value for one in failures] == [
        "FLAG_NOT_FOUND",
        "TARGETING_KEY_MISSING",
        "INVALID_CONTEXT",
        "TYPE_MISMATCH",
    ]


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is absent")
def test_the_javascript_providers(served):
    command = ["node", "-e", SCRIPT, str(served.server), served.acme, json.dumps(SUBJECTS)]
    result = subprocess.run(command, cwd=ROOT / ".tools", capture_output=True, text=True, timeout=30)
    assert result.returncode == 0, result.stderr
    bulk = ["warm", served.half[1]]
    assert json.loads(result.stdout) == {
        "half": served.half,
        "missing": "FLAG_NOT_FOUND",
        "bulk": bulk,
        "statuses": [200, 304],
    }


def test_the_etag_follows_the_callers_own_answer(served):
    with http(served.server, served.backend) as backend:
        first = backend.post(FLAGS, json={})
        flags = {flag["key"]: flag for flag in first.json()["flags"]}
        assert flags["half"]["errorCode"] == "TARGETING_KEY_MISSING"
        assert not flags.keys() & {"key", "features.half.enabled"}
        known = {"If-None-Match": first.headers["etag"]}
        served.call("config.set", key="limit", value=9, tenant="other")
        unchanged = backend.post(FLAGS, headers=known)
        assert (unchanged.status_code, unchanged.headers["etag"]) == (304, first.headers["etag"])
        assert backend.post(FLAGS, json={"context": {"targetingKey": "a"}}, headers=known).json()["flags"]
        assert backend.post(FLAGS, json={"context": {"tenant": "other"}}, headers=known).status_code == 200
        served.call("config.set", key="new", value=1)
        assert backend.post(FLAGS, json={}, headers=known).status_code == 200


def test_a_setting_is_rolled_out_by_percentage(served):
    served.call("config.set", key="model", value="old")
    before = set()
    with http(served.server, served.backend) as backend:
        for percent in (30, 70):
            served.call("config.set", key="model", value="new", percent=percent)
            now = set()
            for subject in SUBJECTS:
                flag = backend.post(f"{FLAGS}/model", json={"context": {"targetingKey": subject}}).json()
                entry = served.call("config.get", key="model", subject=subject)
                arm = {"old": "stable", "new": "candidate"}[entry["value"]]
                assert entry["rollout"] == {
                    "percent": percent,
                    "candidate": "new",
                    "stable": "old",
                    "arm": arm,
                }
                assert (flag["value"], flag["variant"], flag["reason"]) == (entry["value"], arm, "SPLIT")
                now |= {subject} if arm == "candidate" else set()
            assert before < now < set(SUBJECTS)
            before = now
        assert backend.post(f"{FLAGS}/model", json={}).json()["value"] == "old"
    assert "rollout" not in served.call("config.set", key="model", value="new")
    assert served.call("config.restore", key="model", to_revision=2)["rollout"]["percent"] == 30
    for code, key, fields in (
        ("config_not_found", "unset", {"value": 1, "percent": 5}),
        ("invalid_input", "key", {"value": {"ref": "env"}, "percent": 5}),
        ("invalid_input", "prompt.render_logging_enabled", {"value": False, "percent": 5}),
        ("invalid_input", "features.half.enabled", {"value": True, "percent": 5}),
        ("invalid_input", "model", {"value": {"$rollout": {"percent": 5, "candidate": 1}}}),
    ):
        with refused(code):
            served.call("config.set", key=key, **fields)


def test_errors_have_the_protocols_shape_and_the_client_its_classes(served):
    with http(served.server, served.acme) as member, http(served.server) as nobody:
        for response, status, code in (
            (member.post(f"{FLAGS}/tone", json={"context": {"tenant": "other"}}), 403, "GENERAL"),
            (member.post(f"{FLAGS}/tone", json={"context": 3}), 400, "INVALID_CONTEXT"),
            (nobody.post(f"{FLAGS}/tone", json={}), 401, "GENERAL"),
        ):
            assert (response.status_code, response.headers["content-type"]) == (status, "application/json")
            assert response.json() | {"errorDetails": ""} == {
                "key": "tone",
                "errorCode": code,
                "errorDetails": "",
            }
    with client(served.server, served.acme) as kairo, pytest.raises(FlagNotFound):
        kairo.ofrep.evaluate(key="absent")
