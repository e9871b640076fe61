key: kairo.system.health_summary
name: Health summary
description: Shows that rendering works, and for whom.
context_kind: kairo.debug_context
execution_mode: single
steps:
  - key: summary
    type: template
    template: |
      Kairo is rendering prompts.
      Caller: {{actor_name}}{{#portal_role}} ({{portal_role}}){{/portal_role}}
      Tenant: {{tenant_name}}{{^tenant_name}}none{{/tenant_name}}
