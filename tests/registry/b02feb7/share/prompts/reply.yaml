key: support.reply
name: Réponse
context_kind: kairo.tenant_context
model_policy_key: general
placeholders:
  actor_name: {type: string, default: a customer}
body: "{{tenant_name}} answers {{actor_name}}. Third. {{> team.style}}"
