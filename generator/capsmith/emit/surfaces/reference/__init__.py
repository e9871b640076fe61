"""reference.md: each capability with its command, route, tool and client calls."""

from functools import partial

from capsmith.emit.rendering import templates
from capsmith.emit.surfaces.reference import markdown
from capsmith.emit.surfaces.reference.calls import calls, places
from capsmith.emit.surfaces.reference.types import row, type_text
from capsmith.spec.model import Alias, Enum, Record, Spec, TaggedUnion


def emit(spec: Spec) -> dict[str, str]:
    environment = templates(
        "reference",
        text=markdown.text,
        doc=markdown.doc,
        cell=markdown.cell,
        code=markdown.code,
        json=markdown.json_code,
        calls=partial(calls, spec),
        type=partial(type_text, spec),
        row=partial(row, spec),
        places=partial(places, spec),
    )
    # Enums without a name are spelt out where they are used; the other records, under their owners.
    shown_in_place = {capability.input for capability in spec.capabilities.values()}
    shown_in_place |= {error.record for error in spec.errors.values() if error.record}
    kinds = {Record: "record", Enum: "enum", TaggedUnion: "union", Alias: "alias"}
    for definition in spec.types.values():
        if isinstance(definition, Enum):
            shown_in_place.add(definition.name)
        elif isinstance(definition, TaggedUnion):
            shown_in_place.update(variant.tagged for variant in definition.variants)
    types = [
        (kinds[type(definition)], definition)
        for definition in spec.types.values()
        if not (definition.inline and definition.name in shown_in_place)
    ]
    return {"reference.md": environment.get_template("reference.md.jinja").render(spec=spec, types=types)}
