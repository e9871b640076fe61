from typing import Any

from workshop_api import models
from workshop_api.errors import NotFound

from capsmith.runtime import Context


def files_put(ctx: Context, request: models.FilesPutInput) -> models.FilesPutOutput:
    file = ctx.state.files[request.key] = request.content
    return models.FilesPutOutput(name=file.name, media_type=file.media_type, size=len(file.data))


def files_get(ctx: Context, request: models.FilesGetInput) -> models.File:
    file: models.File | None = ctx.state.files.get(request.key)
    if file is None:
        raise NotFound
    return file


def files_attach(ctx: Context, request: models.FilesAttachInput) -> Any:
    return request.model_dump(mode="json")
