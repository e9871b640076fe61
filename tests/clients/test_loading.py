"""A call loads the types that its group reaches, however many the other groups share."""

from capsmith.emit.surfaces.python.model_modules import MOST_IN_ONE_MODULE
from tests.support.project import Project

UNUSED = "".join(f"  Spare{n}: {{fields: {{at: Place}}}}\n" for n in range(MOST_IN_ONE_MODULE))
SPEC = f"""
capsmith: 1
service: {{name: freight, version: '1', summary: Ship.}}
types:
  Place: {{fields: {{city: string}}}}
  Parcel: {{fields: {{to: Place, on: optional Van}}}}
  Van: {{fields: {{load: list<Parcel>}}}}
{UNUSED}
capabilities:
  places.get: {{summary: A place., access: public, output: Place}}
  parcels.get: {{summary: A parcel., access: public, output: Parcel}}
  vans.get: {{summary: A van., access: public, output: Van}}
"""


def test_shared_types_load_with_the_groups_that_reach_them(tmp_path):
    printed = Project(tmp_path, SPEC).python("""
        import sys
        def show(): print(*sorted(name.split(".")[-1] for name in sys.modules if ".models._" in name))

        import freight_api.client.places
        show()
        import freight_api.client.vans
        show()
        from freight_api.models import Spare7, Van
        print(Van(load=[{"to": Spare7(at={"city": "Oslo"}).at}]).load[0].to.city)
    """)
    assert printed.splitlines() == ["_shared_place", "_shared_parcel _shared_place", "Oslo"]


def test_types_that_all_reach_each_other_are_not_described_for_each_operation(tmp_path):
    numbers = range(30)
    types = "".join(
        f"  T{n}: {{fields: {{a: optional T{(n + 1) % 30}, b: optional T{(n + 2) % 30}}}}}\n" for n in numbers
    )
    capabilities = "".join(f"  t.get{n}: {{summary: One., access: public, output: T{n}}}\n" for n in numbers)
    head = "capsmith: 1\nservice: {name: ring, version: '1', summary: Turn.}\n"
    printed = Project(tmp_path, f"{head}types:\n{types}capabilities:\n{capabilities}").python("""
        from ring_api._core.validation import exact
        from ring_api.operations.t import OPERATIONS

        shapes = [operation.output_shape for operation in OPERATIONS.values()]
        for n, shape in enumerate(shapes):
            assert type(shape.read({"a": {"b": {}}}, [exact]).a.b).__name__ == f"T{(n + 3) % 30}"
        print(len({id(one) for shape in shapes for one in shape.schema["definitions"]}))
    """)
    assert int(printed) < 700  # All of them for each would be 900.


def test_a_program_can_make_and_dump_a_model_at_the_head_of_a_long_chain(tmp_path):
    types = "".join(f"  T{n}: {{fields: {{next: optional T{(n + 1) % 150}}}}}\n" for n in range(150))
    head = "capsmith: 1\nservice: {name: chain, version: '1', summary: Link.}\n"
    capabilities = "capabilities: {t.get: {summary: One., access: public, output: T0}}"
    printed = Project(tmp_path, f"{head}types:\n{types}{capabilities}").python("""
        from chain_api.models import T0
        print(T0(next={}).model_dump_json(exclude_unset=True))
    """)
    assert printed == '{"next":{}}\n'
