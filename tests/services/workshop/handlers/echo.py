from typing import Any

from workshop_api import models

from capsmith.runtime import Context


def echo_values(ctx: Context, request: models.Values) -> models.Values:
    return request


async def echo_names(ctx: Context, request: models.Names) -> models.Names:
    return request


async def echo_located(ctx: Context, request: models.EchoLocatedInput) -> Any:
    return request.model_dump(mode="json")


def echo_patch(ctx: Context, request: models.EchoPatchInput) -> list[str]:
    return sorted(request.model_fields_set)


def echo_list(ctx: Context, request: models.EchoListInput) -> list[int]:
    return request.items


def echo_form(ctx: Context, request: models.EchoFormInput) -> Any:
    return request.model_dump(mode="json")


def echo_headed(ctx: Context, request: models.EchoHeadedInput) -> models.EchoHeadedOutput:
    return models.EchoHeadedOutput(etag=request.tag, length=len(request.tag))
