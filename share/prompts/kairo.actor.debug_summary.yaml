key: kairo.actor.debug_summary
name: Actor context
description: Shows what a prompt learns of the caller.
context_kind: kairo.actor_context
execution_mode: single
body: |
  Actor: {{actor_name}} ({{actor_id}})
  Email: {{actor_email}}
  Portal role: {{portal_role}}{{^portal_role}}none{{/portal_role}}
  Tenant role: {{tenant_role}}{{^tenant_role}}none{{/tenant_role}}
  Permissions: {{capabilities}}
