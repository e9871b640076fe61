from kairo.handlers.prompts.browsing import prompts_compare, prompts_get, prompts_list, prompts_versions_list
from kairo.handlers.prompts.importing import prompts_import
from kairo.handlers.prompts.mcp import prompts_mcp_get, prompts_mcp_list
from kairo.handlers.prompts.releasing import (
    prompts_activate,
    prompts_labels_remove,
    prompts_labels_set,
    prompts_pins_list,
    prompts_pins_remove,
    prompts_pins_set,
)
from kairo.handlers.prompts.rendering import prompts_check_output, prompts_render, prompts_run
from kairo.handlers.prompts.rollouts import (
    prompts_rollouts_list,
    prompts_rollouts_remove,
    prompts_rollouts_set,
)

__all__ = [
    "prompts_activate",
    "prompts_check_output",
    "prompts_compare",
    "prompts_get",
    "prompts_import",
    "prompts_labels_remove",
    "prompts_labels_set",
    "prompts_list",
    "prompts_mcp_get",
    "prompts_mcp_list",
    "prompts_pins_list",
    "prompts_pins_remove",
    "prompts_pins_set",
    "prompts_render",
    "prompts_rollouts_list",
    "prompts_rollouts_remove",
    "prompts_rollouts_set",
    "prompts_run",
    "prompts_versions_list",
]
