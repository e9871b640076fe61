"""The two ends of each event: `webhooks` signs on the server, and `events` verifies in the client."""

import jinja2

from capsmith.emit.python_source import docstring, import_from, literal, packed
from capsmith.emit.surfaces.python.annotations import Annotations, import_block
from capsmith.emit.surfaces.python.models import described
from capsmith.emit.surfaces.python.pydantic_annotations import CheckedAnnotations
from capsmith.spec import names
from capsmith.spec.model import Event, Spec

_FROM_CORE = ("TOLERANCE", "BaseEvent", "Headers", "InvalidEvent", "Payload", "Secrets", "UnknownEvent")
_FROM_RUNTIME = ("Message", "Payload", "Secrets", "new_secret", "sign", "signed_message")


def event_files(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    if not spec.events:
        return {}
    return {"events.py": _receiving(spec, environment), "webhooks.py": _sending(spec, environment)}


def _receiving(spec: Spec, environment: jinja2.Environment) -> str:
    plain, checked = Annotations(spec), CheckedAnnotations(spec)
    events = [_describe(plain, checked, event) for event in spec.events.values()]
    checked.used |= {"Literal", "TypeAlias"}
    imports = import_block(
        ["from dataclasses import dataclass", *checked.standard_imports()],
        checked.library_imports(),
        [
            checked.models_import("."),
            import_from("._core.events", [*_FROM_CORE, "read_event"]),
            checked.core_import("."),
        ],
    )
    return environment.get_template("events.py.jinja").render(imports=imports, events=events)


def _sending(spec: Spec, environment: jinja2.Environment) -> str:
    plain, checked = Annotations(spec), CheckedAnnotations(spec)
    events = [_describe(plain, checked, event) for event in spec.events.values()]
    imports = import_block(
        ["from datetime import datetime", *checked.standard_imports()],
        checked.library_imports(),
        [import_from("capsmith.runtime.webhooks", _FROM_RUNTIME)],
        [checked.models_import("."), checked.core_import(".")],
    )
    return environment.get_template("webhooks.py.jinja").render(imports=imports, events=events)


def _describe(plain: Annotations, checked: CheckedAnnotations, event: Event) -> dict[str, str]:
    arguments = [checked.of(event.payload), *(() if event.envelope else ["envelope=False"])]
    return {
        "name": literal(event.name),
        "class": names.event_class(event.name),
        "function": f"sign_{names.snake(event.name)}",
        "doc": docstring(f"{event.summary}\n\n{described(event)}", 4),
        "type": plain.of(event.payload),
        "payload": packed("Payload(", arguments, ")", 4),
    }
