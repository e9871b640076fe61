import getpass
import json

import typer

from tests.bench.plain_kairo.rendering import RenderRequest, render

app, prompts = typer.Typer(), typer.Typer()
app.add_typer(prompts, name="prompts")


@prompts.command("render")
def prompts_render(key: str, values: str = "{}", version: int | None = None, label: str | None = None):
    request = RenderRequest(version=version, label=label, values=json.loads(values))
    print(render(key, request, f"local:{getpass.getuser()}", None).model_dump_json())


app()
