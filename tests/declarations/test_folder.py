import os

import pytest

from capsmith.source.diagnostics import InvalidSource, Source
from kairo.catalogue.reader import read_catalogue
from kairo.declarations import check_declarations, read_declarations
from kairo.folder import SHIPPED, fingerprint

PROMPT = (
    "key: café\nplaceholders:\n  नाम: {type: string}\nbody: |\n  Olá {{नाम}}\n\n  {{#नाम}}\n  x\n  {{/नाम}}\n"
)


def keys():
    return {file.key for file in read_declarations().prompts}


def test_the_shipped_files_have_no_mistake(share_over_shipped):
    catalogue = read_catalogue(Source.read(SHIPPED / "models.yaml"))
    declarations = check_declarations(max(model.source.checked for model in catalogue.models))
    assert declarations.warnings == []
    assert len(declarations.prompts) == len(list(SHIPPED.glob("prompts/*.yaml")))


def test_a_file_replaces_the_shipped_one_of_its_name(share_over_shipped):
    shipped, before = keys(), fingerprint()
    share_over_shipped.write("Features.YML", "features: [{key: mine, module: m, name: Mine}]")
    share_over_shipped.write("prompts/example.summarize.yaml", "key: replaced\nbody: x")
    share_over_shipped.write("prompts/example.ticket.yaml", "# Dropped.")
    share_over_shipped.write("prompts/team/deep.yml", "key: deep\nbody: x")
    for ignored in ("prompts/..data/deep.yml", "prompts/.#deep.yaml", "prompts/deep.yml~", "README.md"):
        share_over_shipped.write(ignored, "[")
    (share_over_shipped.path / "prompts/team/loop").symlink_to("..")
    assert [feature.key for feature in read_declarations().features] == ["mine"]
    assert keys() == shipped - {"example.summarize", "example.ticket"} | {"replaced", "deep"}
    assert fingerprint() != before


def test_shipped_files_that_do_not_fit_a_users_own_never_fail_the_check(share_over_shipped):
    share_over_shipped.write("models.yaml", "{vendors: [], models: []}")
    assert {one.code for one in check_declarations().warnings} == {"unsatisfied-policy"}
    for name in ("model_policies.yaml", "placeholders.yaml"):
        share_over_shipped.write(name, "")
    assert {one.code for one in check_declarations().warnings} == {"unknown-placeholder"}


def test_a_misplaced_or_doubled_file_is_not_passed_over(share):
    share.write("model.yaml", "")
    [found] = share.diagnostics()
    assert (found.code, "models.yaml" in found.hint) == ("unknown-file", True)
    share.write("model.yml", "")
    assert [one.code for one in share.diagnostics()] == ["duplicate-file"]


def test_a_folder_that_is_not_there_is_an_error(share, monkeypatch):
    monkeypatch.setenv("KAIRO_SHARE", str(share.path / "typo"))
    with pytest.raises(InvalidSource, match="KAIRO_SHARE must name a folder"):
        read_declarations()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PROMPT,
        PROMPT.replace("\n", "\r\n"),
        PROMPT.replace("\n", "\r"),
        f"\n# Note.\n---\n{PROMPT}\n\n",
        PROMPT.replace("string", "String"),
    ],
)
def test_a_prompt_is_the_same_version_however_it_was_saved(share, saved):
    share.write("prompts/p.yaml", PROMPT.encode())
    clean = share.file("café")
    share.write("prompts/p.yaml", saved.encode())
    assert share.file("café") == clean


def test_facts_as_people_type_them():
    def read(size="200000", day="2026-12-01", words="[structured_output]"):
        text = f"""
            vendors: [{{id: v, inference: Local}}]
            models:
              - id: 4.10
                vendor: v
                capabilities: {words}
                context_window: {size}
                retires_on: {day}
        """
        [model] = read_catalogue(Source(text, "")).models
        return model.id, model.capabilities, model.context_window, str(model.retires_on)

    assert read() == ("4.10", ("structured_output",), 200000, "2026-12-01")
    for size in ("200_000", "200,000", "200 000", "'200000'", "200000.0", "2e5"):
        assert read(size=size) == read()
    for day in ("2026/12/01", "2026-12-1", "1 Dec 2026", "December 1, 2026", "2026-12-01T10:00:00Z"):
        assert read(day=day) == read()
    for words in ("structured_output", "[Structured-Output]"):
        assert read(words=words) == read()


def test_the_tenant_context_has_the_actors_values_for_the_prompts_that_use_them(share):
    def origins(body, **more):
        prompt = share.prompt(context_kind="kairo.tenant_context", body=body, **more)
        return {one.key: bool(one.context_kind) for one in prompt.placeholders if one.key != "tenant_id"}

    names = ["tenant_name", "actor_id", "actor_name", "actor_email", "portal_role", "tenant_role"]
    body = "".join(f"{{{{{name}}}}}" for name in names) + "{{#capabilities}}{{.}}{{/capabilities}}"
    assert origins(body) == dict.fromkeys([*names, "capabilities"], True)
    assert share.diagnostics() == []
    assert origins("Hello") == {"tenant_name": True}
    assert origins("{{actor_name}}", placeholders={"actor_name": {}})["actor_name"] is False


@pytest.mark.parametrize("size", [10, 2**16, 2**16 + 1])
def test_an_edit_is_seen_though_it_keeps_the_size_and_the_time(share, size):
    def after_writing(last):
        share.write("prompts/a.yaml", "#" * (size - 1) + last)
        os.utime(share.path / "prompts/a.yaml", (0, 0))
        return fingerprint()

    assert after_writing("a") != after_writing("b")
