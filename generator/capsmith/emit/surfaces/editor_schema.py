"""spec.schema.json, for editors: the loader's own grammar as JSON Schema."""

from typing import Any

from capsmith.emit.rendering import NOTICE, json_text
from capsmith.spec import grammar
from capsmith.spec.expressions import PRIMITIVES
from capsmith.spec.model import Spec


def emit(spec: Spec) -> dict[str, str]:
    return {"spec.schema.json": json_text(editor_schema())}


def editor_schema() -> dict[str, Any]:
    definitions = {form.name: _form(form) for form in grammar.FORMS}
    root = definitions.pop(grammar.SPEC.name)
    # One schema serves the main file and those that it includes, which lack the keys that are its alone.
    main_only = [name for name in grammar.SPEC.keys if name not in grammar.INCLUDED.keys]
    root["if"] = {"anyOf": [{"required": [name]} for name in main_only]}
    root["then"] = {
        "if": {"required": ["include"]},
        "then": {"required": list(grammar.INCLUDING.required)},
        "else": {"required": root.pop("required")},
    }
    definitions["expression"] = {
        "description": "A type expression.",
        "type": "string",
        "examples": [*(name for name in PRIMITIVES if name != "null"), "list<string>", "map<string>"],
    }
    for name, forms in (("any_field", grammar.FIELD_FORMS), ("any_type", grammar.TYPE_FORMS)):
        choices = dict.fromkeys(["expression", *(form.name for form in forms.values())])
        definitions[name] = {"anyOf": [grammar.reference(choice) for choice in choices]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": NOTICE,
        "title": "Capsmith spec",
        **root,
        "$defs": definitions,
    }


def _form(form: grammar.Form) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {name: {"description": key.doc, **key.kind.schema} for name, key in form.keys.items()},
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }
    return schema | {"required": list(form.required)} if form.required else schema
