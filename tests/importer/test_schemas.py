import pytest

from tests.importer.documents import INTEGER, STRING, array, gives, record, ref, takes

CAT, DOG = record("kind", kind={"const": "cat"}, lives=INTEGER), record("kind", kind={"enum": ["dog"]})


def answering(schema):
    return {"/pets": {"get": gives(schema)}}


@pytest.mark.parametrize(
    ("schema", "field", "warnings"),
    [
        ({"type": "string", "nullable": True}, "string | null", 0),
        ({"type": ["integer", "string", "null"]}, "integer | string | null", 0),
        ({"anyOf": [STRING, {"type": "null"}]}, "string | null", 0),
        ({"allOf": [ref("Id")], "nullable": True}, "Id | null", 0),
        ({**ref("Id"), "description": "Whose."}, {"type": "Id", "doc": "Whose."}, 0),
        ({**ref("Id"), "maxLength": 3}, {"type": "string", "minLength": 1, "maxLength": 3}, 0),
        ({"type": "string", "format": "date-time"}, "datetime", 0),
        ({"type": "string", "format": "byte"}, "bytes", 0),
        (INTEGER | {"maximum": 2**63 - 1}, INTEGER | {"format": "int64"}, 0),
        (INTEGER | {"maximum": 2**60}, INTEGER | {"maximum": 2**60, "format": "int64"}, 0),
        (array(INTEGER | {"format": "int64"}), "list<Int64>", 0),
        (
            {"type": "number", "minimum": 0, "exclusiveMinimum": True},
            {"type": "number", "exclusiveMinimum": 0},
            0,
        ),
        ({"type": "integer", "exclusiveMaximum": 2.5}, {"type": "integer", "maximum": 2}, 0),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, {"enum": ["a", "b"]}, 0),
        ({"type": "string", "enum": ["a", 1, None], "nullable": True}, {"enum": ["a", "1", None]}, 0),
        ({"type": "object", "additionalProperties": INTEGER}, "map<integer>", 0),
        ({"type": "object"}, "map<json>", 0),
        (array({"type": "string", "maxLength": 9}), "list<StringMax9>", 0),
        ({}, "json", 0),
        (True, "json", 0),
        ({"type": "string", "pattern": "^(?!x)"}, "string", 1),
        ({"type": "string", "not": {"const": "x"}}, "string", 1),
        ({"type": "integer", "minimum": 2, "maximum": 1}, "integer", 1),
        ({"enum": [0.5, 1.5]}, "number", 1),
        ({"type": "array", "prefixItems": [STRING, INTEGER], "items": False}, "list<string | integer>", 1),
        ({"items": STRING}, "json", 1),
        ({"type": "decimal"}, "json", 1),
        ({"$ref": "https://example.com/pet.json"}, "json", 1),
    ],
)
def test_a_schema_becomes_a_field(imported, schema, field, warnings):
    result = imported(answering(record("a", a=schema)), {"Id": {"type": "string", "minLength": 1}})
    assert result.only["output"]["fields"]["a"] == field
    assert len(result.warnings) == warnings


@pytest.mark.parametrize(
    ("schema", "required", "field"),
    [
        ({"type": "integer", "default": 3}, [], {"type": "integer", "default": 3}),
        ({"type": "integer", "default": 3}, ["a"], "integer"),
        ({"type": "integer", "default": "3"}, [], {"type": "optional integer", "doc": 'By default `"3"`.'}),
        ({"type": "string", "default": None}, [], "optional string"),
    ],
)
def test_a_default_stays_only_where_it_is_usable(imported, schema, required, field):
    assert imported({"/pets": {"post": takes(record(*required, a=schema))}}).only["input"] == {"a": field}


def test_an_empty_type_is_no_type(imported):
    assert imported(answering(record("a", a={"type": ""}))).only["output"]["fields"]["a"] == "json"


def test_a_patch_has_no_defaults(imported):
    result = imported({"/pets": {"patch": takes(ref("Pet"))}}, {"Pet": record(age={**INTEGER, "default": 1})})
    assert result.types["Pet"]["fields"]["age"] == {"type": "optional integer", "doc": "By default `1`."}
    assert result.spec.warnings == ()


def test_all_of_extends_unless_it_changes_a_field(imported):
    schemas = {
        "Pet": record(name=STRING),
        "Cat": {"allOf": [ref("Pet"), record("lives", lives=INTEGER)]},
        "Dog": {"allOf": [ref("Pet"), record("name", good={"type": "boolean"})]},
    }
    types = imported(answering({"anyOf": [ref("Cat"), ref("Dog")]}), schemas).types
    assert types["Cat"] == {"extends": "Pet", "fields": {"lives": "integer"}}
    assert types["Dog"] == {"fields": {"name": "string", "good": "optional boolean"}}


def test_a_discriminator_makes_a_tagged_union(imported):
    pet = {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind"}}
    types = imported(answering(ref("Pet")), {"Pet": pet, "Cat": CAT, "Dog": DOG}).types
    assert types["Pet"] == {"tag": "kind", "union": {"cat": "Cat", "dog": "Dog"}}
    assert types["Cat"] == {"fields": {"lives": "optional integer"}}


def test_a_variant_that_is_also_used_alone_keeps_its_tag(imported):
    pet = {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind"}}
    types = imported(
        answering(record(pet=ref("Pet"), cat=ref("Cat"))), {"Pet": pet, "Cat": CAT, "Dog": DOG}
    ).types
    assert types["Pet"]["union"]["cat"] == "CatFields"
    assert types["Cat"] == {"extends": "CatFields", "fields": {"kind": {"enum": ["cat"]}}}


def test_a_parent_with_a_discriminator_stands_for_its_children(imported):
    discriminator = {"propertyName": "kind", "mapping": {"c": "#/components/schemas/Cat"}}
    schemas = {
        "Pet": record("kind", kind=STRING, name=STRING) | {"discriminator": discriminator},
        "Cat": {"allOf": [ref("Pet"), record(lives=INTEGER)]},
        "Dog": {"allOf": [ref("Pet")], "properties": {"good": {"type": "boolean"}}},
    }
    types = imported(answering(ref("Pet")), schemas).types
    assert types["Pet"] == {"tag": "kind", "union": {"c": "Cat", "Dog": "Dog"}}
    assert list(types["Cat"]["fields"]) == ["name", "lives"]


def test_fields_beside_alternatives_hold_for_each(imported):
    pet = record("name", name=STRING) | {"oneOf": [ref("Cat"), ref("Dog")]}
    spec = imported(answering(ref("Pet")), {"Pet": pet, "Cat": CAT, "Dog": DOG}).spec
    variants = [spec.record(variant.tagged) for variant in spec.types["Pet"].variants]
    assert [{f.name for f in one.fields} for one in variants] == [{"name", "kind", "lives"}, {"name", "kind"}]


def test_read_only_and_write_only_split_a_type_and_those_that_hold_it(imported):
    schemas = {
        "Owner": record("id", "pin", id={**INTEGER, "readOnly": True}, pin={**STRING, "writeOnly": True}),
        "Pet": record("owner", "tag", owner=ref("Owner"), tag=ref("Tag")),
        "Tag": record(name=STRING),
    }
    result = imported({"/pets": {"post": takes(ref("Pet")) | gives(ref("Pet"))}}, schemas)
    assert (result.only["input"], result.only["output"]) == ("PetInput", "Pet")
    assert {name: definition["fields"] for name, definition in result.types.items()} == {
        "Owner": {"id": "integer"},
        "OwnerInput": {"pin": "string"},
        "Pet": {"owner": "Owner", "tag": "Tag"},
        "PetInput": {"owner": "OwnerInput", "tag": "Tag"},
        "Tag": {"name": "optional string"},
    }


def test_what_is_sent_takes_unknown_keys_unless_the_schema_forbids_them(imported):
    schemas = {"Loose": record(a=STRING), "Strict": record(a=STRING) | {"additionalProperties": False}}
    types = imported({"/pets": {"post": takes(record(a=ref("Loose"), b=ref("Strict")))}}, schemas).types
    assert (types["Loose"].get("open"), types["Strict"].get("open")) == (True, None)


def test_recursion(imported):
    schemas = {
        "Tree": record("parent", parent=ref("Tree"), value=ref("Value")),
        "Value": {"oneOf": [STRING, array(ref("Value")), ref("Value")]},
    }
    result = imported(answering(ref("Tree")), schemas)
    assert result.types["Value"] == "string | list<Value>"
    assert result.types["Tree"]["fields"]["parent"] == "optional Tree"
    assert result.warnings == ["widened: 'parent' would have to nest without end, so it is optional"]


def test_an_example_that_contradicts_its_schema_widens_it(imported):
    schema = array(record("id", "born", "name", id=INTEGER, born={**STRING, "format": "date"}, name=STRING))
    result = imported({"/pets": {"get": gives(schema, example=[{"id": None, "born": "spring"}])}})
    fields = {"id": "integer | null", "born": "string", "name": "optional string"}
    assert [definition["fields"] for definition in result.types.values()] == [fields]
    assert len(result.warnings) == 3


def test_awkward_names(imported):
    wires = ["id", "_id", "ID", "+1", "-1", "x-y", "名前", "Date<", "Date>", "class"]
    schemas = {"a.v1.pet": record(**dict.fromkeys(wires, STRING)), "a.v2.pet": STRING, "a.v2.2fa": STRING}
    spec = imported(answering({"anyOf": [ref(name) for name in schemas]}), schemas).spec
    assert [field.wire for field in spec.record("V1Pet").fields] == wires
    assert {"V2Pet", "Type2fa"} <= spec.types.keys()
