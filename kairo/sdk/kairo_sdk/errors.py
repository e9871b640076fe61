"""Errors, with the names and codes that the server has for them."""

from kairo.kernel.results import Problem


class KairoError(Exception):
    code = "internal"


class Unavailable(KairoError):
    """The server has never answered, and there is no snapshot."""

    code = "unavailable"


class Unauthenticated(KairoError):
    code = "unauthenticated"


class Forbidden(KairoError):
    code = "forbidden"


class InvalidInput(KairoError):
    code = "invalid_input"


class TenantNotFound(KairoError):
    code = "tenant_not_found"


class TenantSuspended(KairoError):
    code = "tenant_suspended"


class PromptNotFound(KairoError):
    code = "prompt_not_found"


class PromptArchived(KairoError):
    code = "prompt_archived"


class LabelNotFound(KairoError):
    code = "label_not_found"


class PlaceholderValidationFailed(KairoError):
    code = "placeholder_validation_failed"
    missing: list[str]
    mistyped: list[str]
    problems: list[Problem]


class RenderTooLarge(KairoError):
    code = "render_too_large"


class ModeNotImplemented(KairoError):
    code = "mode_not_implemented"


class NoOutputSchema(KairoError):
    code = "no_output_schema"


class NoModel(KairoError):
    """The prompt's policy has no model for this vendor's SDK."""

    code = "no_model"


class FeatureNotFound(KairoError):
    code = "feature_not_found"


class ConfigNotFound(KairoError):
    code = "config_not_found"
