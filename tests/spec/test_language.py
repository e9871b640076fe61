"""What a spec means, where no generated code shows it."""

import re

import pytest
from jsonschema import Draft202012Validator

from capsmith.emit.surfaces.editor_schema import editor_schema
from capsmith.source.diagnostics import Source
from capsmith.source.yaml import load_yaml, plain
from capsmith.spec import grammar, parse_spec
from capsmith.spec.model import NULL, Default, OneOf, Primitive
from capsmith.spec.python_names import SHARED_MODULE, python_field, python_module
from tests.support import docs
from tests.support.paths import CASES, ROOT

HEAD = "capsmith: 1\nservice: {name: shop, version: 1.10, summary: Sell.}\n"


def spec_with(types, capabilities="{}"):
    return parse_spec(f"{HEAD}types: {{{types}}}\ncapabilities: {capabilities}")


def fields(spec, record):
    return {field.name: field for field in spec.record(record).fields}


def test_scalars_stay_as_they_were_typed():
    spec = spec_with("Answer: {enum: [YES, NO, on, 2027-01-31], doc: 404}")
    assert spec.service.version == "1.10"
    assert spec.types["Answer"].values == ("YES", "NO", "on", "2027-01-31")
    assert spec.types["Answer"].doc == "404"


def test_anchors_and_merge_keys():
    spec = parse_spec(
        HEAD + "x-open: &open {summary: Do it., access: public}\n"
        "capabilities: {a.one: *open, a.two: {<<: *open, access: authenticated}}"
    )
    assert [capability.access for capability in spec.capabilities.values()] == ["public", "authenticated"]


def test_a_field_inherits_from_its_alias():
    spec = spec_with("""
        Pin: {type: string, maxLength: 8, secret: true, default: '0000', doc: Digits.},
        Pins: list<Pin>,
        Lock: {fields: {pin: Pin, patch: optional Pin, spares: Pins, short: {type: Pin | null, maxLength: 4}}}
    """)
    lock = fields(spec, "Lock")
    assert (lock["pin"].default, lock["pin"].doc, lock["pin"].required) == (Default("0000"), "Digits.", False)
    assert lock["patch"].default is None
    assert all(field.secret for field in lock.values())
    assert lock["short"].type == OneOf((Primitive("string", (("maxLength", 4),)), NULL))


def test_derived_names_step_aside_for_declared_ones():
    spec = spec_with("""
        PaymentCard: {fields: {kind: {enum: [debit]}}},
        PaymentCardKind: string,
        Payment: {union: {card: PaymentCard}, tag: method}
    """)
    assert spec.types["Payment"].variants[0].tagged == "PaymentCardVariant"
    assert fields(spec, "PaymentCard")["kind"].type.name == "PaymentCardKind2"


def test_a_parameter_may_share_its_wire_name_with_a_member_of_the_body():
    route = "http: 'PUT /a/{old_id}', input: {old_id: {type: uuid, wire: id}, id: uuid}"
    spec = spec_with("", "{a.move: {summary: Move., access: public, " + route + "}}")
    assert [field.key for field in spec.record("AMoveInput").fields] == ["old_id", "id"]


def test_a_shared_type_mentions_only_shared_types():
    spec = spec_with(
        "Own: string, Held: string, Unused: list<Held>",
        "{import.run: {summary: Run., access: public, input: {a: Own, b: Held}}}",
    )
    modules = [python_module(spec.types[name]) for name in ("Own", "Held", "Unused")]
    assert modules == ["import_", SHARED_MODULE, SHARED_MODULE]


def test_serve_is_a_group_like_any_other_once_its_command_has_other_words():
    spec = spec_with("", "{serve.tea: {summary: Serve., access: public, cli: tea serve}}")
    assert spec.capabilities["serve.tea"].command == ("tea", "serve")


@pytest.mark.parametrize(
    ("name", "python"),
    [
        *(
            ("userID", "user_id"),
            ("HTTPStatus", "http_status"),
            ("mediaURLs", "media_urls"),
            ("sha256", "sha256"),
        ),
        *(("größe", "grosse"), ("2fa", "field_2fa"), ("from", "from_"), ("model_config", "model_config_")),
    ],
)
def test_a_fields_python_name(name, python):
    assert python_field(name) == python


def test_no_field_can_hide_an_attribute_of_pydantic():
    from pydantic import BaseModel

    attributes = {name for name in dir(BaseModel) if not name.startswith("_")}
    assert not attributes & set(map(python_field, attributes))


def editor_errors(path):
    Draft202012Validator.check_schema(editor_schema())
    return list(Draft202012Validator(editor_schema()).iter_errors(plain(load_yaml(Source.read(path)))))


def test_the_editor_schema_agrees_with_the_loader():
    assert not editor_errors(ROOT / "spec" / "capabilities.yaml")
    assert not editor_errors(ROOT / "tests" / "services" / "workshop" / "spec.yaml")
    places = {tuple(error.path) for error in editor_errors(CASES / "spec" / "service" / "spec.yaml")}
    assert places >= {(), ("capsmith",), ("service",), ("service", "auth"), ("service", "name")}


def test_the_manual_is_true_and_names_every_key(tmp_path):
    assert len(docs.follow("docs/spec.md", tmp_path)) == 2
    quoted = re.findall("`([^`\n]+)`", (ROOT / "docs" / "spec.md").read_text("utf-8"))
    assert {key for form in grammar.FORMS for key in form.keys} <= set(re.findall(r"\w+", " ".join(quoted)))
