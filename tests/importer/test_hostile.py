"""Whatever a document holds, it gives a spec that loads or a diagnostic: no traceback and no hang."""

import copy
import json
import random

import pytest

from capsmith.diff.documents import review_documents
from capsmith.importer import Document, Earlier, convert, drafts, import_openapi
from capsmith.importer.yaml_writer import Block, yaml_text
from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.source.yaml import load_yaml
from tests.importer.documents import STRING, array, gives, record, ref
from tests.importer.random_documents import TEXTS, mutated, random_document


def outcome(document, folder):
    path = folder / "openapi.json"
    path.write_text(json.dumps(document))
    try:
        return len(import_openapi(path).spec.capabilities)
    except InvalidSource as error:
        assert "not-importable" not in {found.code for found in error.diagnostics}, error
        return None


@pytest.mark.parametrize("seed", range(0, 300, 50))
def test_random_documents_import_whole(seed, tmp_path):
    for source in map(random.Random, range(seed, seed + 50)):
        document = random_document(source)
        assert outcome(document, tmp_path) == sum(map(len, document["paths"].values()))
        outcome(mutated(copy.deepcopy(document), source), tmp_path)


def test_any_text_survives_the_yaml():
    document = Block({text: [text, {"a": [text], "b": text * 40}] for text in TEXTS if "\ud800" not in text})
    assert load_yaml(Source(yaml_text(document), "spec")) == document


@pytest.mark.parametrize(
    "link",
    [
        lambda next_one: next_one,
        lambda next_one: record("a", a=next_one),
        lambda next_one: {"anyOf": [next_one, next_one, STRING]},
        lambda next_one: {"allOf": [next_one, next_one]},
    ],
)
def test_a_long_chain_of_references_is_no_deep_recursion(imported, link):
    schemas = {f"T{at}": link(ref(f"T{at + 1}")) for at in range(400)} | {"T400": STRING}
    assert "T0" in imported({"/a": {"get": gives(record(a=ref("T0")))}}, schemas).types


def test_a_chain_that_no_model_could_hold_is_refused(imported):
    schemas = {f"T{at}": array(ref(f"T{at + 1}")) for at in range(2000)} | {"T2000": STRING}
    with pytest.raises(InvalidSource, match=r"openapi.json:1:1: error\[too-deep\]"):
        imported({"/a": {"get": gives(ref("T0"))}}, schemas)


def test_alternatives_that_multiply_are_widened(imported):
    choices = [{"oneOf": [record(**{f"{side}{at}": STRING}) for side in "abcd"]} for at in range(30)]
    result = imported({"/a": {"get": gives({"allOf": choices})}})
    assert result.only["output"] == "json"
    assert "combine in more than 256 ways" in result.warnings[0]


def test_work_is_capped(imported, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_STEPS", 50_000)
    # Each subset of these schemas is another type.
    schemas = {f"T{at}": record(a=ref(f"T{at + 1}"), b=ref(f"T{at + 1}")) for at in range(1, 40)}
    schemas |= {"T0": record(a=ref("T0"), b={"allOf": [ref("T0"), ref("T1")]}), "T40": record(c=STRING)}
    with pytest.raises(InvalidSource, match="more than 50,000 steps"):
        imported({"/a": {"get": gives(ref("T0"))}}, schemas)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"a":' + "[" * 100_000, "too-deep"),
        ("a: " + "[" * 500 + "]" * 500, "too-deep"),
        ('{"a": ' + "9" * 100_000 + "}", "too-large"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "too-large",
        ),
    ],
    ids=["deep JSON", "deep YAML", "long number", "alias bomb"],
)
def test_files_past_a_limit_are_refused(tmp_path, text, code):
    (tmp_path / "api").write_text(text)
    with pytest.raises(InvalidSource, match=code):
        import_openapi(tmp_path / "api")


@pytest.mark.parametrize("seed", range(95, 230, 12))
def test_an_unchanged_document_updates_and_reviews_as_no_change(seed, tmp_path):
    path = tmp_path / "openapi.json"
    path.write_text(json.dumps(random_document(random.Random(seed))))
    first = import_openapi(path)
    assert convert(Document(path), None, Earlier(first.spec)).text == first.text
    assert review_documents(Document(path), Document(path)).findings == ()
