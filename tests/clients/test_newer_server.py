"""A client from an older spec, against a server that has grown."""

import pytest

from tests.clients.callers import Failed
from tests.clients.scripted import answer
from tests.support.project import Project

OLD = """
capsmith: 1
service: {name: garden, version: '1', summary: Plants., handlers: garden.handlers}
types:
  Colour: {enum: [red, green]}
  Bed: {fields: {colours: list<Colour>}}
  Pot: {fields: {colour: Colour}}
  Seed: {fields: {colour: Colour, weight: integer}}
  Plant: {fields: {colour: Colour, place: Place, from: optional Seed | string}}
  Place: {union: {bed: Bed, pot: Pot}, tag: kind}
errors:
  wilted: {status: 410, fields: {colour: Colour}}
capabilities:
  plants.get:
    summary: Show a plant.
    access: public
    http: GET /plants/{name}
    input: {name: string}
    output: Plant
    errors: [wilted]
"""
NEW = (
    OLD.replace("name: garden", "name: grown")
    .replace("[red, green]", "[red, green, blue]")
    .replace("{fields: {", "{fields: {height: integer, ")
    .replace(
        "410, fields: {colour: Colour}}",
        "410, fields: {colour: Colour, days: integer}}\n  frozen: {status: 409, fields: {degrees: integer}}",
    )
    .replace("[wilted]", "[wilted, frozen]")
)
PLANT = {"height": 1, "colour": "blue", "place": {"kind": "pot", "colour": "blue", "height": 2}}
HANDLERS = f"""
from grown_api.errors import Frozen, Wilted

def plants_get(ctx, request):
    if request.name == "frozen":
        raise Frozen("It is too cold.", degrees=-5)
    if request.name == "wilted":
        raise Wilted(colour="blue", days=3)
    return {PLANT}
"""


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("garden"), OLD)


@pytest.fixture(scope="session")
def grown_url(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("grown"), NEW, {"plants": HANDLERS}).serve() as url:
        yield url


@pytest.fixture
def get(kind, callers, old, grown_url):
    return lambda name: callers(kind, old)(grown_url, "plants.get", {"name": name})


def test_new_enum_values_are_kept(get):
    plant = get("rose")
    assert (plant["colour"], plant["place"]["colour"]) == ("blue", "blue")


def test_new_fields_are_within_reach(old, grown_url, callers):
    assert callers("typescript", old)(grown_url, "plants.get", {"name": "rose"}) == PLANT
    with old.module("client").Client(grown_url) as client:
        plant = client.plants.get(name="rose")
    assert (plant.model_extra, plant.place.model_extra) == ({"height": 1}, {"height": 2})
    assert plant.model_dump(exclude_unset=True) == PLANT


def test_a_new_enum_value_does_not_hide_a_unions_member(old, callers, scripted):
    seed = {"colour": "blue", "weight": 2**53 + 1}
    with pytest.raises(Failed, match=r"from\.weight: 9007199254740993 is too large"):
        callers("typescript", old)(
            scripted(answer(PLANT | {"from": seed})).url, "plants.get", {"name": "rose"}
        )


def test_a_new_error_code_is_a_plain_api_error(get):
    with pytest.raises(Failed, match="409 frozen: It is too cold") as caught:
        get("frozen")
    assert (caught.value.kinds[0], caught.value.code, caught.value.fields["degrees"]) == (
        "ApiError",
        "frozen",
        -5,
    )


def test_a_known_error_that_has_grown_keeps_its_class(get):
    with pytest.raises(Failed) as caught:
        get("wilted")
    assert (caught.value.kinds[0], caught.value.fields["colour"], caught.value.body["days"]) == (
        "Wilted",
        "blue",
        3,
    )
