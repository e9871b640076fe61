"""`events.ts`, with a table of its own, so that a bundle that verifies no events carries none of it."""

import jinja2

from capsmith.emit.rendering import sparse
from capsmith.emit.surfaces.typescript.conversions import Shapes
from capsmith.emit.surfaces.typescript.declarations import Declarations
from capsmith.spec import names
from capsmith.spec.model import Spec


def events_module(spec: Spec, environment: jinja2.Environment, declarations: Declarations) -> str:
    shapes = Shapes(spec, declarations.received)
    events = {
        name: sparse(payload=shapes.of(event.payload), bare=not event.envelope)
        for name, event in spec.events.items()
    }
    environment.filters["event_class"] = names.event_class
    return environment.get_template("events.ts.jinja").render(
        spec=spec,
        declarations=declarations,
        events=events,
        shapes=shapes.named(),
        uses_models=bool(spec.payload_types()),
    )
