key: kairo.context.debug_summary
name: Tenant context
description: Shows what a prompt learns of the caller's tenant.
context_kind: kairo.debug_context
execution_mode: single
body: |
  Tenant: {{#tenant_id}}{{tenant_name}} ({{tenant_id}}){{/tenant_id}}{{^tenant_id}}none{{/tenant_id}}
