"""One small rule for each kind of change, grouped by what it looks at."""

from capsmith.diff.rules import (
    access,
    capabilities,
    credentials,
    declarations,
    errors,
    events,
    fields,
    http_options,
    messages,
    paging,
    routes,
    service,
    types,
    values,
)

OF_THE_SPEC = (
    service.rule,
    credentials.service_rule,
    access.role_rule,
    declarations.rule,
    routes.table_rule,
    events.table_rule,
)
OF_A_CAPABILITY = (
    access.rule,
    credentials.rule,
    paging.rule,
    capabilities.rule,
    routes.rule,
    messages.rule,
    http_options.rule,
)
_OF_A_TYPE = (types.rule, types.class_rule, fields.rule, fields.secrecy_rule, values.rule)
GROUPS = (*OF_THE_SPEC, *OF_A_CAPABILITY, errors.rule, events.rule, *_OF_A_TYPE)
RULES = {rule.id: rule for group in GROUPS for rule in group}
