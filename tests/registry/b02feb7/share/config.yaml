version: 1
settings:
  - {key: prompt.render_logging_enabled, value: false, scope: tenant, tenant: globex}
  - {key: support.signature, value: L'équipe, description: Ends each reply.}
  - {key: support.tone, value: warm, scope: tenant}
  - {key: billing.api_key, is_secret: true, value: {ref: env, name: BILLING_KEY}}
  - {key: features.shop.retired.enabled, value: true}
