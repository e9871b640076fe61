from specimen_api.errors import Intended

PROMPTS = {"test_simple_prompt": [], "test_prompt_with_arguments": ["arg1", "arg2"]}


def test_simple_text(ctx, request):
    return "A text."


def test_image_content(ctx, request):
    return {"name": "dot.png", "media_type": "image/png", "data": b"\x89PNG\r\n\x1a\n"}


def test_error_handling(ctx, request):
    raise Intended()


def test_tool_with_progress(ctx, request):
    for done in (0, 50, 100):
        ctx.progress(done, 100)
    return "Done."


def test_list_prompts(ctx, request):
    return [
        {
            "name": name,
            "description": "A prompt.",
            "arguments": [{"name": key, "description": "A value.", "required": True} for key in keys],
        }
        for name, keys in PROMPTS.items()
    ]


def test_get_prompt(ctx, request):
    return {"messages": [{"role": "user", "content": f"{request.name} with {request.arguments}"}]}
