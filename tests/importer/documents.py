"""Pieces of OpenAPI documents."""

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items):
    return {"type": "array", "items": items}


def content(schema, media_type="application/json", **more):
    return {"content": {media_type: {"schema": schema, **more}}}


def gives(schema, **more):
    return {"responses": {"200": content(schema, **more)}}


def takes(schema, **more):
    return {"requestBody": {"required": True, **content(schema, **more)}}


def parameter(name, location, schema=STRING, **more):
    return {"name": name, "in": location, "schema": schema, **more}
