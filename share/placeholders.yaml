# A prompt with a `context_kind` gets that kind's placeholders. Kairo fills these eight from the caller.
version: 1
placeholders:
  - {key: tenant_name, context_kind: kairo.tenant_context, type: string, required: true, description: The name of the caller's tenant.}
  - {key: tenant_id, context_kind: kairo.tenant_context, type: string, description: The id of the caller's tenant.}
  - {key: actor_id, context_kind: kairo.tenant_context, only_if_used: true, type: string, description: The caller's id.}
  - {key: actor_name, context_kind: kairo.tenant_context, only_if_used: true, type: string, description: The caller's name.}
  - {key: actor_email, context_kind: kairo.tenant_context, only_if_used: true, type: string, description: The caller's email address.}
  - {key: portal_role, context_kind: kairo.tenant_context, only_if_used: true, type: string, description: The caller's role in Kairo as a whole.}
  - {key: tenant_role, context_kind: kairo.tenant_context, only_if_used: true, type: string, description: The caller's role in the tenant.}
  - {key: capabilities, context_kind: kairo.tenant_context, only_if_used: true, type: array, description: The caller's permissions.}

  # These two kinds also serve a caller who acts for no tenant, so nothing in them is required.
  - key: tenant_name
    context_kind: &about_the_caller [kairo.actor_context, kairo.debug_context]
    type: string
    description: The name of the caller's tenant.
  - {key: tenant_id, context_kind: *about_the_caller, type: string, description: The id of the caller's tenant.}
  - {key: actor_id, context_kind: *about_the_caller, type: string, description: The caller's id.}
  - {key: actor_name, context_kind: *about_the_caller, type: string, description: The caller's name.}
  - {key: actor_email, context_kind: *about_the_caller, type: string, description: The caller's email address.}
  - {key: portal_role, context_kind: *about_the_caller, type: string, description: The caller's role in Kairo as a whole.}
  - {key: tenant_role, context_kind: *about_the_caller, type: string, description: The caller's role in the tenant.}
  - {key: capabilities, context_kind: *about_the_caller, type: array, description: The caller's permissions.}
