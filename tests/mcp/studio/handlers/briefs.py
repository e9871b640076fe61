from studio_api.errors import InvalidInput, NoSuchBrief

PORTRAIT = {
    "name": "portrait",
    "description": "Ask for a portrait.",
    "arguments": [{"name": "sitter", "description": "Whom to draw.", "required": True}],
}


def briefs_list(ctx, request):
    if request.cursor is None:
        return {"items": [PORTRAIT], "next_cursor": "second"}
    return {"items": [{"name": "doodle", "arguments": []}], "next_cursor": None}


def briefs_get(ctx, request):
    if request.name != "portrait":
        raise NoSuchBrief()
    if "sitter" not in request.arguments:
        raise InvalidInput.at("arguments.sitter", "Field required")
    turns = {"system": "You draw.", "user": f"Draw {request.arguments['sitter']}.", "assistant": "In ink?"}
    messages = [{"role": role, "content": content} for role, content in turns.items()]
    return {"description": PORTRAIT["description"], "messages": messages}
