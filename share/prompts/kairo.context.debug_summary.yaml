key: kairo.context.debug_summary
name: Tenant context
description: Shows what a prompt learns of the caller's tenant.
context_kind: kairo.tenant_context
execution_mode: single
body: |
  Tenant: {{tenant_name}} ({{tenant_id}})
