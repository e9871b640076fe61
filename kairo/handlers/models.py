"""The model catalogue's capabilities. They need no database."""

from collections.abc import Iterator
from contextlib import contextmanager

from capsmith.runtime.context import Context
from kairo import model_answers as answers
from kairo.catalogue.facts import UnknownName
from kairo.catalogue.routing import AmbiguousName, Need, route
from kairo.installation import installation_of
from kairo_api.errors import AmbiguousModel, InvalidInput, UnknownModel, UnknownVendor
from kairo_api.models import Model, ModelsListInput, ModelsListOutput, ModelsRouteInput, Routing


def models_list(ctx: Context, request: ModelsListInput) -> ModelsListOutput:
    catalogue, mistakes = answers.in_force(installation_of(ctx).model_files.catalogue)
    today = answers.today()
    with _names_checked():
        if request.vendor is not None:
            catalogue.require_vendor(request.vendor)
        models = catalogue.models if request.id is None else catalogue.named(request.id)
    return ModelsListOutput(
        vendors=[
            answers.vendor_answer(vendor)
            for vendor in catalogue.vendors
            if request.vendor in (None, vendor.id)
        ],
        models=[
            Model(**answers.model_fields(model, today))
            for model in models
            if request.vendor in (None, model.vendor)
            and request.status in (None, model.status)
            and request.capability in (None, *model.capabilities)
        ],
        diagnostics=answers.file_diagnostics(
            answers.without_folders(mistakes or catalogue.diagnostics(today))
        ),
    )


def models_route(ctx: Context, request: ModelsRouteInput) -> Routing:
    catalogue, mistakes = answers.in_force(installation_of(ctx).model_files.catalogue)
    as_of = request.as_of or answers.today()
    if request.model is not None and request.models:
        raise InvalidInput.at("models", "Give `model` or `models`, not both.")
    named = request.model, tuple(request.models)
    need = Need(tuple(request.require), request.min_context, request.vendor, request.local_only, *named)
    with _names_checked():
        result = route(catalogue, need, as_of)
    # The executor validates every answer, and a second copy of a large one costs more than the routing.
    return Routing.model_construct(
        **answers.routing_fields(catalogue, result, as_of, answers.mistake_warnings(mistakes))
    )


@contextmanager
def _names_checked() -> Iterator[None]:
    try:
        yield
    except UnknownName as error:
        unknown = UnknownModel if error.kind == "model" else UnknownVendor
        if error.suggestion is None:
            raise unknown(str(error)) from None
        raise unknown(str(error), suggestion=error.suggestion) from None
    except AmbiguousName as error:
        raise AmbiguousModel(str(error), candidates=error.candidates) from None
